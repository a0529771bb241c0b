package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// lookalike is a page on which an action could reach the wrong element, or be refused the right one.
type lookalike struct {
	name, html string
	// action gets the ref of the first control that the pattern in its "ref" finds. A script in the
	// page's `next` function runs between the snapshot and the action.
	action obj
	// code is the error that the action must end in, and says a part of the reply.
	code, says string
	saw        []string
}

func TestLookalikesAreToldApart(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	for i, each := range slices.Concat(recycledRecords(), steadyRecords(), partialNames(), borrowedCards(), innerControls(), coveredDrops(), doubtfulChoices(), doubtfulEquals()) {
		name, html := fmt.Sprint("next", i), each.html
		changes := strings.Contains(html, "function next()")
		if changes {
			html += `<script>when('` + name + `', next)</script>`
		}
		page := c.open(s.page(html))
		if pattern, ok := each.action["ref"].(string); ok {
			each.action["ref"] = page.match(`\[(\d+)[^\]\[]*` + pattern)
		}
		if changes {
			s.trigger(name)
		}
		if each.code != "" && each.action["timeout_ms"] == nil {
			each.action["timeout_ms"] = 0
		}
		r := c.call("tab_act", obj{"actions": []obj{each.action}, "include_snapshot": false})
		if seen := s.take(); !slices.Equal(seen, each.saw) || r.failed != (each.code != "") || !strings.Contains(r.text, each.code) || !strings.Contains(r.text, each.says) {
			t.Errorf("%s: the server saw %q, want %q; want %q and %q in the reply:\n%s", each.name, seen, each.saw, each.code, each.says, r.text)
		}
	}

	c.open(s.page(`<p>We don’t ship to “remote” areas`))
	for _, text := range []string{`don’t ship`, `don't ship to "remote" areas`} {
		c.must("tab_find", obj{"text": text}).has("1 match", "We don’t ship")
	}
}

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
		cases = append(cases, lookalike{name: name, action: clickRef("Delete"), code: "STALE_REFERENCE",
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
		cases = append(cases, lookalike{name: name, action: clickRef("Delete"), saw: []string{"Ann"},
			html: html + `<script>function next() { other.textContent = 'Something else' }</script>`})
	}
	return cases
}

func partialNames() []lookalike {
	const words = ` onclick="saw('pressed')"><span>Delete</span> <b>all</b>`
	const orders = `<table><tr><td>#11<td>12<td><button onclick="saw(11)">Cancel</button><tr><td>#13<td>1<td><button onclick="saw(13)">Cancel</button></table>`
	const toggle = `<button role=switch onclick="saw('pressed')">Account</button>`
	pressed := []string{"pressed"}
	return []lookalike{
		{name: "part of a clickable", html: `<div` + words, action: click("Delete"), code: "NOT_FOUND", says: "Delete all"},
		{name: "part of a flex box", html: `<div style="display:flex;gap:4px"` + words, action: click("Delete"), code: "NOT_FOUND"},
		{name: "part of a button in a grid", html: `<table role=grid><tr><td role=gridcell><button` + words, action: click("Delete"), code: "NOT_FOUND"},
		{name: "double click on a part", html: `<button` + words, action: obj{"type": "double_click", "target": "Delete"}, code: "NOT_FOUND", says: "Delete all"},
		{name: "hover over a part", html: `<button onmouseenter="saw('over')"` + words, action: obj{"type": "hover", "target": "Delete"}, saw: []string{"over"}},
		{name: "line of a clickable card", html: `<div onclick="saw('pressed')"><div>Ann</div><div>Admin</div></div>`, action: click("Ann"), saw: pressed},
		{name: "number that is no id", html: orders, action: click("Cancel in #12"), code: "NOT_FOUND"},
		{name: "id without its mark", html: orders, action: click("Cancel in 13"), saw: []string{"13"}},
		{name: "id with its mark", html: orders, action: click("Cancel in #11"), saw: []string{"11"}},
		{name: "minus", html: `<select aria-label=Grade onchange="saw(value)"><option>B<option>A</select>`, action: choose("Grade", "A-"), code: "NOT_FOUND"},
		{name: "verb that is a role", html: toggle, action: click("Switch account"), code: "NOT_FOUND"},
		{name: "role", html: toggle, action: click("switch Account"), saw: pressed},
		{name: "role with a capital", html: `<button onclick="saw('pressed')">Save</button>`, action: click("Button Save"), saw: pressed},
	}
}

