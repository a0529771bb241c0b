package e2e

import "testing"

func TestMiddleClickCarriesNoTextBetweenSessions(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	c.must("tab_open", obj{"session_id": "a", "url": s.page(`<input aria-label=Word value=private>`)})
	c.must("tab_act", obj{"session_id": "a", "actions": []obj{click("Word"), {"type": "press", "key": "End"}, {"type": "press", "key": "Shift+Home"}}})
	c.must("tab_open", obj{"session_id": "b", "url": s.page(`<input aria-label=Box> <a href="/next">Next</a>`)})

	c.must("tab_act", obj{"session_id": "b", "actions": []obj{with(click("Box"), "button", "middle")}}).lacks("private")

	c.must("tab_act", obj{"session_id": "b", "actions": []obj{with(click("Next"), "button", "middle")}})
	c.must("tab_tabs", obj{"session_id": "b", "action": "wait_popup"})
}
