package snapshots_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func absent(words string) Obj { return Obj{"kind": "text", "contains": words, "not": true} }

func checkOnce(c *Client, check Obj) Reply {
	c.T.Helper()
	return c.Call("tab_verify", Obj{"checks": []Obj{check}, "timeout_ms": 0})
}

func TestEveryFrameIsRead(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="saw('top')">Retry</button><div id=all>`+strings.Repeat(`<iframe srcdoc=ok height=20></iframe>`, 70)+
		`<iframe srcdoc="<p>Outage</p><button>Retry</button>"></iframe></div><iframe hidden srcdoc=Secluded></iframe>`, "--timeout-ms", "60000")
	c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": "Outage"}, {"kind": "count", "target": "Retry", "value": "2"}}})
	checkOnce(c, absent("Outage")).Fails("CHECK_FAILED").Has(`shows "Outage"`)
	checkOnce(c, With(absent("Outage"), "selector", "#all")).Fails("CHECK_FAILED").Has(`shows "Outage"`)
	checkOnce(c, absent("Secluded")).OK()
	c.Must("tab_find", Obj{"text": "Outage"}).Has("1 match")
	c.Must("tab_extract", nil).Has("Outage")
	c.Must("tab_snapshot", Obj{"text_limit": 40000, "max_elements": 2000}).Has("Outage")
	c.Act(Obj{"type": "read"}).OK().Has("Outage")
	c.Act(Obj{"type": "read", "selector": "#all"}).OK().Has("Outage")
	c.Act(Click("Retry")).Fails("AMBIGUOUS_TARGET")
	s.Saw()
}

func TestChecksAndSearchesReadAllOfABigPage(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "--timeout-ms", "60000")
	closed := func(html string) string {
		return `<span><template shadowrootmode=closed>` + html + `</template></span>`
	}
	not := func(kind, key, name string) Obj { return Obj{"kind": kind, key: name, "not": true} }
	filler := strings.Repeat("filler ", 40_000)
	for name, test := range map[string]struct {
		html  string
		check Obj
	}{
		"many closed roots":   {strings.Repeat(closed("."), 2100) + closed("Outage"), absent("Outage")},
		"a deep closed root":  {strings.Repeat("<div>", 300) + closed("Outage"), absent("Outage")},
		"much text":           {strings.Repeat("<p>"+filler, 19) + "<p>Outage", absent("Outage")},
		"a long text node":    {filler + "Outage", not("visible", "selector", "text/Outage")},
		"many hidden matches": {strings.Repeat("<p hidden>", 4100) + "<p>Outage", not("visible", "selector", "p")},
		"a long title":        {"<title>" + filler[:3000] + "Outage</title>", not("title", "contains", "Outage")},
		"a long value": {"<div contenteditable id=e>" + filler + "<b>Outage</b></div>",
			With(not("value", "selector", "#e"), "contains", "Outage")},
		"a long row": {"<ul><li><p>" + filler[:7000] + "<p>Outage</p><button>Retry</button></ul>",
			not("visible", "target", "Retry in Outage")},
		"many headings": {strings.Repeat("<h2>Fine</h2>", 210) + "<h2>Outage</h2><button>Retry</button>",
			not("visible", "target", "Retry in Outage")},
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Open(s.Page(test.html))
			checkOnce(c, test.check).Fails("CHECK_FAILED")
			checkOnce(c, absent("Downtime")).OK()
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
		InTurn(t, c, s, "find in "+name, func(*testing.T) {
			c.Open(s.Page(html))
			c.Must("tab_find", Obj{"text": "Outage"}).Has("1 match")
			c.Must("tab_find", Obj{"text": "Downtime"}).Has("not found").Lacks("not searched")
		})
	}
	InTurn(t, c, s, "more controls than a picture labels", func(*testing.T) {
		c.Open(s.Page(strings.Repeat("<input type=checkbox>", 510)))
		c.Must("tab_capture", Obj{"annotate": true}).Has("Only the first 500 controls")
	})
	InTurn(t, c, s, "read past white space", func(*testing.T) {
		c.Open(s.Page("Fine" + strings.Repeat(" ", 20_000) + "Outage"))
		c.Act(Obj{"type": "read"}).OK().Has("Fine Outage")
	})
	InTurn(t, c, s, "a diff of more changes than are noted", func(*testing.T) {
		c.Open(s.Page(`<button onclick="for (const i of document.querySelectorAll('i')) i.title = 'x'; last.textContent = 'Outage'">Go</button>` +
			strings.Repeat("<i></i>", 600) + strings.Repeat("<p>Fine words", 3000) + "<p id=last>Fine"))
		c.Act(Click("Go")).OK().Has("more of the page changed")
	})
}

func TestWhatAFrameThatDoesNotAnswerHidesIsSaid(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "--timeout-ms", "60000")
	s.Mux.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		close(s.Signal("holding"))
		<-r.Context().Done()
	})
	busy := s.CrossSitePage(`<p class=news>Outage</p>
		<script>when('hold', () => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); })</script>`)
	c.Open(s.Page(`<h1>Status</h1><button>Save</button><div id=pane><iframe src="` + busy + `"></iframe></div>`))
	close(s.Signal("go hold"))
	<-s.Signal("holding")

	const cause = "frame f2 does not answer"
	c.Must("tab_find", Obj{"text": "Outage"}).Has("not found; not searched: " + cause)
	checkOnce(c, With(absent("Outage"), "selector", "#pane")).Fails("CHECK_FAILED").Has(cause)
	checkOnce(c, Obj{"kind": "visible", "target": "Outage"}).Fails("CHECK_FAILED").Has(cause)
	c.Act(Obj{"type": "read"}).OK().Has("not read: "+cause, "frame f2: (not shown")
	c.Must("tab_act", Obj{"actions": []Obj{Click("Save")}, "include_snapshot": false}).Has("Not searched: " + cause)
	c.Call("tab_extract", Obj{"kind": "table"}).Fails("NOT_FOUND").Has("not read: f2")
	c.Call("tab_extract_structured", Obj{"fields": []Obj{{"name": "news", "selector": ".news", "multiple": true, "required": false}}}).
		Fails("PAGE_UNRESPONSIVE").Has(cause)
	c.Must("tab_extract_structured", Obj{"fields": []Obj{{"name": "title", "selector": "h1"}}}).Has("Status")
}

func TestFrameThatMayNotBeReadIsNamedByChecksAndSearches(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := Start(t, "--allow-origin", s.URL, "--resource-origin", s.CrossSite)
	url := s.Page(`<p>Fine</p><iframe src="` + s.CrossSitePage("Outage") + `"></iframe>`)
	c.Open(url)
	cause := "frame f2 at " + s.CrossSite + " may not be read"
	checkOnce(c, absent("Outage")).OK().Has(cause)
	c.Must("tab_find", Obj{"text": "Outage"}).Has(cause)
}
