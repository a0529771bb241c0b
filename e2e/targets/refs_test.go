package targets_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const people = `<table><tr id=row><td id=who>Alice<td id=note>seen 5 minutes ago<td id=likes>3 likes<td id=state>Pending
<td><button id=b>Delete</button>
	<tr><td>Bob<td><td><td><td><button>Delete</button></table><p id=clock>12:00:00<p id=count>Count is 1
	<script>addEventListener('click', e => saw(e.target.closest('tr')?.cells[0].textContent ?? e.target.tagName));
	addEventListener('mousedown', e => e.target.tagName === 'BUTTON' || saw('pressed ' + e.target.tagName))</script>`

func TestARefIsStaleAfterANavigation(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, people)
	c.Must("tab_navigate", Obj{"action": "reload"})
	c.Act(ClickRef(r.Ref("Delete"))).Fails("STALE_REFERENCE")
	c.Act(ClickRef("999")).Fails("NOT_FOUND")
	s.Saw()
}

func TestARecycledRowGetsANewRefAndTheOldStaysStale(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, people+`<script>when('away', () => who.textContent = 'Carol'); when('back', () => who.textContent = 'Alice')</script>`)
	old := r.Ref("Delete")
	s.Trigger("away")
	carol := c.Must("tab_snapshot", nil).Ref("Delete")
	c.Act(ClickRef(old)).Fails("STALE_REFERENCE").Has("mutation none")
	c.Act(ClickRef(carol)).OK()
	s.Saw("Carol")
	s.Trigger("back")
	c.Must("tab_snapshot", nil)
	c.Act(ClickRef(old)).Fails("STALE_REFERENCE")
	s.Saw()
}

func TestARowThatIsRecycledAsThePointerArrivesGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, event := range []string{"mouseover", "mousedown"} {
		ref := c.Open(s.Page(people + `<script>b.addEventListener('` + event + `', () => who.textContent = 'Carol')</script>`)).Ref("Delete")
		c.Act(ClickRef(ref)).Fails("STALE_REFERENCE")
		s.Saw()
		// The control: with no element to guard, the same click gets through.
		// The style comes last, since the pointer lies where the button will be.
		c.Open(s.Page(people + `<script>b.addEventListener('` + event + `', () => who.textContent = 'Carol')</script>
			<style>#b{position:fixed;inset:0}</style>`))
		c.Act(Obj{"type": "click_xy", "x": 10, "y": 10}).OK()
		s.Saw("Carol")
	}
}

func TestAControlMayRenameItselfUnderThePointerButARowMayNotBeReused(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, event := range []string{"mouseenter", "mousedown"} {
		names := func(change string) string {
			return s.Page(`<ul id=list onclick="saw(event.target.textContent)"><li><button id=a>Ada</button><li><button id=b>Bob</button></ul>
				<script>a.addEventListener('` + event + `', () => { ` + change + ` }, {once: true})</script>`)
		}
		away := Obj{"type": "hover", "x": 900, "y": 600}
		c.Act(away, ClickRef(c.Open(names(`a.textContent = 'Opening'`)).Ref("Ada")), away).OK()
		s.Saw("Opening")
		c.Act(ClickRef(c.Open(names(`a.textContent = 'Bob'; b.textContent = 'Cy'`)).Ref("Ada"))).Fails("STALE_REFERENCE")
		s.Saw()
		c.Act(away).OK()
	}
}

func TestACoveredButtonIsObscuredAndTheCoverGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const page = `<button id=b onclick="saw('button')">Save</button>
		<div id=cover role=dialog aria-label="Cookie settings" hidden style="position:fixed;inset:0"
			onmousedown="saw('cover')" onclick="saw('cover')"></div>`
	// Not mouseover: the pointer stays where the last page left it, so that may come before the script.
	for _, script := range []string{`cover.hidden = false`, `b.onmousemove = () => cover.hidden = false`} {
		c.Open(s.Page(page + "<script>" + script + "</script>"))
		c.Act(Briefly(Click("Save"))).Fails("OBSCURED").Has(`button "Save"`, `dialog "Cookie settings"`, "mutation none")
		s.Saw()
	}
	c.Open(s.Page(page + `<iframe id=f hidden style="position:fixed;inset:0;width:100%;height:100%" src="` +
		s.CrossSitePage(`<body style="height:100vh;margin:0" onclick="saw('frame')">`) +
		`"></iframe><script>b.onmousemove = () => f.hidden = false</script>`))
	c.Act(Briefly(Click("Save"))).Fails("OBSCURED")
	s.Saw()
}

func TestAFrameThatAppearsOnHoverGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button id=b onclick="saw('button')">Save</button><script>b.onmouseover = () => {
		const f = document.body.appendChild(Object.assign(document.createElement('iframe'), {style: 'position:fixed;inset:0;border:0'}));
		f.contentWindow.onclick = () => saw('frame');
	}</script>`)
	c.Act(Briefly(Click("Save"))).FailsSaying("step 1 click failed")
	s.Saw()
}

func TestASupersededSnapshotIDIsStale(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, people)
	args := Obj{"snapshot_id": r.Match(`snapshot (\d+)`), "actions": []Obj{ClickRef(r.Ref("Delete"))}}
	c.Must("tab_act", args)
	c.Call("tab_act", args).Fails("STALE_SNAPSHOT")
	s.Saw("Alice")
}

func TestARedrawnPageKeepsItsRefsAndItsDiffShort(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, `<div id=app></div><script>const done = new Set();
		const draw = toast => app.innerHTML = '<nav><button>Today</button></nav><ul>' + ['Ferns', 'Gate', 'Yard'].map(name =>
			'<li>' + name + (done.has(name) ? ': finished' : ': open') + ' <button value=' + name + '>Finish</button>').join('') + '</ul>' + toast;
		onclick = e => { saw(e.target.value); done.add(e.target.value); draw('<p>Saved') }; draw('')</script>`)
	c.Act(ClickRef(r.Match(`Gate: open \[(\d+)`))).OK().Has("Gate: finished", "Saved").Lacks("Today", "Ferns", "Yard")
	c.Act(ClickRef(r.Match(`Yard: open \[(\d+)`)), ClickRef(r.Match(`Ferns: open \[(\d+)`))).OK()
	s.Saw("Gate", "Yard", "Ferns")

	list := c.Open(s.Page(`<label id=lb for=box>Priority</label>
		<div id=box role=combobox tabindex=0 aria-expanded=false aria-controls=l aria-labelledby="lb box">Low</div>
		<ul id=l role=listbox aria-labelledby=lb hidden><li role=option>Low<li role=option>Urgent</ul>
		<script>box.onmousedown = () => { l.hidden = false; box.ariaExpanded = true };
		l.onclick = e => { saw(box.textContent = e.target.textContent); l.hidden = true; box.ariaExpanded = false }
		</script>`)).Match(`(\d+) combobox`)
	byRef := func(value string) Obj { return Obj{"type": "select", "ref": list, "values": []string{value}} }
	c.Act(Choose("Priority", "Urgent"), byRef("Low"), byRef("Urgent")).OK()
	s.Saw("Urgent", "Low", "Urgent")
}

func TestACoverIsNamedAndNotTheBarThatScrollingMet(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<div style="position:fixed;inset:0 0 auto;height:60px;background:silver;z-index:9">Menu</div>
		<div style="height:2000px"><button style="position:absolute;top:400px">Cell</button>
		<div style="position:absolute;top:380px;left:0;width:300px;height:80px;background:silver">Editor</div></div>`)
	c.Act(Briefly(Click("Cell"))).Fails("OBSCURED").Has(`covered by div "Editor"`)
}
