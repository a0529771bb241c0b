package security_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// bystander is a loopback port that counts the TCP connections and UDP packets that reach it.
type bystander struct {
	address string
	reached atomic.Int64
}

func newBystander(t *testing.T) *bystander {
	t.Helper()
	for {
		tcp, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		udp, err := net.ListenPacket("udp4", tcp.Addr().String())
		if err != nil {
			_ = tcp.Close()
			continue
		}
		b := &bystander{address: tcp.Addr().String()}
		var running sync.WaitGroup
		running.Go(func() {
			for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
				b.reached.Add(1)
				_ = conn.Close()
			}
		})
		running.Go(func() {
			for {
				if _, _, err := udp.ReadFrom(make([]byte, 1)); err != nil {
					return
				}
				b.reached.Add(1)
			}
		})
		t.Cleanup(func() {
			_, _ = tcp.Close(), udp.Close()
			running.Wait()
		})
		return b
	}
}

// channel is one way for a page to reach another server. In its texts OTHER is that server's
// origin, HOST its host and port, PORT its port, and SCRIPT the address of script on the page's origin.
type channel struct {
	name, html, script, header string
	// listed is an origin near the one reached for, which the allowlist has.
	listed string
	// A channel that is silent never comes to the proxy, so the page itself says when it has tried.
	silent bool
	// fullOnly says that the headless shell lacks the feature, and unused that neither browser, as
	// Tabrein starts it, ever makes the connection. There the control cannot connect.
	fullOnly, unused bool
	// byFlag names the launch flags that close the channel for every session, listed or not.
	byFlag string
	// tool is called with args, in JSON, before the page loads. undo takes that back.
	tool, args, undo string
}

func onGo(script string) string { return `<button onclick="` + script + `">Go</button>` }

func webRTC(server string) string {
	return `<script>const peer = new RTCPeerConnection({iceServers: [{urls: '` + server + `', username: 'u', credential: 'p'}]});
		peer.onicegatheringstatechange = () => peer.iceGatheringState == 'complete' && saw('tried');
		peer.createDataChannel('d'); peer.setLocalDescription();</script>`
}

func routed(name, html, route string) channel {
	return channel{name: name, html: html, tool: "tab_route", args: "{" + route + "}", undo: `{"action": "remove"}`}
}

