package attach_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestMiddleClickDoesNotPasteTheUsersSelection(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	b := StartUserBrowser(t, InstalledBrowser(t), s.Page(`<title>Theirs</title>`))
	c := Start(t, "--cdp-url", "http://"+b.Address)
	c.Open(s.Page(`<input aria-label=Word value=private> <input aria-label=Box>`))
	c.Act(Click("Word"), Obj{"type": "press", "key": "End"}, Obj{"type": "press", "key": "Shift+Home"}).OK()

	c.Act(With(Click("Box"), "button", "middle")).Fails("ACTION_FAILED").Has("last selected")

	c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "value", "target": "Box", "value": ""}}})
}
