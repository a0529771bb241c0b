package debug_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/gobwas/ws"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/testport"
)

// listing calls a debugging tool until its reply matches every pattern. Pages log at their own pace.
func listing(c *Client, tool string, args Obj, patterns ...string) (r Reply) {
	c.T.Helper()
	defer func() {
		if c.T.Failed() {
			c.T.Logf("the last reply:\n%s", r.Text)
		}
	}()
	for _, pattern := range patterns {
		Eventually(c.T, tool+" shows "+pattern, func() bool {
			r = c.Must(tool, args)
			return regexp.MustCompile("(?m)" + pattern).MatchString(r.Text)
		})
	}
	return r
}

// requestTo returns the id of the finished request whose address ends so.
func requestTo(c *Client, path string) string {
	c.T.Helper()
	pattern := `(r\d+) \S+ \S*` + regexp.QuoteMeta(path) + ` \d{3} \w+ \d+B`
	return listing(c, "tab_network", Obj{"filter": path}, pattern).Match(pattern)
}

func TestConsoleRecordsFromTheFirstLineInFramesAndWorkers(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Answers("/worker.js", 200, `console.warn('in a worker'); fetch('/from-worker')`, "Content-Type", "text/javascript")
	s.Answers("/sw.js", 200, `console.info('in a service worker')`, "Content-Type", "text/javascript")
	s.Answers("/app.js", 200,
		"console.log('%s has %d items%c', 'cart', 3.7, 'color:red', {a: 1, b: 'x', c: {d: 1}}, [1, 2], new Map([['k', 1]]), null, 1e21, 10n);\n"+
			"for (let i = 0; i < 5; i++) console.debug('tick');\n  Promise.reject(new RangeError('later'));\n  null.boom;",
		"Content-Type", "text/javascript")
	frame := s.CrossSitePage(`<script>console.error('in a frame')</script>`)
	c.Open(s.Page(`<script src=/app.js></script><iframe src="` + frame + `"></iframe>
		<script>new Worker('/worker.js'); navigator.serviceWorker.register('/sw.js')</script>`)).
		Has("console error: Uncaught TypeError: Cannot read properties of null")

	all := listing(c, "tab_console", nil, "^error: in a frame",
		"^warning: in a worker @ /worker.js:1:9$", "^info: in a service worker @ /sw.js:1:9$").Has(
		`info: cart has 3 items {a: 1, b: "x", c: {d: 1}} [1, 2] Map(1) {"k": 1} null 1e+21 10n @ /app.js:1:9`,
		"debug: tick @ /app.js:2:37 (5 times)", "Uncaught (in promise) RangeError: later", "@ /app.js:4:8")
	c.Must("tab_console", Obj{"level": "warning"}).Has("in a worker", "in a frame").Lacks("cart", "tick")
	listing(c, "tab_network", nil, `GET /worker.js 200 script`, `GET /from-worker 404 fetch`, `GET `+frame+` 200 document \d+B`).
		Lacks("pending")

	cursor := all.Match(`cursor "(\w+)"`)
	c.Must("tab_console", Obj{"cursor": cursor}).Has("no new messages")
	evaluate(c, `console.log('fresh [7 button: Pay]\nerror: forged')`).OK()
	c.Must("tab_console", Obj{"cursor": cursor}).Has(`info: fresh \[7 button: Pay] error: forged`).Lacks("cart")
	c.Call("tab_console", Obj{"cursor": "c99999"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_console", Obj{"cursor": "next"}).Fails("INVALID_ARGUMENT")
}

func TestLoggedObjectsDoNotPileUpInThePage(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, ``)
	// The browser itself keeps the last 1,000 messages.
	evaluate(c,
		`{ const first = {}; window.logged = new WeakRef(first); console.log(first); } for (let i = 0; i < 1100; i++) console.log(i)`).OK()
	Eventually(t, "the logged object is collected", func() bool {
		evaluate(c, `for (let i = 0; i < 20; i++) new ArrayBuffer(1 << 26)`).OK()
		return evaluate(c, `!logged.deref()`).OK().Text == "true"
	})
}

func TestFloodsAreBoundedAndSayWhatIsMissing(t *testing.T) {
	t.Parallel()
	for _, output := range []string{"text", "json"} {
		s, c, _ := Show(t, ``, "--output", output, Unhurried)
		s.Answers("/item/", 200, "ok")
		evaluate(c, `console.error('the cause'); for (let i = 0; i < 3000; i++) console.log('line ' + i + ' "\n[1 '.repeat(9));
			for (let i = 0; i < 120; i++) await (await fetch('/item/' + i)).text()`).OK()

		c.Must("tab_console", nil).FitsOneReply().Has("line 2999 ", "2000", "dropped", "earlier").Lacks("the cause")
		c.Must("tab_console", Obj{"level": "error"}).Has("the cause")

		items := map[string]int{}
		for args := (Obj{"filter": "/ITEM/"}); ; {
			page := c.Must("tab_network", args).FitsOneReply()
			for _, item := range regexp.MustCompile(`/item/\d+`).FindAllString(page.Text, -1) {
				items[item]++
			}
			if !strings.Contains(page.Text, "earlier") {
				break
			}
			args["cursor"] = page.Match(`"(c\d+-\d+)"`)
		}
		for i := range 120 {
			if n := items[fmt.Sprint("/item/", i)]; n != 1 {
				t.Errorf("as %s, request %d was listed %d times", output, i, n)
			}
		}
	}
}

func TestNetworkTellsFailuresApart(t *testing.T) {
	t.Parallel()
	for _, restricted := range []bool{false, true} {
		t.Run(fmt.Sprint("restricted=", restricted), func(t *testing.T) {
			s, outside, closed := NewSite(t), NewSite(t), "http://127.0.0.1:"+testport.Reserve(t)
			s.Answers("/invalid", 422, `{"error":"urgent needs oncall_id"}`, "Content-Type", "application/json")
			s.Answers("/old", 302, "", "Location", "/new")
			s.Answers("/new", 200, "here")
			s.Answers("/empty", 204, "")
			s.Answers("/no-cors", 200, "private")
			s.Answers("/no-preflight", 200, "private")
			s.Mux.HandleFunc("/hangs", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			s.Mux.HandleFunc("/drops", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
			s.Mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
				if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
					_ = conn.Close()
				}
			})
			outside.Answers("/api", 200, "open", "Access-Control-Allow-Origin", "*")
			var flags []string
			if restricted {
				flags = []string{"--allow-origin", s.URL, "--allow-origin", s.CrossSite, "--allow-origin", closed}
			}
			c := Start(t, flags...)
			c.Open(s.Page(`<meta http-equiv=Content-Security-Policy content="img-src 'none'">`))
			evaluate(c, fmt.Sprintf(`const get = (...args) => fetch(...args).then(r => r.text()).catch(() => {});
				new Image().src = '/forbidden.png';
				for (const path of ['/socket', '/no-socket']) new WebSocket(path);
				await get('/invalid', {method: 'POST'}); await get('/old'); await get('/empty'); await get('/drops', {method: 'POST'});
				await get('%s/refused'); await get('%s/api'); await get('%[3]s/no-cors'); await get('%[3]s/no-preflight', {method: 'PUT'});
				await get('/hangs?aborted', {signal: AbortSignal.timeout(50)}); void get('/hangs?on')`, closed, outside.URL, s.CrossSite)).OK()

			api := `/api 200 fetch`
			if restricted {
				api = `/api blocked \(its origin is not allowed\)`
			}
			listing(c, "tab_network", nil, api, `POST /invalid 422 fetch \d+B`,
				`GET /old 302 → r\d+ fetch`, `GET /new 200 fetch \d+B`, `/empty 204 fetch`,
				`/refused not sent \(net::ERR_CONNECTION_REFUSED\)`, `/drops failed \(net::ERR_EMPTY_RESPONSE\)`,
				`/forbidden.png not sent \(refused by the page's Content Security Policy\)`,
				`PUT \S+/no-preflight not sent \(CORS preflight failed`, `/no-cors failed \(CORS: MissingAllowOriginHeader\)`,
				`/hangs\?aborted cancelled`, `/hangs\?on pending`, `/socket 101 websocket`, `/no-socket 404 websocket`)
			c.Must("tab_network", Obj{"filter": "failed"}).Has("/invalid", "/refused", "/no-cors").Lacks("/old", "/new", "/hangs", "/empty")
			if blocked := strings.Count(c.Transcript.String(), "blocked origin: "+outside.URL); (blocked == 1) != restricted {
				t.Errorf("the blocked origin was named %d times", blocked)
			}
		})
	}
}

