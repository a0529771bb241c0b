package targets_test

import (
	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const deleteWho = `<button onclick="saw(who.textContent)">Delete</button>`

func recycledRecords() (cases []lookalike) {
	const group = `<div role=group aria-label=Actions>` + deleteWho + `</div>`
	const tips = `<span class=tip><button>Edit</button><span hidden>Edit it</span></span><span class=tip>` + deleteWho + `<span hidden>Remove it</span></span>`
	rows := func(cell string) string {
		return `<table><tr><td id=who>Ann<td>` + cell + `<tr><td>Bob<td>` + cell + `</table>`
	}
	cards := func(part string) string {
		return `<div><span id=who>Ann</span>` + part + `</div><div><span>Bob</span>` + part + `</div>`
	}
	for name, html := range map[string]string{
		"group in a row": rows(group), "tooltips in a row": rows(tips), "list in a row": rows(`<ul><li>` + deleteWho + ` |</ul>`),
		"menu in a row":                   rows(`<details open><summary>More</summary>` + deleteWho + `</details>`),
		"group in a card":                 cards(group),
		"line of a card":                  cards(`<ul><li>Shipping ` + deleteWho + `</ul>`),
		"title after crumbs":              `<main><nav><a href=/x>People</a></nav><h1 id=who>Ann</h1>` + deleteWho + `</main>`,
		"title in wrappers":               `<p>Back</p><div><div><h1 id=who>Ann</h1></div></div><div>` + group + `</div>`,
		"title under the toolbar":         `<main><div>` + deleteWho + `</div><h1 id=who>Ann</h1></main>`,
		"title under the site's":          `<header><h1>Acme</h1></header><h2 id=who>Ann</h2>` + deleteWho,
		"title over a section":            `<main><h1 id=who>Ann</h1><section><h2>Danger zone</h2>` + deleteWho + `</section></main>`,
		"dialog around a fieldset":        `<div role=dialog><p>Edit <b id=who>Ann</b></p><fieldset><legend>Access</legend>` + deleteWho + `</fieldset></div>`,
		"number set apart in the heading": `<h1>Invoice <b id=who>1001</b></h1>` + deleteWho,
	} {
		cases = append(cases, lookalike{name: name, action: ClickRef("Delete"), code: "STALE_REFERENCE",
			html: html + `<script>function next() { who.textContent = isNaN(who.textContent) ? 'Cy' : '1002' }</script>`})
	}
	return cases
}

func steadyRecords() (cases []lookalike) {
	const ann = `<b id=who>Ann</b> ` + deleteWho
	for name, html := range map[string]string{
		"heading over a list":  `<main><p>Back</p><h1 id=other>People</h1><ul><li>` + ann + `</ul></main>`,
		"row in a layout row":  `<table><tr><td id=other>People<td><table><tr><td>` + ann + `</table></table>`,
		"neighbour in a card":  `<div><h3>Team A</h3><ul><li id=other>Bob<li>` + ann + `</ul></div><div><h3>Team B</h3><ul><li>Di <button>Delete</button></ul></div>`,
		"neighbouring section": `<main><section><h2 id=other>Idle</h2></section><section>` + ann + `</section></main>`,
		"link beside a title":  `<p id=who>Ann</p><h1 id=other>Inbox</h1><a href=/bin onclick="saw('Ann'); return false">Delete</a>`,
	} {
		cases = append(cases, lookalike{name: name, action: ClickRef("Delete"), saw: []string{"Ann"},
			html: html + `<script>function next() { other.textContent = 'Something else' }</script>`})
	}
	return cases
}

func changingTitles() []lookalike {
	const mirror = `<label>Title <input id=field oninput="who.textContent = value"></label>`
	const save = `<button type=button onclick="saw('saved')">Save</button>`
	const editor = `<p>Back</p><h1 id=who>Untitled</h1><form>` + mirror + save
	const lookUp = `<p>Back</p><h1 id=who>Customer Ann</h1><form onsubmit="saw('sent'); return false"><input aria-label=Title oninput="who.textContent = 'Customer ' + value">`
	const signUp = `<p>Back</p><h2 id=who>Sign up</h2><p id=intro hidden>Ann</p><div id=rest>` + save + `</div><h2 id=other>Help</h2>`
	after := func(script string) string { return `<script>function next() { ` + script + ` }</script>` }
	typed := func() []Obj { return []Obj{Fill("Title", "Cy")} }
	saved := []string{"saved"}
	return []lookalike{
		{name: "heading that mirrors a field", html: editor + `</form>`, before: typed(), action: ClickRef("Save"), saw: saved},
		{name: "dialog's title that mirrors a field", html: `<div role=dialog><div id=who>New</div><fieldset><legend>Who</legend>` + mirror + save, before: []Obj{TypeInto("Title", "Cy")}, action: ClickRef("Save"), saw: saved},
		{name: "heading and field of the next record", before: append(typed(), Click("Skip")), action: ClickRef("Save"), code: "STALE_REFERENCE",
			html: editor + `<button type=button onclick="who.textContent = field.value = 'Di'">Skip</button></form>`},
		{name: "field that looks a record up", html: lookUp, before: typed(), action: Obj{"type": "press", "ref": "Title", "key": "Enter"}, saw: []string{"sent"}},
		{name: "button that sends that field", html: lookUp + `<button>Go</button>`, before: typed(), action: ClickRef("Go"), saw: []string{"sent"}},
		{name: "button of the record looked up", html: lookUp + `<button>Go</button>` + deleteWho, before: typed(), action: ClickRef("Delete"), code: "STALE_REFERENCE"},
		{name: "button outside the mirrored form", html: editor + `</form>` + deleteWho, before: typed(), action: ClickRef("Delete"), code: "STALE_REFERENCE"},
		{name: "search field", action: Obj{"type": "press", "ref": "Search", "key": "Enter"}, saw: []string{"Enter"},
			html: `<p>Back</p><h1 id=who>All</h1><input type=search aria-label=Search onkeydown="saw(event.key)">` + after(`who.textContent = 'Nothing found'`)},
		{name: "count in brackets", html: `<p>Back</p><h1 id=who>Cart (1 item)</h1>` + save + after(`who.textContent = 'Cart (2 items)'`), action: ClickRef("Save"), saw: saved},
		{name: "error under the heading", html: signUp + after(`who.insertAdjacentHTML('afterend', '<h2>There is a problem</h2>')`), action: ClickRef("Save"), saw: saved},
		{name: "heading in a hidden one's place", html: signUp + after(`who.hidden = true; who.insertAdjacentHTML('afterend', '<h2>Cy</h2>')`), action: ClickRef("Save"), code: "STALE_REFERENCE"},
		{name: "pager under the heading that it turns", before: []Obj{ClickRef("Next")}, action: ClickRef("Next"), saw: []string{"March", "April"},
			html: `<main><p>Book</p><h2 id=month>March</h2><button onclick="saw(month.textContent); month.textContent = 'April'">Next</button></main>`},
		{name: "next heading of a growing page", html: signUp + after(`intro.insertAdjacentHTML('afterend', '<h2>Cy</h2>')`), action: ClickRef("Save"), code: "STALE_REFERENCE"},
		{name: "moved under another heading", html: signUp + after(`other.after(rest)`), action: ClickRef("Save"), code: "STALE_REFERENCE"},
	}
}
