package debug_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// busyApp uses all that the hook wraps. Its last words show only if the reply waits for the whole chain.
const busyApp = `<div id=go>Go</div><p id=out></p><span id=host></span><script>
	const { setTimeout: later, fetch: get } = window, say = out.append.bind(out), request = new XMLHttpRequest();
	const root = host.attachShadow.bind(host, { mode: 'closed' }), listen = go.addEventListener.bind(go), fade = go.animate.bind(go);
	const open = request.open.bind(request), send = request.send.bind(request);
	request.onload = () => later(() => say('All done'), 30);
	function start() {
		root().innerHTML = 'Shadow words';
		listen('click', () => later(async () => {
			fade(null, 10);
			await get('/data?12345678901');
			open('GET', '/data');
			send();
		}, 30));
	}</script>`

func TestPageMayReplaceAnyGlobalOrMethod(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Answers("/data", 404, "none")
	for name, script := range map[string]string{
		"nothing":      ``,
		"declarations": `var performance = [98, 99]; function Element() {} const URL = '/api'; class Event {} let String, Number, XMLHttpRequest`,
		"every global": `{ const w = window; for (const name of Object.getOwnPropertyNames(w))
			try { if (name !== 'location' && name !== 'start') w[name] = 0 } catch {} }`,
		"every method": `{
			const { defineProperty: define, ownKeys } = Reflect, broken = () => { throw 'replaced' }, all = [];
			for (const { prototype } of [Array, String, RegExp, Map, WeakMap, Set, Promise, Function, Event, CustomEvent, EventTarget, Node,
				Response, Request, URL, Performance, Animation, AnimationEffect, ShadowRoot, XMLHttpRequest]) {
				for (const key of ownKeys(prototype)) if (key !== 'constructor' && key !== 'innerHTML') all.push([prototype, key]);
			}
			for (let i = 0; i < all.length; i++) define(all[i][0], all[i][1], { get: broken });
			Object.prototype.toJSON = Object.prototype.get = Object.prototype.apply = broken;
		}`,
	} {
		InTurn(t, c, s, name, func(*testing.T) {
			c.Open(s.Page(busyApp+`<script>`+script+`</script><script>start()</script>`)).Has("Shadow words", "clickable: Go").Lacks("console error")
			c.Act(Click("Go")).OK().Has("All done").Lacks("console error", "pending")
		})
	}
}

func TestElementsMayBeNamedAfterAnyMember(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<form id=f onsubmit="saw('sent'); return false"><h2>Order</h2><label>Name <input></label>
		<label>Size <select><option>S<option>L</select></label><button>Send</button></form><script>{
		const add = (tag, name) => Object.assign(document.createElement(tag), { name, id: name, hidden: true });
		const [fields, images, form, body] = [[], [], f, document.body];
		for (const name in document.createElement('form')) fields.push(add('input', name));
		for (const name in document) images.push(add('img', name));
		for (const name of ['tabrein', 'tabreinNotice', 'scheduler', 'performance', 'Element', 'URL', 'Event']) images.push(add('img', name));
		form.append(...fields);
		body.append(...images);
	}</script>`)
	r := c.Must("tab_snapshot", nil).Has("Order", "Name", "Send")
	c.Act(Fill("Name", "Ada"), Choose("Size", "L"), Click("Send in Order"), ClickRef(r.Ref("Send")), Obj{"type": "read"}).OK()
	s.Saw("sent", "sent")
	c.Must("tab_find", Obj{"text": "absent"}).Has("not found")
	c.Must("tab_extract", Obj{"kind": "markdown"}).Has("Order")
	c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "text", "selector": "form", "contains": "Order"}}})
}

func TestWrappedFunctionsLookAndFailAsNativeOnes(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="run()">Run</button><script>
		const frames = error => error.stack.split('\n').slice(1).map(line => line.trim().split(' ')[1].replace(/^http.*/, 'page')).join();
		function misuse() { try { document.body.attachShadow() } catch (error) { return error } }
		function offline() { return fetch('nowhere:').catch(error => error) }
		function run() {
			const setter = Object.getOwnPropertyDescriptor(HTMLElement.prototype, 'onclick').set;
			for (const f of [fetch, setTimeout, addEventListener, setter, Function.prototype.toString]) saw(f.name + f.length + ' ' + f);
			/(kept)/.test('kept');
			setTimeout(async function tick(word) {
				saw(word + ' ' + frames(new Error()));
				saw(misuse().name + ' ' + frames(misuse()));
				saw(frames(await offline()));
				const request = new XMLHttpRequest();
				request.onreadystatechange = function changed() { console.log(new Error('in a handler')) };
				request.open('GET', '/');
				fetch('nowhere:');
			}, 0, 'timer');
			saw(RegExp.$1);
		}
		onunhandledrejection = event => saw('unhandled ' + event.reason.name)</script>`)
	c.Act(Click("Run")).OK()
	Eventually(t, "the rejection is reported", func() bool { return strings.Contains(c.Must("tab_console", nil).Text, "in promise") })
	s.Saw("fetch1 function fetch() { [native code] }", "setTimeout1 function setTimeout() { [native code] }",
		"addEventListener2 function addEventListener() { [native code] }", "set onclick1 function set onclick() { [native code] }",
		"toString0 function toString() { [native code] }", "kept",
		"timer tick", "TypeError misuse,tick", "offline,tick", "unhandled TypeError")
	c.Must("tab_console", nil).Has("in a handler", "changed").Lacks("<anonymous>", "tabreinHook")
}