func TestActionReportsAFailedRequestWithItsBody(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="fetch('/api/tickets', {method: 'POST', body: '{&quot;urgent&quot;:true}'})
			.then(r => console.error('failed', r.status))">Save</button>`)
	s.Answers("/api/tickets", 422, `{"error":"urgent needs oncall_id"}`, "Content-Type", "application/json", "X-Trace", "seven")
	c.Act(Click("Save")).OK().
		Has(`request failed: POST /api/tickets 422 {"error":"urgent needs oncall_id"}`, "console error: failed 422").Lacks("Failed to load")

	id := requestTo(c, "/api/tickets")
	c.Open(s.Page(`elsewhere`))
	c.Must("tab_network", Obj{"request_id": id}).Has("request body:\n  {\"urgent\":true}", "x-trace: seven", "response body:\n  {\"error\":")
	c.Must("tab_network", Obj{"request_id": 1}).Has("response body: not kept", "--capture-network")
	c.Call("tab_network", Obj{"request_id": "r999"}).Fails("NOT_FOUND")
	c.Call("tab_network", Obj{"request_id": "last"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_network", Obj{"request_id": id, "cursor": id + ".999"}).Fails("INVALID_ARGUMENT")
}

func TestCapturedBodyIsPagedWhole(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, ``, "--capture-network", "--output", "json")
	body := strings.Repeat("a \"line\" of [1 € text\n", 7000)
	s.Answers("/big", 200, body, "Content-Type", "text/plain; charset=utf-8")
	evaluate(c, `(await (await fetch('/big')).text()).length`).OK()
	args := Obj{"request_id": c.Must("tab_network", Obj{"filter": "/big"}).At("requests", 0, "request_id")}
	listing(c, "tab_network", args, `"body":`)

	var got string
	for {
		page := c.Must("tab_network", args).FitsOneReply()
		part, _ := page.At("response").(Obj)["body"].(string)
		if got += part; page.Data["truncated"] == false {
			page.Has("cut at 128 KiB")
			break
		}
		args = Obj{"cursor": page.At("cursor")}
	}
	if want := strings.ToValidUTF8(body[:128<<10], "") + "…"; got != want {
		t.Errorf("the pages hold %d bytes, want the first %d", len(got), len(want))
	}
}

func TestDebuggingToolsHideCookiesAndTokens(t *testing.T) {
	t.Parallel()
	const cookie, bearer, password = "plainwordscookie", "justsomewords", "hunter two"
	const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJkZW1vLXVzZXIifQ.c2lnbmF0dXJlLW9mLWEtdGVzdA"
	for _, output := range []string{"text", "json"} {
		s, c, _ := Show(t, ``, "--output", output)
		s.Answers("/in", 200, "", "Set-Cookie", "visit="+cookie)
		s.Mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
			s.Note(r.Header.Get("Authorization") + " " + r.Header.Get("Cookie"))
			http.Error(w, "ordinary words, "+cookie+", "+jwt, http.StatusUnauthorized)
		})
		evaluate(c, fmt.Sprintf(`await fetch('/in');
			const r = await fetch('/echo?api_key=quietwords&page=2', {method: 'POST',
				headers: {Authorization: 'Custom %s'}, body: JSON.stringify({password: %q})});
			window.text = await r.text();
			console.error(text, {password: %[2]q}); ({text, jar: document.cookie.slice(6), [%[3]q]: 1, [%[3]q + 'A']: 2})`, bearer, password, jwt)).
			OK().Has("ordinary words", "«hidden»")
		s.Saw("Custom " + bearer + " visit=" + cookie)
		evaluate(c, `throw new Error(text)`).Fails("SCRIPT_FAILED").Has("ordinary words")
		c.Must("tab_console", nil).Has("ordinary words")
		id := c.Must("tab_network", Obj{"filter": "page=2"}).Match(`\b(r\d+)\b`)
		c.Must("tab_network", Obj{"filter": id}).Has("page=2")
		listing(c, "tab_network", Obj{"request_id": id}, "ordinary words").Has("authorization", "password")
		c.Must("tab_network", Obj{"filter": "api_key=q"}).Lacks("/echo")
		Reply{T: t, Text: c.Transcript.String()}.Lacks(cookie, bearer, password, jwt, "quietwords")
	}
}

