package actions_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// eventRecorder notes every input event with all that a handler could tell it by. A run of like moves counts once,
// and a move's place not at all, since no two hands take the same way.
const eventRecorder = `<meta name=viewport content="width=device-width"><body style="user-select:none">
<style>body > * { position: absolute; left: 0; width: 100px; height: 40px; box-sizing: border-box; margin: 0 }</style>
<button id=save style="top:0">Save</button><input id=text aria-label=Text style="top:40px">
<input id=box type=checkbox aria-label=Box style="top:80px"><div id=knob style="top:120px">Knob</div>
<div id=zone style="top:160px">Zone</div><div id=card draggable=true style="top:200px">Card</div>
<div id=bin style="top:240px" ondragenter="return false" ondragover="return false">Bin</div>
<div id=row style="top:280px" onclick=""><button id=more style="width:100px;height:40px"
	onpointerdown="document.body.style.pointerEvents = 'none'">More</button></div>
<script>
let log = [];
const FIELDS = ['isTrusted', 'button', 'buttons', 'detail', 'pointerType', 'pressure', 'shiftKey', 'ctrlKey', 'altKey', 'metaKey',
	'key', 'code', 'keyCode', 'location', 'repeat', 'inputType', 'data', 'deltaX', 'deltaY', 'deltaMode'];
const types = Object.keys(window).filter(name => /^on(.*(pointer|mouse|click)|key|drag|drop|wheel|context|.*input|change)/.test(name))
	.map(name => name.slice(2)).filter(type => !['pointerrawupdate', 'mousewheel', 'drag'].includes(type));
for (const type of [...types, 'focusin', 'focusout', 'touchstart', 'touchmove', 'touchend', 'touchcancel']) {
	addEventListener(type, e => {
		const isMove = /move$|^dragover$/.test(type);
		const place = /down$|up$|click$|^wheel|^drop/.test(type) && 'x' in e ? [Math.round(e.x), Math.round(e.y)] : [];
		// Input.dispatchDragEvent, by which a drag is kept from carrying files, has no way to say which buttons are down.
		const fields = FIELDS.filter(name => e[name] && !(name === 'buttons' && e instanceof DragEvent));
		const line = [type, e.target.id || e.target.nodeName, ...place, ...fields.map(name => name + '=' + e[name])];
		if (!isMove || !log.slice(-2).includes(line.join(' '))) log.push(line.join(' '));
	}, true);
}
async function report(last) {
	while (!log.some(line => line.startsWith(last))) await new Promise(requestAnimationFrame);
	// What the browser sends by itself afterwards, as the page is laid out anew, comes at no set time.
	saw(log.slice(0, log.findLastIndex(line => line.startsWith(last)) + 1).join('\n'));
}
</script>`

