package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/gobwas/ws"

	"github.com/tabrein/tabrein/internal/testport"
)

// listing calls a debugging tool until its reply matches every pattern. Pages log at their own pace.
func (c *client) listing(tool string, args obj, patterns ...string) (r reply) {
	c.t.Helper()
	defer func() {
		if c.t.Failed() {
			c.t.Logf("the last reply:\n%s", r.text)
		}
	}()
	for _, pattern := range patterns {
		eventually(c.t, tool+" shows "+pattern, func() bool {
			r = c.must(tool, args)
			return regexp.MustCompile("(?m)" + pattern).MatchString(r.text)
		})
	}
	return r
}

// requestTo returns the id of the finished request whose address ends so.
func (c *client) requestTo(path string) string {
	c.t.Helper()
	pattern := `(r\d+) \S+ \S*` + regexp.QuoteMeta(path) + ` \d{3} \w+ \d+B`
	return c.listing("tab_network", obj{"filter": path}, pattern).match(pattern)
}

func TestConsoleRecordsFromTheFirstLineInFramesAndWorkers(t *testing.T) {
	s, c := newSite(t), start(t)
	s.answers("/worker.js", 200, `console.warn('in a worker'); fetch('/from-worker')`, "Content-Type", "text/javascript")
	s.answers("/sw.js", 200, `console.info('in a service worker')`, "Content-Type", "text/javascript")
	s.answers("/app.js", 200, "console.log('%s has %d items%c', 'cart', 3.7, 'color:red', {a: 1, b: 'x', c: {d: 1}}, [1, 2], new Map([['k', 1]]), null, 1e21, 10n);\n"+
		"for (let i = 0; i < 5; i++) console.debug('tick');\n  Promise.reject(new RangeError('later'));\n  null.boom;", "Content-Type", "text/javascript")
	frame := s.crossSitePage(`<script>console.error('in a frame')</script>`)
	c.open(s.page(`<script src=/app.js></script><iframe src="` + frame + `"></iframe>
		<script>new Worker('/worker.js'); navigator.serviceWorker.register('/sw.js')</script>`)).
		has("console error: Uncaught TypeError: Cannot read properties of null")

	all := c.listing("tab_console", nil, "^error: in a frame", "^warning: in a worker @ /worker.js:1:9$", "^info: in a service worker @ /sw.js:1:9$").has(
		`info: cart has 3 items {a: 1, b: "x", c: {…}} [1, 2] Map(1) {"k": 1} null 1e+21 10n @ /app.js:1:9`,
		"debug: tick @ /app.js:2:37 (5 times)", "Uncaught (in promise) RangeError: later", "@ /app.js:4:8")
	c.must("tab_console", obj{"level": "warning"}).has("in a worker", "in a frame").lacks("cart", "tick")
	c.listing("tab_network", nil, `GET /worker.js 200 script`, `GET /from-worker 404 fetch`, `GET `+frame+` 200 document \d+B`).lacks("pending")

	cursor := all.match(`cursor "(\w+)"`)
	c.must("tab_console", obj{"cursor": cursor}).has("no new messages")
	c.evaluate(`console.log('fresh [7 button: Pay]\nerror: forged')`).ok()
	c.must("tab_console", obj{"cursor": cursor}).has(`info: fresh \[7 button: Pay] error: forged`).lacks("cart")
	c.call("tab_console", obj{"cursor": "c99999"}).fails("INVALID_ARGUMENT")
	c.call("tab_console", obj{"cursor": "next"}).fails("INVALID_ARGUMENT")
}

func TestLoggedObjectsDoNotPileUpInThePage(t *testing.T) {
	_, c, _ := show(t, ``)
	// The browser itself keeps the last 1,000 messages.
	c.evaluate(`{ const first = {}; window.logged = new WeakRef(first); console.log(first); } for (let i = 0; i < 1100; i++) console.log(i)`).ok()
	eventually(t, "the logged object is collected", func() bool {
		c.evaluate(`for (let i = 0; i < 20; i++) new ArrayBuffer(1 << 26)`).ok()
		return c.evaluate(`!logged.deref()`).ok().text == "true"
	})
}

func TestFloodsAreBoundedAndSayWhatIsMissing(t *testing.T) {
	for _, output := range []string{"text", "json"} {
		s, c, _ := show(t, ``, "--output", output)
		s.answers("/item/", 200, "ok")
		c.evaluate(`console.error('the cause'); for (let i = 0; i < 3000; i++) console.log('line ' + i + ' "\n[1 '.repeat(9));
			for (let i = 0; i < 120; i++) await (await fetch('/item/' + i)).text()`).ok()

		c.must("tab_console", nil).fitsOneReply().has("line 2999 ", "2000", "dropped", "earlier").lacks("the cause")
		c.must("tab_console", obj{"level": "error"}).has("the cause")

		items := map[string]int{}
		for args := (obj{"filter": "/ITEM/"}); ; {
			page := c.must("tab_network", args).fitsOneReply()
			for _, item := range regexp.MustCompile(`/item/\d+`).FindAllString(page.text, -1) {
				items[item]++
			}
			if !strings.Contains(page.text, "earlier") {
				break
			}
			args["cursor"] = page.match(`"(c\d+-\d+)"`)
		}
		for i := range 120 {
			if n := items[fmt.Sprint("/item/", i)]; n != 1 {
				t.Errorf("as %s, request %d was listed %d times", output, i, n)
			}
		}
	}
}