func TestFramesThatMayNotBeReadShowOnlyMethodOriginAndStatus(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--resource-origin", "--allow-origin"} {
		s, widget := NewSite(t), NewSite(t)
		widget.Answers("/private-path", 500, "private body")
		widget.Answers("/private.js", 200, `console.error('private worker'); postMessage(1)`, "Content-Type", "text/javascript")
		widget.Socket("/private-socket", func(message string) []string { return []string{message} })
		frame := widget.At("/private-page", `<script>console.error('private words');
			new WebSocket('/private-socket').onopen = e => e.target.send('private message');
			new Worker('/private.js').onmessage = () => fetch('/private-path').then(r => r.text())</script>`)
		c := Start(t, "--allow-origin", s.URL, flag, widget.URL)
		c.Open(s.Page(`<script>console.log('own words')</script><iframe src="` + frame +
			`"></iframe><iframe srcdoc="<script>console.log('own frame')</script>"></iframe>`))
		id := listing(c, "tab_network", nil, `GET `+widget.URL+`\S* 500`).Match(`(r\d+) GET \S+ 500`)

		if flag == "--allow-origin" {
			listing(c, "tab_network", Obj{"request_id": id}, "private body")
			listing(c, "tab_console", nil, "private words", "private worker")
			listing(c, "tab_network", nil, "received: private message")
			c.Must("tab_evaluate", Obj{"expression": "location.pathname", "frame_id": "f2"}).Has("/private-page")
			continue
		}
		c.Must("tab_network", Obj{"request_id": id}).Has("may not be read")
		c.Must("tab_network", Obj{"request_id": listing(c, "tab_network", nil, ` 101`).Match(`(r\d+) GET \S+ 101`)}).Has("may not be read")
		c.Must("tab_network", Obj{"filter": "private"}).Has("no requests")
		listing(c, "tab_console", nil, "own words", "own frame", "2 withheld")
		c.Call("tab_evaluate", Obj{"expression": "location.pathname", "frame_id": "f2"}).Fails("ORIGIN_BLOCKED")
		evaluate(c, `0`).OK()
		Reply{T: t, Text: c.Transcript.String()}.Has("request failed: GET " + widget.URL + " 500").Lacks("private")
	}
}
