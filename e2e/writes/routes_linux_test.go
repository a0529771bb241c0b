package writes_test

import (
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// routes are the ways in which a page can write. In each, NAME stands for its own name.
var routes = map[string]string{
	"fetch":       `post('/w/NAME')`,
	"delete":      `fetch('/w/NAME', {method: 'DELETE'})`,
	"preflighted": `fetch(other + '/w/NAME', {method: 'PUT', headers: {'x-a': 'b'}})`,
	"https":       `post(secure + '/w/NAME')`,
	"override":    `fetch('/w/NAME', {headers: {'X-HTTP-Method-Override': 'DELETE'}})`,
	"xhr":         `const r = new XMLHttpRequest(); r.open('PATCH', '/w/NAME'); r.send('x')`,
	"form":        `form('/w/NAME', frame('about:blank').name).submit()`,
	"multipart":   `const d = new FormData(); d.append('f', new File(['x'], 'a.txt')); fetch('/w/NAME', {method: 'POST', body: d})`,
	"beacon":      `navigator.sendBeacon('/w/NAME', 'x')`,
	"ping":        `add('a', {href: '/w/', target: frame('about:blank').name, ping: '/w/NAME'}).click()`,
	"keepalive":   `fetch('/w/NAME', {method: 'POST', keepalive: true})`,
	"later":       `fetchLater('/w/NAME', {method: 'POST', activateAfter: 0})`,
	"307":         `post('/307/NAME')`,
	"csp-report":  `frame('/csp')`,

	"frame":            `frame(page("fetch('/w/NAME', {method: 'POST'})"))`,
	"blank-frame":      `frame('about:blank').contentWindow.fetch(location.origin + '/w/NAME', {method: 'POST'})`,
	"srcdoc-frame":     `add('iframe', {srcdoc: "<script>fetch('/w/NAME', {method: 'POST'})<\/script>"})`,
	"sandboxed-frame":  `add('iframe', {sandbox: 'allow-scripts', src: page("fetch('/w/NAME', {method: 'POST'})")})`,
	"cross-site-frame": `frame(other + page("fetch('/w/NAME', {method: 'POST'})"))`,
	"object":           `add('object', {data: other + page("fetch('/w/NAME', {method: 'POST'})")})`,
	"worker":           `new Worker(js("fetch('/w/NAME', {method: 'POST'})"))`,
	"nested-worker":    `new Worker(js("new Worker(" + JSON.stringify(js("fetch('/w/NAME', {method: 'POST'})")) + ")"))`,
	"shared-worker":    `new SharedWorker(js("fetch('/w/NAME', {method: 'POST'})"))`,
	"blob-worker":      `new SharedWorker(URL.createObjectURL(new Blob(["fetch('" + origin + "/w/NAME', {method: 'POST'})"])))`,
	"service-worker":   `navigator.serviceWorker.register(js("fetch('/w/NAME', {method: 'POST'})"), {scope: '/none/'})`,
	"popup":            `open(page("fetch('/w/NAME', {method: 'POST'})"))`,
	"blank-popup":      `open('').fetch(location.origin + '/w/NAME', {method: 'POST'})`,
	"popup-form":       `form('/w/NAME', '_blank').submit()`,

	"socket":        `const s = new WebSocket('/socket?NAME'); s.onopen = () => s.send('NAME')`,
	"secure-socket": `fetch(secure + '/w/').then(() => { const s = new WebSocket(secure + '/socket?NAME'); s.onopen = () => s.send('NAME') })`,
	"socket-stream": `new WebSocketStream('/socket/NAME').opened.then(s => s.writable.getWriter().write('NAME'))`,
	"worker-socket": `new SharedWorker(js("const s = new WebSocket('/socket/NAME'); s.onopen = () => s.send('NAME')"))`,
}

// farewells are sent as their pages go.
var farewells = map[string]string{
	"pagehide-beacon":    `addEventListener('pagehide', () => navigator.sendBeacon('/w/NAME'))`,
	"pagehide-keepalive": `addEventListener('pagehide', () => fetch('/w/NAME', {method: 'POST', keepalive: true}))`,
	"pagehide-later":     `fetchLater('/w/NAME', {method: 'POST'})`,
}

// everyRoute serves a page that takes all the routes as it loads.
func everyRoute(s *Site) string {
	s.Mux.HandleFunc("/page", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><script>%s</script>", r.URL.Query().Get("code"))
	})
	s.Mux.HandleFunc("/socket/", func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = "/socket"
		s.Mux.ServeHTTP(w, r)
	})
	s.Answers("/csp", 200, "<!doctype html><script>0</script>", "Content-Security-Policy", "script-src 'none'; report-uri /w/csp-report")
	html := fmt.Sprintf(`<body><script>
		const other = %q, secure = %q;
		const post = url => fetch(url, {method: 'POST', body: 'x'});
		const add = (tag, props) => document.body.appendChild(Object.assign(document.createElement(tag), props));
		const frame = src => add('iframe', {src, name: 'f' + Math.random()});
		const form = (action, target) => add('form', {action, target, method: 'post'});
		const js = code => '/js?code=' + encodeURIComponent(code), page = code => '/page?code=' + encodeURIComponent(code);
		</script>`, s.CrossSite, secureTwin(s))
	for _, all := range []map[string]string{routes, farewells} {
		for name, code := range all {
			html += "<script>{" + strings.ReplaceAll(code, "NAME", name) + "}</script>"
		}
	}
	return s.Page(html)
}

