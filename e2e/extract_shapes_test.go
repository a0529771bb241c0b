package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestExtractionAgreesWithThePage(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startJSON(t)
	markdown := func(html string) reply {
		c.open(s.page(html))
		return reply{t: t, text: c.must("tab_extract", obj{"kind": "markdown"}).at("text").(string)}
	}
	for html, want := range map[string]string{
		`<tr><th colspan=2>Price<th rowspan=2>Sum<tr><th>Net<th>Tax`:                   "| Price | Price | Sum |\n|---|---|---|\n| Net | Tax | Sum |",
		`<tr><td colspan=3>a<td>b<td colspan=2><b>c</b>`:                               "| a | a | a | b | **c** | **c** |\n|---|---|---|---|---|---|",
		`<thead><tr><th rowspan=9>A<th>B</thead><tr><td>1<td rowspan=0>2<tr><tr><td>3`: "| A | B |\n|---|---|\n| 1 | 2 |\n|  | 2 |\n| 3 | 2 |",
		`<tr><td rowspan=60>a<td>b` + strings.Repeat(`<tr><td>b`, 59):                  "| a | b |\n|---|---|" + strings.Repeat("\n| a | b |", 59),
	} {
		if got := markdown("<table>" + html + "</table>").text; got != want {
			t.Errorf("%.80s is\n%s\nwant\n%s", html, got, want)
		}
	}

	c.open(s.page(`<table><tr><td colspan=50 rowspan=50>` + strings.Repeat("word ", 2000) + strings.Repeat(`<tr><td>x`, 49)))
	if r := c.call("tab_extract", obj{"kind": "markdown"}); !strings.Contains(r.text, "EXTRACTION_LIMIT") {
		t.Errorf("spans that multiply a page's size gave %.200s", r.text)
	}

	c.open(s.page(`<a href=/>Shown</a><div style="position:fixed;opacity:0"><p><a id=faded href=/>Faded</a></div>`))
	for _, kind := range []string{"text", "markdown", "links"} {
		c.must("tab_extract", obj{"kind": kind}).has("Shown").lacks("Faded")
		c.call("tab_extract", obj{"kind": kind, "selector": "#faded"}).fails("NOT_VISIBLE")
	}
	c.must("tab_extract_structured", obj{"fields": []obj{{"name": "a", "selector": "a", "multiple": true}}}).is("data", `{"a":["Shown"]}`)
}

func TestFrameThatIsAskedForHasTheWholeTimeoutToAnswer(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	s.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		s.note("hung")
		<-r.Context().Done()
	})
	inner := s.crossSitePage(`Words<script>when('hang', () => { const r = new XMLHttpRequest(); r.open('GET', '/hang', false); r.send(); })</script>`)
	frame := c.open(s.page(`<iframe src="` + inner + `"></iframe>`)).match(`frame (f\d+)`)
	close(s.signal("go hang"))
	eventually(t, "the frame hangs", func() bool { return len(s.take()) > 0 })

	c.call("tab_extract", obj{"frame_id": frame}).fails("PAGE_UNRESPONSIVE").has("within 10s")
}
