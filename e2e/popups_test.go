package e2e

import "testing"

const opensPopups = `<title>Opener</title><a href=/popup target=_blank>Link</a> <button onclick="window.open('/popup')">Script</button><button onclick="saw('opener')">Act</button>`
const popupPage = `<title>Popup</title><button onclick="saw('popup')">Act</button><button onclick="window.close()">Done</button>`

func TestAPopupIsReportedAndNotSwitchedTo(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, opensPopups)
	s.at("/popup", popupPage)
	c.act(click("Link"), click("Act")).ok().has("popup: t2 /popup")
	s.saw("opener")
	c.must("tab_tabs", obj{"action": "wait_popup"}).has("t2")
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).has("Popup | ")
	c.act(clickRef(r.ref("Act"))).fails("STALE_REFERENCE").has("tab t1")
	c.act(click("Act")).ok()
	s.saw("popup")
	c.must("tab_tabs", obj{"query": "opener"}).has("t1").lacks("Popup")
	c.must("tab_tabs", obj{"action": "close"}).has("Opener | ")
	c.must("tab_tabs", obj{"action": "new", "url": s.URL + "/popup"}).has("t3", "button: Done")
	c.call("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).fails("TAB_NOT_FOUND")
	c.must("tab_tabs", obj{"action": "close", "tab_id": "t1"})
	c.must("tab_tabs", obj{"action": "close"})
	c.must("tab_list", nil).lacks("session main: open")
}

func TestASinglePopupIsFollowedUnderThatPolicy(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, opensPopups, "--popup-policy", "follow-single")
	s.at("/popup", popupPage)
	c.act(click("Script"), click("Act")).has("1 skipped", "replan_required", "Popup | ")
	s.saw()
	c.act(click("Act"), click("Done")).ok().has("tab closed: t2", "Opener | ")
	s.saw("popup")
}
