package actions_test

import (
	"strconv"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// everyControl has one control for each action. Its script finds them under root.
const everyControl = `<button id=b>Press</button><input aria-label=Text id=t><select aria-label=List id=l><option>a<option>b</select>
<input type=checkbox aria-label=Box id=c><input type=file aria-label=File id=f>
<div id=from draggable=true>Card</div><div id=to style="height:40px">Bin</div>
<div id=s aria-label=Pane style="height:40px;overflow:auto"><p style="height:400px">tall</div>`

// The bin listens only just before it is hovered over, since the pointer may cross it on its way to any control.
const wireEveryControl = `const $ = id => root.getElementById(id), on = (id, type, f) => $(id).addEventListener(type, e => saw(f(e)));
on('b', 'click', e => 'click ' + e.isTrusted); on('b', 'dblclick', () => 'double');
on('t', 'keyup', e => e.key + ' ' + $('t').value); on('l', 'change', () => $('l').value); on('c', 'change', () => $('c').checked);
on('f', 'change', () => $('f').files[0].name); on('s', 'scroll', () => 'scrolled');
$('s').addEventListener('scroll', () => on('to', 'mouseenter', () => 'hover'), {once: true});
$('to').ondragover = e => e.preventDefault(); on('to', 'drop', () => 'drop');`

func TestEveryActionWorksInFramesAndShadowRoots(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	c.PutFile("a.txt", "a")
	inShadow := func(mode string) string {
		return `<div id=host></div><script>const root = host.attachShadow({mode: '` + mode +
			`'}); root.innerHTML = ` + strconv.Quote(everyControl) + `;` + wireEveryControl + `</script>`
	}
	framed := func(url string) string {
		return `<div style="height:1500px"></div><iframe style="border:9px solid;padding:7px;margin-left:90px;width:700px;height:300px" src="` +
			url + `"></iframe>`
	}
	plain := everyControl + `<script>const root = document;` + wireEveryControl + `</script>`
	for name, html := range map[string]string{
		"open shadow root": inShadow("open"), "closed shadow root": inShadow("closed"),
		"same-site frame": framed(s.Page(plain)), "cross-site frame": framed(s.CrossSitePage(plain)),
		"shadow root two frames deep": framed(s.CrossSitePage(`<iframe style="width:650px;height:250px" src="` + s.Page(inShadow("closed")) +
			`"></iframe>`)),
	} {
		t.Log(name)
		c.Open(s.Page(html))
		c.Act(Click("Press"), Obj{"type": "double_click", "target": "Press"}, Fill("Text", "x"),
			TypeInto("Text", "y"), Obj{"type": "press", "target": "Text", "key": "End"},
			Choose("List", "b"), Obj{"type": "check", "target": "Box", "checked": true},
			Obj{"type": "upload", "target": "File", "files": []string{"a.txt"}},
			Obj{"type": "scroll", "target": "Pane", "direction": "down"},
			Obj{"type": "hover", "target": "Bin"}, Obj{"type": "read", "target": "Bin"}).OK()
		s.Saw("click true", "click true", "click true", "double", "Unidentified x", "y xy", "End xy", "b", "true", "a.txt", "scrolled", "hover")
		c.Act(Obj{"type": "drag", "target": "Card", "to": "Bin"}).OK()
		if seen := s.Take(); len(seen) == 0 || seen[0] != "drop" {
			t.Fatalf("the server saw %q, want a drop", seen)
		}
	}
}

func TestClicksFindAFreePoint(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, `<header style="position:sticky;top:0;height:420px;background:#eee" onclick="saw('header')"></header>
		<div style="cursor:pointer;width:300px;text-align:center" onclick="saw(event.target.tagName)">Card<br>
		<button style="width:200px;height:80px">Delete</button></div>
		<div style="height:2000px"></div><button onclick="saw('far')">Far</button><div style="height:2000px"></div>
		<button onmousedown="saw([event.button, event.shiftKey])" oncontextmenu="saw('menu')">Options</button>
		<button onmousedown="menu.hidden = false">Open</button>
		<div id=menu hidden style="position:fixed;inset:0" onclick="saw('backdrop')">Menu shown</div>`)
	c.Act(ClickRef(r.Match(`\[(\d+) clickable: Card`)), Click("Far"),
		With(With(Click("Options"), "button", "right"), "modifiers", []string{"Shift"})).OK()
	s.Saw("DIV", "far", "2,true", "menu")
	c.Act(Click("Open")).OK().Has("Menu shown")
	s.Saw()
}

func TestAClickAvoidsPartsAndCoversThatAnswerItThemselves(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, `<div role=button style="width:fit-content" onclick="saw('open')">a.pdf <span id=x>Remove the attachment</span></div>
		<div style="position:relative"><input role=combobox aria-label=Fruit>
		<div style="position:absolute;inset:0" onclick="saw('upgrade')">Upgrade</div></div>
		<div id=words><span>Alpha</span> <span>Beta</span> <span>Gamma</span></div>
		<svg width=300 height=99><path d="M0 80 L300 80" stroke=red stroke-width=6 onclick="saw('line')"/></svg>
		<script>x.onclick = e => { e.stopPropagation(); saw('remove') }; words.onclick = e => saw(e.target.textContent)</script>`)
	c.Act(ClickRef(r.Ref("a.pdf")), Click("Remove the attachment"), Click("Beta"), ClickRef(r.Ref("~path"))).OK()
	c.Act(Briefly(Click("Fruit"))).Fails("OBSCURED")
	s.Saw("open", "remove", "Beta", "line")
}

func TestAnActionWaitsForItsElementAndElseSaysWhy(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button id=b disabled onclick="saw('go')">Go</button><button hidden id=h>Hidden</button>
		<div aria-disabled=true><a href=#>Off</a></div>
		<button onclick="setTimeout(() => b.disabled = false, 1500)">Arm</button>`)
	c.Act(Briefly(Click("Go"))).Fails("DISABLED")
	c.Act(Briefly(Click("Off"))).Fails("DISABLED")
	c.Act(Briefly(Obj{"type": "click", "selector": "#h"})).Fails("NOT_VISIBLE")
	c.Act(Click("Arm"), Click("Go")).OK()
	s.Saw("go")
}

func TestPointerDrag(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<div id=knob style="cursor:grab;width:60px">Knob</div>
		<div id=zone style="margin:200px;width:200px;height:100px">Zone</div><script>
		let moves = -1;
		knob.onpointerdown = e => { e.preventDefault(); moves = 0 };
		onpointermove = e => { if (moves >= 0 && e.buttons) moves++ };
		onpointerup = e => { saw((moves > 3) + ' ' + (e.target.id || e.x + ',' + e.y)); moves = -1 }</script>`)
	c.Act(Obj{"type": "drag", "target": "Knob", "to": "Zone"}, Obj{"type": "drag", "target": "Knob", "x": 900, "y": 600}).OK()
	s.Saw("true zone", "true 900,600")
	c.Act(Briefly(Obj{"type": "drag", "target": "Knob", "to": "Nowhere"})).Fails("NOT_FOUND").Has("mutation none")
	s.Saw()
}

func TestScrollShowsWhatCameIntoView(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, OrdersTable(3000), Unhurried)
	c.Act(Obj{"type": "scroll", "direction": "up"}).OK().Has("nothing moved")
	c.Act(Obj{"type": "scroll", "direction": "down", "pixels": 10_000_000}).OK().Has("|ORD-2999|").FitsOneReply()
}
