package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestNoCharacterReachesAFieldThatStealsTheFocus(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, thief := range []string{
		`a.onfocus = () => b.focus()`, `a.onfocus = () => setTimeout(() => b.focus())`, `a.oninput = () => b.focus()`,
		`a.onkeydown = () => b.focus()`, `a.onbeforeinput = () => b.focus()`,
	} {
		for _, action := range []Obj{Fill("A", "some text"), TypeInto("A", "some text")} {
			t.Log(thief, action)
			c.Open(s.Page(`<input id=a aria-label=A><input id=b oninput="saw('leaked ' + value)">
				<button onclick="saw(a.value)">Report</button><script>` + thief + `</script>`))
			r := c.Act(action)
			s.Saw()
			c.Act(Click("Report")).OK()
			if value := s.Take()[0]; !r.Failed && value != "some text" {
				t.Errorf("the step was done, but the field holds %q", value)
			}
		}
	}
	// The control: keys that name no element follow the focus.
	c.Open(s.Page(`<input id=a autofocus oninput="b.focus()"><input id=b oninput="saw('leaked ' + value)">`))
	c.Act(Obj{"type": "click", "selector": "#a"}, Obj{"type": "type", "value": "xy"}).OK()
	s.Saw("leaked y")
}

func TestFillRefusesWhatTheFieldWillNotTake(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=Locked readonly value=a><fieldset disabled><input aria-label=Off value=b></fieldset>
		<input aria-label=Short maxlength=3 value=c><input aria-label=Amount type=number value=4><input aria-label=Day type=date value=2030-01-02>
		<input aria-label=Stubborn value=f oninput="value = 'f'">`+ReportValues)
	c.Act(Briefly(Fill("Locked", "x"))).Fails("DISABLED").Has("read-only")
	c.Act(Briefly(Fill("Off", "x"))).Fails("DISABLED")
	c.Act(Fill("Short", "too long")).Fails("ACTION_FAILED").Has("at most 3")
	c.Act(Fill("Amount", "many")).Fails("ACTION_FAILED")
	c.Act(Fill("Day", "31/12/2030")).Fails("ACTION_FAILED").Has("2030-12-31")
	c.Act(Fill("Stubborn", "x")).Fails("ACTION_FAILED").Has(`it holds "f"`)
	c.Act(Obj{"type": "fill", "selector": "button", "value": "x"}).Fails("ACTION_FAILED")
	c.Act(Click("Report")).OK()
	s.Saw("a|b|c|4|2030-01-02|f")
}

func TestAValueThatThePageDiscardsOrChangesIsAFailure(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<div onchange="innerHTML = innerHTML">
		<input type=checkbox aria-label=Gift><select aria-label=Size><option>s<option>l</select></div>
		<div oninput="innerHTML = innerHTML"><input aria-label=Quantity value=1></div>
		<input aria-label=Strict oninput="value = value.replace(/\W/g, '')">`)
	for _, action := range []Obj{
		{"type": "check", "target": "Gift"}, Choose("Size", "l"), Fill("Quantity", "5"), Fill("Strict", "12,50"), Fill("Strict", "a.b@c.com"),
	} {
		c.Act(action).Fails("ACTION_FAILED")
	}
	c.Act(Fill("Strict", "4111 1111")).OK()
}

func TestTypingGoesOnAtTheEndOfWhatWasFilled(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<div contenteditable aria-label=Story><p>Old</p></div>`)
	c.Act(Fill("Story", "one\ntwo"), TypeInto("Story", "!")).OK().Has(`two!"`)
}

func TestFillSetsEveryKindOfField(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=Day type=date onchange="saw(value)">
		<input aria-label=Time type=time oninput="saw(value)"><input aria-label=Volume type=range onchange="saw(value)">
		<input aria-label=Phone oninput="value = value.replace(/\D/g, '').replace(/(\d{3})(\d{3})(\d+)/, '($1) $2-$3')">
		<input aria-label=Old value=old><textarea aria-label=Notes>old</textarea>
		<div contenteditable data-placeholder=Story id=e><p>old <b>words</b></p></div>
		<button onclick="saw(e.innerText.replace(/\n+/g, '/'))">Story text</button>`+ReportValues)
	c.Act(Fill("Day", "2030-12-31"), Fill("Time", "23:59"), Fill("Volume", "75"), Fill("Phone", "5551234567"), Fill("Old", ""),
		Fill("Notes", "a\r\n</textarea>'\"${x}"), Fill("Story", "one\ntwo"),
		Click("Report"), Click("Story text")).OK().Has(`reformatted it to "(555) 123-4567"`)
	s.Saw("2030-12-31", "23:59", "75", "2030-12-31|23:59|75|(555) 123-4567||a\n</textarea>'\"${x}", "one/two")
}

func TestTypeSendsRealKeysOfAnyScript(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=City value="> " onkeyup="cities.hidden = !event.isTrusted">`+
		`<ul id=cities role=listbox hidden><li role=option>Porto</ul>`+ReportValues)
	const text = "Pó ß 東京 👩‍👩‍👧 שלום A!"
	c.Act(TypeInto("City", text)).OK().Has("option: Porto")
	c.Act(Click("Report")).OK()
	s.Saw("> " + text)
}

