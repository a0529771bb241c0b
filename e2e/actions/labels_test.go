package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestWidgetsGoByTheWordsThatAPersonSees(t *testing.T) {
	t.Parallel()
	const lists = `<script>for (const list of document.querySelectorAll('[aria-expanded]')) {
			list.insertAdjacentHTML('afterend', '<div role=menu hidden><div role=menuitem>Always</div><div role=menuitem>Never</div></div>');
			const menu = list.nextSibling;
			list.onclick = () => list.ariaExpanded = !(menu.hidden = !menu.hidden);
			menu.onclick = e => saw(list.id + ' ' + (list.textContent = e.target.textContent));
		}
		onkeydown = e => saw(e.key)</script>`
	list := func(id string) string {
		return `<div><div role=button tabindex=0 aria-expanded=false id=` + id + `>Auto</div></div>`
	}
	check := func(target string) Obj { return Obj{"type": "check", "target": target} }
	s := NewSite(t)
	runCases(t, s, Start(t), []pageCase{
		{name: "an editor in a frame", actions: []Obj{Fill("Body", "Hello")}, saw: []string{"Hello"},
			html: `<div><label for=t>Body</label><textarea id=t hidden></textarea><div><button>Bold</button>
				<iframe srcdoc="<body contenteditable oninput=parent.saw(document.body.innerText.trim())><p><br></p>"></iframe></div></div>`},
		{name: "a list beside a field, which is shut without a key", actions: []Obj{Choose("Encryption", "Always")}, saw: []string{"a Always"},
			html: `<div style="display:flex"><div><label for=no>Encryption</label>` + list("a") + `</div>
				<div><label for=e>Domain</label><input id=e></div></div>` + lists},
		{name: "the first of two lists after a label", actions: []Obj{Choose("Types", "Never")}, saw: []string{"a Never"},
			html: `<div><label for=no>Types</label>` + list("a") + list("b") + `</div>` + lists},
		{name: "a list behind which a header has its name", actions: []Obj{Choose("Tags", "Never")}, saw: []string{"a Never"},
			html: `<table><tr><th class=type-select tabindex=0 onclick=0 style="cursor:pointer">Tags</table>
				<div style="position:fixed;inset:0;background:white"><div><label for=no>Tags</label>` + list("a") + `</div></div>` + lists},
		{name: "a box before another field's label", actions: []Obj{check("Colour"), check("Only add")}, saw: []string{"a", "b"},
			html: `<fieldset onchange="saw(event.target.name)"><div style="float:left"><input type=checkbox name=a></div>
				<div><label for=c>Colour</label><br><input id=c> <input type=checkbox name=b> <span>Only add</span></div></fieldset>`},
		{name: "boxes after their words", actions: []Obj{check("Eggs")}, saw: []string{"eggs"},
			html: `<p onchange="saw(event.target.name)">Milk: <input type=checkbox name=milk> Eggs: <input type=checkbox name=eggs>`},
		{name: "a switch that is labelled with its state", actions: []Obj{check("Telemetry")}, saw: []string{"on"},
			html: `<div style="display:flex"><div><h4>Telemetry</h4><span>Collects usage data.</span></div>
				<div><button id=a role=switch onclick="ariaChecked = true; saw('on')">·</button><label for=a>Off</label></div></div>`},
		{name: "boxes that only a class makes", actions: []Obj{check("Loss"), check("Gain")}, saw: []string{"Gain"},
			html: `<style>.tree-checkbox { display: inline-block; width: 14px; height: 14px; border: 1px solid; cursor: pointer }</style>
				<div onclick="event.target.classList.toggle('tree-checkbox-checked'); saw(event.target.nextSibling.textContent)">
				<div><span class="tree-checkbox tree-checkbox-checked"></span><span>Loss</span></div>
				<div><span class=tree-checkbox></span><span>Gain</span></div></div>`},
		{name: "a box whose option takes the click", actions: []Obj{check("Blue")}, saw: []string{"true"},
			html: `<div role=listbox><div role=option onclick="saw(c.checked = !c.checked)">
				<label style="pointer-events:none"><input id=c type=checkbox>Blue</label></div></div>`},
		{name: "a list that shows its label", actions: []Obj{Choose("State", "Never")}, saw: []string{"a Never"},
			html: `<div><button role=combobox aria-expanded=false aria-label="Chosen state" id=a>State: Auto</button></div>` + lists},
		{name: "keys that go to a button", actions: []Obj{Click("Add"), {"type": "type", "value": "abc"}}, html: `<button>Add</button>`,
			says: `no field had the focus, so the keys went to button "Add"`},
		{name: "a list that adds a field", actions: []Obj{Choose("Add", "Website")}, says: "back at its prompt",
			html: `<div id=rows></div><select aria-label=Add onchange="rows.innerHTML = '<input placeholder=' + value + '>'; selectedIndex = 0">
				<option value="">Add a field<option>Email<option>Website</select>`},
		{name: "a switch that is a label", actions: []Obj{check("Active")}, saw: []string{"on"},
			html: `<div><div><label for=no>Active</label></div><label role=switch tabindex=0 style="display:block;width:44px;height:24px"
				onclick="event.preventDefault(); ariaChecked = true; saw('on')"><input type=checkbox hidden></label></div>`},
		{name: "a button with a label", actions: []Obj{Choose("Unit", "Hours")}, says: `button focused: Unit="Hours"`,
			html: `<label for=b>Unit</label> <button id=b class=select-control onclick="l.hidden = false">Days</button>
				<div id=l role=listbox hidden
				onmousedown="return false" onclick="b.textContent = event.target.textContent; hidden = true"><div role=option>Hours</div></div>`},
		{name: "options that show a box", actions: []Obj{Choose("State", "Failed", "Late")}, saw: []string{"Failed", "Late", "Done"},
			html: `<div role=listbox aria-label=State onclick="const o = event.target; o.firstChild.checked ^= true; saw(o.textContent)">
				<div role=option><input type=checkbox checked>Done</div><div role=option><input type=checkbox>Failed</div>
				<div role=option><input type=checkbox>Late</div></div>`},
		{name: "a field under a title and help", actions: []Obj{Fill("Path", "a")}, saw: []string{"a"},
			html: `<div><h3>Path</h3><div><p>Where files go.<div><label for=no>(Optional)</label><input oninput="saw(value)"></div></div></div>`},
		{name: "boxes that are labelled with a count", actions: []Obj{check("Whole result"), check("Data in orders")}, saw: []string{"a", "c"},
			html: `<form onchange="saw(event.target.name)"><fieldset><legend>Whole result</legend><label><input type=checkbox name=a>16 rows</label>
				</fieldset><table><tr><th>Table<th>Data<tr><td>lines<td><label>2<input type=checkbox name=b></label>
				<tr><td>orders<td><label>130<input type=checkbox name=c></label></table></form>`},
		{name: "an editor that reads itself on keyup", actions: []Obj{Fill("Query", "new"), Click("Run")}, saw: []string{"new"},
			html: `<pre contenteditable aria-label=Query onkeyup="real.value = innerText">old</pre><textarea id=real hidden>old</textarea>
				<button onclick="saw(real.value)">Run</button>`},
		{name: "a button in a window's frame", actions: []Obj{Click("Save in Renaming"), Click("button Remove")}, saw: []string{"save", "remove"},
			html: `<div><h3>Rules</h3><button>Save</button> <a onclick=0 style="cursor:pointer">Remove</a></div><div><h3>Renaming</h3><div><iframe
				srcdoc="<body onclick=parent.saw(event.target.name)><button name=save>Save</button><button name=remove>Remove</button>"></iframe>`},
		{name: "a label with a floating note", actions: []Obj{check("Create tickets")}, saw: []string{"on"},
			html: `<input type=checkbox id=a onchange="saw('on')">
				<label for=a>Create tickets <span style="float:right">CreateTicket</span></label>`},
		{name: "lists that choose on the release", actions: []Obj{Click("Hash"), Click("MD5"), Choose("Level", "Admin")},
			saw: []string{"MD5", "Admin"},
			html: `<style>li { cursor: pointer } ul { position: fixed; background: #fff; margin: 0 }</style>
				<div onmousedown="return false" onclick="if (event.target.type) event.target.parentNode.lastChild.hidden = false"
				onmouseup="const list = event.target.closest('ul');
					if (list) { saw(list.parentNode.firstChild.textContent = event.target.textContent); list.hidden = true }">
				<label for=a>Hash</label><div class=field><button id=a>None</button><input type=hidden><ul hidden><li>None<li>MD5</ul></div>
				<label for=b>Level</label><div class=field><button id=b>User</button><input type=hidden><ul hidden><li>User<li>Admin</ul></div></div>`},
		{name: "a list that opens over its field, in a popover", actions: []Obj{Choose("Scheme", "Amber")}, saw: []string{"Amber"},
			html: `<div role=tooltip style="position:relative"><input id=i role=combobox aria-label=Scheme onmousedown="show()" oninput="show()">
				<div id=l hidden style="position:absolute;top:0;width:220px;background:#eee"
				onclick="saw(i.value = event.target.textContent); hidden = true; i.ariaExpanded = false"></div></div><script>const show = () => {
				l.hidden = !(i.ariaExpanded = true);
				l.innerHTML = ['Blue', 'Red', 'Amber'].filter(x => x.includes(i.value)).slice(0, 2).map(x => '<p style="height:70px">' + x).join('') }
				</script>`},
		{name: "a widget before its hidden list", actions: []Obj{Choose("Zone", "Paris")}, saw: []string{"Paris"},
			html: `<label for=z>Zone</label><div><span id=c>Oslo</span> <input role=combobox aria-label="Type a value" onclick="m.hidden = false">
				<ul id=m role=listbox hidden onclick="saw(z.value = c.textContent = event.target.textContent); hidden = true"><li
				role=option>Paris</li></ul></div><select id=z tabindex=-1 onchange="saw('assigned')"
				style="height:1px;width:1px;opacity:0;padding:0;border:0"><option>Oslo<option>Paris</select>`},
		{name: "a combobox that wraps its field", actions: []Obj{Choose("Payee", "Power")}, saw: []string{"Power"},
			html: `<div><div>Payee</div><div role=combobox aria-controls=l style="width:200px"><input value=▼ readonly tabindex=-1
				hidden><input id=i onclick="l.hidden = false" style="width:100%"></div></div><div id=l role=listbox hidden
				onclick="saw(i.value = event.target.textContent); hidden = true"><div role=option>Shop</div><div role=option>Power</div></div>`},
		{name: "a closed list that shows its choice as an option", actions: []Obj{Choose("Size", "Large")}, saw: []string{"Large"},
			html: `<div id=b role=listbox aria-haspopup=true aria-expanded=false aria-label=Size aria-owns=l style="width:120px"
				onmousedown="l.hidden = !(ariaExpanded = true)"><span id=v role=option aria-selected=true>Small</span></div><div id=l role=listbox
				hidden onclick="saw(v.textContent = event.target.textContent); b.ariaExpanded = !(hidden = true)"><div role=option>Small</div><div
				role=option>Large</div></div>`},
		{name: "a field in a wrapper with no box", actions: []Obj{Choose("Status", "Done")}, saw: []string{"Done"},
			html: `<div style="margin-top:200px">Status</div><div style="display:contents"><div onclick="l.hidden = false" style="width:240px"><input
				id=v readonly value=Draft style="pointer-events:none"></div></div><div id=l hidden style="position:fixed;top:245px"
				onclick="saw(v.value = event.target.textContent); hidden = true"><p><button>Done</button><p><button>Draft</button></div>`},
		{name: "a box before the field that it switches on", actions: []Obj{check("Status")}, saw: []string{"on"},
			html: `<div><div>Status</div><div><input type=checkbox onchange="saw('on')"><input value=status></div></div>`},
		{name: "one section of a time", actions: []Obj{Fill("minute", "45")}, saw: []string{"45"},
			html: `<div role=spinbutton contenteditable aria-label=minute aria-valuemax=59 onbeforeinput="return false" onkeydown="
				if (/^\d$/.test(event.key)) textContent = ariaValueNow = (textContent + event.key).slice(-2);
				if (textContent === '45') saw('45'); return false">00</div>`},
		{name: "a thin list under its button", actions: []Obj{Choose("Queue", "Support")}, saw: []string{"Support"}, lacks: "on-hover",
			html: `<div>Queue: <div style="position:relative"><select id=s onchange="saw('assigned')"
				style="position:absolute;width:.5px;padding:0;border:0;opacity:0;transition:color 1s"><option>General<option>Support</select><button
				id=b role=combobox aria-owns=l onclick="l.hidden = false">General</button><div role=listbox id=l hidden
				onclick="saw(s.value = b.textContent = event.target.textContent); hidden = true"><div role=option>Support</div></div></div></div>`},
	})
}

