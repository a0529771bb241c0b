package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const opensPopups = `<title>Opener</title><a href=/popup target=_blank>Link</a> ` +
	`<button onclick="window.open('/popup')">Script</button><button onclick="saw('opener')">Act</button>`
const popupPage = `<title>Popup</title><button onclick="saw('popup')">Act</button><button onclick="window.close()">Done</button>`

func TestAPopupIsReportedAndNotSwitchedTo(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, opensPopups)
	s.At("/popup", popupPage)
	c.Act(Click("Link"), Click("Act")).OK().Has("popup: t2 /popup")
	s.Saw("opener")
	c.Must("tab_tabs", Obj{"action": "wait_popup"}).Has("t2")
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t2"}).Has("Popup | ")
	c.Act(ClickRef(r.Ref("Act"))).Fails("STALE_REFERENCE").Has("tab t1")
	c.Act(Click("Act")).OK()
	s.Saw("popup")
	c.Must("tab_tabs", Obj{"query": "opener"}).Has("t1").Lacks("Popup")
	c.Must("tab_tabs", Obj{"action": "close"}).Has("Opener | ")
	c.Must("tab_tabs", Obj{"action": "new", "url": s.URL + "/popup"}).Has("t3", "button: Done")
	c.Call("tab_tabs", Obj{"action": "switch", "tab_id": "t2"}).Fails("TAB_NOT_FOUND")
	c.Must("tab_tabs", Obj{"action": "close", "tab_id": "t1"})
	c.Must("tab_tabs", Obj{"action": "close"})
	c.Must("tab_list", nil).Lacks("session main: open")
}

func TestASinglePopupIsFollowedUnderThatPolicy(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, opensPopups, "--popup-policy", "follow-single")
	s.At("/popup", popupPage)
	c.Act(Click("Script"), Click("Act")).Has("1 skipped", "replan_required", "Popup | ")
	s.Saw()
	c.Act(Click("Act"), Click("Done")).OK().Has("tab closed: t2", "Opener | ")
	s.Saw("popup")
}
