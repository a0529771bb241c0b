package actions_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// multiSelect has basil and olive chosen. The script may change how it draws and behaves, before it is first drawn.
func multiSelect(script string) string {
	return `<button onclick="saw(got.toSorted())">Report</button><br><label for=i>Toppings</label>
		<div style="width:300px"><span id=chips></span><input id=i role=combobox aria-controls=l><small>Pick a few</small></div>
		<div id=l role=listbox aria-multiselectable=true hidden style="position:absolute"></div><p style="height:200px"></p><script>
		let all = ['basil', 'chilli', 'egg', 'olive'], got = ['basil', 'olive'], staysOpen = true;
		let offered = () => all.filter(x => !got.includes(x)), isSelected = x => got.includes(x), join = '';
		let chip = x => '<span class=chip>' + x +
			' <button data-x=' + x + ' aria-label="Remove ' + x + '" style="height:14px"></button></span>';
		const toggle = x => { got = got.includes(x) ? got.filter(y => y != x) : [...got, x]; draw() };
		function draw() {
			l.innerHTML = offered().map((x, n) => '<div role=option aria-selected=' + isSelected(x, n) + '>' + x + '</div>').join('');
			chips.innerHTML = got.map(chip).join(join);
		}
		i.onclick = () => l.hidden = false;
		i.onblur = () => l.hidden = true;
		l.onmousedown = chips.onmousedown = e => e.preventDefault();
		l.onclick = e => { toggle(e.target.textContent); l.hidden = !staysOpen };
		chips.onclick = e => e.target.dataset.x && toggle(e.target.dataset.x);
		i.onkeydown = e => {
			if (e.key == 'Tab' && !l.hidden) { saw('tab'); toggle(offered()[0]) }
			if (e.key == 'Tab' || e.key == 'Escape') l.hidden = true;
		};
		` + script + `; draw()</script>`
}

func TestSelectLeavesExactlyItsValuesChosen(t *testing.T) {
	t.Parallel()
	const (
		plainChips = `chip = x => '<span class=chip>' + x + '</span> ';`
		keepsAll   = `offered = () => all;`
	)
	s, c := NewSite(t), Start(t)
	for name, test := range map[string]struct {
		script, values string
		// left is what is then chosen, if that is not the values, and says what the failure has.
		left, says string
		tabs       bool
	}{
		"old chips":                 {values: "egg"},
		"a chip that is wanted":     {values: "olive chilli"},
		"only a chip that is there": {values: "olive"},
		"a list that closes":        {script: `staysOpen = false`, values: "egg chilli"},
		"a cross":                   {script: `chip = x => '<b>' + x + '<i data-x=' + x + '>×</i></b>'`, values: "egg"},
		"a nameless icon": {script: `chip = x => '<b role=button>' + x + '<svg width=14 height=14 data-x=' + x + '></svg></b>'`,
			values: "egg"},
		"a list that does not say": {script: keepsAll + `l.ariaMultiSelectable = null; staysOpen = false`, values: "basil egg"},
		"a highlight is no choice": {script: `isSelected = (x, n) => n == 0`, values: "chilli"},
		"a highlight, with the role around the text field": {values: "chilli", script: `isSelected = (x, n) => n == 0; i.role = null;
			Object.assign(i.parentElement, {role: 'combobox', ariaLabel: 'Toppings', onclick: i.onclick}).setAttribute('aria-controls', 'l');
			i.parentElement.onmousedown = e => { e.preventDefault(); i.focus() }`},
		"words, and a closing list": {script: keepsAll + `chip = x => x; join = ', '; staysOpen = false`, values: "egg"},
		"help that names options":   {script: `i.nextSibling.textContent = 'Try egg, chilli'`, values: "egg"},
		"a tall field":              {script: `all.push(...'abcdefghij'); got = all.slice(3); join = '<div></div>'`, values: "egg j"},
		"Tab takes an option":       {script: `i.onblur = null`, values: "egg"},
		"only Tab closes it": {values: "egg", tabs: true,
			script: `i.onblur = null; addEventListener('keydown', e => e.key == 'Escape' && e.stopPropagation(), true)`},
		"chips that cannot be taken": {script: plainChips, values: "egg", left: "basil,egg,olive",
			says: `It shows "basil", "olive", "egg"`},
		"a mark that does nothing": {script: `chips.onclick = null`, values: "egg", left: "basil,egg,olive",
			says: `also has "basil" chosen`},
		"a missing option": {values: "egg ham", left: "basil,egg,olive", says: `"basil", "olive", "egg"`},
	} {
		t.Run(name, func(t *testing.T) {
			s.T, c.T = t, t
			c.Open(s.Page(multiSelect(test.script)))
			values := strings.Fields(test.values)
			action := Choose("Toppings", values...)
			if slices.Contains(values, "ham") {
				action = With(action, "timeout_ms", 3000)
			}

			r := c.Act(action)

			c.Act(Click("Report")).OK()
			want := []string{strings.Join(slices.Sorted(slices.Values(values)), ",")}
			if test.left != "" {
				want[0] = test.left
			}
			if test.tabs {
				want = append([]string{"tab"}, want...)
			}
			if s.Saw(want...); r.Has(test.says).Failed != (test.left != "") {
				t.Error(r.Text)
			}
		})
	}
}

