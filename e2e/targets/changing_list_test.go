package targets_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

var listRuns = flag.Int("list-runs", 16, "runs of each half of the changing-list property; the redrawn list gets 4 clicks for each")

// changingList makes one change, some time after the snapshot or at one event of the click, and
// reports each click with the record and label that a person would have seen under the pointer.
const changingList = `<p id=top>Updated 0 times</p><div id=list></div><button id=arm>Arm</button><script>
const q = Object.fromEntries(new URLSearchParams(location.search));
const [outer, row, cell] = {table: ['table', 'tr', 'td'], list: ['ul', 'li', 'span'], cards: ['div', 'div', 'div']}[q.shape];
const box = list.appendChild(document.createElement(outer));
for (let i = 0; i < 6; i++) {
	const r = box.appendChild(document.createElement(row));
	r.append(Object.assign(document.createElement(cell), {textContent: 'ORD-10' + i}), document.createElement(cell));
	r.lastChild.innerHTML = '<button>Refund</button>';
}
const rows = [...box.children], mine = rows[q.row], other = rows[(+q.row + 1) % 6];
// A label that changes once the button is down is the page's answer to the press.
let label;
addEventListener('pointerdown', e => label = e.target.textContent, true);
// A press and a release on different elements click only what holds both, which is no control.
onclick = e => e.target === arm || e.target.children.length ||
  saw(e.target.id || e.target.closest('button')?.parentNode.parentNode.firstChild.textContent + ' ' + label);
const change = {
	reorder: () => box.append(...rows.toReversed()),
	relabel: () => mine.querySelector('button').textContent = 'Delete',
	recycle: () => rows.forEach((r, i) => r.firstChild.textContent = 'ORD-10' + (i + 1)),
	cover: () => document.body.insertAdjacentHTML('beforeend', '<div id=cover style="position:fixed;inset:0"></div>'),
	remove: () => mine.remove(),
	count: () => document.getElementById('top').textContent = 'Updated 1 times',
	banner: () => document.body.insertAdjacentHTML('afterbegin', '<p style="height:31px">A banner</p>'),
	neighbour: () => other.firstChild.textContent = 'ORD-999',
	drop: () => other.remove(),
	rebuild: () => box.innerHTML += '',
}[q.change];
// The timer is set outside the click that arms it, so that nothing waits for it.
const later = new MessageChannel();
later.port1.onmessage = () => {
  const due = performance.now() + +q.at;
  (function spin() { performance.now() < due ? scheduler.postTask(spin) : change() })();
};
arm.onclick = () => isNaN(q.at) ? addEventListener(q.at, change, {once: true, capture: true}) : later.port2.postMessage(0);
</script>`

func TestAChangingListNeverGetsAClickOnTheWrongRow(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	url := s.Page(changingList)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		choices := strings.Fields(words)
		return choices[random.IntN(len(choices))]
	}
	landed := map[bool]int{}
	for run := range 2 * *listRuns {
		elsewhere := run%2 == 1
		change, row, at := pick("reorder relabel recycle cover remove"), random.IntN(6), fmt.Sprintf("%.1f", 25*random.Float64())
		if elsewhere {
			change = pick("count banner neighbour drop")
		}
		if random.IntN(3) == 0 {
			at = pick("pointermove mousemove pointerdown mousedown pointerup mouseup")
		}
		// A node that is replaced while the button is down loses a person's click too.
		if run%8 == 7 {
			change, at = "rebuild", pick("pointerover pointermove mousemove")
		}
		query := fmt.Sprintf("?shape=%s&change=%s&row=%d&at=%s", pick("table list cards"), change, row, at)
		page := c.Open(url + query)
		ref := page.Match(fmt.Sprintf(`ORD-10%d\W+(\d+) button`, row))
		r := c.Act(ClickRef(page.Ref("Arm")), With(ClickRef(ref), "timeout_ms", map[bool]int{true: 10000, false: 100}[elsewhere]))

		want := []string{fmt.Sprintf("ORD-10%d Refund", row)}
		if r.Failed || strings.Contains(r.Text, "no click event followed") {
			want = nil
		} else {
			landed[elsewhere]++
		}
		if seen := s.Take(); !slices.Equal(seen, want) || elsewhere && want == nil {
			t.Errorf("%s: the page saw %q, and the reply was:\n%s", query, seen, r.Text)
		}
	}
	t.Logf("of %d clicks each, %d landed with changes to the row, and %d with changes elsewhere", *listRuns, landed[false], landed[true])
}