func TestViewsThatThePageDropsAreFreed(t *testing.T) {
	t.Parallel()
	script := "#!/bin/sh\nexec '" + InstalledBrowser(t) + "' \"$@\" --js-flags=--expose-gc\n"
	browser := PlantFile(t, filepath.Join(t.TempDir(), "browser"), script, 0o700)
	s, c, r := Show(t, `<button onclick="render()">Next</button><button onclick="drop()">Drop</button><main id=app></main><script>
		const views = [];
		function render() {
			const view = document.createElement('div');
			view.innerHTML = '<h2>View ' + views.length + '</h2><form><input aria-label=Note><input type=checkbox aria-label=Done>' +
				'<select aria-label=Size><option>S<option>L</select></form><p style="user-select:none">Card</p><p>Bin</p>' +
				'<button onpointerdown="event.stopPropagation()" onclick="render()">Again</button>' + '<p><a href=#>Line</a></p>'.repeat(400);
			views.push(new WeakRef(view));
			app.replaceChildren(view);
		}
		function drop() { when('drop', () => app.replaceChildren()) }
		async function alive() {
			await new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)));
			await gc({ type: 'major', execution: 'async' });
			return 'alive:' + views.flatMap((view, i) => (view.deref() ? i : [])) + '.';
		}
		render()</script>`, "--executable-path", browser)
	r = c.Act(ClickRef(r.Ref("Again"))).OK()
	stale := r.Ref("Again")
	c.Act(Click("Again"), Obj{"type": "check", "target": "Done", "checked": true}, Click("Next"), Choose("Size", "L"), Click("Next")).OK()
	c.Act(Obj{"type": "drag", "target": "Card", "to": "Bin"}, Click("Next")).OK()
	c.Must("tab_snapshot", nil).Has("cursor")
	c.Must("tab_find", Obj{"text": "Line"})
	c.Must("tab_evaluate", Obj{"ref": c.Must("tab_snapshot", nil).Ref("Again"), "expression": "el => el"})
	c.Act(Click("Drop")).OK()
	wantAlive := func(views string) {
		t.Helper()
		Eventually(t, "only these views are left: "+views, func() bool {
			return strings.Contains(c.Must("tab_evaluate", Obj{"expression": "alive()"}).Text, "alive:"+views+".")
		})
	}
	wantAlive("5")
	s.Trigger("drop")
	wantAlive("")
	c.Act(ClickRef(stale)).Fails("STALE_REFERENCE")
}
