package targets_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const reportClicks = `<script>addEventListener('click', e => { e.preventDefault(); saw(e.composedPath().find(el => el.id)?.id) })</script>`

func TestWhatNamesNoSingleElementIsRefusedWithTheCandidates(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, reportClicks+`<button>Save</button>
		<table><tr><td>ORD-27<td><button id=r27>Refund</button><tr><td>ORD-277<td><button id=r277>Refund</button></table>`)
	c.Act(Click("Refund in ORD-27"), Obj{"type": "click", "selector": "#r277"}).OK()
	s.Saw("r27", "r277")
	c.Act(Click("Refund")).Fails("AMBIGUOUS_TARGET").Has(`button: Refund] in "ORD-27"`, `in "ORD-277"`)
	c.Act(Briefly(Click("Refund in ORD-9"))).Fails("NOT_FOUND")
	c.Act(Obj{"type": "click", "selector": "table button"}).Fails("SELECTOR_COUNT").Has("button: Refund]")
	c.Act(Click("Save"), Obj{"type": "click", "selector": "a[["}).Fails("INVALID_ARGUMENT")
	s.Saw()
}

func TestAPartialMatchIsOnlyOffered(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, reportClicks+`<h2>Delete</h2><button id=all>Delete all</button><label>Username of the approver <input></label>`)
	c.Act(With(Click("Delete"), "timeout_ms", 1)).Fails("NOT_FOUND").Has("[" + r.Ref("Delete all") + " button: Delete all]").Lacks("with *")
	c.Act(With(Fill("username", "a"), "timeout_ms", 1)).Fails("NOT_FOUND").Has("Username of the approver", "end the words with *")
	s.Saw()
}

func TestAmongEqualsTheDialogWinsThenTheFilledForm(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, reportClicks+`<form><input aria-label=Query><button id=search>Go</button></form>
		<form><input aria-label=Email id=email><button id=join>Go</button></form>
		<dialog id=d><button id=confirm>Go</button></dialog><script>when('open', () => d.showModal())</script>`)
	c.Act(Fill("Email", "a@b.c"), Click("Go")).OK()
	c.Act(Click("Go")).Fails("AMBIGUOUS_TARGET")
	s.Trigger("open")
	c.Act(Click("Go")).OK()
	s.Saw("email", "join", "confirm")
}

func TestATargetIsChosenAfterTheLastStepsEffects(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input aria-label=Filter id=q><ul id=list><li>Old <button onclick="saw('old')">Open</button></ul><script>
		let timer;
		q.oninput = () => { clearTimeout(timer);
		timer = setTimeout(() => list.innerHTML = '<li>New <button onclick="saw(\'new\')">Open</button>', 500) }</script>`)
	c.Act(Fill("Filter", "new"), Click("Open")).OK().Has("New [")
	s.Saw("new")
}

func TestARowsBoxGoesByTheRowsName(t *testing.T) {
	t.Parallel()
	row := func(name string) string {
		return `<tr><td><input type=checkbox onchange="saw('` + name + `')"><th><a href=#>` + name + `</a><td><a href=#>Browse</a>`
	}
	s, c, _ := Show(t, "<table>"+row("backup")+row("goods")+"</table>")
	c.Act(Obj{"type": "check", "target": "goods"}).OK()
	c.Act(Briefly(Obj{"type": "check", "target": "Browse"})).Fails("NOT_FOUND")
	s.Saw("goods")
}

func TestWordsThatSeveralThingsShowGoToTheOneThatFitsTheAction(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<a href=/files>Files</a><p><span>Files</span> <input type=file onchange="saw(files[0].name)"></p>
		<div role=dialog aria-labelledby=bar style="position:absolute;top:100px;height:300px;width:300px;background:silver">
		<div id=bar style="cursor:move" onmousedown="saw('bar')">Add watchers</div><p>One</div>`)
	c.PutFile("a.txt", "a")
	c.Act(Obj{"type": "upload", "target": "Files", "files": []string{"a.txt"}},
		Obj{"type": "drag", "target": "Add watchers", "x": 500, "y": 50}).OK()
	s.Saw("a.txt", "bar")
}
