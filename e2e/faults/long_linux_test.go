//go:build soak

package faults_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestHugePagesGetAShortReplyThatMarksWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	for _, page := range []struct{ name, html, first string }{
		{"3,000 rows", OrdersTable(3000), "|ORD-0|Customer 0|"},
		{"200,000 nodes", strings.Repeat("<div>node</div>", 100_000), "node"},
		{"a text node of 20 MB", `<p id=p></p>` +
			`<script>p.textContent = 'lorem ipsum dolor sit amet\n'.repeat(780_000); p.style.whiteSpace = 'pre'</script>`, "lorem ipsum"},
		{"5,000 levels", `<body><script>let at = document.body; for (let i = 0; i < 5000;
			i++) { at = at.appendChild(document.createElement('div')); at.style.display = 'contents'; at.append('level ' + i + ' ') }</script>`,
			"level 0 level 1"},
	} {
		t.Log(page.name)
		c.Open(s.Page(page.html)).FitsOneReply().Has(page.first).Match(`\n… .*more lines.* \(cursor "c\d+"\)$`)
	}
}

func TestOpeningAndClosingLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c, page := Start(t, "--allow-origin", s.URL), s.Page("Here")
	cycle := func(times int) {
		for range times {
			c.Open(page).Has("Here")
			c.Must("tab_close", nil)
		}
	}
	cycle(10)
	before := atRest(c)
	cycle(50)
	Eventually(t, "the descriptors are closed", func() bool { return descriptors(c.Server()) <= before.descriptors })
	if after := atRest(c); after.residentKiB > before.residentKiB+before.residentKiB/3 {
		t.Errorf("the server grew from %d to %d KiB", before.residentKiB, after.residentKiB)
	}
}