func TestSelectLeavesASingleValuesPartsAlone(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, shown := range []string{
		`<span>France</span><span>+33</span>`,
		`<span>France</span><span>Help <button onclick=saw(1) style=height:14px></button></span>`,
		`<span>France <button aria-label=Clear onclick=saw(1) style=height:14px></button></span><span>Europe</span>`,
	} {
		c.Open(s.Page(fmt.Sprintf(`<div><input role=combobox aria-label=Country aria-controls=l onclick="l.hidden = false">
			<b id=v>Spain</b></div>
			<ul id=l role=listbox hidden onclick="hidden = true; v.innerHTML = '%s'">
			<li role=option aria-selected=true>Spain<li role=option>France<li role=option>Europe</ul>`, shown)))
		c.Act(Choose("Country", "France")).OK()
		s.Saw()
	}
}

func TestSelectFailsIfAPageAddsToANativeList(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<select multiple aria-label=Tags onchange="options[2].selected = true"><option>a<option>b<option>c</select>`)
	c.Act(Choose("Tags", "a")).Fails("ACTION_FAILED").Has(`It shows "a", "c"`)
	c.Act(Choose("Tags", "a", "c")).OK()
}

// The field has no role, holds its chips and its list, and leaves what is chosen out of that list.
func TestSelectKeepsAWantedChipInAFieldWithNoRoles(t *testing.T) {
	t.Parallel()
	field := func(native, mark string) string {
		return `<style>#f { position:relative; width:200px; height:30px; border:1px solid; cursor:pointer } i { display:inline-block }
			a { display:inline-flex; justify-content:space-between; width:55px; height:30px } #l { position:absolute; top:100% }</style>
			<div id=f>` + native + `<div id=l hidden></div></div><script>let all = ['basil', 'egg', 'kale', 'olive'], got = ['basil', 'olive'];
			const state = () => got.toSorted();
			function draw() {
				f.querySelectorAll('a').forEach(chip => chip.remove());
				l.insertAdjacentHTML('beforebegin', got.map(x => '<a class=label>' + x + '` + mark + `</a>').join(''));
				l.innerHTML = all.map(x => '<div ' + (got.includes(x) ? 'hidden' : '') + '>' + x + '</div>').join('');
				for (const option of f.querySelectorAll('option')) option.selected = got.includes(option.text);
			}
			f.onclick = ({target}) => {
				if (target.matches('i')) got = got.filter(x => x != target.parentNode.textContent);
				else if (target.parentNode == l) got.push(target.textContent);
				else return l.hidden = target != f;
				draw();
			};
			onkeydown = () => l.hidden = true; draw()</script>`
	}
	const (
		native = `<select multiple hidden><option>basil<option>egg<option>kale<option>olive</select>`
		mark   = `<i class="delete icon" style="width:20px"></i>`
	)
	choose := func(values ...string) Obj { return Obj{"type": "select", "selector": "#f", "values": values} }
	runWidgetCases(t, []widgetCase{
		{name: "a mark in the field's centre", html: field("", mark), action: choose("olive", "egg"), state: "egg,olive"},
		{name: "only chips", html: field("", mark), action: choose("olive"), state: "olive"},
		{name: "no marks, over a native list", html: strings.Replace(field(native, ""), "width:55px", "width:45px", 1),
			action: choose("basil", "egg", "olive"), state: "basil,egg,olive"},
	})
}

func TestSelectOnAListThatGoesBackToItsPromptIsDoneOnlyIfThePageTookIt(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<select aria-label=Add onchange="saw(value); out.append(value); value = ''"><option><option>Priority</select>
		<select aria-label=Deaf onchange="value = ''"><option><option>Status</select><p id=out></p><p>Status</p>`)
	c.Act(Choose("Add", "Priority")).OK().Has("back at its prompt")
	c.Act(Briefly(Choose("Deaf", "Status"))).Fails("ACTION_FAILED")
	s.Saw("Priority")
}