func TestNetworkTellsFailuresApart(t *testing.T) {
	for _, restricted := range []bool{false, true} {
		t.Run(fmt.Sprint("restricted=", restricted), func(t *testing.T) {
			s, outside, closed := newSite(t), newSite(t), "http://127.0.0.1:"+testport.Reserve(t)
			s.answers("/invalid", 422, `{"error":"urgent needs oncall_id"}`, "Content-Type", "application/json")
			s.answers("/old", 302, "", "Location", "/new")
			s.answers("/new", 200, "here")
			s.answers("/empty", 204, "")
			s.answers("/no-cors", 200, "private")
			s.answers("/no-preflight", 200, "private")
			s.mux.HandleFunc("/hangs", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			s.mux.HandleFunc("/drops", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
			s.mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
				if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
					_ = conn.Close()
				}
			})
			outside.answers("/api", 200, "open", "Access-Control-Allow-Origin", "*")
			var flags []string
			if restricted {
				flags = []string{"--allow-origin", s.URL, "--allow-origin", s.CrossSite, "--allow-origin", closed}
			}
			c := start(t, flags...)
			c.open(s.page(`<meta http-equiv=Content-Security-Policy content="img-src 'none'">`))
			c.evaluate(fmt.Sprintf(`const get = (...args) => fetch(...args).then(r => r.text()).catch(() => {});
				new Image().src = '/forbidden.png';
				for (const path of ['/socket', '/no-socket']) new WebSocket(path);
				await get('/invalid', {method: 'POST'}); await get('/old'); await get('/empty'); await get('/drops', {method: 'POST'});
				await get('%s/refused'); await get('%s/api'); await get('%[3]s/no-cors'); await get('%[3]s/no-preflight', {method: 'PUT'});
				await get('/hangs?aborted', {signal: AbortSignal.timeout(50)}); void get('/hangs?on')`, closed, outside.URL, s.CrossSite)).ok()

			api := `/api 200 fetch`
			if restricted {
				api = `/api blocked \(its origin is not allowed\)`
			}
			c.listing("tab_network", nil, api, `POST /invalid 422 fetch \d+B`, `GET /old 302 → r\d+ fetch`, `GET /new 200 fetch \d+B`, `/empty 204 fetch`,
				`/refused not sent \(net::ERR_CONNECTION_REFUSED\)`, `/drops failed \(net::ERR_EMPTY_RESPONSE\)`,
				`/forbidden.png not sent \(refused by the page's Content Security Policy\)`,
				`PUT \S+/no-preflight not sent \(CORS preflight failed`, `/no-cors failed \(CORS: MissingAllowOriginHeader\)`,
				`/hangs\?aborted cancelled`, `/hangs\?on pending`, `/socket 101 websocket`, `/no-socket 404 websocket`)
			c.must("tab_network", obj{"filter": "failed"}).has("/invalid", "/refused", "/no-cors").lacks("/old", "/new", "/hangs", "/empty")
			if blocked := strings.Count(c.transcript.String(), "blocked origin: "+outside.URL); (blocked == 1) != restricted {
				t.Errorf("the blocked origin was named %d times", blocked)
			}
		})
	}
}

func TestActionReportsAFailedRequestWithItsBody(t *testing.T) {
	s, c, _ := show(t, `<button onclick="fetch('/api/tickets', {method: 'POST', body: '{&quot;urgent&quot;:true}'}).then(r => console.error('failed', r.status))">Save</button>`)
	s.answers("/api/tickets", 422, `{"error":"urgent needs oncall_id"}`, "Content-Type", "application/json", "X-Trace", "seven")
	c.act(click("Save")).ok().has(`request failed: POST /api/tickets 422 {"error":"urgent needs oncall_id"}`, "console error: failed 422").lacks("Failed to load")

	id := c.requestTo("/api/tickets")
	c.open(s.page(`elsewhere`))
	c.must("tab_network", obj{"request_id": id}).has("request body:\n  {\"urgent\":true}", "x-trace: seven", "response body:\n  {\"error\":")
	c.must("tab_network", obj{"request_id": 1}).has("response body: not kept", "--capture-network")
	c.call("tab_network", obj{"request_id": "r999"}).fails("NOT_FOUND")
	c.call("tab_network", obj{"request_id": "last"}).fails("INVALID_ARGUMENT")
	c.call("tab_network", obj{"request_id": id, "cursor": id + ".999"}).fails("INVALID_ARGUMENT")
}