func borrowedCards() []lookalike {
	const buy = ` <button onclick="saw('bought')">Buy</button></div>`
	bought := []string{"bought"}
	return []lookalike{
		{name: "card of another class", html: `<section><div class=item>Apple` + buy + `<div class=soldout>Pear</div></section>`, action: click("Buy in Pear"), code: "NOT_FOUND"},
		{name: "card of another build", html: `<section><div class=item><s>Pear</s></div><hr><div class=item><b>Apple</b>` + buy + `</section>`, action: click("Buy in Pear"), code: "NOT_FOUND"},
		{name: "parts of one of two cards", action: click("Buy in Pro"), saw: bought,
			html: `<div><div class=name>Pro</div><div class=price>$9` + buy + `</div><div><div class=name>Team</div><div class=price>$20 <button>Buy</button></div></div>`},
		{name: "title of the only card", html: `<section><div style="font-weight:bold">Pro</div><div class=price>$9` + buy + `</section>`, action: click("Buy in Pro"), saw: bought},
	}
}

func innerControls() []lookalike {
	const box = ` style="width:300px;height:40px;position:relative"`
	const middle = ` style="position:absolute;left:120px;width:60px;height:40px" onclick="event.stopPropagation(); saw('inner')"`
	tags := func(chip string) string {
		return `<div role=combobox aria-label=Tags aria-controls=l onclick="l.hidden = false"` + box + `>` + chip +
			`</div><ul id=l role=listbox hidden><li role=option onclick="ariaSelected = true; l.hidden = true; saw('blue')">Blue</ul>`
	}
	card := obj{"type": "click", "selector": "#c"}
	return []lookalike{
		{name: "nameless in nameless", html: `<div onclick="saw('outer')"` + box + `>Invoice 7<button` + middle + `></button></div>`, action: clickRef("clickable"), saw: []string{"outer"}},
		{name: "button in a selected card", html: `<div id=c` + box + `>Invoice 7<button` + middle + `>Delete</button></div>`, action: card},
		{name: "selected wrapper of a button", html: `<div id=c` + box + `><button` + middle + `>Delete</button></div>`, action: card, saw: []string{"inner"}},
		{name: "chip's button", html: tags(`<button aria-label="Remove Red" id=x style="position:absolute;left:120px;width:60px;height:40px"><b>x</b></button><script>document.addEventListener('click', e => x.contains(e.target) && saw('inner'))</script>`),
			action: choose("Tags", "Blue"), saw: []string{"blue"}},
		{name: "chip's mark", html: tags(`<span` + middle + `>x</span>`), action: choose("Tags", "Blue"), saw: []string{"blue"}},
	}
}

func coveredDrops() []lookalike {
	board := func(cover string) string {
		html := `<div style="height:200px"></div><div id=card style="cursor:grab;height:40px">Card</div><div style="height:100px"></div>`
		for i := range 40 {
			html += fmt.Sprintf(`<div style="height:60px">Zone %d</div>`, i)
		}
		return html + `<div id=cover hidden ` + cover + `</div><script>card.onmousedown = e => { e.preventDefault(); onmousemove = () => cover.hidden = false };
			onmouseup = e => { cover.hidden = !cover.textContent; if (e.x > 0) saw(document.elementFromPoint(e.x, e.y).textContent) }</script>`
	}
	drag := func() obj { return obj{"type": "drag", "target": "Card", "to": "Zone 1"} }
	return []lookalike{
		{name: "drag shield", html: board(`style="position:fixed;inset:0">`), action: drag(), saw: []string{"Zone 1"}},
		{name: "other drop zone over it", html: board(`style="position:fixed;inset:0;background:red">Drop to delete`), action: drag(), code: "OBSCURED"},
	}
}

