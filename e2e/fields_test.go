package e2e

import "testing"

// reportValues adds a button that tells the server each field's value.
const reportValues = `<button onclick="saw([...document.querySelectorAll('input,textarea,select')].map(f => f.value).join('|'))">Report</button>`

func choose(target string, values ...string) obj {
	return obj{"type": "select", "target": target, "values": values}
}

func typeInto(target, value string) obj { return obj{"type": "type", "target": target, "value": value} }

func TestNoCharacterReachesAFieldThatStealsTheFocus(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	for _, thief := range []string{
		`a.onfocus = () => b.focus()`, `a.onfocus = () => setTimeout(() => b.focus())`, `a.oninput = () => b.focus()`,
		`a.onkeydown = () => b.focus()`, `a.onbeforeinput = () => b.focus()`,
	} {
		for _, action := range []obj{fill("A", "some text"), typeInto("A", "some text")} {
			t.Log(thief, action)
			c.open(s.page(`<input id=a aria-label=A><input id=b oninput="saw('leaked ' + value)"><button onclick="saw(a.value)">Report</button><script>` + thief + `</script>`))
			r := c.act(action)
			s.saw()
			c.act(click("Report")).ok()
			if value := s.take()[0]; !r.failed && value != "some text" {
				t.Errorf("the step was done, but the field holds %q", value)
			}
		}
	}
	// The control: keys that name no element follow the focus.
	c.open(s.page(`<input id=a autofocus oninput="b.focus()"><input id=b oninput="saw('leaked ' + value)">`))
	c.act(obj{"type": "click", "selector": "#a"}, obj{"type": "type", "value": "xy"}).ok()
	s.saw("leaked y")
}

func TestFillRefusesWhatTheFieldWillNotTake(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<input aria-label=Locked readonly value=a><fieldset disabled><input aria-label=Off value=b></fieldset>
		<input aria-label=Short maxlength=3 value=c><input aria-label=Amount type=number value=4><input aria-label=Day type=date value=2030-01-02>
		<input aria-label=Stubborn value=f oninput="value = 'f'">`+reportValues)
	c.act(briefly(fill("Locked", "x"))).fails("DISABLED").has("read-only")
	c.act(briefly(fill("Off", "x"))).fails("DISABLED")
	c.act(fill("Short", "too long")).fails("ACTION_FAILED").has("at most 3")
	c.act(fill("Amount", "many")).fails("ACTION_FAILED")
	c.act(fill("Day", "31/12/2030")).fails("ACTION_FAILED").has("2030-12-31")
	c.act(fill("Stubborn", "x")).fails("ACTION_FAILED").has(`it holds "f"`)
	c.act(obj{"type": "fill", "selector": "button", "value": "x"}).fails("ACTION_FAILED")
	c.act(click("Report")).ok()
	s.saw("a|b|c|4|2030-01-02|f")
}

func TestAValueThatThePageDiscardsOrChangesIsAFailure(t *testing.T) {
	t.Parallel()
	_, c, _ := show(t, `<div onchange="innerHTML = innerHTML"><input type=checkbox aria-label=Gift><select aria-label=Size><option>s<option>l</select></div>
		<div oninput="innerHTML = innerHTML"><input aria-label=Quantity value=1></div><input aria-label=Strict oninput="value = value.replace(/\W/g, '')">`)
	for _, action := range []obj{{"type": "check", "target": "Gift"}, choose("Size", "l"), fill("Quantity", "5"), fill("Strict", "12,50"), fill("Strict", "a.b@c.com")} {
		c.act(action).fails("ACTION_FAILED")
	}
	c.act(fill("Strict", "4111 1111")).ok()
}

func TestTypingGoesOnAtTheEndOfWhatWasFilled(t *testing.T) {
	t.Parallel()
	_, c, _ := show(t, `<div contenteditable aria-label=Story><p>Old</p></div>`)
	c.act(fill("Story", "one\ntwo"), typeInto("Story", "!")).ok().has(`two!"`)
}

func TestFillSetsEveryKindOfField(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<input aria-label=Day type=date onchange="saw(value)"><input aria-label=Time type=time oninput="saw(value)"><input aria-label=Volume type=range onchange="saw(value)">
		<input aria-label=Phone oninput="value = value.replace(/\D/g, '').replace(/(\d{3})(\d{3})(\d+)/, '($1) $2-$3')">
		<input aria-label=Old value=old><textarea aria-label=Notes>old</textarea>
		<div contenteditable data-placeholder=Story id=e><p>old <b>words</b></p></div><button onclick="saw(e.innerText.replace(/\n+/g, '/'))">Story text</button>`+reportValues)
	c.act(fill("Day", "2030-12-31"), fill("Time", "23:59"), fill("Volume", "75"), fill("Phone", "5551234567"), fill("Old", ""),
		fill("Notes", "a\r\n</textarea>'\"${x}"), fill("Story", "one\ntwo"), click("Report"), click("Story text")).ok().has(`reformatted it to "(555) 123-4567"`)
	s.saw("2030-12-31", "23:59", "75", "2030-12-31|23:59|75|(555) 123-4567||a\n</textarea>'\"${x}", "one/two")
}

func TestTypeSendsRealKeysOfAnyScript(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<input aria-label=City value="> " onkeyup="cities.hidden = !event.isTrusted"><ul id=cities role=listbox hidden><li role=option>Porto</ul>`+reportValues)
	const text = "Pó ß 東京 👩‍👩‍👧 שלום A!"
	c.act(typeInto("City", text)).ok().has("option: Porto")
	c.act(click("Report")).ok()
	s.saw("> " + text)
}

