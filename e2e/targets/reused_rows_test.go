package targets_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// indexedRows draws records into rows by position, as React does with key={index}.
const indexedRows = `<script>
const fieldsOf = row => [...row.querySelectorAll('input,select')];
const rows = records.map((_, i) => (list.insertAdjacentHTML('beforeend', template.replaceAll('{n}', i + 1)), list.lastElementChild));
function draw() {
	rows.forEach((row, i) => records[i] ? fieldsOf(row).forEach((field, j) => field.value = records[i][j] ?? '') : row.remove());
}
rows.forEach((row, i) => {
	row.oninput = e => { records[i][fieldsOf(row).indexOf(e.target)] = e.target.value; window.edited?.(records[i]); draw() };
	row.onclick = ({target}) => {
		if (target.tagName !== 'BUTTON') return;
		saw(target.textContent + ' ' + records[i].join());
		if (target.textContent === 'Remove') records.splice(i, 1);
		if (target.textContent === 'More') records[i][0]++;
		draw();
	};
});
draw()</script>`

func TestRowsAreKnownByTheirFieldsWhereWordsDoNotTell(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const (
		field, remove = `<input aria-label=Name>`, `<button>Remove</button>`
		item, named   = `<li>` + field + remove + `</li>`, `[['ada'], ['bob'], ['cy']]`
		priced        = `<li>` + field + `<input aria-label=Price><button>Save</button>` + remove + `</li>`
		blank         = `[[], [], []]`
	)
	// A step is a control's name, its row in the first snapshot, and what to enter.
	for _, each := range []struct {
		name, row, records, script, steps, saw string
		isStale                                bool
	}{
		{"list", item, named, ``, "Remove 0; Remove 1", "Remove ada", true},
		{"same ref twice", item, `[['ada'], ['bob']]`, ``, "Remove 0; Remove 0", "Remove ada", true},
		{"the field itself", item, named, ``, "Remove 0; Name 1 bobby", "Remove ada", true},
		{"plain rows", `<div><div>` + field + `</div><div><button>Save</button>` + remove + `</div></div>`, named, ``,
			"Remove 0; Remove 1", "Remove ada", true},
		{"numbered table", `<tr><td>Guest {n}<td>` + field + `<td>` + remove + `</tr>`, named, ``,
			"Remove 0; Remove 1", "Remove ada", true},
		{"numbers", item, `[[1], [2], [3]]`, ``, "Remove 0; Remove 1", "Remove 1", true},
		{"same first field", priced, `[['ada', 1], ['ada', 2], ['cy', 3]]`, ``, "Remove 0; Remove 0", "Remove ada,1", true},
		{"blank again", item, blank, ``, "Name 0 ada; Name 1 bob; Remove 0; Remove 1", "Remove ada", true},
		{"sorted by an edit", item, named, `onmousemove = () => { records.sort(); draw() }`, "Name 0 zed; Remove 0", "", true},
		{"next page of numbers", item, `[[1], [2]]`, `onmousedown = () => { records.forEach(r => r[0] += 2); draw() }`,
			"Remove 0", "", true},
		{"as the press lands", item, named, `onmousedown = () => { records.reverse(); draw() }`, "Remove 0", "", true},

		{"from the end", item, named, ``, "Remove 2; Remove 1", "Remove cy; Remove bob", false},
		{"filled and saved", priced, named, ``, "Name 1 bobby; Save 1; Remove 1", "Save bobby; Remove bobby", false},
		{"blank rows", item, blank, ``, "Name 0 ada; Name 1 bob; Name 2 cy; Remove 1", "Remove bob", false},
		{"chosen", `<li><select aria-label=Role><option>a<option>b</select>` + remove + `</li>`, `[['a'], ['a']]`, ``,
			"Role 1 b; Remove 1", "Remove b", false},
		{"tidied", item, blank, `edited = r => r[0] = r[0].toUpperCase()`, "Name 0 ada; Name 1 bob; Remove 0", "Remove ADA", false},
		{"completed", item, blank, `onmousemove = () => { records[0][0] &&= 'Ada Lovelace'; draw() }`,
			"Name 0 Ada; Remove 0", "Remove Ada Lovelace", false},
		{"worked out", priced, blank, `edited = r => r[1] = 5`, "Name 0 tea; Name 1 jam; Save 0; Save 1", "Save tea,5; Save jam,5", false},
		{"stepped", `<li>Item {n} ` + field + `<button>More</button></li>`, `[[1], [1]]`, ``,
			"More 0; More 0; More 0; More 1", "More 1; More 2; More 3; More 1", false},
		{"told apart by words", item, named,
			`rows.forEach((r, i) => r.prepend(['Home', 'Work', 'Other'][i])); edited = () => records[1][0] = 'di'`,
			"Name 0 al; Remove 1", "Remove di", false},
	} {
		list := `<div id=list></div>`
		if strings.HasPrefix(each.row, "<tr") {
			list = `<table><tbody id=list></table>`
		}
		page := c.Open(s.Page(fmt.Sprintf(`%s<script>const template = %q, records = %s</script>%s<script>%s</script>`,
			list, each.row, each.records, indexedRows, each.script)))
		var actions []Obj
		for step := range strings.SplitSeq(each.steps, "; ") {
			words := strings.Fields(step)
			row, _ := strconv.Atoi(words[1])
			ref := regexp.MustCompile(`\[(\d+)[^\]\[]*`+words[0]).FindAllStringSubmatch(page.Text, -1)[row][1]
			action := ClickRef(ref)
			if len(words) > 2 {
				action = Fill("", words[2])
				if words[0] == "Role" {
					action = Choose("", words[2])
				}
				delete(action, "target")
				action["ref"] = ClickRef(ref)["ref"]
			}
			actions = append(actions, action)
		}
		r := c.Act(actions...)
		seen := strings.Join(s.Take(), "; ")
		if seen != each.saw || r.Failed != each.isStale || r.Failed && !strings.Contains(r.Text, "STALE_REFERENCE") {
			t.Errorf("%s: the server saw %q, want %q, and stale %v:\n%s", each.name, seen, each.saw, each.isStale, r.Text)
		}
	}
}
