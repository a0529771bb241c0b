package emulate_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// loads gives a page load(), which shows what a request gave.
const loads = `<p id=out></p><script>
function load(url, init) {
  out.textContent = '';
  return fetch(url, init).then(async r => r.status + ' ' + await r.text(), () => 'failed').then(text => out.textContent = 'Got ' + text);
}</script>`

func loader(name, args string) string {
	return `<button onclick="load(` + args + `)">` + name + `</button>`
}

// newAPI notes each request that reaches /api/.
func newAPI(t *testing.T) *Site {
	s := NewSite(t)
	s.Mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		s.Note(r.Method + " " + r.URL.Path)
		_, _ = io.WriteString(w, "real")
	})
	return s
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	s, c := newAPI(t), Start(t)
	route := func(args Obj) Reply { return c.Must("tab_route", args) }
	gets := func(button, text string) Reply { return c.Act(Click(button), WaitForText("Got "+text)).OK() }
	page := s.Page(loads + loader("Read", `'/api/items?page=1'`) + loader("Write", `'/api/items', {method: 'POST'}`))

	InTurn(t, c, s, "method, count, order and removal", func(*testing.T) {
		c.Open(page)
		route(Obj{"url": "/api/*", "body": Obj{"items": 0}})
		route(Obj{"action": "add", "url": "**/items", "method": "post", "status": 599, "body": "down", "times": 1})
		gets("Read", `200 {"items":0}`).Has("mocked: GET /api/items?page=1 200")
		gets("Write", "599 down").Has("mocked: POST /api/items 599")
		c.Must("tab_navigate", Obj{"action": "reload"})
		gets("Write", "200")
		route(Obj{"action": "list"}).Has("route any /api/*: 200, hits 2", "route POST **/items: 599, hits 1 of 1")
		c.Must("tab_network", Obj{"filter": "mocked"}).Has("599 mocked")
		route(Obj{"url": "/api/items", "abort": true})
		gets("Write", "failed").Has("mocked: POST /api/items aborted")
		s.Saw()

		c.Must("tab_open", Obj{"session_id": "other", "url": page})
		c.Must("tab_act", Obj{"session_id": "other", "actions": []Obj{Click("Read"), WaitForText("Got 200 real")}})
		c.Must("tab_close", Obj{"session_id": "other"})

		route(Obj{"action": "remove", "url": "/api/items"}).Has("/api/*").Lacks("aborted")
		route(Obj{"action": "remove"}).Has("no routes")
		gets("Write", "200 real").Lacks("mocked")
		s.Saw("GET /api/items", "POST /api/items")
	})

	InTurn(t, c, s, "a delay lasts until its route is removed", func(*testing.T) {
		c.Open(page)
		for answer, args := range map[string]Obj{"200 real": {}, "503": {"status": 503}} {
			route(With(With(args, "url", "/api/items"), "delay_ms", 600_000))
			c.Act(Click("Write")).OK().Has("mocked: POST /api/items", "600000 ms").Lacks("Got " + answer)
			s.Saw()
			route(Obj{"action": "remove"})
			c.Act(WaitForText("Got " + answer)).OK()
			if answer == "200 real" {
				s.Saw("POST /api/items")
			}
		}
		route(Obj{"url": "/api/items", "delay_ms": 50})
		gets("Read", "200 real")
		s.Saw("GET /api/items")
	})

	InTurn(t, c, s, "a write that waits for its mock is not sent when its tab closes", func(*testing.T) {
		c.Open(page)
		route(Obj{"url": "/api/items", "method": "POST", "status": 201, "delay_ms": 600_000})
		c.Must("tab_tabs", Obj{"action": "new", "url": s.Page(loads + loader("Write", `'/api/items', {method: 'POST', keepalive: true}`))})
		c.Act(Click("Write")).OK().Has("mocked")
		c.Must("tab_tabs", Obj{"action": "close"})
		gets("Read", "200 real")
		s.Saw("GET /api/items")
	})

	InTurn(t, c, s, "frames, workers and service workers", func(*testing.T) {
		script := func(path, source string) { s.Answers(path, 200, source, "Content-Type", "text/javascript") }
		const asks = `e => fetch('/api/items').then(r => r.text()).then(text => e.ports[0].postMessage(text))`
		script("/dedicated.js", `onmessage = `+asks)
		script("/shared.js", `onconnect = c => c.ports[0].onmessage = `+asks)
		script("/sw/service.js", `onactivate = () => clients.claim(); onmessage = `+asks+`;
			onfetch = e => e.request.url.endsWith('/api/items') && e.respondWith(new Response('cached'))`)
		c.Open(s.At("/sw/page", loads+loader("Top", `'/api/items'`)+
			`<iframe src="`+s.CrossSitePage(loads+loader("Frame", `'/api/items'`))+`"></iframe><script>
			const workers = {Dedicated: new Worker('/dedicated.js')};
			const service = navigator.serviceWorker;
			service.register('/sw/service.js');
			service.oncontrollerchange = () => { workers.Service = service.controller; document.body.append('Ready') };
			function ask(name) {
			  const {port1, port2} = new MessageChannel();
			  out.textContent = '';
			  port1.onmessage = e => out.textContent = 'Got ' + name + ' ' + e.data;
			  workers[name] ??= new SharedWorker('/shared.js').port;
			  workers[name].postMessage(1, [port2]);
			}</script><button onclick="ask('Dedicated')">Dedicated</button><button onclick="ask('Shared')">Shared</button>
			<button onclick="ask('Service')">Service</button>`))
		c.Act(WaitForText("Ready")).OK()
		gets("Top", "200 cached")
		route(Obj{"url": "/api/items", "body": "mock"})
		gets("Top", "200 mock")
		for _, name := range []string{"Dedicated", "Shared", "Service"} {
			gets(name, name+" mock").Has("mocked: GET /api/items")
		}
		gets("Frame", "200 mock")
		route(Obj{"action": "list"}).Has("hits 5")
		route(Obj{"action": "remove"})
		gets("Top", "200 cached")
		s.Saw()
	})

	// One from a blob has no script to wait for, and often starts before the gate has heard of it.
	InTurn(t, c, s, "a shared worker's first request", func(*testing.T) {
		c.Open(s.Page(`<button onclick="start()">Start</button><script>
			const source = 'const got = fetch("' + origin + '/api/items").then(r => r.text());' +
				'onconnect = c => got.then(t => c.ports[0].postMessage(t))';
			const one = () => new Promise(done => new SharedWorker(URL.createObjectURL(new Blob([source]))).port.onmessage = e => done(e.data));
			const start = () => Promise.all(Array.from({length: 12}, one)).then(all => document.body.append('Got ' + [...new Set(all)] + '.'));
			</script>`))
		route(Obj{"url": "/api/items", "body": "mock"})
		c.Act(Click("Start"), WaitForText("Got ")).OK()
		s.Saw()
		route(Obj{"action": "list"}).Has("hits 12")
	})

	InTurn(t, c, s, "another origin, with a preflight", func(*testing.T) {
		c.Open(s.Page(loads + loader("Put", `'`+s.CrossSite+`/api/items', {method: 'PUT', credentials: 'include', headers: {'X-Key': '1'}}`)))
		route(Obj{"url": s.CrossSite + "/api/**", "method": "PUT", "body": "mock", "times": 1})
		gets("Put", "200 mock")
		s.Saw()
		gets("Put", "failed")
		s.Saw("OPTIONS /api/items")
		route(Obj{"url": "/api/items", "body": "mock"})
		route(Obj{"url": "/api/items", "method": "OPTIONS", "status": 403})
		gets("Put", "failed")
		s.Saw()
	})

	InTurn(t, c, s, "documents, scripts and redirects, also of what is cached", func(*testing.T) {
		s.Answers("/app.js", 200, `document.body.append('Real script')`, "Content-Type", "text/javascript", "Cache-Control", "max-age=999")
		app := s.Page(`<body><script src=/app.js></script>`)
		c.Open(app).Has("Real script")
		route(Obj{"url": "*.js", "body": `document.body.append('Mock script')`})
		c.Open(app).Has("Mock script", "mocked: GET /app.js")
		route(Obj{"url": "/new", "body": "<h1>Grüße</h1>"})
		route(Obj{"url": "/old", "status": 302, "headers": Obj{"location": "/new"}})
		c.Open(s.URL+"/old").Has("Grüße", "mocked: GET /old 302", "mocked: GET /new 200").Lacks("<h1>")
		route(Obj{"action": "remove"})
		c.Open(app).Has("Real script")
	})

	InTurn(t, c, s, "bad input", func(*testing.T) {
		c.Open(page)
		for _, args := range []Obj{
			{"url": "/api/{a,b", "status": 500}, {"url": "/api/[", "status": 500}, {"url": "ws://localhost/", "abort": true}, {"status": 500},
			{"url": "/api/*"}, {"url": "/api/*", "status": 99}, {"url": "/api/*", "status": 500, "abort": true},
			{"url": "/api/*", "status": 500, "times": 0}, {"url": "/api/*", "status": 500, "method": "GET POST"},
			{"url": "/api/*", "status": 500, "headers": Obj{"a": "b\r\nLocation: /"}}, {"action": "list", "status": 500},
		} {
			c.Call("tab_route", args).Fails("INVALID_ARGUMENT")
		}
		c.Call("tab_route", Obj{"action": "remove", "url": "/api/*"}).Fails("NOT_FOUND")
		route(nil).Has("no routes")
	})
}

func TestScriptsAndScenariosEmulateAndRoute(t *testing.T) {
	t.Parallel()
	s, c := newAPI(t), Start(t)
	page := s.Page(loads + `<script>load('/api/items').then(text => saw(text + ' ' + innerWidth))</script>`)
	c.Must("tab_open", nil)
	c.Must("tab_script", Obj{"code": `
		await tab.route({url: '` + s.URL + `/api/*', status: 500, body: '${down}', headers: {'X-A': 'b'}});
		await tab.emulate({viewport: {width: 400, height: 500}, reduced_motion: false, permissions: []});`})
	c.Must("tab_navigate", Obj{"url": page})
	c.Act(WaitForText("Got 500")).OK()
	s.Saw("Got 500 ${down} 400")

	path := c.Must("tab_export", nil).Lacks("Left out").Match(`(/\S+\.json)`)
	moved := newAPI(t)
	moved.At(strings.TrimPrefix(page, s.URL), loads+`<script>load('/api/items').then(text => saw(text + ' ' + innerWidth))</script>`)
	if out, code := RunCommand(t, "test", path, "--base-url", moved.URL); code != 0 {
		t.Fatal(out.Text)
	}
	moved.Saw("Got 500 ${down} 400")
}