func TestPress(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<form onsubmit="event.preventDefault(); saw('sent ' + q.value)"><input id=q aria-label=Query value=old></form><button>Next</button>
		<script>onkeydown = e => { if (e.altKey && e.key.length === 1) saw([e.key, e.code, e.shiftKey]) }</script>`)
	press := func(key string) obj { return obj{"type": "press", "key": key} }
	c.act(with(press("Control+a"), "target", "Query"), press("x"), press("+"), press("enter"), press("Alt+Shift+k")).ok()
	s.saw("sent x+", "K,KeyK,true")
	c.act(press("Tab")).ok().has("button focused: Next")
	c.act(press("Enter"), press("Entr")).fails("INVALID_ARGUMENT").has("actions[1].key")
}

func TestSelectOnNativeLists(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<select aria-label=Size onchange="saw(value)"><option value=s>Small<option value=l>Large<option value=Small>Tricky<optgroup disabled><option>Huge</select>
		<select aria-label=Tags multiple onchange="saw([...selectedOptions].map(o => o.value))"><option selected>a<option>b<option>c</select>
		<select aria-label=Stubborn onchange="selectedIndex = 0"><option>x<option>y</select>`)
	c.act(choose("Size", "large"), choose("Size", "Small"), choose("Tags", "b", "c")).ok()
	s.saw("l", "Small", "b,c")
	c.act(briefly(choose("Size", "Medium"))).fails("NOT_FOUND").has(`"Small", "Large"`)
	c.act(briefly(choose("Size", "Huge"))).fails("DISABLED")
	c.act(choose("Stubborn", "y")).fails("ACTION_FAILED")
	s.saw()
}

func TestSelectOnAnARIAComboboxWhoseListIsAddedToTheBody(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	page := func(onChoose string) string {
		return s.page(`<ul role=listbox aria-label=Decoy><li role=option onclick="saw('decoy')">Pear</ul><div style="height:200px"></div>
			<div id=box role=combobox aria-label=Fruit aria-expanded=false tabindex=0>Apple</div><script>
			box.onclick = () => setTimeout(() => {
				const list = document.body.appendChild(document.createElement('ul'));
				list.role = 'listbox';
				list.innerHTML = '<li role=option>Apple<li role=option>Pear<li role=option>Pear tart';
				list.onclick = e => { list.remove(); ` + onChoose + ` };
			}, 100)</script>`)
	}
	c.open(page(`saw(box.textContent = e.target.textContent)`))
	c.act(choose("Fruit", "Pear")).ok().has(`Fruit="Pear"`)
	s.saw("Pear")
	c.act(briefly(choose("Fruit", "Plum"))).fails("NOT_FOUND").has(`"Apple", "Pear"`)
	c.open(page(``))
	c.act(choose("Fruit", "Pear")).fails("ACTION_FAILED")
	c.open(page(`box.textContent = 'Pear tart'`))
	c.act(choose("Fruit", "Pear")).fails("ACTION_FAILED")
	s.saw()
}

func TestCheck(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<label style="padding:9px"><input type=checkbox style="opacity:0;width:0;height:0;position:absolute;margin:0" onchange="saw('styled ' + checked)"><i></i>Styled</label>
		<input id=gone type=checkbox hidden onchange="saw('hidden ' + checked)"><label for=gone>Hidden</label>
		<label><input type=checkbox style="position:absolute;left:-9999px" onchange="saw('terms')">Accept <a href=# onclick="saw('link')">the very long terms</a></label>
		<div role=switch aria-checked=false onclick="saw(ariaChecked = ariaChecked !== 'true')">Dark</div>
		<input type=checkbox aria-label=Stubborn onclick="return false"><input type=radio aria-label=Only checked>`)
	check := func(target string, checked bool) obj {
		return obj{"type": "check", "target": target, "checked": checked}
	}
	c.act(check("Styled", true), check("Styled", true), check("Styled", false), check("Hidden", true), check("Accept*", true), check("Dark", true)).ok()
	s.saw("styled true", "styled false", "hidden true", "terms", "true")
	c.act(check("Stubborn", true)).fails("ACTION_FAILED")
	c.act(check("Only", false)).fails("ACTION_FAILED")
}
