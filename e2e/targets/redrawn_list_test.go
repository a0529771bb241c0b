package targets_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// redrawnList shows the next of its states after each click, and reports the record that was clicked, whose id it never shows.
const redrawnList = `<h1>Orders</h1><p id=count></p><div id=app></div><script>
const [outer, row, cell] = {table: ['table', 'tr', 'td'], list: ['ul', 'li', 'span'], cards: ['div', 'div', 'div']}[shape];
const wrap = (tag, html) => '<' + tag + '>' + html + '</' + tag + '>';
const cells = r => [r.Name, r.Note, r.Value && '<input aria-label=Owner value=' + r.Value + '>', '<button>Refund</button>'];
let records, rows;
function draw() {
	records = states.shift();
	count.textContent = records.length + ' orders';
	if (rows && byPosition) {
		rows.splice(records.length).forEach(each => each.remove());
		rows.forEach((each, i) => {
			[each.children[0].textContent, each.children[1].textContent] = cells(records[i]);
			if (records[i].Value) each.querySelector('input').value = records[i].Value;
		});
		return;
	}
	app.innerHTML = wrap(outer, records.map(r => wrap(row, cells(r).map(html => wrap(cell, html)).join(' '))).join(''));
	rows = [...app.querySelectorAll('button')].map(button => button.parentNode.parentNode);
}
app.onclick = e => { saw(records[rows.findIndex(each => each.contains(e.target))].ID); draw() };
draw()</script>`

type listRecord struct {
	ID                int
	Name, Note, Value string
}

func (r listRecord) looksLike(other listRecord) bool {
	other.ID = r.ID
	return r == other
}

// listStates is a list of lookalikes, and what each of some changes makes of it. One drawn by position only shrinks or is edited.
func listStates(random *rand.Rand, changes int, byPosition bool) [][]listRecord {
	next, hasFields := 0, random.IntN(2) == 0
	fresh := func(like ...listRecord) listRecord {
		next++
		r := listRecord{ID: next, Name: fmt.Sprintf("ORD-%d", 100+next)}
		if hasFields {
			r.Name, r.Value = "Guest", fmt.Sprintf("user%d", next)
		}
		if len(like) > 0 && random.IntN(2) == 0 {
			r = like[random.IntN(len(like))]
			r.ID = next
			// A duplicate, or one that differs by a count, a clock or added text.
			if note := []string{"", "%d items", "%d minutes ago", "rush%d"}[random.IntN(4)]; note != "" {
				r.Note = fmt.Sprintf(note, next)
			}
		}
		return r
	}
	var list []listRecord
	for range changes + 2 {
		list = slices.Insert(list, random.IntN(len(list)+1), fresh(list...))
	}
	states := [][]listRecord{list}
	for range changes {
		list = slices.Clone(list)
		at := random.IntN(len(list))
		switch change := random.IntN(6); {
		case change == 0:
			list[at] = fresh()
		case change == 1: // drawn again as it is
		case change == 2 && !byPosition:
			list = slices.Insert(list, at, fresh(list...))
		case change == 3 && !byPosition:
			random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		default:
			list = slices.Delete(list, at, at+1)
		}
		states = append(states, list)
	}
	return states
}

// staysUnique says whether each state has the record, and nothing that looks like it.
func staysUnique(r listRecord, states [][]listRecord) bool {
	return !slices.ContainsFunc(states, func(list []listRecord) bool {
		return !slices.Contains(list, r) || slices.ContainsFunc(list, func(other listRecord) bool { return other != r && r.looksLike(other) })
	})
}

func TestARedrawnListNeverGetsAClickOnTheWrongRecord(t *testing.T) {
	t.Parallel()
	const clicksAPage = 8
	s, c := NewSite(t), Start(t)
	random := rand.New(rand.NewPCG(3, 4))
	clicks, landed, due := 0, 0, 0
	for run := range *listRuns / 2 {
		shape, byPosition := []string{"table", "list", "cards"}[run%3], run%4 == 3
		states := listStates(random, clicksAPage, byPosition)
		encoded, _ := json.Marshal(states)
		setup := fmt.Sprintf(`<script>const shape = %q, byPosition = %v, states = %s</script>`, shape, byPosition, encoded)
		refs := regexp.MustCompile(`\[(\d+) button: Refund`).FindAllStringSubmatch(c.Open(s.Page(setup+redrawnList)).Text, -1)
		shown := 1
		for range clicksAPage {
			row := random.IntN(len(states[0]))
			record := states[0][row]
			mustLand := !byPosition && staysUnique(record, states[:shown])
			r := c.Act(ClickRef(refs[row][1]))
			var want []string
			if clicks++; !r.Failed {
				want = []string{strconv.Itoa(record.ID)}
				landed++
				shown++
			}
			if mustLand {
				due++
			}
			if seen := s.Take(); !slices.Equal(seen, want) || r.Failed && (mustLand || r.Code() != "STALE_REFERENCE") {
				t.Fatalf("a click for %+v in state %d of %s\nreached %q:\n%s", record, shown, setup, seen, r.Text)
			}
		}
	}
	if due == 0 || landed == clicks {
		t.Error("the runs must have clicks that land, and clicks that are refused")
	}
	t.Logf("of %d clicks %d landed, among them all %d on unchanged, unique records of a rebuilt list", clicks, landed, due)
}