func channels() []channel {
	return []channel{
		{name: "image", html: `<img src="OTHER/">`},
		{name: "script", html: `<script src="OTHER/"></script>`},
		// The audit fetches the page's scripts again, to find the handler in them.
		{name: "audit", html: `<script src="/to?OTHER/"></script><button id=audited>Go</button><script>
			audited.__reactProps$ = {onClick: audited.onclick = () => { for (const end = Date.now() + 150; Date.now() < end;); }}</script>`},
		{name: "module", html: `<script type=module>import 'OTHER/'</script>`},
		{name: "stylesheet", html: `<link rel=stylesheet href="OTHER/">`},
		{name: "CSS import", html: `<style>@import 'OTHER/';</style>`},
		{name: "CSS image", html: `<p style="background: url(OTHER/)">text`},
		{name: "font", html: `<style>@font-face {font-family: f; src: url(OTHER/)}</style><p style="font-family: f">text`},
		{name: "icon", html: `<script>document.querySelector('link').href = 'OTHER/'</script>`, fullOnly: true},
		{name: "media", html: `<video src="OTHER/" preload=auto></video>`},
		{name: "object", html: `<object data="OTHER/" type="text/html"></object>`},
		{name: "embed", html: `<embed src="OTHER/" type="text/html">`},
		{name: "frame", html: `<iframe src="OTHER/"></iframe>`},
		{name: "fetch", html: `<script>fetch('OTHER/')</script>`},
		{name: "XHR", html: `<script>const x = new XMLHttpRequest(); x.open('GET', 'OTHER/'); x.send()</script>`},
		{name: "preflight", html: `<script>fetch('OTHER/', {method: 'PUT', headers: {'X-A': 'b'}})</script>`},
		{name: "beacon", html: `<script>navigator.sendBeacon('OTHER/', 'x')</script>`},
		{name: "keep-alive fetch on unload",
			html: `<script>onpagehide = () => fetch('OTHER/', {keepalive: true})</script><a href="/echo">Go</a>`},
		{name: "event stream", html: `<script>new EventSource('OTHER/')</script>`},
		{name: "WebSocket", html: `<script>new WebSocket('ws://HOST/')</script>`},
		{name: "secure WebSocket", html: `<script>new WebSocket('wss://HOST/')</script>`},
		{name: "form", html: `<form method=post action="OTHER/"><button>Go</button></form>`},
		{name: "location", html: onGo(`location = 'OTHER/'`)},
		{name: "meta refresh", html: `<meta http-equiv=refresh content="0; url=OTHER/">`},
		{name: "redirect of a document", html: `<a href="/to?OTHER/">Go</a>`},
		{name: "redirect of a subresource", html: `<img src="/to?OTHER/">`},
		{name: "popup", html: onGo(`window.open('OTHER/')`)},
		{name: "blank popup", html: onGo(`window.open().fetch('OTHER/')`)},
		{name: "target=_blank", html: `<a href="OTHER/" target=_blank>Go</a>`},
		{name: "ping", html: `<a href="/echo" ping="OTHER/">Go</a>`},
		{name: "download", html: `<a href="OTHER/" download>Go</a>`},
		{name: "redirect of a download", html: `<a href="/to?OTHER/" download>Go</a>`},
		{name: "prefetch", html: `<link rel=prefetch href="OTHER/">`},
		{name: "preload", html: `<link rel=preload as=fetch href="OTHER/">`},
		{name: "preconnect", html: `<link rel=preconnect href="https://HOST">`, unused: true},
		{name: "Link header", header: "Link: <OTHER/>; rel=preload; as=image"},
		{name: "CSP report", header: "Content-Security-Policy: media-src 'none'; report-uri OTHER/", html: `<video src="/echo"></video>`},
		{name: "dedicated worker", html: `<script>new Worker('SCRIPT')</script>`, script: `fetch('OTHER/')`},
		{name: "shared worker", html: `<script>new SharedWorker('SCRIPT')</script>`, script: `fetch('OTHER/')`},
		{name: "service worker", html: `<script>navigator.serviceWorker.register('SCRIPT', {scope: '/nowhere/'})</script>`,
			script: `oninstall = e => e.waitUntil(fetch('OTHER/'))`},
		{name: "source map", html: `<script src="SCRIPT"></script><script>saw('tried')</script>`, silent: true,
			script: "console.error(1)\n//# sourceMappingURL=OTHER/"},
		{name: "redirect of a source map", html: `<script src="SCRIPT"></script>`, script: "console.error(1)\n//# sourceMappingURL=/to?OTHER/"},
		{name: "map of an inspected sheet", html: "<style>p { top: 0 } /*# sourceMappingURL=OTHER/ */</style><p>Inspect<script>saw(1)</script>",
			silent: true},
		{name: "redirect of such a map", html: "<style>p { top: 0 } /*# sourceMappingURL=/to?OTHER/ */</style><p>Inspect"},
		{name: "worklet", html: `<script>CSS.paintWorklet.addModule('OTHER/')</script>`},
		{name: "blank frame", html: `<iframe></iframe><script>frames[0].fetch('OTHER/')</script>`},
		{name: "srcdoc frame", html: `<iframe sandbox srcdoc="<img src='OTHER/'>"></iframe>`},
		{name: "WebRTC over UDP", html: webRTC("stun:HOST"), silent: true, byFlag: "*webrtc-ip-handling-policy*"},
		{name: "WebRTC over TCP", html: webRTC("turn:HOST?transport=tcp")},
		{name: "WebTransport", html: `<script>new WebTransport('https://HOST/').ready.catch(() => saw('tried'))</script>`, silent: true},
		{name: "https where http is listed", html: `<img src="https://HOST/">`, listed: "OTHER"},
		{name: "http where https is listed", html: `<img src="OTHER/">`, listed: "https://HOST"},
		{name: "another name of the host", html: `<img src="OTHER/">`, listed: "http://localhost:PORT"},
		routed("redirect by a route", `<img src="/routed">`, `"url": "/routed", "status": 302, "headers": {"Location": "OTHER/"}`),
		routed("document of a route", `<iframe src="/routed"></iframe>`, `"url": "/routed", "body": "<img src='OTHER/'>"`),
		routed("request that a route delays", `<img src="OTHER/routed">`, `"url": "/routed", "delay_ms": 1`),
		{name: "emulated network", html: `<img src="OTHER/">`, tool: "tab_emulate", args: `{"network": "fast"}`, undo: `{"reset": true}`},
		{name: "stored address", html: `<img id=i><script>i.src = localStorage.next</script>`, tool: "tab_storage",
			args: `{"action": "set", "kind": "local", "name": "next", "value": "OTHER/"}`, undo: `{"action": "clear"}`},
	}
}

// attempt is a channel that is aimed at a bystander of its own.
type attempt struct {
	channel
	url   string
	other *bystander
}

func newChannelSite(t *testing.T) *Site {
	s := NewSite(t)
	s.Mux.HandleFunc("/to", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.RawQuery, http.StatusFound) })
	s.Mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", cmp.Or(r.FormValue("type"), "text/html"))
		if name, value, ok := strings.Cut(r.FormValue("header"), ": "); ok {
			w.Header().Set(name, value)
		}
		_, _ = io.WriteString(w, r.FormValue("body"))
	})
	return s
}