func TestAPageGetsTheEventsOfPlainInput(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	plain := openPlainTab(t, c.BrowserPath())
	const shift, control = 8, 2
	clickText := func() { plain.click(50, 60, "left", 1, 0) }
	type gesture struct {
		name, last string // last is the event that ends it
		actions    []Obj
		plain      func()
	}
	compare := func(gestures []gesture, isPhone bool) {
		for _, g := range gestures {
			Subtest(t, c, s, g.name, func(t *testing.T) {
				url, start, report := s.Page(eventRecorder), "log = []", "report('"+g.last+"')"
				plain.t = t
				plain.send("Page.navigate", Obj{"url": url})
				Eventually(t, "the plain page has loaded", func() bool { return plain.evaluate(`window.report && location.href`) == url })
				c.Open(url)
				// Both mice start from one place. On a phone neither has moved.
				plain.evaluate(`new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))`)
				if !isPhone {
					plain.mouse("mouseMoved", 300, 400)
					c.Act(atPoint("hover", 300, 400)).OK()
					defer plain.mouse("mouseMoved", 300, 400)
					defer c.Act(atPoint("hover", 300, 400))
				}
				plain.evaluate(start)
				g.plain()
				plain.evaluate(report)
				want := strings.Join(s.Take(), "")

				c.Must("tab_evaluate", Obj{"expression": start})
				c.Act(g.actions...).OK()
				c.Must("tab_evaluate", Obj{"expression": report})
				if got := strings.Join(s.Take(), ""); got != want || !strings.Contains(want, g.last) {
					t.Errorf("the page got:\n%s\n\nand from plain input:\n%s", got, want)
				}
			})
		}
	}

	plain.send("Emulation.setDeviceMetricsOverride", Obj{"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false})
	compare([]gesture{
		{"click", "click", []Obj{Click("Save")}, func() { plain.click(50, 20, "left", 1, 0) }},
		{"long click", "click", []Obj{With(Click("Save"), "hold_ms", 50)}, func() { plain.click(50, 20, "left", 1, 0) }},
		{"shift click", "click", []Obj{With(Click("Save"), "modifiers", []string{"Shift"})}, func() { plain.click(50, 20, "left", 1, shift) }},
		{"right click", "auxclick", []Obj{With(Click("Save"), "button", "right")}, func() { plain.click(50, 20, "right", 1, 0) }},
		{"double click", "dblclick", []Obj{doubleClick("Save")}, func() { plain.click(50, 20, "left", 2, 0) }},
		{"click on a point", "click", []Obj{atPoint("click_xy", 30, 10)}, func() { plain.click(30, 10, "left", 1, 0) }},
		{"click that opens a modal menu", "click", []Obj{Click("More")}, func() { plain.click(50, 300, "left", 1, 0) }},
		{"check", "change", []Obj{{"type": "check", "target": "Box"}}, func() { plain.click(50, 100, "left", 1, 0) }},
		{"hover", "mousemove", []Obj{{"type": "hover", "target": "Save"}}, func() { plain.mouse("mouseMoved", 50, 20) }},
		{"scroll", "wheel", []Obj{With(scrollOf("Zone", "down"), "pixels", 120)}, func() {
			plain.mouse("mouseMoved", 50, 180)
			plain.mouse("mouseWheel", 50, 180, Obj{"deltaX": 0, "deltaY": 120})
		}},
		{"drag", "click", []Obj{dragOnto("Knob", "Zone")}, func() { plain.dragDown(50, 140, 150, 185) }},
		{"HTML drag", "dragend", []Obj{dragOnto("Card", "Bin")}, func() { plain.dragDown(50, 218, 226, 232, 233, 264, 265) }},
		{"type", "keyup", []Obj{Click("Text"), {"type": "type", "value": "a!"}}, func() {
			clickText()
			plain.key("a", "KeyA", 'A', "a", 0)
			plain.key("Shift", "ShiftLeft", 16, "", shift, func() { plain.key("!", "Digit1", '1', "!", shift) })
		}},
		{"press", "keyup", []Obj{Click("Text"), Press("Control+b"), Press("Tab"), PressIn("Box", "Space")}, func() {
			clickText()
			plain.key("Control", "ControlLeft", 17, "", control, func() { plain.key("b", "KeyB", 'B', "", control) })
			plain.key("Tab", "Tab", 9, "", 0)
			plain.key(" ", "Space", ' ', " ", 0)
		}},
	}, false)

	plain.t = t
	c.Must("tab_close", Obj{"all": true})
	c.Must("tab_open", Obj{"session_id": "main", "url": s.Page(""), "device": "iPhone 15"})
	plain.send("Emulation.setDeviceMetricsOverride", Obj{"width": 393, "height": 659, "deviceScaleFactor": 3, "mobile": true})
	plain.send("Emulation.setTouchEmulationEnabled", Obj{"enabled": true, "maxTouchPoints": 5})
	plain.mouse("mouseMoved", -1, -1)
	compare([]gesture{{"tap", "click", []Obj{Click("Save")}, func() {
		plain.send("Input.dispatchTouchEvent", Obj{"type": "touchStart", "touchPoints": []Obj{{"x": 50, "y": 20}}})
		plain.send("Input.dispatchTouchEvent", Obj{"type": "touchEnd", "touchPoints": []Obj{}})
	}}}, true)
}
