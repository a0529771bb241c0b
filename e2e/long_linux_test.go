//go:build soak

package e2e

import (
	"strings"
	"testing"
)

func TestHugePagesGetAShortReplyThatMarksWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t, unhurried)
	for _, page := range []struct{ name, html, first string }{
		{"3,000 rows", ordersTable(3000), "|ORD-0|Customer 0|"},
		{"200,000 nodes", strings.Repeat("<div>node</div>", 100_000), "node"},
		{"a text node of 20 MB", `<p id=p></p><script>p.textContent = 'lorem ipsum dolor sit amet\n'.repeat(780_000); p.style.whiteSpace = 'pre'</script>`, "lorem ipsum"},
		{"5,000 levels", `<body><script>let at = document.body; for (let i = 0; i < 5000; i++) { at = at.appendChild(document.createElement('div')); at.style.display = 'contents'; at.append('level ' + i + ' ') }</script>`, "level 0 level 1"},
	} {
		t.Log(page.name)
		c.open(s.page(page.html)).fitsOneReply().has(page.first).match(`\n… .*more lines.* \(cursor "c\d+"\)$`)
	}
}

func TestOpeningAndClosingLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c, page := start(t, "--allow-origin", s.URL), s.page("Here")
	cycle := func(times int) {
		for range times {
			c.open(page).has("Here")
			c.must("tab_close", nil)
		}
	}
	cycle(10)
	before := c.atRest()
	cycle(50)
	eventually(t, "the descriptors are closed", func() bool { return c.server().descriptors() <= before.descriptors })
	if after := c.atRest(); after.residentKiB > before.residentKiB+before.residentKiB/3 {
		t.Errorf("the server grew from %d to %d KiB", before.residentKiB, after.residentKiB)
	}
}
