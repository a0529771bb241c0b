package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// popupList is a field whose popup closes on a choice, or on Escape. Its state says whether that was left open.
func popupList(field, popup, script string) string {
	return `<p>Pear</p><div><label for=i>Fruit</label> ` + field + `</div>
		<div id=pop hidden style="position:absolute;background:#eee;min-width:200px">` + popup + `</div><script>
		const state = () => (i.value ?? i.textContent) + (pop.hidden ? '' : ' open');
		const take = text => { i['value' in i ? 'value' : 'textContent'] = text; pop.hidden = true };
		i.onclick = () => pop.hidden = false;
		onkeydown = e => { if (e.key == 'Escape') pop.hidden = true };
		pop.onclick = e => take(e.target.closest('[title]').title);
		` + script + `</script>`
}

func TestSelectFindsOptionsWhateverTheirRoles(t *testing.T) {
	t.Parallel()
	const (
		combobox = `<input id=i role=combobox aria-controls=l readonly>`
		rows     = `<div style="cursor:pointer"><div title=Apple>Apple</div>
			<div title="Pear tart" style="display:flex;gap:4px"><b>Pear</b> tart</div><div title=Pear>Pear</div></div>`
		sizeless = `<div id=l role=listbox style="width:0;height:0;overflow:hidden"><div role=option>Apple</div></div>` + rows
		virtual  = `<div id=l style="height:200px;overflow:auto"><div id=all style="height:2000px;position:relative"></div></div>`
		draws    = `(l.onscroll = () => all.innerHTML = Array.from({length: 11}, (_, n) => n + Math.floor(l.scrollTop / 20)).filter(n => n < 100)
			.map(n => '<div role=option title=F' + n + ' style="position:absolute;width:100%;top:' + 20 * n + 'px">F' + n + '</div>').join(''))();`
		columns = `<div style="display:flex"><ul><li>Spain<li>USA</ul><ul></ul><ul></ul></div>`
		cascade = `const under = {Spain: ['Madrid'], USA: ['Georgia', 'New York'], 'New York': ['Albany', 'New York']}, path = [];
			pop.onclick = ({target}) => {
				const lists = [...pop.querySelectorAll('ul')], level = lists.indexOf(target.parentElement);
				path.splice(level, 3, target.textContent);
				if (level == 2) return take(path.join(' / '));
				lists[level + 1].innerHTML = under[target.textContent].map(name => '<li>' + name).join('');
			}`
		boxes = `<select multiple size=5 id=m aria-label=Fruit style="width:150px"><option>Apple<option>Fig<option>Lime<option>Pear<option>Plum
			<option>Sloe</select><select size=5 id=o aria-label=Veg style="width:150px"><option>Bean<option>Kale<option>Leek<option>Okra<option>Yam
			<option>Pea</select><script>const state = () => m.value + o.value</script>`
	)
	runWidgetCases(t, []widgetCase{
		{name: "native list box of several", html: boxes, action: Choose("Fruit", "Pear"), state: "Pear"},
		{name: "native list box of one", html: boxes, action: Choose("Veg", "Okra"), state: "Okra"},
		{name: "an ARIA list of no size", html: popupList(combobox, sizeless, ``), action: Choose("Fruit", "Pear"), state: "Pear"},
		{name: "a label in pieces", html: popupList(combobox, sizeless, ``), action: Choose("Fruit", "Pear tart"), state: "Pear tart"},
		{name: "no roles at all", html: popupList(`<input id=i readonly>`, rows, ``), action: Choose("Fruit", "Pear"), state: "Pear"},
		{name: "no roles, by the label beside it", action: Choose("Fruit", "Pear"), state: "Pear",
			html: popupList(`<div id=i class=fruit-select style="cursor:pointer">Apple</div>`, rows, ``)},
		{name: "no roles, by the words beside it", action: Choose("Snack", "Pear"), state: "Pear",
			html: `<div><span>Snack</span><div onclick="l.hidden = !l.hidden"><span id=v>Apple</span>
				<ul id=l hidden style="position:absolute" onclick="v.textContent = event.target.textContent"><li>Apple<li>Pear</ul></div></div>
				<script>const state = () => v.textContent</script>`},
		{name: "rows that are laid out while closed", action: Choose("Fruit", "Pear"), state: "Pear",
			html: `<style>#pop[hidden] { display: block; visibility: hidden }</style>` + popupList(`<input id=i readonly>`, rows, ``)},
		{name: "a row that does nothing", html: popupList(combobox, sizeless, `pop.onclick = null`), action: Choose("Fruit", "Pear"),
			code: "ACTION_FAILED"},
		{name: "a missing option leaves nothing typed or open", html: popupList(`<input id=i role=combobox value=Apple>`, rows, ``),
			action: Choose("Fruit", "Plum"), state: "Apple", code: "NOT_FOUND", says: `"Apple", "Pear tart", "Pear"`},
		{name: "an option with a second line", action: Choose("Fruit", "Pear"), state: "Pear",
			html: popupList(combobox, `<div id=l role=listbox><div role=option title=Pear><div>Pear</div><small>In season</small></div></div>`, ``)},
		{name: "a search box in the popup", action: Choose("Fruit", "Quince"), state: "Quince",
			html: popupList(`<span id=i role=combobox aria-label=Fruit>None</span>`, `<input id=q><div id=l>`+rows+`</div>`,
				`pop.onclick = e => e.target.title && take(e.target.title);
				q.oninput = () => l.innerHTML = q.value == 'Quince' ? '<div title=Quince>Quince</div>' : ''`)},
		{name: "a native list that a widget has replaced", action: Choose("Size", "p"), state: "Pear",
			html: `<label for=n>Size</label>` + popupList(`<select id=n hidden><option value=p>Pear</select>
				<span><span id=i role=combobox>None</span></span>`, rows, ``)},
		{name: "a choice that is shown as a list too", action: Choose("Fruit", "Pear"), state: "Pear",
			html: `<div role=combobox aria-label=Fruit onclick="l.hidden = !l.hidden"><div role=listbox><div role=option id=v>Apple</div></div>
				<div id=l role=listbox hidden style="position:absolute" onclick="v.textContent = event.target.textContent">
				<div role=option>Apple</div><div role=option>Pear</div></div></div><script>const state = () => v.textContent</script>`},
		{name: "further down a virtual list", html: popupList(combobox, virtual, draws), action: Choose("Fruit", "F57"), state: "F57"},
		{name: "further up a virtual list", action: Choose("Fruit", "F50"), state: "F50",
			html: popupList(combobox, virtual, draws+`i.onclick = () => { pop.hidden = false; l.scrollTop = 1500 }`)},
		{name: "a cascade", html: popupList(combobox, columns, cascade), action: Choose("Fruit", "USA", "New York", "New York"),
			state: "USA / New York / New York"},
		{name: "half a path", html: popupList(combobox, columns, cascade), action: Choose("Fruit", "USA", "New York"), code: "ACTION_FAILED"},
		{name: "a plain button is not pressed",
			html:   `<button id=b onclick="saw('pressed')">Delete</button><script>const state = () => ''</script>`,
			action: Obj{"type": "select", "selector": "#b", "values": []string{"Yes"}}, code: "ACTION_FAILED"},
	})
}
