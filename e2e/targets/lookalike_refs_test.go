package targets_test

import (
	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// keysUnderTitles are the cases that need real keys. Those that only the page scripts decide are in worker/internal/inject/testdata.
func keysUnderTitles() []lookalike {
	const mirror = `<div role=dialog><div id=who>New</div><fieldset><legend>Who</legend>
		<label>Title <input oninput="who.textContent = value"></label><button type=button onclick="saw('saved')">Save</button>`
	const lookUp = `<p>Back</p><h1 id=who>Customer Ann</h1><form onsubmit="saw('sent'); return false">
		<input aria-label=Title oninput="who.textContent = 'Customer ' + value">`
	const search = `<p>Back</p><h1 id=who>All</h1><input type=search aria-label=Search onkeydown="saw(event.key)">
		<script>function next() { who.textContent = 'Nothing found' }</script>`
	enter := func(ref string) Obj { return Obj{"type": "press", "ref": ref, "key": "Enter"} }
	return []lookalike{
		{name: "dialog's title that mirrors a field", html: mirror,
			before: []Obj{TypeInto("Title", "Cy")}, action: ClickRef("Save"), saw: []string{"saved"}},
		{name: "field that looks a record up", html: lookUp, before: []Obj{Fill("Title", "Cy")}, action: enter("Title"), saw: []string{"sent"}},
		{name: "search field", html: search, action: enter("Search"), saw: []string{"Enter"}},
	}
}
