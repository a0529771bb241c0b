package e2e

import (
	"strconv"
	"testing"
)

// everyControl has one control for each action. Its script finds them under root.
const everyControl = `<button id=b>Press</button><input aria-label=Text id=t><select aria-label=List id=l><option>a<option>b</select>
<input type=checkbox aria-label=Box id=c><input type=file aria-label=File id=f>
<div id=from draggable=true>Card</div><div id=to style="height:40px">Bin</div><div id=s aria-label=Pane style="height:40px;overflow:auto"><p style="height:400px">tall</div>`

const wireEveryControl = `const $ = id => root.getElementById(id), on = (id, type, f) => $(id).addEventListener(type, e => saw(f(e)));
on('b', 'click', e => 'click ' + e.isTrusted); on('b', 'dblclick', () => 'double'); on('to', 'mouseenter', () => 'hover');
on('t', 'keyup', e => e.key + ' ' + $('t').value); on('l', 'change', () => $('l').value); on('c', 'change', () => $('c').checked);
on('f', 'change', () => $('f').files[0].name); on('s', 'scroll', () => 'scrolled');
$('to').ondragover = e => e.preventDefault(); on('to', 'drop', () => 'drop');`

func TestEveryActionWorksInFramesAndShadowRoots(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	c.putFile("a.txt", "a")
	inShadow := func(mode string) string {
		return `<div id=host></div><script>const root = host.attachShadow({mode: '` + mode + `'}); root.innerHTML = ` + strconv.Quote(everyControl) + `;` + wireEveryControl + `</script>`
	}
	framed := func(url string) string {
		return `<div style="height:1500px"></div><iframe style="border:9px solid;padding:7px;margin-left:90px;width:700px;height:300px" src="` + url + `"></iframe>`
	}
	plain := everyControl + `<script>const root = document;` + wireEveryControl + `</script>`
	for name, html := range map[string]string{
		"open shadow root": inShadow("open"), "closed shadow root": inShadow("closed"),
		"same-site frame": framed(s.page(plain)), "cross-site frame": framed(s.crossSitePage(plain)),
		"shadow root two frames deep": framed(s.crossSitePage(`<iframe style="width:650px;height:250px" src="` + s.page(inShadow("closed")) + `"></iframe>`)),
	} {
		t.Log(name)
		// A session of its own, or the pointer would still lie where the next page's bin is.
		c.must("tab_close", obj{"all": true})
		c.must("tab_open", obj{"url": s.page(html), "session_id": "main"})
		c.act(click("Press"), obj{"type": "double_click", "target": "Press"}, fill("Text", "x"), typeInto("Text", "y"), obj{"type": "press", "target": "Text", "key": "End"},
			choose("List", "b"), obj{"type": "check", "target": "Box", "checked": true}, obj{"type": "upload", "target": "File", "files": []string{"a.txt"}},
			obj{"type": "scroll", "target": "Pane", "direction": "down"}, obj{"type": "hover", "target": "Bin"}, obj{"type": "read", "target": "Bin"}).ok()
		s.saw("click true", "click true", "click true", "double", "y xy", "End xy", "b", "true", "a.txt", "scrolled", "hover")
		c.act(obj{"type": "drag", "target": "Card", "to": "Bin"}).ok()
		if seen := s.take(); len(seen) == 0 || seen[0] != "drop" {
			t.Fatalf("the server saw %q, want a drop", seen)
		}
	}
}

func TestClicksFindAFreePoint(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, `<header style="position:sticky;top:0;height:420px;background:#eee" onclick="saw('header')"></header>
		<div style="cursor:pointer;width:300px;text-align:center" onclick="saw(event.target.tagName)">Card<br><button style="width:200px;height:80px">Delete</button></div>
		<div style="height:2000px"></div><button onclick="saw('far')">Far</button><div style="height:2000px"></div>
		<button onmousedown="saw([event.button, event.shiftKey])" oncontextmenu="saw('menu')">Options</button>
		<button onmousedown="menu.hidden = false">Open</button><div id=menu hidden style="position:fixed;inset:0" onclick="saw('backdrop')">Menu shown</div>`)
	c.act(clickRef(r.match(`\[(\d+) clickable\] ?Card`)), click("Far"), with(with(click("Options"), "button", "right"), "modifiers", []string{"Shift"})).ok()
	s.saw("DIV", "far", "2,true", "menu")
	c.act(click("Open")).ok().has("Menu shown")
	s.saw()
}

func TestAClickAvoidsPartsAndCoversThatAnswerItThemselves(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, `<div role=button style="width:fit-content" onclick="saw('open')">a.pdf <span id=x>Remove the attachment</span></div>
		<div style="position:relative"><input role=combobox aria-label=Fruit><div style="position:absolute;inset:0" onclick="saw('upgrade')">Upgrade</div></div>
		<div id=words><span>Alpha</span> <span>Beta</span> <span>Gamma</span></div>
		<svg width=300 height=99><path d="M0 80 L300 80" stroke=red stroke-width=6 onclick="saw('line')"/></svg>
		<script>x.onclick = e => { e.stopPropagation(); saw('remove') }; words.onclick = e => saw(e.target.textContent)</script>`)
	c.act(clickRef(r.ref("a.pdf")), click("Remove the attachment"), click("Beta"), clickRef(r.ref("~path"))).ok()
	c.act(briefly(click("Fruit"))).fails("OBSCURED")
	s.saw("open", "remove", "Beta", "line")
}

func TestAnActionWaitsForItsElementAndElseSaysWhy(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button id=b disabled onclick="saw('go')">Go</button><button hidden id=h>Hidden</button><div aria-disabled=true><a href=#>Off</a></div>
		<button onclick="setTimeout(() => b.disabled = false, 1500)">Arm</button>`)
	c.act(briefly(click("Go"))).fails("DISABLED")
	c.act(briefly(click("Off"))).fails("DISABLED")
	c.act(briefly(obj{"type": "click", "selector": "#h"})).fails("NOT_VISIBLE")
	c.act(click("Arm"), click("Go")).ok()
	s.saw("go")
}

func TestPointerDrag(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<div id=knob style="cursor:grab;width:60px">Knob</div><div id=zone style="margin:200px;width:200px;height:100px">Zone</div><script>
		let moves = -1;
		knob.onpointerdown = e => { e.preventDefault(); moves = 0 };
		onpointermove = e => { if (moves >= 0 && e.buttons) moves++ };
		onpointerup = e => { saw((moves > 3) + ' ' + (e.target.id || e.x + ',' + e.y)); moves = -1 }</script>`)
	c.act(obj{"type": "drag", "target": "Knob", "to": "Zone"}, obj{"type": "drag", "target": "Knob", "x": 900, "y": 600}).ok()
	s.saw("true zone", "true 900,600")
	c.act(briefly(obj{"type": "drag", "target": "Knob", "to": "Nowhere"})).fails("NOT_FOUND").has("mutation none")
	s.saw()
}

func TestScrollShowsWhatCameIntoView(t *testing.T) {
	t.Parallel()
	_, c, _ := show(t, ordersTable(3000), unhurried)
	c.act(obj{"type": "scroll", "direction": "up"}).ok().has("nothing moved")
	c.act(obj{"type": "scroll", "direction": "down", "pixels": 10_000_000}).ok().has("|ORD-2999|").fitsOneReply()
}
