package scenarios_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const askingPage = `<button>Nothing</button><button onclick="saw('delete ' + confirm('Delete the account?'))">Delete</button>`

func TestAnAnswerGivenBeforehandLapses(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	elsewhere := s.CrossSitePage(askingPage)
	page := s.Page(askingPage + `<a href="` + elsewhere + `">Away</a>`)
	script := func(code string) Reply { return c.Call("tab_script", Obj{"code": code}) }
	for name, between := range map[string]func(){
		"after a batch":   func() { c.Act(Click("Nothing")).OK().Has("lapsed") },
		"after a script":  func() { script(`await tab.click("Nothing")`).OK().Has("lapsed") },
		"on a navigation": func() { c.Open(elsewhere) },
		"on a reload":     func() { c.Must("tab_navigate", Obj{"action": "reload"}) },
		"in another tab":  func() { c.Must("tab_tabs", Obj{"action": "new", "url": elsewhere}) },
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Open(page)
			c.Must("tab_dialog", Obj{"action": "accept"})
			between()
			c.Act(Click("Delete")).Fails("DIALOG_OPEN")
			s.Saw()
		})
	}
	InTurn(t, c, s, "within a batch that leaves the page", func(*testing.T) {
		c.Open(page)
		c.Must("tab_dialog", Obj{"action": "accept"})
		c.Act(Click("Away"), Click("Delete")).Fails("DIALOG_OPEN")
	})
	InTurn(t, c, s, "not before its batch or script ends", func(*testing.T) {
		c.Open(page)
		c.Must("tab_dialog", Obj{"action": "accept"})
		c.Must("tab_snapshot", nil)
		c.Act(Click("Nothing"), Click("Delete")).OK()
		script(`await tab.dialog("accept"); await tab.click("Nothing"); await tab.click("Delete"); await tab.dialog("dismiss")`).OK()
		c.Act(Click("Delete")).OK()
		s.Saw("delete true", "delete true", "delete false")
	})
}

func TestAnExportHasEachAnswerWhereItWasUsed(t *testing.T) {
	t.Parallel()
	s, c, d := NewSite(t), Start(t), newScenarioDir(t)
	loading := s.CrossSitePage(`<script>saw('loaded ' + confirm('Go on?'))</script><button>Nothing</button>`)
	page, other := s.Page(askingPage+`<a href="`+loading+`" target=_blank>Pop</a>`), s.CrossSitePage(askingPage)
	answer := func(action string) { c.Must("tab_dialog", Obj{"action": action}) }
	newTab := func() { c.Must("tab_tabs", Obj{"action": "new", "url": other}) }
	opened, back := `{tabs,url:`+other+`,action:new,as:tab2}`, `{tabs,action:switch,tab:first}`
	replays := func(f exportedFile, seen ...string) {
		s.Saw(seen...)
		d.exits(0, "test", f.path)
		s.Saw(seen...)
	}

	InTurn(t, c, s, "one that lapsed is left out", func(*testing.T) {
		c.Open(page)
		answer("accept")
		c.Act(Click("Nothing")).OK()
		c.Act(Click("Delete")).Fails("DIALOG_OPEN")
		answer("dismiss")
		answer("accept")
		c.Act(Click("Nothing")).OK()
		replays(exportSession(c).hasSteps(`{click,target:Nothing}`, `{dialog,action:dismiss}`, `{click,target:Delete}`,
			`{click,target:Nothing}`), "delete false")
	})
	InTurn(t, c, s, "one that waited for its tab", func(*testing.T) {
		c.Open(page)
		answer("accept")
		newTab()
		c.Act(Click("Delete")).Fails("DIALOG_OPEN")
		answer("dismiss")
		c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t1"})
		c.Act(Click("Delete")).OK()
		replays(exportSession(c).hasSteps(opened, `{dialog,action:dismiss}`, `{click,target:Delete}`,
			back, `{dialog,action:accept}`, `{click,target:Delete}`),
			"delete false", "delete true")
	})
	InTurn(t, c, s, "one that was given after other tabs were used", func(*testing.T) {
		c.Open(page)
		c.Act(Click("Delete")).Fails("DIALOG_OPEN")
		newTab()
		c.Act(Click("Nothing")).OK()
		answer("accept")
		replays(exportSession(c).hasSteps(`{dialog,action:accept}`, `{click,target:Delete}`, opened, `{click,target:Nothing}`), "delete true")
	})
	InTurn(t, c, s, "one for a popup", func(*testing.T) {
		c.Open(page)
		c.Act(Click("Pop"))
		c.Call("tab_tabs", Obj{"action": "switch", "tab_id": "t2"}).Fails("DIALOG_OPEN")
		answer("accept")
		c.Act(Click("Nothing")).OK()
		replays(exportSession(c), "loaded true")
	})
}

func TestAScenariosAnswerReachesItsDialogAndNoLaterPage(t *testing.T) {
	t.Parallel()
	s, d := NewSite(t), newScenarioDir(t)
	page, accept := s.Page(askingPage), Obj{"type": "dialog", "action": "accept"}
	look := Obj{"type": "verify", "checks": []Obj{{"kind": "text", "contains": "Nothing"}}}
	d.add("a-loading", Obj{"url": "about:blank"}, accept, Obj{"type": "navigate", "url": s.Page(`<script>saw(confirm('Go on?'))</script>`)})
	d.add("b-early", Obj{"url": page}, accept, Click("Nothing"), look, Click("Delete"))
	d.add("c-left", Obj{"url": page, "expect_failure": "DIALOG_OPEN"}, accept, Click("Nothing"),
		Obj{"type": "navigate", "url": page}, Click("Delete"))
	d.add("d-tab", Obj{"url": page, "expect_failure": "DIALOG_OPEN"}, accept, Click("Nothing"),
		Obj{"type": "tabs", "action": "new", "url": page}, Click("Delete"))
	d.exits(0, "test", "c-left.json", "d-tab.json")
	s.Take()
	d.exits(0, "test", "a-loading.json", "b-early.json", "--html", "report.html")
	s.Saw("true", "delete true")
}
