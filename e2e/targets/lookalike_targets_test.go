package targets_test

import (
	"strings"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func partialNames() []lookalike {
	const words = ` onclick="saw('pressed')"><span>Delete</span> <b>all</b>`
	const orders = `<table><tr><td>#11<td>12<td><button onclick="saw(11)">Cancel</button><tr><td>#13<td>1<td><button onclick="saw(13)">Cancel</button></table>`
	const toggle = `<button role=switch onclick="saw('pressed')">Account</button>`
	pressed := []string{"pressed"}
	return []lookalike{
		{name: "part of a clickable", html: `<div` + words, action: Click("Delete"), code: "NOT_FOUND", says: "Delete all"},
		{name: "part of a flex box", html: `<div style="display:flex;gap:4px"` + words, action: Click("Delete"), code: "NOT_FOUND"},
		{name: "part of a button in a grid", html: `<table role=grid><tr><td role=gridcell><button` + words, action: Click("Delete"), code: "NOT_FOUND"},
		{name: "double click on a part", html: `<button` + words, action: Obj{"type": "double_click", "target": "Delete"}, code: "NOT_FOUND", says: "Delete all"},
		{name: "hover over a part", html: `<button onmouseenter="saw('over')"` + words, action: Obj{"type": "hover", "target": "Delete"}, saw: []string{"over"}},
		{name: "line of a clickable card", html: `<div onclick="saw('pressed')"><div>Ann</div><div>Admin</div></div>`, action: Click("Ann"), saw: pressed},
		{name: "number that is no id", html: orders, action: Click("Cancel in #12"), code: "NOT_FOUND"},
		{name: "id without its mark", html: orders, action: Click("Cancel in 13"), saw: []string{"13"}},
		{name: "mark before a first cell", html: strings.ReplaceAll(orders, "#", ""), action: Click("Cancel in #13"), saw: []string{"13"}},
		{name: "mark before a later cell", html: strings.ReplaceAll(orders, "#", ""), action: Click("Cancel in #12"), code: "NOT_FOUND"},
		{name: "id with its mark", html: orders, action: Click("Cancel in #11"), saw: []string{"11"}},
		{name: "minus", html: `<select aria-label=Grade onchange="saw(value)"><option>B<option>A</select>`, action: Choose("Grade", "A-"), code: "NOT_FOUND"},
		{name: "verb that is a role", html: toggle, action: Click("Switch account"), code: "NOT_FOUND"},
		{name: "command that begins with a role", html: `<a href=# onclick="saw('link')">Account</a>`, action: Click("Link account"), code: "NOT_FOUND"},
		{name: "role with a capital", html: `<a href=# onclick="saw('link')">Docs</a>`, action: Click("Link Docs"), saw: []string{"link"}},
		{name: "role", html: toggle, action: Click("switch Account"), saw: pressed},
		{name: "role with a capital", html: `<button onclick="saw('pressed')">Save</button>`, action: Click("Button Save"), saw: pressed},
	}
}

func rowTitles() []lookalike {
	row := func(style, inside string) string {
		return `<div style="` + style + `" onclick="saw(firstChild.textContent)">` + inside + `</div>`
	}
	const spaced = "display:flex;gap:8px"
	rightClick := func(target string) Obj { return With(Click(target), "button", "right") }
	return []lookalike{
		{name: "line before a break", html: row("", `<b>Bob</b><br><small>last seen today</small>`), action: Click("Bob"), saw: []string{"Bob"}},
		{name: "phrase over a break", html: row("", `<b>Delete</b><br>all`), action: Click("Delete"), code: "NOT_FOUND"},
		{name: "name with a badge", html: row("", `<span>Inbox</span> <span>3</span>`), action: Click("Inbox"), saw: []string{"Inbox"}},
		{name: "name with a number", html: row("", `<b>Delete</b> 3`), action: Click("Delete"), code: "NOT_FOUND"},
		{name: "close cells", html: row(spaced, `<b>Ann</b><i>a@example.org</i>`) + row(spaced, `<b>Bob</b><i>b@example.org</i>`), action: Click("Bob"), saw: []string{"Bob"}},
		{name: "spaced phrases", html: row(spaced, `<b>Delete</b><i>all</i>`) + row(spaced, `<b>Mark</b><i>read</i>`), action: Click("Delete"), code: "NOT_FOUND"},
		{name: "marked first name", html: row("", `<mark>Ann</mark> Lee`) + row("", `<b>Bob</b> Ray`), action: Click("Ann"), code: "NOT_FOUND"},
		{name: "button with a figure below", html: `<button oncontextmenu="saw('menu'); return false"><div>report.pdf</div><div>2 MB</div></button>`, action: rightClick("report.pdf"), saw: []string{"menu"}},
		{name: "button of two lines", html: `<button oncontextmenu="saw('menu'); return false"><div>Delete</div><div>All</div></button>`, action: rightClick("Delete"), code: "NOT_FOUND"},
	}
}

func borrowedCards() []lookalike {
	const buy = ` <button onclick="saw('bought')">Buy</button></div>`
	bought := []string{"bought"}
	return []lookalike{
		{name: "card of another class", html: `<section><div class=item>Apple` + buy + `<div class=soldout>Pear</div></section>`, action: Click("Buy in Pear"), code: "NOT_FOUND"},
		{name: "card of another build", html: `<section><div class=item><s>Pear</s></div><hr><div class=item><b>Apple</b>` + buy + `</section>`, action: Click("Buy in Pear"), code: "NOT_FOUND"},
		{name: "parts of one of two cards", action: Click("Buy in Pro"), saw: bought,
			html: `<div><div class=name>Pro</div><div class=price>$9` + buy + `</div><div><div class=name>Team</div><div class=price>$20 <button>Buy</button></div></div>`},
		{name: "title of the only card", html: `<section><div style="font-weight:bold">Pro</div><div class=price>$9` + buy + `</section>`, action: Click("Buy in Pro"), saw: bought},
	}
}

func partsOfRecords() (cases []lookalike) {
	div := func(class string, inside ...string) string {
		return `<div class="` + class + `">` + strings.Join(inside, "") + `</div>`
	}
	const style = `<style>.row { display: flex; gap: 30px } .centred { align-items: center } .chip { background: silver }</style><h1>Shop</h1>`
	const buy, other = ` <button onclick="saw('bought')">Buy</button>`, ` <button>Ask</button>`
	row := func(cell, name, last string) string { return div("row", div(cell, name), div(cell, last)) }
	card := func(name, button string) string {
		return div("col", div("card", div("top", name), div("body", "Ripe", button)))
	}
	actionsFirst := func(name, button string) string {
		return div("flex", div("flex gap", `<a href=#>View</a>`, button), div("flex stack", "<p>"+name))
	}
	for name, html := range map[string]string{
		"only row, with a price":    `<section>` + row("col", "Pear", "$12"+buy) + `</section>`,
		"only row, set as one":      `<section>` + div("row centred", div("name", "Pear"), div("state", "Ripe", buy)) + `</section>`,
		"rows with other buttons":   row("col", "Plum", "Gone"+other) + row("col", "Pear", "Ripe"+buy),
		"cards with other buttons":  card("Plum", other) + card("Pear", buy),
		"only card, with a header":  `<section>` + div("card", div("card-header", "Pear"), div("card-body", "Ripe", buy)) + `</section>`,
		"actions that come earlier": actionsFirst("Plum", ` <button>Buy</button>`) + actionsFirst("Pear", buy),
	} {
		cases = append(cases, lookalike{name: name, html: style + html, action: Click("Buy in Pear"), saw: []string{"bought"}})
	}
	apple := div("item", "Apple", buy)
	for name, html := range map[string]string{
		"shelf beside another":       div("shelf", div("soldout", "Pear"), apple) + div("shelf", div("item", "Plum", other), div("item", "Fig", other)),
		"sold out first on a shelf":  div("shelf", div("item out", "Pear"), apple) + div("shelf", div("item", "Plum", buy), div("item", "Fig", buy)),
		"sold out last on a shelf":   div("shelf", apple, div("item out", "Pear")) + div("shelf", div("item", "Plum", buy), div("item", "Fig", buy)),
		"striped lines":              div("shelf", div("odd", "Pear"), apple) + div("shelf", div("odd", "Plum", buy), div("item", "Fig", buy)),
		"lines of one class":         div("shelf", div("item", "Pear"), apple) + div("shelf", div("item", "Plum"), div("item", "Fig", other)),
		"chips in a line":            row("chip", "Plum", "Fig") + row("chip", "Pear", "Apple"+buy),
		"only two cards, in a line":  `<section>` + row("item", "Pear", "Apple"+buy) + `</section>`,
		"price beside another price": `<section>` + div("soldout", "Pear $9") + div("item", "$12", buy) + `</section>`,
	} {
		cases = append(cases, lookalike{name: name, html: style + html, action: Click("Buy in Pear"), code: "NOT_FOUND"})
	}
	return cases
}

func doubtfulEquals() []lookalike {
	const report = `<script>onclick = e => { e.preventDefault(); saw(e.target.id) }</script>`
	drawer := func(position string) string {
		return report + `<div style="position:relative;overflow:hidden;height:300px"><button id=page>Save</button>
			<div role=dialog aria-hidden=true style="position:` + position + `;top:0;right:0;width:200px;transform:translateX(100%)"><button id=drawer>Save</button></div></div>`
	}
	return []lookalike{
		{name: "links that name their rows", html: report + `<p>Ann <a href=/remove data-id=1>Remove</a><p>Bob <a href=/remove data-id=2>Remove</a>`, action: Click("Remove"), code: "AMBIGUOUS_TARGET"},
		{name: "tracked links", html: report + `<header><a href=/docs data-track=top id=first>Docs</a></header><footer><a href=/docs data-track=end>Docs</a></footer>`, action: Click("Docs"), saw: []string{"first"}},
		{name: "link in a dialog", html: report + `<a href=/terms>Terms</a><dialog id=d><a href=/terms id=near>Terms</a></dialog><script>d.showModal()</script>`, action: Click("Terms"), saw: []string{"near"}},
		{name: "closed drawer", html: drawer("absolute"), action: Click("Save"), saw: []string{"page"}},
		{name: "closed fixed drawer", html: drawer("fixed"), action: Click("Save"), saw: []string{"page"}},
	}
}
