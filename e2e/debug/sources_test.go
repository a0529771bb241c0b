package debug_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestCases(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Mux.Handle("/", http.FileServer(http.Dir("testdata/cases")))
	Subtest(t, c, s, "console-depth", func(*testing.T) {
		const logged = `gql {data: null, errors: [{message: "Cannot query field \"totl\""}]}`
		c.Open(s.URL + "/console-depth.html").Has("console error: " + logged)
		c.Must("tab_console", nil).Has("error: " + logged)
		evaluate(c, `({a: undefined, b: "undefined"})`).Has(`{"a":"[undefined]","b":"undefined"}`)
	})
	Subtest(t, c, s, "over-redaction", func(*testing.T) {
		c.Open(s.URL + "/over-redaction.html")
		c.Must("tab_console", nil).Has(`{commit: "9fceb02d0ae598e95dc970b74767f19372d61af8", nextPageToken: "page2"}`)
		evaluate(c, `document.cookie`).Has("theme=dark; ab=variantB")
	})
	Subtest(t, c, s, "source-map", func(*testing.T) {
		c.Open(s.URL + "/source-map.html")
		c.Act(Click("Checkout")).OK().Has("(reading 'reduce'), from t (src/price.js:4)")
		c.Must("tab_console", Obj{"level": "error"}).Has("at t (src/price.js:4:1)", "@ src/price.js:4:1").Lacks("source-map.js")
		evaluate(c, `t({})`).Fails("SCRIPT_FAILED").Has("in t (src/price.js:4)")
	})
}

// mapTo sends each of a script's first two lines to line 42 and 43 of a source.
func mapTo(source string) string {
	return `{"version":3,"sources":["` + source + `"],"mappings":"AAyCA;AACA"}`
}

func TestMapsAreFetchedAsThePageWouldAndLeaveNoTrace(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	c := Start(t, "--allow-origin", s.URL, "--allow-origin", s.CrossSite)
	s.Answers("/api/tickets", 422, "no title")
	s.Mux.HandleFunc("/private.map", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("member"); err == nil {
			fmt.Fprint(w, mapTo("src/Form.tsx"))
		}
	})
	s.Answers("/plain.map", 200, mapTo("src/Form.tsx"))
	s.Answers("/malformed.map", 200, `{"version":3,"sources":[],"mappings":"AEAA"}`)
	s.Answers("/away.map", 302, "", "Location", outside.URL+"/a.map")
	s.Mux.HandleFunc("/endless.map", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write([]byte(strings.Repeat(" ", 1<<20)))
		}
	})
	s.Mux.HandleFunc("/silent.map", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, m := range []struct {
		name, comment, header, padding string
		isMapped                       bool
	}{
		{name: "cookie", comment: "private.map", isMapped: true}, {name: "header", header: "/plain.map", isMapped: true},
		{name: "large", comment: "plain.map", padding: strings.Repeat(" ", 3<<20), isMapped: true},
		{name: "missing", comment: "missing.map"}, {name: "malformed", comment: "malformed.map"}, {name: "endless", comment: "endless.map"},
		{name: "silent", comment: "silent.map"}, {name: "cors", comment: s.CrossSite + "/plain.map"},
		{name: "outside", comment: outside.URL + "/a.map"}, {name: "redirect", comment: "away.map"},
	} {
		Subtest(t, c, s, m.name, func(*testing.T) {
			script := "/" + m.name + ".js"
			s.Answers(script, 200, "function submit() { fetch('/api/tickets', {method: 'POST'}) }"+m.padding+"\n//# sourceMappingURL="+m.comment,
				"SourceMap", m.header, "Set-Cookie", "member=1; HttpOnly")
			c.Open(s.Page(`<button id=go>Save</button><script src=` + script + `></script><script>go.onclick = submit</script>`))
			place := script + ":1:21"
			if m.isMapped {
				place = "src/Form.tsx:42"
			}
			c.Act(Click("Save")).OK().Has("request failed: POST /api/tickets 422 no title, from submit (" + place + ")")
		})
	}
	Subtest(t, c, s, "service worker", func(*testing.T) {
		s.Answers("/sw.js", 200, `onactivate = () => clients.claim(); onfetch = e => e.respondWith(fetch(e.request))`,
			"Content-Type", "text/javascript")
		c.Open(s.Page(`<button onclick=submit()>Save</button><script src=/missing.js></script><script>
			navigator.serviceWorker.oncontrollerchange = () => document.body.append('Controlled');
			navigator.serviceWorker.register('/sw.js')</script>`))
		c.Act(WaitForText("Controlled"), Click("Save")).OK().Has("from submit (/missing.js:1:21)")
	})
	c.Must("tab_network", nil)
	c.Must("tab_console", nil).Has("no messages")
	Reply{T: t, Text: c.Transcript.String()}.Lacks(".map", "blocked")
	outside.WantReached(false)
}

