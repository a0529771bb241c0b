package targets_test

import (
	"fmt"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const people = `<table><tr id=row><td id=who>Alice<td id=note>seen 5 minutes ago<td id=likes>3 likes<td id=state>Pending
<td><button id=b>Delete</button>
	<tr><td>Bob<td><td><td><td><button>Delete</button></table><p id=clock>12:00:00<p id=count>Count is 1
	<script>addEventListener('click', e => saw(e.target.closest('tr')?.cells[0].textContent ?? e.target.tagName));
	addEventListener('mousedown', e => e.target.tagName === 'BUTTON' || saw('pressed ' + e.target.tagName))</script>`

func TestARefGoesStaleWhenItsMeaningChanges(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for i, change := range []string{
		`b.replaceWith(b.cloneNode(true))`,
		`b.textContent = 'Delete all'`,
		`who.textContent = 'Carol'`,
		`row.dataset.id = 'other'`,
		`row.nextSibling.cells[4].append(b)`,
		`b.setAttribute('role', 'link')`,
	} {
		t.Log(change)
		name := fmt.Sprint("change", i)
		ref := c.Open(s.Page(people + `<script>when('` + name + `', () => ` + change + `)</script>`)).Ref("Delete")
		s.Trigger(name)
		c.Act(ClickRef(ref)).Fails("STALE_REFERENCE").Has("mutation none")
		s.Saw()
	}
}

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
	c.Act(ClickRef(old)).Fails("STALE_REFERENCE")
	c.Act(ClickRef(carol)).OK()
	s.Saw("Carol")
	s.Trigger("back")
	c.Must("tab_snapshot", nil)
	c.Act(ClickRef(old)).Fails("STALE_REFERENCE")
	s.Saw()
}

func TestRecordsThatAreNoTableRowsAreGuardedToo(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const button = `<button onclick="saw('clicked')">Delete</button>`
	for i, html := range []string{
		`<ul><li><b id=who>Alice</b>` + button + `</ul>`,
		`<div><span id=who>Alice</span>` + button + `</div><div><span>Bob</span>` + button + `</div>`,
		`<section><h2 id=who>Alice</h2><p>Details</p><div>` + button + `</div></section>`,
		`<div role=dialog><h2>Are you sure?</h2><p>This removes <b id=who>Alice</b></p>` + button + `</div>`,
		`<div><h2>Customer</h2><p id=who>Alice</p>` + button + `</div>`,
		`<div role=dialog><p><b id=who>3</b> files will be deleted</p>` + button + `</div>`,
		`<table><tr><td>Invoice<td id=who>1001<td>` + button + `</table>`,
	} {
		t.Log(html)
		name := fmt.Sprint("change", i)
		ref := c.Open(s.Page(html + `<script>when('` + name + `', () => who.textContent = isNaN(who.textContent) ? 'Carol' : '1002')</script>`)).
			Ref("Delete")
		s.Trigger(name)
		c.Act(ClickRef(ref)).Fails("STALE_REFERENCE")
		s.Saw()
	}
}

func TestARefSurvivesWhatIsNotMeaning(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for i, change := range []string{
		`{ clock.textContent = '12:00:01'; count.textContent = 'Count is 2' }`,
		`note.textContent = 'seen 6 minutes ago'`,
		`likes.textContent = '4 likes'`,
		`state.textContent = 'Running'`,
		`note.append(Object.assign(document.createElement('b'), {textContent: 'new'}))`,
		`row.parentNode.append(row)`,
		`{ who.textContent = 'Alice'; b.className = 'hot'; document.body.prepend('A banner') }`,
	} {
		t.Log(change)
		name := fmt.Sprint("change", i)
		ref := c.Open(s.Page(people + `<script>when('` + name + `', () => ` + change + `)</script>`)).Ref("Delete")
		s.Trigger(name)
		c.Act(ClickRef(ref)).OK()
		s.Saw("Alice")
	}
}

func TestARefSurvivesAClockAndACountInItsSection(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, `<div><h1>Board</h1><p>Time <b id=time>--</b><p id=tick>Tick 0</p><button onclick="saw('go')">Go</button></div>
		<script>when('tick', () => { time.textContent = '2:38:32 PM'; tick.textContent = 'Tick 12345' })</script>`)
	s.Trigger("tick")
	c.Act(ClickRef(r.Ref("Go"))).OK()
	s.Saw("go")
}

func TestARowThatIsRecycledAsThePointerArrivesGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, event := range []string{"mouseover", "mousedown"} {
		ref := c.Open(s.Page(people + `<script>b.addEventListener('` + event + `', () => who.textContent = 'Carol')</script>`)).Ref("Delete")
		c.Act(ClickRef(ref)).Fails("STALE_REFERENCE")
		s.Saw()
		// The control: with no element to guard, the same click gets through.
		c.Open(s.Page(people + `<style>#b{position:fixed;inset:0}</style><script>b.addEventListener('` + event +
			`', () => who.textContent = 'Carol')</script>`))
		c.Act(Obj{"type": "click_xy", "x": 10, "y": 10}).OK()
		s.Saw("Carol")
	}
}

func TestOnlyAToggleMayRelabelItselfAsItIsPressed(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onmousedown="textContent = 'Delete'" onclick="saw(textContent)">Refund</button>
		<button aria-expanded=false onmousedown="ariaExpanded = true; textContent = 'Close'" onclick="saw('toggle')">Open</button>`)
	c.Act(Click("Refund")).Fails("STALE_REFERENCE").Has("mutation unknown")
	c.Act(Click("Open")).OK()
	s.Saw("toggle")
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
