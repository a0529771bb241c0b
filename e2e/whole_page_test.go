package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func absent(words string) obj { return obj{"kind": "text", "contains": words, "not": true} }

func (c *client) checkOnce(check obj) reply {
	c.t.Helper()
	return c.call("tab_verify", obj{"checks": []obj{check}, "timeout_ms": 0})
}

func TestEveryFrameIsRead(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button onclick="saw('top')">Retry</button><div id=all>`+strings.Repeat(`<iframe srcdoc=ok height=20></iframe>`, 70)+
		`<iframe srcdoc="<p>Outage</p><button>Retry</button>"></iframe></div><iframe hidden srcdoc=Secluded></iframe>`, "--timeout-ms", "60000")
	c.must("tab_verify", obj{"checks": []obj{{"kind": "text", "contains": "Outage"}, {"kind": "count", "target": "Retry", "value": "2"}}})
	c.checkOnce(absent("Outage")).fails("CHECK_FAILED").has(`shows "Outage"`)
	c.checkOnce(with(absent("Outage"), "selector", "#all")).fails("CHECK_FAILED").has(`shows "Outage"`)
	c.checkOnce(absent("Secluded")).ok()
	c.must("tab_find", obj{"text": "Outage"}).has("1 match")
	c.must("tab_extract", nil).has("Outage")
	c.must("tab_snapshot", obj{"text_limit": 40000, "max_elements": 2000}).has("Outage")
	c.act(obj{"type": "read"}).ok().has("Outage")
	c.act(obj{"type": "read", "selector": "#all"}).ok().has("Outage")
	c.act(click("Retry")).fails("AMBIGUOUS_TARGET")
	s.saw()
}

func TestChecksAndSearchesReadAllOfABigPage(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t, "--timeout-ms", "60000")
	closed := func(html string) string {
		return `<span><template shadowrootmode=closed>` + html + `</template></span>`
	}
	not := func(kind, key, name string) obj { return obj{"kind": kind, key: name, "not": true} }
	filler := strings.Repeat("filler ", 40_000)
	for name, test := range map[string]struct {
		html  string
		check obj
	}{
		"many closed roots":   {strings.Repeat(closed("."), 2100) + closed("Outage"), absent("Outage")},
		"a deep closed root":  {strings.Repeat("<div>", 300) + closed("Outage"), absent("Outage")},
		"much text":           {strings.Repeat("<p>"+filler, 19) + "<p>Outage", absent("Outage")},
		"a long text node":    {filler + "Outage", not("visible", "selector", "text/Outage")},
		"many hidden matches": {strings.Repeat("<p hidden>", 4100) + "<p>Outage", not("visible", "selector", "p")},
		"a long title":        {"<title>" + filler[:3000] + "Outage</title>", not("title", "contains", "Outage")},
		"a long value": {"<div contenteditable id=e>" + filler + "<b>Outage</b></div>",
			with(not("value", "selector", "#e"), "contains", "Outage")},
		"a long row": {"<ul><li><p>" + filler[:7000] + "<p>Outage</p><button>Retry</button></ul>",
			not("visible", "target", "Retry in Outage")},
		"many headings": {strings.Repeat("<h2>Fine</h2>", 210) + "<h2>Outage</h2><button>Retry</button>",
			not("visible", "target", "Retry in Outage")},
	} {
		inTurn(t, c, s, name, func(*testing.T) {
			c.open(s.page(test.html))
			c.checkOnce(test.check).fails("CHECK_FAILED")
			c.checkOnce(absent("Downtime")).ok()
		})
	}
	const list = `<div style="height:100px;overflow:auto"><p style="height:150px">Fine</p></div>`
	for name, html := range map[string]string{
		"a long name":  `<a href=/a>` + filler[:700] + `Outage</a>`,
		"a long field": `<textarea>` + filler[:2100] + `Outage</textarea>`,
		"a long list":  `<select>` + strings.Repeat("<option>Fine", 20) + `<option>Outage</select>`,
		"a fourth scroller": strings.Repeat(list, 3) +
			`<div style="height:50px;overflow:auto" onscroll="this.firstChild.textContent = 'Outage'"><p style="height:150px">Fine</p></div>`,
	} {
		inTurn(t, c, s, "find in "+name, func(*testing.T) {
			c.open(s.page(html))
			c.must("tab_find", obj{"text": "Outage"}).has("1 match")
			c.must("tab_find", obj{"text": "Downtime"}).has("not found").lacks("not searched")
		})
	}
	inTurn(t, c, s, "more controls than a picture labels", func(*testing.T) {
		c.open(s.page(strings.Repeat("<input type=checkbox>", 510)))
		c.must("tab_capture", obj{"annotate": true}).has("Only the first 500 controls")
	})
	inTurn(t, c, s, "read past white space", func(*testing.T) {
		c.open(s.page("Fine" + strings.Repeat(" ", 20_000) + "Outage"))
		c.act(obj{"type": "read"}).ok().has("Fine Outage")
	})
	inTurn(t, c, s, "a diff of more changes than are noted", func(*testing.T) {
		c.open(s.page(`<button onclick="for (const i of document.querySelectorAll('i')) i.title = 'x'; last.textContent = 'Outage'">Go</button>` +
			strings.Repeat("<i></i>", 600) + strings.Repeat("<p>Fine words", 3000) + "<p id=last>Fine"))
		c.act(click("Go")).ok().has("more of the page changed")
	})
}

func TestWhatAFrameThatDoesNotAnswerHidesIsSaid(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t, "--timeout-ms", "60000")
	s.mux.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		close(s.signal("holding"))
		<-r.Context().Done()
	})
	busy := s.crossSitePage(`<p class=news>Outage</p>
		<script>when('hold', () => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); })</script>`)
	c.open(s.page(`<h1>Status</h1><button>Save</button><div id=pane><iframe src="` + busy + `"></iframe></div>`))
	close(s.signal("go hold"))
	<-s.signal("holding")

	const cause = "frame f2 does not answer"
	c.must("tab_find", obj{"text": "Outage"}).has("not found; not searched: " + cause)
	c.checkOnce(with(absent("Outage"), "selector", "#pane")).fails("CHECK_FAILED").has(cause)
	c.checkOnce(obj{"kind": "visible", "target": "Outage"}).fails("CHECK_FAILED").has(cause)
	c.act(obj{"type": "read"}).ok().has("not read: "+cause, "frame f2: (not shown")
	c.must("tab_act", obj{"actions": []obj{click("Save")}, "include_snapshot": false}).has("Not searched: " + cause)
	c.call("tab_extract", obj{"kind": "table"}).fails("NOT_FOUND").has("not read: f2")
	c.call("tab_extract_structured", obj{"fields": []obj{{"name": "news", "selector": ".news", "multiple": true, "required": false}}}).
		fails("PAGE_UNRESPONSIVE").has(cause)
	c.must("tab_extract_structured", obj{"fields": []obj{{"name": "title", "selector": "h1"}}}).has("Status")
}

func TestFrameThatMayNotBeReadIsNamedByChecksAndSearches(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := start(t, "--allow-origin", s.URL, "--resource-origin", s.CrossSite)
	url := s.page(`<p>Fine</p><iframe src="` + s.crossSitePage("Outage") + `"></iframe>`)
	c.open(url)
	cause := "frame f2 at " + s.CrossSite + " may not be read"
	c.checkOnce(absent("Outage")).ok().has(cause)
	c.must("tab_find", obj{"text": "Outage"}).has(cause)
}