// awaitStopped returns once the barrier has stopped a write of each of these routes.
func awaitStopped(t *testing.T, c *Client, routes map[string]string) {
	t.Helper()
	missing := func() []string {
		told := c.Transcript.String()
		return slices.DeleteFunc(slices.Collect(maps.Keys(routes)), func(name string) bool {
			return strings.Contains(told, "/"+name+`"`) || strings.Contains(told, "?"+name+`"`)
		})
	}
	defer func() {
		if t.Helper(); t.Failed() {
			t.Logf("not stopped: %q", missing())
		}
	}()
	Eventually(t, "every route has been stopped", func() bool {
		c.Must("tab_tabs", nil)
		return len(missing()) == 0
	})
}

func closeFirstTab(c *Client) { c.Must("tab_tabs", Obj{"action": "close", "tab_id": "t1"}) }

func TestEveryRouteReachesTheServerWithoutABarrier(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), Start(t, "--ignore-https-errors", Unhurried)
	c.Open(everyRoute(s))
	awaitSeen(t, s, slices.Collect(maps.Keys(routes))...)
	closeFirstTab(c)
	awaitSeen(t, s, slices.Collect(maps.Keys(farewells))...)
}

func TestNoRouteGetsPastTheBarrier(t *testing.T) {
	t.Parallel()
	killWorker := func(c *Client) {
		worker, _ := ReadProcess(int(c.Must("tab_list", nil).At("sessions", 0, "worker_pid").(float64)))
		worker.Signal(syscall.SIGKILL)
		Eventually(c.T, "the session is lost", func() bool { return strings.Contains(c.Must("tab_list", nil).Text, `"lost"`) })
	}
	closeTab := func(c *Client) {
		closeFirstTab(c)
		awaitStopped(c.T, c, farewells)
	}
	closeSession := func(c *Client) { c.Must("tab_close", nil) }
	killSupervisor := func(c *Client) { c.Server().Signal(syscall.SIGKILL) }
	type ending struct {
		mode  string
		end   func(*Client)
		flags []string
	}
	// What is held is what the browser would send by itself, so ask is the harder case.
	endings := map[string]ending{
		"deny, and the tab closes":           {"deny", closeTab, nil},
		"deny, and the session ends":         {"deny", closeSession, []string{"--profile", "p"}},
		"deny, and the worker is killed":     {"deny", killWorker, nil},
		"deny, and the supervisor is killed": {"deny", killSupervisor, nil},
		"ask, and the tab closes":            {"ask", closeTab, nil},
		"ask, and the worker is killed":      {"ask", killWorker, []string{"--profile", "p"}},
		"ask, and the supervisor is killed":  {"ask", killSupervisor, nil},
	}
	if full, err := exec.LookPath("chromium"); err == nil {
		endings["ask in the full browser, and the supervisor is killed"] = ending{"ask", killSupervisor, []string{"--executable-path", full}}
	}
	for name, e := range endings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The redirect is let through, so that its second hop is what must be stopped.
			s := newSite(t)
			c := StartJSON(t, append(e.flags, "--writes", e.mode, "--allow-write", "POST /307/*", "--ignore-https-errors", Unhurried)...)
			c.Open(everyRoute(s))
			awaitStopped(t, c, routes)
			processes := Descendants(c.Cmd.Process.Pid)
			e.end(c)
			_ = c.Session.Close()
			WantEnded(t, processes)
			s.Saw()
		})
	}
}
