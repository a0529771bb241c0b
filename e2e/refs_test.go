package e2e

import (
	"fmt"
	"testing"
)

const people = `<table><tr id=row><td id=who>Alice<td id=note>seen 5 minutes ago<td id=likes>3 likes<td id=state>Pending<td><button id=b>Delete</button>
	<tr><td>Bob<td><td><td><td><button>Delete</button></table><p id=clock>12:00:00<p id=count>Count is 1
	<script>addEventListener('click', e => saw(e.target.closest('tr')?.cells[0].textContent ?? e.target.tagName));
	addEventListener('mousedown', e => e.target.tagName === 'BUTTON' || saw('pressed ' + e.target.tagName))</script>`

func TestARefGoesStaleWhenItsMeaningChanges(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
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
		ref := c.open(s.page(people + `<script>when('` + name + `', () => ` + change + `)</script>`)).ref("Delete")
		s.trigger(name)
		c.act(clickRef(ref)).fails("STALE_REFERENCE").has("mutation none")
		s.saw()
	}
}

func TestARefIsStaleAfterANavigation(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, people)
	c.must("tab_navigate", obj{"action": "reload"})
	c.act(clickRef(r.ref("Delete"))).fails("STALE_REFERENCE")
	c.act(clickRef("999")).fails("NOT_FOUND")
	s.saw()
}

func TestARecycledRowGetsANewRefAndTheOldStaysStale(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, people+`<script>when('away', () => who.textContent = 'Carol'); when('back', () => who.textContent = 'Alice')</script>`)
	old := r.ref("Delete")
	s.trigger("away")
	carol := c.must("tab_snapshot", nil).ref("Delete")
	c.act(clickRef(old)).fails("STALE_REFERENCE")
	c.act(clickRef(carol)).ok()
	s.saw("Carol")
	s.trigger("back")
	c.must("tab_snapshot", nil)
	c.act(clickRef(old)).fails("STALE_REFERENCE")
	s.saw()
}

func TestRecordsThatAreNoTableRowsAreGuardedToo(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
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
		ref := c.open(s.page(html + `<script>when('` + name + `', () => who.textContent = isNaN(who.textContent) ? 'Carol' : '1002')</script>`)).ref("Delete")
		s.trigger(name)
		c.act(clickRef(ref)).fails("STALE_REFERENCE")
		s.saw()
	}
}

func TestARefSurvivesWhatIsNotMeaning(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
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
		ref := c.open(s.page(people + `<script>when('` + name + `', () => ` + change + `)</script>`)).ref("Delete")
		s.trigger(name)
		c.act(clickRef(ref)).ok()
		s.saw("Alice")
	}
}

func TestARefSurvivesAClockAndACountInItsSection(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, `<div><h1>Board</h1><p>Time <b id=time>--</b><p id=tick>Tick 0</p><button onclick="saw('go')">Go</button></div>
		<script>when('tick', () => { time.textContent = '2:38:32 PM'; tick.textContent = 'Tick 12345' })</script>`)
	s.trigger("tick")
	c.act(clickRef(r.ref("Go"))).ok()
	s.saw("go")
}

func TestARowThatIsRecycledAsThePointerArrivesGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	for _, event := range []string{"mouseover", "mousedown"} {
		ref := c.open(s.page(people + `<script>b.addEventListener('` + event + `', () => who.textContent = 'Carol')</script>`)).ref("Delete")
		c.act(clickRef(ref)).fails("STALE_REFERENCE")
		s.saw()
		// The control: with no element to guard, the same click gets through.
		c.open(s.page(people + `<style>#b{position:fixed;inset:0}</style><script>b.addEventListener('` + event + `', () => who.textContent = 'Carol')</script>`))
		c.act(obj{"type": "click_xy", "x": 10, "y": 10}).ok()
		s.saw("Carol")
	}
}

func TestOnlyAToggleMayRelabelItselfAsItIsPressed(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button onmousedown="textContent = 'Delete'" onclick="saw(textContent)">Refund</button>
		<button aria-expanded=false onmousedown="ariaExpanded = true; textContent = 'Close'" onclick="saw('toggle')">Open</button>`)
	c.act(click("Refund")).fails("STALE_REFERENCE").has("mutation unknown")
	c.act(click("Open")).ok()
	s.saw("toggle")
}

func TestACoveredButtonIsObscuredAndTheCoverGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	const page = `<button id=b onclick="saw('button')">Save</button>
		<div id=cover role=dialog aria-label="Cookie settings" hidden style="position:fixed;inset:0" onmousedown="saw('cover')" onclick="saw('cover')"></div>`
	// Not mouseover: the pointer stays where the last page left it, so that may come before the script.
	for _, script := range []string{`cover.hidden = false`, `b.onmousemove = () => cover.hidden = false`} {
		c.open(s.page(page + "<script>" + script + "</script>"))
		c.act(briefly(click("Save"))).fails("OBSCURED").has(`button "Save"`, `dialog "Cookie settings"`, "mutation none")
		s.saw()
	}
	c.open(s.page(page + `<iframe id=f hidden style="position:fixed;inset:0;width:100%;height:100%" src="` +
		s.crossSitePage(`<body style="height:100vh;margin:0" onclick="saw('frame')">`) + `"></iframe><script>b.onmousemove = () => f.hidden = false</script>`))
	c.act(briefly(click("Save"))).fails("OBSCURED")
	s.saw()
}

func TestAFrameThatAppearsOnHoverGetsNoClick(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button id=b onclick="saw('button')">Save</button><script>b.onmouseover = () => {
		const f = document.body.appendChild(Object.assign(document.createElement('iframe'), {style: 'position:fixed;inset:0;border:0'}));
		f.contentWindow.onclick = () => saw('frame');
	}</script>`)
	c.act(briefly(click("Save"))).failsSaying("step 1 click failed")
	s.saw()
}

func TestASupersededSnapshotIDIsStale(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, people)
	args := obj{"snapshot_id": r.match(`snapshot (\d+)`), "actions": []obj{clickRef(r.ref("Delete"))}}
	c.must("tab_act", args)
	c.call("tab_act", args).fails("STALE_SNAPSHOT")
	s.saw("Alice")
}