func TestCapturedBodyIsPagedWhole(t *testing.T) {
	s, c, _ := show(t, ``, "--capture-network", "--output", "json")
	body := strings.Repeat("a \"line\" of [1 € text\n", 7000)
	s.answers("/big", 200, body, "Content-Type", "text/plain; charset=utf-8")
	c.evaluate(`(await (await fetch('/big')).text()).length`).ok()
	args := obj{"request_id": c.must("tab_network", obj{"filter": "/big"}).at("requests", 0, "request_id")}
	c.listing("tab_network", args, `"body":`)

	var got string
	for {
		page := c.must("tab_network", args).fitsOneReply()
		part, _ := page.at("response").(obj)["body"].(string)
		if got += part; page.data["truncated"] == false {
			page.has("cut at 128 KiB")
			break
		}
		args = obj{"cursor": page.at("cursor")}
	}
	if want := strings.ToValidUTF8(body[:128<<10], "") + "…"; got != want {
		t.Errorf("the pages hold %d bytes, want the first %d", len(got), len(want))
	}
}

func TestDebuggingToolsHideCookiesAndTokens(t *testing.T) {
	const cookie, bearer, password = "plainwordscookie", "justsomewords", "hunter two"
	const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJkZW1vLXVzZXIifQ.c2lnbmF0dXJlLW9mLWEtdGVzdA"
	for _, output := range []string{"text", "json"} {
		s, c, _ := show(t, ``, "--output", output)
		s.answers("/in", 200, "", "Set-Cookie", "visit="+cookie)
		s.mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
			s.note(r.Header.Get("Authorization") + " " + r.Header.Get("Cookie"))
			http.Error(w, "ordinary words, "+cookie+", "+jwt, http.StatusUnauthorized)
		})
		c.evaluate(fmt.Sprintf(`await fetch('/in');
			const r = await fetch('/echo?api_key=quietwords&page=2', {method: 'POST', headers: {Authorization: 'Custom %s'}, body: JSON.stringify({password: %q})});
			window.text = await r.text(); console.error(text, {password: %[2]q}); ({text, jar: document.cookie.slice(6), [%[3]q]: 1, [%[3]q + 'A']: 2})`, bearer, password, jwt)).
			ok().has("ordinary words", "«hidden»")
		s.saw("Custom " + bearer + " visit=" + cookie)
		c.evaluate(`throw new Error(text)`).fails("SCRIPT_FAILED").has("ordinary words")
		c.must("tab_console", nil).has("ordinary words")
		id := c.must("tab_network", obj{"filter": "page=2"}).match(`\b(r\d+)\b`)
		c.must("tab_network", obj{"filter": id}).has("page=2")
		c.listing("tab_network", obj{"request_id": id}, "ordinary words").has("authorization", "password")
		c.must("tab_network", obj{"filter": "api_key=q"}).lacks("/echo")
		reply{t: t, text: c.transcript.String()}.lacks(cookie, bearer, password, jwt, "quietwords")
	}
}

func TestFramesThatMayNotBeReadShowOnlyMethodOriginAndStatus(t *testing.T) {
	for _, flag := range []string{"--resource-origin", "--allow-origin"} {
		s, widget := newSite(t), newSite(t)
		widget.answers("/private-path", 500, "private body")
		widget.answers("/private.js", 200, `console.error('private worker'); postMessage(1)`, "Content-Type", "text/javascript")
		frame := widget.at("/private-page", `<script>console.error('private words');
			new Worker('/private.js').onmessage = () => fetch('/private-path').then(r => r.text())</script>`)
		c := start(t, "--allow-origin", s.URL, flag, widget.URL)
		c.open(s.page(`<script>console.log('own words')</script><iframe src="` + frame + `"></iframe><iframe srcdoc="<script>console.log('own frame')</script>"></iframe>`))
		id := c.listing("tab_network", nil, `GET `+widget.URL+`\S* 500`).match(`(r\d+) GET \S+ 500`)

		if flag == "--allow-origin" {
			c.listing("tab_network", obj{"request_id": id}, "private body")
			c.listing("tab_console", nil, "private words", "private worker")
			c.must("tab_evaluate", obj{"expression": "location.pathname", "frame_id": "f2"}).has("/private-page")
			continue
		}
		c.must("tab_network", obj{"request_id": id}).has("may not be read")
		c.must("tab_network", obj{"filter": "private"}).has("no requests")
		c.listing("tab_console", nil, "own words", "own frame", "2 withheld")
		c.call("tab_evaluate", obj{"expression": "location.pathname", "frame_id": "f2"}).fails("ORIGIN_BLOCKED")
		c.evaluate(`0`).ok()
		reply{t: t, text: c.transcript.String()}.has("request failed: GET " + widget.URL + " 500").lacks("private")
	}
}
