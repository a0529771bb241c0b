package e2e

import "testing"

const askingPage = `<button>Nothing</button><button onclick="saw('delete ' + confirm('Delete the account?'))">Delete</button>`

func TestAnAnswerGivenBeforehandLapses(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	elsewhere := s.crossSitePage(askingPage)
	page := s.page(askingPage + `<a href="` + elsewhere + `">Away</a>`)
	script := func(code string) reply { return c.call("tab_script", obj{"code": code}) }
	for name, between := range map[string]func(){
		"after a batch":   func() { c.act(click("Nothing")).ok().has("lapsed") },
		"after a script":  func() { script(`await tab.click("Nothing")`).ok().has("lapsed") },
		"on a navigation": func() { c.open(elsewhere) },
		"on a reload":     func() { c.must("tab_navigate", obj{"action": "reload"}) },
		"in another tab":  func() { c.must("tab_tabs", obj{"action": "new", "url": elsewhere}) },
	} {
		inTurn(t, c, s, name, func(*testing.T) {
			c.open(page)
			c.must("tab_dialog", obj{"action": "accept"})
			between()
			c.act(click("Delete")).fails("DIALOG_OPEN")
			s.saw()
		})
	}
	inTurn(t, c, s, "within a batch that leaves the page", func(*testing.T) {
		c.open(page)
		c.must("tab_dialog", obj{"action": "accept"})
		c.act(click("Away"), click("Delete")).fails("DIALOG_OPEN")
	})
	inTurn(t, c, s, "not before its batch or script ends", func(*testing.T) {
		c.open(page)
		c.must("tab_dialog", obj{"action": "accept"})
		c.must("tab_snapshot", nil)
		c.act(click("Nothing"), click("Delete")).ok()
		script(`await tab.dialog("accept"); await tab.click("Nothing"); await tab.click("Delete"); await tab.dialog("dismiss")`).ok()
		c.act(click("Delete")).ok()
		s.saw("delete true", "delete true", "delete false")
	})
}

func TestAnExportHasEachAnswerWhereItWasUsed(t *testing.T) {
	t.Parallel()
	s, c, d := newSite(t), start(t), newScenarioDir(t)
	loading := s.crossSitePage(`<script>saw('loaded ' + confirm('Go on?'))</script><button>Nothing</button>`)
	page, other := s.page(askingPage+`<a href="`+loading+`" target=_blank>Pop</a>`), s.crossSitePage(askingPage)
	answer := func(action string) { c.must("tab_dialog", obj{"action": action}) }
	newTab := func() { c.must("tab_tabs", obj{"action": "new", "url": other}) }
	opened, back := `{tabs,url:`+other+`,action:new,as:tab2}`, `{tabs,action:switch,tab:first}`
	replays := func(f exportedFile, seen ...string) {
		s.saw(seen...)
		d.exits(0, "test", f.path)
		s.saw(seen...)
	}

	inTurn(t, c, s, "one that lapsed is left out", func(*testing.T) {
		c.open(page)
		answer("accept")
		c.act(click("Nothing")).ok()
		c.act(click("Delete")).fails("DIALOG_OPEN")
		answer("dismiss")
		answer("accept")
		c.act(click("Nothing")).ok()
		replays(exportSession(c).hasSteps(`{click,target:Nothing}`, `{dialog,action:dismiss}`, `{click,target:Delete}`,
			`{click,target:Nothing}`), "delete false")
	})
	inTurn(t, c, s, "one that waited for its tab", func(*testing.T) {
		c.open(page)
		answer("accept")
		newTab()
		c.act(click("Delete")).fails("DIALOG_OPEN")
		answer("dismiss")
		c.must("tab_tabs", obj{"action": "switch", "tab_id": "t1"})
		c.act(click("Delete")).ok()
		replays(exportSession(c).hasSteps(opened, `{dialog,action:dismiss}`, `{click,target:Delete}`,
			back, `{dialog,action:accept}`, `{click,target:Delete}`),
			"delete false", "delete true")
	})
	inTurn(t, c, s, "one that was given after other tabs were used", func(*testing.T) {
		c.open(page)
		c.act(click("Delete")).fails("DIALOG_OPEN")
		newTab()
		c.act(click("Nothing")).ok()
		answer("accept")
		replays(exportSession(c).hasSteps(`{dialog,action:accept}`, `{click,target:Delete}`, opened, `{click,target:Nothing}`), "delete true")
	})
	inTurn(t, c, s, "one for a popup", func(*testing.T) {
		c.open(page)
		c.act(click("Pop"))
		c.call("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).fails("DIALOG_OPEN")
		answer("accept")
		c.act(click("Nothing")).ok()
		replays(exportSession(c), "loaded true")
	})
}

func TestAScenariosAnswerReachesItsDialogAndNoLaterPage(t *testing.T) {
	t.Parallel()
	s, d := newSite(t), newScenarioDir(t)
	page, accept := s.page(askingPage), obj{"type": "dialog", "action": "accept"}
	look := obj{"type": "verify", "checks": []obj{{"kind": "text", "contains": "Nothing"}}}
	d.add("a-loading", obj{"url": "about:blank"}, accept, obj{"type": "navigate", "url": s.page(`<script>saw(confirm('Go on?'))</script>`)})
	d.add("b-early", obj{"url": page}, accept, click("Nothing"), look, click("Delete"))
	d.add("c-left", obj{"url": page, "expect_failure": "DIALOG_OPEN"}, accept, click("Nothing"),
		obj{"type": "navigate", "url": page}, click("Delete"))
	d.add("d-tab", obj{"url": page, "expect_failure": "DIALOG_OPEN"}, accept, click("Nothing"),
		obj{"type": "tabs", "action": "new", "url": page}, click("Delete"))
	d.exits(0, "test", "c-left.json", "d-tab.json")
	s.take()
	d.exits(0, "test", "a-loading.json", "b-early.json", "--html", "report.html")
	s.saw("true", "delete true")
}
