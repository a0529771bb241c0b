package e2e

import (
	"path/filepath"
	"strings"
	"testing"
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
	s, c := newSite(t), start(t)
	s.answers("/data", 404, "none")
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
		inTurn(t, c, s, name, func(*testing.T) {
			c.open(s.page(busyApp+`<script>`+script+`</script><script>start()</script>`)).has("Shadow words", "clickable: Go").lacks("console error")
			c.act(click("Go")).ok().has("All done").lacks("console error", "pending")
		})
	}
}

func TestElementsMayBeNamedAfterAnyMember(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<form id=f onsubmit="saw('sent'); return false"><h2>Order</h2><label>Name <input></label>
		<label>Size <select><option>S<option>L</select></label><button>Send</button></form><script>{
		const add = (tag, name) => Object.assign(document.createElement(tag), { name, id: name, hidden: true });
		const [fields, images, form, body] = [[], [], f, document.body];
		for (const name in document.createElement('form')) fields.push(add('input', name));
		for (const name in document) images.push(add('img', name));
		for (const name of ['tabrein', 'tabreinNotice', 'scheduler', 'performance', 'Element', 'URL', 'Event']) images.push(add('img', name));
		form.append(...fields);
		body.append(...images);
	}</script>`)
	r := c.must("tab_snapshot", nil).has("Order", "Name", "Send")
	c.act(fill("Name", "Ada"), choose("Size", "L"), click("Send in Order"), clickRef(r.ref("Send")), obj{"type": "read"}).ok()
	s.saw("sent", "sent")
	c.must("tab_find", obj{"text": "absent"}).has("not found")
	c.must("tab_extract", obj{"kind": "markdown"}).has("Order")
	c.must("tab_verify", obj{"checks": []obj{{"kind": "text", "selector": "form", "contains": "Order"}}})
}

func TestWrappedFunctionsLookAndFailAsNativeOnes(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button onclick="run()">Run</button><script>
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
	c.act(click("Run")).ok()
	eventually(t, "the rejection is reported", func() bool { return strings.Contains(c.must("tab_console", nil).text, "in promise") })
	s.saw("fetch1 function fetch() { [native code] }", "setTimeout1 function setTimeout() { [native code] }",
		"addEventListener2 function addEventListener() { [native code] }", "set onclick1 function set onclick() { [native code] }",
		"toString0 function toString() { [native code] }", "kept",
		"timer tick", "TypeError misuse,tick", "offline,tick", "unhandled TypeError")
	c.must("tab_console", nil).has("in a handler", "changed").lacks("<anonymous>", "tabreinHook")
}

func TestViewsThatThePageDropsAreFreed(t *testing.T) {
	t.Parallel()
	script := "#!/bin/sh\nexec '" + installedBrowser(t) + "' \"$@\" --js-flags=--expose-gc\n"
	browser := plantFile(t, filepath.Join(t.TempDir(), "browser"), script, 0o700)
	s, c, r := show(t, `<button onclick="render()">Next</button><button onclick="drop()">Drop</button><main id=app></main><script>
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
	r = c.act(clickRef(r.ref("Again"))).ok()
	stale := r.ref("Again")
	c.act(click("Again"), obj{"type": "check", "target": "Done", "checked": true}, click("Next"), choose("Size", "L"), click("Next")).ok()
	c.act(obj{"type": "drag", "target": "Card", "to": "Bin"}, click("Next")).ok()
	c.must("tab_snapshot", nil).has("cursor")
	c.must("tab_find", obj{"text": "Line"})
	c.must("tab_evaluate", obj{"ref": c.must("tab_snapshot", nil).ref("Again"), "expression": "el => el"})
	c.act(click("Drop")).ok()
	wantAlive := func(views string) {
		t.Helper()
		eventually(t, "only these views are left: "+views, func() bool {
			return strings.Contains(c.must("tab_evaluate", obj{"expression": "alive()"}).text, "alive:"+views+".")
		})
	}
	wantAlive("5")
	s.trigger("drop")
	wantAlive("")
	c.act(clickRef(stale)).fails("STALE_REFERENCE")
}