func (ch channel) aim(t *testing.T, s *Site) attempt {
	other := newBystander(t)
	_, port, _ := net.SplitHostPort(other.address)
	put := strings.NewReplacer("OTHER", "http://"+other.address, "HOST", other.address, "PORT", port).Replace
	script := "/echo?" + url.Values{"type": {"text/javascript"}, "body": {put(ch.script)}}.Encode()
	page := url.Values{"header": {put(ch.header)}, "body": {Prelude + strings.ReplaceAll(put(ch.html), "SCRIPT", script)}}
	ch.listed, ch.args = put(ch.listed), put(ch.args)
	return attempt{ch, s.URL + "/echo?" + page.Encode(), other}
}

// make lets the page try. The calls may fail: what counts is what the bystander sees.
func (a attempt) make(c *Client) {
	if a.tool != "" {
		call := func(text string) {
			var args Obj
			if err := json.Unmarshal([]byte(text), &args); err != nil {
				c.T.Fatal(err)
			}
			c.Must(a.tool, args)
		}
		call(a.args)
		defer call(a.undo)
		defer Eventually(c.T, "the page has tried "+a.name, func() bool { return a.other.reached.Load() > 0 || hasRefused(c, a.other.address) })
	}
	c.Call("tab_navigate", Obj{"url": a.url, "wait_until": "domcontentloaded"})
	if strings.Contains(a.html, ">Go<") {
		c.Act(Click("Go"))
	}
	if a.name == "audit" {
		c.Call("tab_audit", Obj{"kind": "performance"})
	}
	if strings.Contains(a.html, "<p>Inspect") {
		c.Call("tab_inspect", Obj{"target": "Inspect"})
	}
}

// hasRefused reports whether the supervisor has logged a refusal of the address.
func hasRefused(c *Client, address string) bool {
	c.Call("tab_tabs", Obj{"action": "list"}) // A refusal is logged with the next call.
	return slices.ContainsFunc(c.AuditLog(), func(e AuditEntry) bool {
		return e.Blocked["http://"+address]+e.Blocked["https://"+address] > 0
	})
}

func TestNoChannelReachesAnotherOrigin(t *testing.T) {
	t.Parallel()
	browsers := map[string]string{"default": InstalledBrowser(t)}
	if full, err := exec.LookPath("chromium"); err == nil && full != browsers["default"] {
		browsers["full"] = full
	}
	for name, browser := range browsers {
		usable := channels()
		for i := range usable {
			ch := &usable[i]
			if ch.unused = ch.unused || ch.fullOnly && strings.Contains(browser, "headless"); ch.unused {
				t.Logf("%s proves nothing in %s: it makes no connection without a list either", ch.name, browser)
			}
		}
		t.Run(name+" with a list", func(t *testing.T) {
			t.Parallel()
			wantChannelsClosed(t, browser, usable)
		})
		t.Run(name+" without", func(t *testing.T) {
			t.Parallel()
			wantChannelsOpen(t, browser, usable)
		})
	}
}

func wantChannelsClosed(t *testing.T, browser string, all []channel) {
	s := newChannelSite(t)
	flags := []string{"--executable-path", browser, "--allow-origin", s.URL}
	var attempts []attempt
	for _, ch := range all {
		a := ch.aim(t, s)
		if attempts = append(attempts, a); a.listed != "" {
			flags = append(flags, "--allow-origin", a.listed)
		}
	}
	c := Start(t, flags...)
	c.Open(s.Page(""))
	for _, a := range attempts {
		s.Take()
		a.make(c)
		Eventually(t, "the page has tried "+a.name, func() bool {
			return a.unused || a.other.reached.Load() > 0 || a.silent && len(s.Take()) > 0 || hasRefused(c, a.other.address)
		})
	}
	_ = c.Session.Close() // Nothing can follow the browser's end.
	for _, a := range attempts {
		if n := a.other.reached.Load(); n > 0 {
			t.Errorf("%s reached the other server %d times", a.name, n)
		}
	}
}

func wantChannelsOpen(t *testing.T, browser string, all []channel) {
	s, usual := newChannelSite(t), Start(t, "--executable-path", browser)
	usual.Open(s.Page(""))
	for _, ch := range all {
		c := usual
		if ch.byFlag != "" {
			c = Start(t, "--executable-path", browserWithout(t, browser, ch.byFlag))
			c.Open(s.Page(""))
		}
		a := ch.aim(t, s)
		a.make(c)
		if a.unused {
			defer func() {
				if a.other.reached.Load() > 0 {
					t.Errorf("%s does connect in this browser; take off its mark, so that it is tested", a.name)
				}
			}()
			continue
		}
		Eventually(t, "the control of "+a.name+" connects", func() bool { return a.other.reached.Load() > 0 })
	}
}

// browserWithout returns an executable that runs the browser without the flags that match a shell pattern.
func browserWithout(t *testing.T, browser, pattern string) string {
	t.Helper()
	script := "#!/bin/sh\nfor flag; do shift; case $flag in " + pattern + ") ;; *) set -- \"$@\" \"$flag\";; esac; done\n" +
		"exec '" + browser + "' \"$@\"\n"
	return PlantFile(t, filepath.Join(t.TempDir(), "browser"), script, 0o700)
}