const commandMenu = `<button aria-haspopup=menu aria-controls=m onclick="m.hidden = false">Actions</button>
	<ul id=m role=menu hidden><li role=menuitem onclick="saw('deleted'); m.hidden = true">Delete account</ul>`

func doubtfulChoices() []lookalike {
	const takes = ` onclick="event.target.ariaSelected = true; saw(event.target.textContent)"`
	const lists = `<button aria-haspopup=listbox aria-expanded=true>Ship to</button><ul role=listbox` + takes + `><li role=option>France</ul>
		<ul role=listbox aria-label="Bill to"` + takes + `><li role=option>Spain</ul>`
	notify := func(onChoose string) string {
		return `<div><span id=n>Notify me</span><div role=combobox aria-labelledby=n aria-controls=l onclick="l.hidden = false" id=box>Yes</div><small>No spam</small><i id=chips></i></div>
			<ul id=l role=listbox hidden onclick="hidden = true; ` + onChoose + `"><li role=option>Yes<li role=option>No</ul>`
	}
	return []lookalike{
		{name: "another list's option", html: lists, action: choose("Ship to", "Spain"), code: "NOT_FOUND"},
		{name: "the open list's option", html: lists, action: choose("Ship to", "France"), saw: []string{"France"}},
		{name: "choice not taken", html: notify(``), action: with(choose("Notify me", "No"), "timeout_ms", 5000), code: "ACTION_FAILED"},
		{name: "choice shown as a chip", html: notify(`saw(chips.textContent = 'No')`), action: choose("Notify me", "No"), saw: []string{"No"}},
		{name: "value that is a label", action: choose("Guests", "2"), saw: []string{"3"}, says: `it chose "3" by its value`,
			html: `<ul role=listbox aria-label=Guests` + takes + `><li role=option data-value=1>2<li role=option data-value=2>3</ul>`},
		{name: "menu command", html: commandMenu, action: choose("Actions", "Delete account"), saw: []string{"deleted"}, says: "menu command"},
	}
}

func doubtfulEquals() []lookalike {
	const report = `<script>onclick = e => { e.preventDefault(); saw(e.target.id) }</script>`
	drawer := func(position string) string {
		return report + `<div style="position:relative;overflow:hidden;height:300px"><button id=page>Save</button>
			<div role=dialog aria-hidden=true style="position:` + position + `;top:0;right:0;width:200px;transform:translateX(100%)"><button id=drawer>Save</button></div></div>`
	}
	return []lookalike{
		{name: "links that name their rows", html: report + `<p>Ann <a href=/remove data-id=1>Remove</a><p>Bob <a href=/remove data-id=2>Remove</a>`, action: click("Remove"), code: "AMBIGUOUS_TARGET"},
		{name: "tracked links", html: report + `<header><a href=/docs data-track=top id=first>Docs</a></header><footer><a href=/docs data-track=end>Docs</a></footer>`, action: click("Docs"), saw: []string{"first"}},
		{name: "link in a dialog", html: report + `<a href=/terms>Terms</a><dialog id=d><a href=/terms id=near>Terms</a></dialog><script>d.showModal()</script>`, action: click("Terms"), saw: []string{"near"}},
		{name: "closed drawer", html: drawer("absolute"), action: click("Save"), saw: []string{"page"}},
		{name: "closed fixed drawer", html: drawer("fixed"), action: click("Save"), saw: []string{"page"}},
	}
}

func TestARunDoesNotSelectAMenuCommand(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	e := newErrand(t, "ollama", modelScript(modelActs(choose("Actions", "Delete account")), modelActs(click("Delete account"))))
	e.begin("--start-url", s.page(commandMenu)).exits(3).has(`menuitem \"Delete account\"`)
	s.saw()
}
