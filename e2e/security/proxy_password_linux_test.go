package security_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// ports are the TCP ports on which the server or any of its processes listens.
func ports(c *Client) (ports []int64) {
	own := map[string]bool{}
	for _, p := range append(Descendants(c.Cmd.Process.Pid), c.Server()) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.PID))
		for _, descriptor := range descriptors {
			link, _ := os.Readlink(descriptor)
			own[link] = true
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); fields[3] == "0A" && own["socket:["+fields[9]+"]"] {
				_, hex, _ := strings.Cut(fields[1], ":")
				port, _ := strconv.ParseInt(hex, 16, 32)
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// wantOnlyItsBrowserServed asks each of the server's ports for the site, as another program would.
func wantOnlyItsBrowserServed(c *Client, s *Site) {
	c.T.Helper()
	listed, unlisted, served := strings.TrimPrefix(s.URL, "http://"), strings.TrimPrefix(s.CrossSite, "http://"), 0
	requests := map[string]string{
		"GET " + s.URL + "/stranger": listed, "CONNECT " + listed: listed, "GET " + s.CrossSite + "/stranger": unlisted,
	}
	for _, port := range ports(c) {
		for request, host := range requests {
			conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
			if err != nil {
				continue // A spare was renewed.
			}
			_ = conn.SetDeadline(time.Now().Add(Patience))
			fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: %s\r\n\r\n", request, host)
			if status, _ := bufio.NewReader(conn).ReadString('\n'); status != "" && !strings.Contains(status, " 407 ") {
				c.T.Errorf("port %d answered %q with %q", port, request, status)
			}
			conn.Close()
			served++
		}
	}
	if served == 0 {
		c.T.Error("no proxy was found, so this proves nothing")
	}
	s.Saw()
	c.Must("tab_snapshot", Obj{"session_id": "main"}).Lacks("localhost")
}

// everyRequester is a page that reaches its server in each way that could miss a proxy's password.
func everyRequester(s *Site) string {
	s.Mux.HandleFunc("/stranger", func(http.ResponseWriter, *http.Request) { s.Note("a stranger") })
	s.Mux.HandleFunc("/hello", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "" {
			s.Note("the proxy's password")
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.Header.Get("Upgrade") == "" {
			fmt.Fprint(w, "hello")
		} else if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
			_ = wsutil.WriteServerText(conn, []byte("hello"))
			conn.Close()
		}
	})
	script := []string{"Content-Type", "text/javascript"}
	s.Answers("/worker.js", http.StatusOK, reachServer+`reach(location.origin).then(postMessage)`, script...)
	s.Answers("/shared.js", http.StatusOK, reachServer+`
		onconnect = async e => e.ports[0].postMessage(await reach(location.origin))`, script...)
	s.Answers("/service.js", http.StatusOK, reachServer+`
		onmessage = e => e.waitUntil(reach(location.origin).then(got => e.source.postMessage(got)));
		onfetch = e => { if (e.request.mode == 'navigate') e.respondWith(fetch(e.request)) }`, script...)
	return s.At("/all", `<script>`+reachServer+`
		const heard = port => new Promise(done => port.onmessage = e => done(e.data));
		const services = navigator.serviceWorker;
		services.register('/service.js').then(() => services.ready).then(r => r.active.postMessage(0));
		Promise.all([reach(location.origin), ...[new Worker('/worker.js'), new SharedWorker('/shared.js').port, services].map(heard)])
			.then(all => document.body.append('Got ' + all.flat().filter(got => got == 'hello').length + ' greetings'))</script><p>`)
}

const reachServer = `const reach = origin => Promise.all([
	fetch(origin + '/hello', {credentials: 'omit', method: 'POST', body: 'x'}).then(r => r.text(), String),
	new Promise(done => { const s = new WebSocket(origin + '/hello'); s.onmessage = s.onclose = e => done(e.data) })]);`

func TestOnlyTheSessionsBrowserGetsThroughItsProxy(t *testing.T) {
	t.Parallel()
	browsers := map[string]string{"default": InstalledBrowser(t)}
	if full, err := exec.LookPath("chromium"); err == nil && full != browsers["default"] {
		browsers["full"] = full
	}
	for name, browser := range browsers {
		for _, kind := range []string{"throwaway", "profile", "attached"} {
			t.Run(name+" "+kind, func(t *testing.T) {
				t.Parallel()
				s := NewSite(t)
				page, flags := everyRequester(s), []string{"--executable-path", browser}
				switch kind {
				case "profile":
					flags = append(flags, "--profile", "work")
				case "attached":
					unseen := PlantFile(t, filepath.Join(t.TempDir(), "browser"),
						"#!/bin/sh\nexec '"+browser+"' --headless \"$@\"\n", 0o700)
					flags = []string{"--cdp-url", StartUserBrowser(t, unseen, s.Page("")).Address, "--isolated"}
				}
				c := Start(t, append(flags, "--allow-origin", s.URL, "--timeout-ms", "60000")...)
				// In a profile, the second page comes through the first one's service worker.
				for range 2 {
					c.Open(page).Lacks("popup", "blocked")
					c.Act(WaitForText("greetings")).OK()
					c.Must("tab_snapshot", Obj{}).Has("Got 8 greetings")
					wantOnlyItsBrowserServed(c, s)
					c.Must("tab_tabs", Obj{}).Lacks("t2")
					c.Must("tab_close", Obj{})
				}

				// No document comes first, whose challenge could be answered.
				c.Open("about:blank")
				c.Must("tab_evaluate", Obj{"expression": "(() => {" + reachServer + "return reach('" + s.URL + "').then(String) })()"}).
					Has("hello,hello")
			})
		}
	}
}

func TestUsersProxyPasswordServesNoOtherProgram(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	page := everyRequester(s)
	c := Start(t, "--proxy", "http://ada:hunter2@"+newUpstream(t, s, "").address)
	c.Open(page)
	wantOnlyItsBrowserServed(c, s)
}

// The browser keeps the passwords of 20 realms, and a tunnel that stays open never uses the proxy's again.
func TestBrowserThatForgetsItsProxysPasswordIsToldAgain(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.Mux.HandleFunc("/realm/{name}/", func(w http.ResponseWriter, r *http.Request) {
		if _, _, signedIn := r.BasicAuth(); !signedIn {
			w.Header().Set("WWW-Authenticate", `Basic realm="`+r.PathValue("name")+`"`)
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, "Who are you?")
		}
	})
	s.At("/realms", `<script>for (let i = 0; i < 30; i++) {
		const r = new XMLHttpRequest(); r.open('GET', '/realm/' + i + '/', false, 'ada', 'pw');
		r.send(); document.write(r.status) }</script>`)
	secure := overTLS(s)
	c := Start(t, "--allow-origin", s.URL, "--allow-origin", secure, "--ignore-https-errors", "--timeout-ms", "60000")
	c.Open(secure + "/realms").Has(strings.Repeat("200", 30))
	c.Open(s.Page("<p>Still served")).Has("Still served")
}

func TestNothingListensWithoutAProxy(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, "<p>Open")
	c.Must("tab_script", Obj{"code": "return 1"})
	if ports := ports(c); len(ports) > 0 {
		t.Errorf("the server's processes listen on %v", ports)
	}
}
