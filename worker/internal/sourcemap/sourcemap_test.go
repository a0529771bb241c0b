package sourcemap

import (
	"context"
	"encoding/base64"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

const site = "http://app.test"

// server is a site whose files a page has loaded.
type server struct {
	Files
	content map[string]Response
	asked   []string
	offline bool
}

func (s *server) serve(path, text, validator string) {
	if s.content == nil {
		s.content = map[string]Response{}
	}
	s.content[site+path] = Response{Status: 200, Text: text, Validator: validator}
}

func (s *server) load(path, text string) {
	s.Loaded(Load{URL: site + path, Text: func(context.Context) (string, error) { return text, nil }})
}

func (s *server) fetch(_ context.Context, url, _ string, _ int) (Response, error) {
	if s.asked = append(s.asked, strings.TrimPrefix(url, site)); s.offline {
		return Response{}, errors.New("offline")
	}
	return s.content[url], nil
}

func (s *server) mapper() Mapper { return s.Mapper(s.Now(), s.fetch) }

func (s *server) place(t *testing.T, path string, line, column int) string {
	return s.mapper().Position(t.Context(), Position{URL: site + path, Line: line, Column: column}).Within(site).Place()
}

func inline(sourceMap string) string {
	return "\n//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString([]byte(sourceMap))
}

func mapOf(source, mappings string) string {
	return `{"version":3,"sources":["` + source + `"],"mappings":"` + mappings + `"}`
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}

func TestMinifiedFunctionsGetTheirNamesAndLinesBack(t *testing.T) {
	const source = "const hello = '𝄞é';\nfunction total(cart) {\n  return cart.items.length;\n}\n" +
		"const submit = async (event, n = total({})) => {\n  await event.send(hello);\n};\nwindow.all = [total, submit, submit];"
	built := api.Transform(source, api.TransformOptions{
		Sourcemap: api.SourceMapExternal, Sourcefile: "../src/cart.js", Format: api.FormatIIFE, Charset: api.CharsetUTF8,
		MinifyIdentifiers: true, MinifyWhitespace: true,
	})
	code, s := string(built.Code), &server{}
	s.load("/assets/app.js", code+"//# sourceMappingURL=app.js.map\n")
	s.serve("/assets/app.js.map", string(built.Map), "")
	short := strings.Split(code[strings.Index(code, "all=[")+len("all=["):], ",")
	for wanted, c := range map[string][2]string{
		"total (src/cart.js:3)": {short[0], "length"}, "async submit (src/cart.js:6)": {"async " + short[1], "send"},
		"onclick (src/cart.js:6)": {"onclick", "send"},
	} {
		column := charactersBefore(code, c[1]) + 2 // One character takes two units.
		at := Position{Function: c[0], URL: site + "/assets/app.js", Line: 1, Column: column}
		want(t, s.mapper().Position(t.Context(), at).String(), wanted)
	}
	for start, wanted := range map[string]string{"function": "total (src/cart.js:2)", "async": "submit (src/cart.js:5)"} {
		want(t, s.mapper().AtOffset(t.Context(), "", site+"/assets/app.js", charactersBefore(code, start)+1).String(), wanted)
	}
	want(t, strings.Join(s.asked, " "), "/assets/app.js.map")
}

func TestOnlyWhatAMapCoversIsMapped(t *testing.T) {
	s := &server{}
	s.load("/a.js", inline(mapOf("a.ts", "AAAA;;IACA,I,IACA;AACA")))
	s.load("/b.js", inline(`{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":`+mapOf("empty.ts", "")+`},`+
		`{"offset":{"line":1,"column":9},"map":`+mapOf("b.ts", "AAAA;AACA,IACA")+`}]}`))
	for _, c := range []struct {
		path         string
		line, column int
		wanted       string
	}{
		{"/a.js", 1, 9, "a.ts:1"}, {"/a.js", 2, 1, "/a.js:2:1"}, {"/a.js", 3, 4, "/a.js:3:4"}, {"/a.js", 3, 5, "a.ts:2"},
		{"/a.js", 3, 9, "/a.js:3:9"}, {"/a.js", 3, 13, "a.ts:3"}, {"/a.js", 4, 99, "a.ts:4"}, {"/a.js", 5, 1, "/a.js:5:1"},
		{"/b.js", 2, 9, "/b.js:2:9"}, {"/b.js", 2, 10, "b.ts:1"}, {"/b.js", 3, 5, "b.ts:3"},
	} {
		want(t, s.place(t, c.path, c.line, c.column), c.wanted)
	}
}

func TestABadMapLeavesThePosition(t *testing.T) {
	for name, text := range map[string]string{
		"no JSON": "<!doctype html>", "a later version": `{"version":4}`, "no digits": mapOf("a", "!!"), "cut off": mapOf("a", "AAAg"),
		"no such source": mapOf("a", "AEAA"), "no such name": mapOf("a", "AADAE"), "before the first line": mapOf("a", "AAHA"),
		"no section":        `{"version":3,"sections":[{}]}`,
		"too many segments": mapOf("a", "AAAA"+strings.Repeat(",", maxSegments)),
		"too many bytes":    mapOf("a", "AAAA") + strings.Repeat(" ", maxBytes),
	} {
		t.Run(name, func(t *testing.T) {
			s := &server{}
			s.load("/a.js", "//# sourceMappingURL=a.map")
			s.serve("/a.map", text, "")
			want(t, s.place(t, "/a.js", 1, 1)+" "+s.place(t, "/a.js", 1, 2), "/a.js:1:1 /a.js:1:2")
			want(t, strings.Join(s.asked, " "), "/a.map")
		})
	}
}

func TestSourcesAreNamedAsInTheirProject(t *testing.T) {
	base, _ := url.Parse(site + "/assets/app.js.map?v=1")
	for source, wanted := range map[string]string{
		"../../src/Form.tsx": "src/Form.tsx", "Form.tsx": "assets/Form.tsx", "../app/[id]/a b.tsx": "app/[id]/a b.tsx",
		"webpack://shop/./src/a.js": "src/a.js", "webpack:///./src/a.js": "src/a.js", "webpack://shop/src/a.js": "src/a.js",
		"webpack://@scope/shop/./src/a.js": "src/a.js", "webpack://shop/../lib/a.js": "../lib/a.js",
		"turbopack:///[project]/app/page.tsx": "app/page.tsx", "file:///srv/a.ts": "/srv/a.ts", "/srv/a.ts": "/srv/a.ts",
		"https://cdn.test/a.ts": "https://cdn.test/a.ts", "100%.ts": "100%.ts",
	} {
		want(t, sourcePath(base, "", source), wanted)
	}
	want(t, sourcePath(base, "../src", "a.ts"), "src/a.ts")
}

func TestAPositionIsMappedByTheBuildThatItCameFrom(t *testing.T) {
	s := &server{}
	s.load("/a.js", inline(mapOf("old.ts", "AAAA")))
	before := s.mapper()
	s.load("/a.js", inline(mapOf("new.ts", "AAAA")))
	want(t, before.Position(t.Context(), Position{URL: site + "/a.js", Line: 1}).Place()+" "+s.place(t, "/a.js", 1, 1), "old.ts:1 new.ts:1")

	// The browser has let go of these, so the server is asked, but never for what might do something.
	for path, validator := range map[string]string{"/same.js": "2", "/rebuilt.js": "1", "/jsonp?do=it": ""} {
		s.Loaded(Load{URL: site + path, Validator: validator})
		s.serve(path, inline(mapOf("a.ts", "AAAA")), "2")
	}
	want(t, s.place(t, "/same.js", 1, 1), "a.ts:1")
	want(t, s.place(t, "/rebuilt.js", 1, 1), "/rebuilt.js:1:1")
	want(t, s.place(t, "/jsonp?do=it", 1, 1)+" "+s.place(t, "/page", 1, 1), "/jsonp?do=it:1:1 /page:1:1")
	want(t, strings.Join(s.asked, " "), "/same.js /rebuilt.js")
}

func TestAMapThatWasOutOfReachIsTriedAgain(t *testing.T) {
	s := &server{offline: true}
	s.load("/a.css", "a{}/*# sourceMappingURL=a.map */")
	s.serve("/a.map", mapOf("a.scss", "AACA"), "")
	want(t, s.place(t, "/a.css", 1, 1), "/a.css:1:1")
	s.offline = false
	s.Retry()
	want(t, s.place(t, "/a.css", 1, 1), "a.scss:2")
}

func TestEachStyleElementHasItsOwnMap(t *testing.T) {
	m := (&server{}).mapper()
	for _, source := range []string{"a.css", "b.css"} {
		mapURL := "data:application/json," + url.PathEscape(mapOf(source, "AAAA"))
		want(t, m.InSheet(t.Context(), Position{URL: site + "/", Line: 1, Column: 1}, mapURL).Place(), source+":1")
	}
}

func TestLibraryFramesAreFolded(t *testing.T) {
	s := &server{}
	s.load("/a.js", inline(`{"version":3,"sources":["api.ts","vendor.ts","form.ts"],"ignoreList":[1],"mappings":"AAAA;ACAA;ACAA"}`))
	stack := strings.NewReplacer("@", site, "|", "\n    at ").Replace("Error: no|get (@/a.js:1:1)|post (@/a.js:1:2)|x (@/a.js:2:1)" +
		"|Array.map (<anonymous>)|@/node_modules/y.js:1:1|async submit (@/a.js:3:1)|HTMLElement.<anonymous> (@/page:7:2)")
	want(t, strings.ReplaceAll(s.mapper().Rewrite(t.Context(), stack, site), "\n    ", "|"),
		"Error: no|at get (api.ts:1:1)|at post (api.ts:1:1)|(3 in libraries)|at async submit (form.ts:1:1)|at /page:7:2")
	own := s.mapper().Own(t.Context(), ParseStack(stack), 2)
	want(t, own[0].String()+" "+own[1].String(), "get (api.ts:1) async submit (form.ts:1)")
	want(t, strings.Join(s.asked, " "), "")
}

func TestTheFunctionAroundALineIsReadFromItsIndentation(t *testing.T) {
	for source, wanted := range map[string]string{
		"export async function pay<T>(a: T): Promise<void> {| if (a) {|  x();||  HERE": "pay",
		"const pay = async (a: A) => {| try {| } catch (e) {|  for(;;) {|   HERE":      "pay",
		"class A {| private pay(a: A): B {|  HERE":                                     "pay",
		"const a = {| pay: function () {|  HERE":                                       "pay",
		"function outer() {| function done() {| }| HERE":                               "outer",
		"function outer() {| items.map(item => {|  HERE":                               "",
		"function outer() {| const a = items.map((item) => {|  HERE":                   "",
		"function outer() {| items.map(item => HERE":                                   "",
		"function outer() {| function inner(|  a,| ) {|  HERE":                         "",
		"function done() {|}|HERE":                                                     "",
	} {
		lines := strings.Split(source, "|")
		at := Position{Line: len(lines), Column: strings.Index(lines[len(lines)-1], "HERE") + 1}
		want(t, enclosingName(strings.Join(lines, "\n"), at), wanted)
	}
}

func TestAModuleThatRunsByEvalIsMappedByItsBundle(t *testing.T) {
	const address = "webpack-internal:///(app)/./src/a.js"
	module := func(address, mappings string) string {
		code := "run()" + inline(mapOf("webpack://shop/./src/a.js?b635", mappings)) + "\n//# sourceURL=" + address + "\n"
		return "eval(" + strconv.Quote(code) + ");\n"
	}
	s := &server{}
	stack := func() string { return s.mapper().Rewrite(t.Context(), "    at pay ("+address+":1:1)", site) }
	s.load("/main.js", module(address+"x", "AAAA")+module(address, "AACA"))
	want(t, stack(), "    at pay (src/a.js:2:1)")
	s.load("/main.hot-update.js", module(address, "AAEA"))
	want(t, stack(), "    at pay (src/a.js:3:1)")
}

func charactersBefore(text, part string) int {
	before, _, _ := strings.Cut(text, part)
	return len([]rune(before))
}
