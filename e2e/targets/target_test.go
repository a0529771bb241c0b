package targets_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const reportClicks = `<script>addEventListener('click', e => { e.preventDefault(); saw(e.composedPath().find(el => el.id)?.id) })</script>`

func TestTargetsAndSelectorsNameTheRightElement(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, reportClicks+`<button id=exact>Save</button><button id=lower>save</button>
		<button id=marks>→ Next step…</button><button id=long>Drop files or click here</button>
		<a id=link href=/in>Sign in</a><button id=signin>Sign in</button><button id=cpp>C++</button><button id=c>C</button>
		<a id=same href=/docs>Docs</a><a id=again href=/docs>Docs</a><button id=labelled aria-label="Close panel">Dismiss</button>
		<a href=/n id=outer><span role=button id=inner>Nested</span></a><button hidden>Shown once</button><button id=once>Shown once</button>
		<table><tr><td>ORD-27<td><button id=r27>Refund</button><tr><td>ORD-277<td><input value=ORD-9><button id=r277>Refund</button></table>
		<fieldset><legend>Billing</legend><button id=billing>Edit</button></fieldset>
		<fieldset><legend>Shipping</legend><button id=shipping>Edit</button></fieldset>
		<div class=card><h3>Basic</h3><div><button id=basic>Buy</button></div></div>
		<div class=card><h3>Pro</h3><div><button id=pro>Buy</button></div></div>
		<p id=words>Just <b>some</b> words</p><div id=host></div>
		<script>host.attachShadow({mode: 'open'}).innerHTML = '<button id=deep class=deep>Deep</button>'</script>`)
	for target, id := range map[string]string{
		"Save": "exact", "save": "lower", "next  STEP": "marks", "Drop files*": "long", "button Sign in": "signin", "link Sign in": "link",
		"c++": "cpp", "Docs": "same", "Close panel": "labelled", "Dismiss": "labelled", "Nested": "inner", "Shown once": "once", "Deep": "deep",
		"Refund in ORD-27": "r27", "button Refund in ord-277": "r277", "Edit in Shipping": "shipping", "Buy in Pro": "pro",
	} {
		t.Log(target)
		c.Act(Click(target)).OK()
		s.Saw(id)
	}
	for selector, id := range map[string]string{
		"#pro": "pro", `aria/Sign in[role="link"]`: "link", "text/some words": "words",
		"xpath///fieldset[1]/button": "billing", "pierce/.deep": "deep",
	} {
		t.Log(selector)
		c.Act(Obj{"type": "click", "selector": selector}).OK()
		s.Saw(id)
	}
	c.Act(Click("Refund")).Fails("AMBIGUOUS_TARGET").Has(`button: Refund] in "ORD-27"`, `in "ORD-277"`)
	c.Act(Briefly(Click("Refund in ORD-9"))).Fails("NOT_FOUND")
	c.Act(Obj{"type": "click", "selector": "table button"}).Fails("SELECTOR_COUNT").Has("button: Refund]")
	c.Act(Click("Save"), Obj{"type": "click", "selector": "a[["}).Fails("INVALID_ARGUMENT")
	s.Saw()
}

func TestAPartialMatchIsOnlyOffered(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, reportClicks+`<h2>Delete</h2><button id=all>Delete all</button><label>Username or email <input></label>`)
	c.Act(With(Click("Delete"), "timeout_ms", 1)).Fails("NOT_FOUND").Has("[" + r.Ref("Delete all") + " button: Delete all]").Lacks("with *")
	c.Act(With(Fill("username", "a"), "timeout_ms", 1)).Fails("NOT_FOUND").Has("Username or email", "end the words with *")
	s.Saw()
}

func TestARowWithoutTheControlDoesNotBorrowAnothers(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, reportClicks+`<section aria-label=Orders><table>
		<tr><td>ORD-1<td>refunded<tr><td>ORD-2<td><button id=two>Refund</button></table>
		<div class=card><b>Alice</b></div><div class=card><b>Bob</b><button id=bob>Remove</button></div></section>
		<ul><li>Part INV-1-A <button id=a>Void</button><li>Ann Lee <button id=lee>Ban</button><li>Ann</ul>
		<div><div>Carol, no actions</div><section>Dan <button id=dan>Delete</button></section></div><div>footer</div>
		<div><h3>Billing</h3><button id=billing>Edit</button><h3>Shipping</h3></div><div>more</div>`)
	for _, target := range []string{
		"Refund in ORD-1", "Remove in Alice", "Void in INV-1", "Ban in Ann", "Delete in Carol", "Edit in Shipping",
	} {
		c.Act(With(Click(target), "timeout_ms", 0)).Fails("NOT_FOUND")
	}
	c.Act(Click("Refund in Orders"), Click("Void in INV-1-A"), Click("Ban in Lee"), Click("Delete in Dan"), Click("Edit in Billing")).OK()
	s.Saw("two", "a", "lee", "dan", "billing")
}

func TestWhatOnlyLooksAlikeIsNoMatch(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, reportClicks+`<button>+1</button><button>-5</button>
		<button>10%</button><select aria-label=Age><option>any<option>&gt; 50</select>
		<a href=#0 id=first>Kill</a><a href=#0 id=second>Kill</a>
		<div role=dialog aria-modal=true style="position:fixed;opacity:0;pointer-events:none"><button id=faded>Open</button></div>
		<button id=open>Open</button>`)
	for _, action := range []Obj{Click("-1"), Click("5"), Click("10"), Choose("Age", "< 50")} {
		c.Act(With(action, "timeout_ms", 0)).Fails("NOT_FOUND")
	}
	c.Act(Click("Kill")).Fails("AMBIGUOUS_TARGET")
	c.Act(Click("Open")).OK()
	s.Saw("open")
}

func TestANamelessFieldGoesByTheWordsBesideIt(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<div><span>First name</span><br><input></div><table><tr><td>Email<td><input><tr><td>Phone:<td><input></table>
		<div><input> City <input> Street</div>`+ReportValues)
	c.Act(Fill("First name", "Ann"), Fill("Phone", "1"), Click("Report")).OK()
	s.Saw("Ann||1||")
	c.Act(Briefly(Fill("City", "Porto"))).Fails("NOT_FOUND")
}

func TestAmongEqualsTheDialogWinsThenTheFilledForm(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, reportClicks+`<form><input aria-label=Query><button id=search>Go</button></form>
		<form><input aria-label=Email><button id=join>Go</button></form>
		<dialog id=d><button id=confirm>Go</button></dialog><script>when('open', () => d.showModal())</script>`)
	c.Act(Fill("Email", "a@b.c"), Click("Go")).OK()
	c.Act(Click("Go")).Fails("AMBIGUOUS_TARGET")
	s.Trigger("open")
	c.Act(Click("Go")).OK()
	s.Saw("join", "confirm")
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
