package egress

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"golang.org/x/net/websocket"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

type object = map[string]any

func launch(t testing.TB) *cdp.Conn {
	process, err := browser.Start(t.Context(), browser.Options{Headless: true, IgnoreHTTPSErrors: true}, browser.Places{Scratch: t.TempDir()})
	check(t, err)
	conn := cdp.NewConn(process.Transport, nil)
	t.Cleanup(func() {
		conn.Close()
		check(t, process.Close())
	})
	return conn
}

type tab struct {
	t testing.TB
	cdp.Session
}

// openTab makes a context that uses the proxy at proxyURL, or none if it is "".
func openTab(t testing.TB, conn *cdp.Conn, proxyURL string) tab {
	b, options := tab{t, cdp.Session{Conn: conn}}, object{}
	if proxyURL != "" {
		options = object{"proxyServer": proxyURL, "proxyBypassList": "<-loopback>"}
	}
	id := b.call("Target.createBrowserContext", options)["browserContextId"]
	id = b.call("Target.createTarget", object{"url": "about:blank", "browserContextId": id})["targetId"]
	b.ID = b.call("Target.attachToTarget", object{"targetId": id, "flatten": true})["sessionId"].(string)
	return b
}

func (b tab) call(method string, params object) object {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), 2*time.Minute)
	defer cancel()
	result, err := cdp.Call(ctx, b.Session, cdproto.Command[object, object]{Method: method}, params)
	check(b.t, err)
	return result
}

func (b tab) navigate(url string) (netError any) {
	return b.call("Page.navigate", object{"url": url})["errorText"]
}

// run calls a JavaScript function, and returns its result or the name of what it threw.
func (b tab) run(function string, args ...any) string {
	b.t.Helper()
	list, err := json.Marshal(append([]any{}, args...))
	check(b.t, err)
	expression := fmt.Sprintf("Promise.resolve((%s)(...%s)).catch(e => e.name)", function, list)
	result := b.call("Runtime.evaluate", object{"expression": expression, "awaitPromise": true, "returnByValue": true})
	return fmt.Sprint(result["result"].(object)["value"])
}

// testSite counts the requests to /drop, which it reads and never answers.
func testSite(dropped *atomic.Int32) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprint(w, "hello")
	})
	mux.HandleFunc("/drop", func(_ http.ResponseWriter, req *http.Request) {
		dropped.Add(1)
		_, _ = io.CopyN(io.Discard, req.Body, 1<<10)
		panic(http.ErrAbortHandler)
	})
	mux.HandleFunc("/headers", func(w http.ResponseWriter, req *http.Request) { fmt.Fprint(w, req.RequestURI, req.Header) })
	mux.Handle("/echo", websocket.Handler(func(c *websocket.Conn) { _, _ = io.Copy(c, c) }))
	return mux
}

func TestWithChromium(t *testing.T) {
	var dropped atomic.Int32
	plain, secure := httptest.NewServer(testSite(&dropped)), httptest.NewUnstartedServer(testSite(&dropped))
	secure.StartTLS()
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	r := newRig(t, plain.URL+" "+secure.URL, "")
	r.place(plain.Listener.Addr().String(), plain.Listener)
	r.place(secure.Listener.Addr().String(), secure.Listener)
	conn := launch(t)
	proxied, direct := openTab(t, conn, r.URL()), openTab(t, conn, "")
	for _, b := range []tab{proxied, direct} {
		if failure := b.navigate(plain.URL); failure != nil {
			t.Fatal(failure)
		}
	}

	const fetch = `async url => (await fetch(url)).text()`
	const odd = "/headers?%zz|{}&a=%"
	if got, want := proxied.run(fetch, odd), direct.run(fetch, odd); got != want || len(got) <= len(odd) {
		t.Errorf("through the proxy the server saw\n%s\nand without it\n%s", got, want)
	}

	// The first fetch leaves a connection for the POST to reuse.
	const post = `async size => { await (await fetch("/")).text();
		return (await fetch("/drop", {method: "POST", body: new Blob([new Uint8Array(size)])})).status }`
	for _, size := range []int{1, 32 << 20} {
		if got, n := proxied.run(post, size), dropped.Swap(0); got != "TypeError" || n != 1 {
			t.Errorf("a dropped POST of %d bytes gave %s and arrived %d times", size, got, n)
		}
	}
	if direct.run(post, 1); dropped.Load() < 2 {
		t.Error("without the proxy Chromium did not resend the POST, so this proves nothing")
	}

	const echo = `url => new Promise(done => {
		const s = new WebSocket(url + "/echo")
		s.onopen = () => s.send("hello"); s.onmessage = e => { done(e.data); s.close() }; s.onerror = () => done("TypeError")
	})`
	for _, origin := range []string{plain.URL, secure.URL} {
		for _, script := range []string{echo, fetch} {
			if got := proxied.run(script, origin); got != "hello" {
				t.Errorf("%s while allowed: %s", origin, got)
			}
		}
	}
	r.allow("", "")
	for _, origin := range []string{plain.URL, secure.URL} {
		r.take()
		if got := proxied.run(echo, origin); got != "TypeError" || !slices.Contains(r.take(), "blocked "+origin) {
			t.Errorf("%s while blocked: %s", origin, got)
		}
	}
	if got := proxied.navigate(plain.URL); got != "net::ERR_RESPONSE_HEADERS_MULTIPLE_CONTENT_LENGTH" {
		t.Errorf("a blocked navigation gave %v", got)
	}
}

// BenchmarkPageOf100Subresources alternates between a tab with the proxy and
// one without, and reports the median time of each.
func BenchmarkPageOf100Subresources(b *testing.B) {
	site := httptest.NewServer(testSite(nil))
	b.Cleanup(site.Close)
	r := newRig(b, site.URL, "")
	r.place(site.Listener.Addr().String(), site.Listener)
	conn := launch(b)
	tabs := []tab{openTab(b, conn, ""), openTab(b, conn, r.URL())}
	var times [2][]float64
	for b.Loop() {
		for i, page := range tabs {
			start := time.Now()
			page.navigate(site.URL)
			const burst = `async () => (await Promise.all(Array.from({length: 100}, async (_, i) => (await fetch("/" + i)).text()))).length`
			if got := page.run(burst); got != "100" {
				b.Fatal(got)
			}
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	for i, unit := range []string{"direct-ms", "proxied-ms"} {
		slices.Sort(times[i])
		b.ReportMetric(times[i][len(times[i])/2], unit)
	}
}