func TestPress(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<form onsubmit="event.preventDefault(); saw('sent ' + q.value)"><input id=q aria-label=Query value=old></form>
		<button>Next</button>
		<script>onkeydown = e => { if (e.altKey && e.key.length === 1) saw([e.key, e.code, e.shiftKey]) }</script>`)
	press := func(key string) Obj { return Obj{"type": "press", "key": key} }
	c.Act(With(press("Control+a"), "target", "Query"), press("x"), press("+"), press("enter"), press("Alt+Shift+k")).OK()
	s.Saw("sent x+", "K,KeyK,true")
	c.Act(press("Tab")).OK().Has("button focused: Next")
	c.Act(press("Enter"), press("Entr")).Fails("INVALID_ARGUMENT").Has("actions[1].key")
}

func TestSelectOnNativeLists(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<select aria-label=Size onchange="saw(value)">
		<option value=s>Small<option value=l>Large<option value=Small>Tricky<optgroup disabled><option>Huge</select>
		<select aria-label=Tags multiple onchange="saw([...selectedOptions].map(o => o.value))"><option selected>a<option>b<option>c</select>
		<select aria-label=Stubborn onchange="selectedIndex = 0"><option>x<option>y</select>`)
	c.Act(Choose("Size", "large"), Choose("Size", "Small"), Choose("Tags", "b", "c")).OK()
	s.Saw("l", "Small", "b,c")
	c.Act(Briefly(Choose("Size", "Medium"))).Fails("NOT_FOUND").Has(`"Small", "Large"`)
	c.Act(Briefly(Choose("Size", "Huge"))).Fails("DISABLED")
	c.Act(Choose("Stubborn", "y")).Fails("ACTION_FAILED")
	s.Saw()
}

func TestSelectOnAnARIAComboboxWhoseListIsAddedToTheBody(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	page := func(onChoose string) string {
		return s.Page(`<ul role=listbox aria-label=Decoy><li role=option onclick="saw('decoy')">Pear</ul><div style="height:200px"></div>
			<div id=box role=combobox aria-label=Fruit aria-expanded=false tabindex=0>Apple</div><script>
			box.onclick = () => setTimeout(() => {
				const list = document.body.appendChild(document.createElement('ul'));
				list.role = 'listbox';
				list.innerHTML = '<li role=option>Apple<li role=option>Pear<li role=option>Pear tart';
				list.onclick = e => { list.remove(); ` + onChoose + ` };
			}, 100)</script>`)
	}
	c.Open(page(`saw(box.textContent = e.target.textContent)`))
	c.Act(Choose("Fruit", "Pear")).OK().Has(`Fruit="Pear"`)
	s.Saw("Pear")
	c.Act(Briefly(Choose("Fruit", "Plum"))).Fails("NOT_FOUND").Has(`"Apple", "Pear"`)
	c.Open(page(``))
	c.Act(Choose("Fruit", "Pear")).Fails("ACTION_FAILED")
	c.Open(page(`box.textContent = 'Pear tart'`))
	c.Act(Choose("Fruit", "Pear")).Fails("ACTION_FAILED")
	s.Saw()
}

func TestCheck(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<label style="padding:9px"><input type=checkbox style="opacity:0;width:0;height:0;position:absolute;margin:0"
			onchange="saw('styled ' + checked)"><i></i>Styled</label>
		<input id=gone type=checkbox hidden onchange="saw('hidden ' + checked)"><label for=gone>Hidden</label>
		<label><input type=checkbox style="position:absolute;left:-9999px"
			onchange="saw('terms')">Accept <a href=# onclick="saw('link')">the very long terms</a></label>
		<div role=switch aria-checked=false onclick="saw(ariaChecked = ariaChecked !== 'true')">Dark</div>
		<input type=checkbox aria-label=Stubborn onclick="return false"><input type=radio aria-label=Only checked>`)
	check := func(target string, checked bool) Obj {
		return Obj{"type": "check", "target": target, "checked": checked}
	}
	c.Act(check("Styled", true), check("Styled", true), check("Styled", false),
		check("Hidden", true), check("Accept*", true), check("Dark", true)).OK()
	s.Saw("styled true", "styled false", "hidden true", "terms", "true")
	c.Act(check("Stubborn", true)).Fails("ACTION_FAILED")
	c.Act(check("Only", false)).Fails("ACTION_FAILED")
}

func TestADateAndTimeIsTakenInAnySpellingThatTheBrowserReads(t *testing.T) {
	t.Parallel()
	const field = `<input aria-label=Start type=datetime-local onchange="saw(value)">`
	runCases(t, NewSite(t), Start(t), []pageCase{
		{name: "zero seconds", html: field, actions: []Obj{Fill("Start", "2030-01-02T08:00:00")}, saw: []string{"2030-01-02T08:00"}},
		{name: "a space", html: field, actions: []Obj{Fill("Start", "2030-01-02 09:15")}, saw: []string{"2030-01-02T09:15"}},
	})
}