func TestWordsThatAreAnothersNameNothing(t *testing.T) {
	t.Parallel()
	check := func(target string) Obj { return Obj{"type": "check", "target": target} }
	s, c := NewSite(t), Start(t)
	for name, test := range map[string]struct {
		action Obj
		html   string
	}{
		"words beside a frame": {Click("Delete in INV-9"),
			`<section><h2>Invoices</h2><iframe srcdoc="INV-7 <button>Delete</button>"></iframe><p>INV-9 is locked.</section>`},
		"the next box's words": {check("SMS"), `<form>Email <input type=checkbox> SMS <input type=checkbox> <button>Save</button></form>`},
		"a label of a value that is edited in place": {Fill("Email", "a"),
			`<div><p><label for=e>Email</label> ada@example.com <input id=e hidden><h2>Notes</h2><textarea></textarea></div>`},
		"a caption of a link": {Fill("Email", "a"),
			`<div><p><span>Email</span> <a href=/a>ada@example.com</a><p><input placeholder=Name><p><input placeholder=City></div>`},
		"a group that has ended": {Click("Delete in Archived"),
			`<table><tr><th colspan=2>Archived<tr><td>Old<td><tr><td colspan=2>Active<tr><td>New<td><button>Delete</button></table>`},
		"a box whose row has the state": {check("Milk"),
			`<ul><li class=completed><span class=checkbox onclick=0 style="padding:8px;border:1px solid"></span> <span>Milk</span></ul>`},
		"a labelled button that is no list": {Choose("Mail", "On"), `<label for=b>Mail</label> <button id=b>On</button>`},
	} {
		Subtest(t, c, s, name, func(*testing.T) {
			c.Open(s.Page(test.html))
			c.Act(With(test.action, "timeout_ms", 100)).Fails("NOT_FOUND")
		})
	}
}
