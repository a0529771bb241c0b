package scenarios_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/selector"
)

// selectors has good and bad ones, parted by " ¦ " or a line's end.
const selectors = `a ¦ #save.big > b + i ~ u, p ¦ #1a ¦ .2xl ¦ .md\:flex ¦ #\31 a ¦ a >> b ¦ a > ¦ > a ¦ a,, b ¦ a, ¦ * ¦ *|a
	svg|a ¦ & a ¦ é-ü ¦ :host(.a)
	[a] ¦ [a=b] ¦ [a=1] ¦ [a="1" i] ¦ [a='x]'] ¦ [a!=b] ¦ [a="b" ¦ [a=b c] ¦ [href^=/x] ¦ [ a ~= b ] ¦ a] ¦ a) ¦ a /* c */ b ¦ #
	a:not(.b, [c]) ¦ a:not() ¦ a:not(b ¦ a:has(> b) ¦ a:not(> b) ¦ :is(a, 1x) ¦ :where() ¦ a:HOVER ¦ a:hovr ¦ a::before ¦ a:before ¦ a:
	li:nth-child(2n + 1) ¦ li:nth-child(-n+3 of .a) ¦ li:nth-child(ODD) ¦ li:nth-child(x) ¦ li:nth-child ¦ li:nth-of-type(2) ¦ :lang(en)
	a:contains("x") ¦ a:has-text("x") ¦ a:visible ¦ li:first ¦ li:eq(0) ¦ text=Save ¦ role=button[name="x"] ¦ //div ¦ css/a ¦ "Save" ¦ text
	text/Save ¦ text/ ¦ aria/Save[role="button"] ¦ pierce/a b ¦ pierce/a >>> b ¦ xpath///a ¦ xpath// ¦ xpath/// ¦ xpath/(//a)[last()]/..
	xpath///a[@b="c" and not(contains(., 'd'))] ¦ xpath///a[ ¦ xpath///a[@b="c] ¦ xpath///a[] ¦ xpath///a | //b ¦ xpath///a[ends-with(., "x")]
	xpath///text()[normalize-space()="x"]/ancestor::tr[1]//*[local-name()="svg"] ¦ xpath///a/sibling::b ¦ xpath///a/ ¦ xpath///div[div div div]
	xpath///a[position() mod 2 = -1] ¦ xpath///a[@*] ¦ xpath///a[@] ¦ xpath/id("a") ¦ xpath/.//order[1 < .5] ¦ xpath///a[b == 1] ¦ xpath///a b`

func TestCheckJudgesSelectorsAsTheBrowserDoes(t *testing.T) {
	t.Parallel()
	c := Start(t)
	c.Open(NewSite(t).Page(`<p>Plain`))
	for each := range strings.SplitSeq(strings.ReplaceAll(selectors, "\n\t", " ¦ "), " ¦ ") {
		reply := c.Call("tab_verify", Obj{"checks": []Obj{{"kind": "count", "selector": each, "value": "0"}}, "timeout_ms": 0})
		if err := selector.Check(each); (err != nil) != strings.Contains(reply.Text, "is not valid") {
			t.Errorf("%s: without a browser: %v; with one: %.100s", each, err, reply.Text)
		}
	}

	d := newScenarioDir(t)
	d.write("a.json", `{"version": 1, "steps": [{"type": "click", "selector": "#save"},
		{"type": "click", "selector": "a:has-text('Go')"},
		{"type": "verify", "checks": [{"kind": "visible",
			"selector": "xpath///a["}]}]}`)
	d.exits(2, "test", "a.json", "--check").Has("a.json:2: step 2: ", "CSS has no :has-text", "a.json:4: step 3: ", "2 problems")
}
