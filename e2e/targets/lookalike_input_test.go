package targets_test

import (
	"fmt"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func innerControls() []lookalike {
	const box = ` style="width:300px;height:40px;position:relative"`
	const middle = ` style="position:absolute;left:120px;width:60px;height:40px" onclick="event.stopPropagation(); saw('inner')"`
	tags := func(chip string) string {
		return `<div role=combobox aria-label=Tags aria-controls=l onclick="l.hidden = false"` + box + `>` + chip +
			`</div><ul id=l role=listbox hidden><li role=option onclick="ariaSelected = true; l.hidden = true; saw('blue')">Blue</ul>`
	}
	card := Obj{"type": "click", "selector": "#c"}
	return []lookalike{
		{name: "nameless in nameless", html: `<div onclick="saw('outer')"` + box + `>Invoice 7<button` + middle + `></button></div>`,
			action: ClickRef("clickable"), saw: []string{"outer"}},
		{name: "button in a selected card", html: `<div id=c` + box + `>Invoice 7<button` + middle + `>Delete</button></div>`, action: card},
		{name: "selected wrapper of a button",
			html: `<div id=c` + box + `><button` + middle + `>Delete</button></div>`, action: card, saw: []string{"inner"}},
		{name: "link stretched over a selected card", action: card, saw: []string{"link"},
			html: `<style>a::after { content: ''; position: absolute; inset: 0 }</style><div id=c` + box +
				`>Invoice 7 <a href=# onclick="saw('link')">More</a></div>`},
		{name: "list's field made of two buttons", action: Click("Tags"), code: "OBSCURED", says: "covered by its own button",
			html: tags(`<button style="width:50%;height:40px">Red</button><button style="width:50%;height:40px">x</button>`)},
		{name: "chip's button", html: tags(`<button aria-label="Remove Red" id=x style="position:absolute;left:120px;width:60px;height:40px">` +
			`<b>x</b></button><script>document.addEventListener('click', e => x.contains(e.target) && saw('inner'))</script>`),
			action: Choose("Tags", "Blue"), saw: []string{"blue"}},
		{name: "chip's mark", html: tags(`<span` + middle + `>x</span>`), action: Choose("Tags", "Blue"), saw: []string{"blue"}},
	}
}

func coveredDrops() []lookalike {
	board := func(cover string) string {
		html := `<div style="height:200px"></div><div id=card style="cursor:grab;height:40px">Card</div><div style="height:100px"></div>`
		for i := range 40 {
			html += fmt.Sprintf(`<div style="height:60px">Zone %d</div>`, i)
		}
		return html + `<div id=cover hidden ` + cover +
			`</div><script>card.onmousedown = e => { e.preventDefault(); onmousemove = () => cover.hidden = false };
			onmouseup = e => { cover.hidden = !cover.textContent; if (e.x > 0) saw(document.elementFromPoint(e.x, e.y).textContent) }</script>`
	}
	drag := func() Obj { return Obj{"type": "drag", "target": "Card", "to": "Zone 1"} }
	return []lookalike{
		{name: "drag shield", html: board(`style="position:fixed;inset:0">`), action: drag(), saw: []string{"Zone 1"}},
		{name: "wide highlight", html: board(`style="position:fixed;top:380px;left:0;right:0;height:130px;background:#00f2">`),
			action: drag(), saw: []string{"Zone 1"}},
		{name: "translucent drop zone over it",
			html: board(`style="position:fixed;inset:0;background:#f002">Drop to delete`), action: drag(), code: "OBSCURED"},
		{name: "other drop zone over it", html: board(`style="position:fixed;inset:0;background:red">Drop to delete`),
			action: drag(), code: "OBSCURED"},
	}
}

func doubtfulChoices() []lookalike {
	const takes = ` onclick="event.target.ariaSelected = true; saw(event.target.textContent)"`
	const lists = `<button aria-haspopup=listbox aria-expanded=true>Ship to</button><ul role=listbox` + takes + `><li role=option>France</ul>
		<ul role=listbox aria-label="Bill to"` + takes + `><li role=option>Spain</ul>`
	notify := func(onChoose string) string {
		return `<div><span id=n>Notify me</span><div role=combobox aria-labelledby=n aria-controls=l onclick="l.hidden = false" id=box>Yes</div>
			<small>No spam</small><i id=chips></i></div>
			<ul id=l role=listbox hidden onclick="hidden = true; ` + onChoose + `"><li role=option>Yes<li role=option>No</ul>`
	}
	size := func(toggle, shown string) string {
		return `<div><div role=combobox aria-label=Size id=box onclick="l.hidden = false">Pick</div></div><div>` + toggle + `</div>
			<ul id=l role=listbox hidden onclick="hidden = true; saw(box.textContent = '` + shown + `')"><li role=option>12<li role=option>14</ul>`
	}
	return []lookalike{
		{name: "choice shown with a unit", html: size(``, "14px"), action: Choose("Size", "14"), saw: []string{"14px"}},
		{name: "longer number shown", html: size(``, "140px"),
			action: With(Choose("Size", "14"), "timeout_ms", 5000), code: "ACTION_FAILED", saw: []string{"140px"}},
		{name: "list that only its toggle owns", html: size(`<button aria-haspopup=listbox aria-controls=l>v</button>`, "14"),
			action: Choose("Size", "14"), saw: []string{"14"}},
		{name: "another list's option", html: lists, action: Choose("Ship to", "Spain"), code: "NOT_FOUND"},
		{name: "the open list's option", html: lists, action: Choose("Ship to", "France"), saw: []string{"France"}},
		{name: "choice not taken", html: notify(``), action: With(Choose("Notify me", "No"), "timeout_ms", 5000), code: "ACTION_FAILED"},
		{name: "choice shown as a chip", html: notify(`saw(chips.textContent = 'No')`), action: Choose("Notify me", "No"), saw: []string{"No"}},
		{name: "value that is a label", action: Choose("Guests", "2"), saw: []string{"3"}, says: `it chose "3" by its value`,
			html: `<ul role=listbox aria-label=Guests` + takes + `><li role=option data-value=1>2<li role=option data-value=2>3</ul>`},
		{name: "menu command", html: CommandMenu, action: Choose("Actions", "Delete account"), saw: []string{"deleted"}, says: "menu command"},
	}
}
