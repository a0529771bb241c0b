package snapshots_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestExtractionAgreesWithThePage(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	markdown := func(html string) Reply {
		c.Open(s.Page(html))
		return Reply{T: t, Text: c.Must("tab_extract", Obj{"kind": "markdown"}).At("text").(string)}
	}
	for html, want := range map[string]string{
		`<tr><th colspan=2>Price<th rowspan=2>Sum<tr><th>Net<th>Tax`: "| Price | Price | Sum |\n" +
			"|---|---|---|\n| Net | Tax | Sum |",
		`<tr><td colspan=3>a<td>b<td colspan=2><b>c</b>`: "| a | a | a | b | **c** | **c** |\n" +
			"|---|---|---|---|---|---|",
		`<thead><tr><th rowspan=9>A<th>B</thead><tr><td>1<td rowspan=0>2<tr><tr><td>3`: "| A | B |\n|---|---|\n| 1 | 2 |\n|  | 2 |\n| 3 | 2 |",
		`<tr><td rowspan=60>a<td>b` + strings.Repeat(`<tr><td>b`, 59): "| a | b |\n|---|---|" +
			strings.Repeat("\n| a | b |", 59),
	} {
		if got := markdown("<table>" + html + "</table>").Text; got != want {
			t.Errorf("%.80s is\n%s\nwant\n%s", html, got, want)
		}
	}

	c.Open(s.Page(`<table><tr><td colspan=50 rowspan=50>` + strings.Repeat("word ", 2000) + strings.Repeat(`<tr><td>x`, 49)))
	if r := c.Call("tab_extract", Obj{"kind": "markdown"}); !strings.Contains(r.Text, "EXTRACTION_LIMIT") {
		t.Errorf("spans that multiply a page's size gave %.200s", r.Text)
	}

	c.Open(s.Page(`<a href=/>Shown</a><div style="position:fixed;opacity:0"><p><a id=faded href=/>Faded</a></div>`))
	for _, kind := range []string{"text", "markdown", "links"} {
		c.Must("tab_extract", Obj{"kind": kind}).Has("Shown").Lacks("Faded")
		c.Call("tab_extract", Obj{"kind": kind, "selector": "#faded"}).Fails("NOT_VISIBLE")
	}
	is(c.Must("tab_extract_structured", Obj{"fields": []Obj{{"name": "a", "selector": "a", "multiple": true}}}), "data", `{"a":["Shown"]}`)
}

func TestFrameThatIsAskedForHasTheWholeTimeoutToAnswer(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		s.Note("hung")
		<-r.Context().Done()
	})
	inner := s.CrossSitePage(`Words<script>when('hang', () => { const r = new XMLHttpRequest(); ` +
		`r.open('GET', '/hang', false); r.send(); })</script>`)
	frame := c.Open(s.Page(`<iframe src="` + inner + `"></iframe>`)).Match(`frame (f\d+)`)
	close(s.Signal("go hang"))
	Eventually(t, "the frame hangs", func() bool { return len(s.Take()) > 0 })

	c.Call("tab_extract", Obj{"frame_id": frame}).Fails("PAGE_UNRESPONSIVE").Has("within 10s")
}