func TestPositionsAreMappedInFramesAndWorkersAndAfterARebuild(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for _, name := range []string{"frame", "worker"} {
		s.Answers("/"+name+".js", 200, "console.warn('in a "+name+"')\n//# sourceMappingURL="+name+".map", "Content-Type", "text/javascript")
		s.Answers("/"+name+".map", 200, mapTo("src/"+name+".ts"))
	}
	var builds atomic.Int64
	s.Mux.HandleFunc("/app.js", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "console.error('built')\n//# sourceMappingURL=data:,", url.PathEscape(mapTo(fmt.Sprintf("build%d.ts", builds.Add(1)))))
	})
	frame := s.CrossSitePage(`<script src=/frame.js></script>`)
	c.Open(s.At("/app", `<script src=/app.js></script><iframe src="`+frame+`"></iframe><script>new Worker('/worker.js')</script>`))
	listing(c, "tab_console", nil, "in a frame @ src/frame.ts:42:1$", "in a worker @ src/worker.ts:42:1$")
	c.Must("tab_navigate", Obj{"action": "reload"}).Has("console error: built, from build2.ts:42")
	c.Open(s.At("/passed", ""))
	c.Open(s.At("/quiet", ""))
	c.Must("tab_console", Obj{"level": "error"}).
		Has("navigated: /app\nerror: built @ build1.ts:42:1\nnavigated: /app\nerror: built @ build2.ts:42:1\nnavigated: /quiet\n")
}

func TestConsoleShowsNestedValuesWithoutRunningThePagesCode(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<script>
		const loop = {name: 'loop'}; loop.self = loop;
		const counter = {n: 1, inner: {get trap() { saw('getter') }, toJSON() { saw('toJSON') }}};
		console.log(counter); counter.n++;
		console.log(loop, new Map([['k', {s: new Set([[1]])}]]), {e: new RangeError('far'), d: [new Date(0), null, undefined, document.head]});
		console.log({a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 'word '.repeat(30) + 'end'}, new (class Cart { items = [{id: 7}] })());
		for (const n of [1, 1, 2]) console.info({a: {n}});
		console.debug({list: Array.from({length: 1e6}, (_, i) => i), user: {password: 'hunter two'}});
		throw {code: 7, detail: {why: 'thrown'}};
	</script>`)
	c.Must("tab_console", nil).FitsOneReply().Has(
		`{n: 1, inner: {trap: accessor, toJSON: function}}`, `{name: "loop", self: (circular)}`, `Map(1) {"k": {s: Set(1) {[1]}}}`,
		`{e: RangeError: far, d: [1970-01-01T00:00:00.000Z, null, undefined, HTMLHeadElement]}`,
		`f: 6, g: "`+strings.Repeat("word ", 30)+`end"} Cart {items: [{id: 7}]}`, `{a: {n: 2}}`,
		`{list: Array(1000000) [0, 1, `, `19, …], user: {password: "«hidden»"}}`, `Uncaught {code: 7, detail: {why: "thrown"}}`,
	).Match(`\{a: \{n: 1\}\} @ \S+ \(2 times\)`)
	s.Saw()
}
