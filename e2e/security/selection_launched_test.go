package security_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMiddleClickCarriesNoTextBetweenSessions(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	c.Must("tab_open", Obj{"session_id": "a", "url": s.Page(`<input aria-label=Word value=private>`)})
	c.Must("tab_act", Obj{
		"session_id": "a", "actions": []Obj{Click("Word"), {"type": "press", "key": "End"}, {"type": "press", "key": "Shift+Home"}},
	})
	c.Must("tab_open", Obj{"session_id": "b", "url": s.Page(`<input aria-label=Box> <a href="/next">Next</a>`)})

	c.Must("tab_act", Obj{"session_id": "b", "actions": []Obj{With(Click("Box"), "button", "middle")}}).Lacks("private")

	c.Must("tab_act", Obj{"session_id": "b", "actions": []Obj{With(Click("Next"), "button", "middle")}})
	c.Must("tab_tabs", Obj{"session_id": "b", "action": "wait_popup"})
}
