package script

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/ipc"
)

// transcript is what a script did to a host on which only "Missing" cannot be found.
type transcript struct {
	ipc.ScriptEnd
	calls  []ipc.ScriptCall
	output []string
}

func play(code string) (t transcript) {
	t.ScriptEnd = Run(code, Host{
		Tools: `[["tab_snapshot"],["tab_find","text"],["tab_act","actions"],["tab_extract","kind"],["tab_extract_structured","fields"],
			["tab_capture","ref"],["tab_pdf"],["tab_dialog","action","prompt_text"],["tab_downloads","download_id"],
			["tab_console","level"],["tab_network","filter"]]`,
		Display: func(text string) { t.output = append(t.output, text) },
		Call: func(call ipc.ScriptCall) string {
			t.calls = append(t.calls, call)
			if strings.Contains(call.Args, "Missing") {
				return `{"ok":false,"results":[{"mutation":"none"}],"error":{"code":"NOT_FOUND","message":"None.","hint":"Look."}}`
			}
			return `{"ok":true,"results":[{"text":"read"}],"text":"[7 button: Go]","elements":[{"ref":"7","role":"button","name":"Go"}],"value":3}`
		},
	})
	return t
}

func TestEachSpellingMakesItsCall(t *testing.T) {
	for code, want := range map[string]string{
		`tab.click("Next")`: `{"type":"click","target":"Next"}`,
		`tab.click("2")`:    `{"type":"click","target":"2"}`,
		`tab.click(12, {timeoutMs: 5, button: "right"})`:         `{"type":"click","ref":12,"timeout_ms":5,"button":"right"}`,
		`tab.click((await tab.find("Go")).elements[0])`:          `{"type":"click","ref":7}`,
		`tab.doubleClick((await tab.observe()).elements[0].ref)`: `{"type":"double_click","ref":7}`,
		`tab.clickXY(1, 2)`:                            `{"type":"click_xy","x":1,"y":2}`,
		`tab.click_xy({x: 1, y: 2})`:                   `{"type":"click_xy","x":1,"y":2}`,
		`tab.fill("Password", {credential: "pw"})`:     `{"type":"fill","target":"Password","credential":"pw"}`,
		`tab.fill({selector: "#a"}, "")`:               `{"type":"fill","selector":"#a","value":""}`,
		`tab.type("hi")`:                               `{"type":"type","value":"hi"}`,
		`tab.type("Search", undefined)`:                `{"type":"type","target":"Search"}`,
		`tab.press("Enter", {timeoutMs: 1})`:           `{"type":"press","key":"Enter","timeout_ms":1}`,
		`tab.press("Search", "Enter")`:                 `{"type":"press","target":"Search","key":"Enter"}`,
		`tab.press(3, {key: "Enter"})`:                 `{"type":"press","ref":3,"key":"Enter"}`,
		`tab.select("Size", ["S", "M"])`:               `{"type":"select","target":"Size","values":["S","M"]}`,
		`tab.uncheck("News")`:                          `{"type":"check","target":"News","checked":false}`,
		`tab.scroll("up", 50)`:                         `{"type":"scroll","direction":"up","pixels":50}`,
		`tab.scroll(4, "down")`:                        `{"type":"scroll","ref":4,"direction":"down"}`,
		`tab.drag({ref: 1}, {ref: 2})`:                 `{"type":"drag","ref":1,"target_ref":2}`,
		`tab.drag("Card", "Done")`:                     `{"type":"drag","target":"Card","to":"Done"}`,
		`tab.drag("Card", {targetRef: 2})`:             `{"type":"drag","target":"Card","target_ref":2}`,
		`tab.uploadChooser("Add", "a.txt")`:            `{"type":"upload_chooser","target":"Add","files":"a.txt"}`,
		`wait("Saved")`:                                `{"type":"wait","text":"Saved"}`,
		`tab.goto("a.test")`:                           `{"type":"navigate","url":"a.test"}`,
		`tab.goto("a.test", {waitUntil: "load"})`:      `tab_navigate {"action":"goto","url":"a.test","wait_until":"load"}`,
		`tab.extract("table", {maxItems: 5})`:          `tab_extract {"kind":"table","max_items":5}`,
		`tab.extractStructured([], {schema: {aB: 1}})`: `tab_extract_structured {"fields":[],"schema":{"aB":1}}`,
		`tab.verify({kind: "url", timeoutMs: 0})`:      `tab_verify {"checks":[{"kind":"url"}],"timeout_ms":0}`,
		`tab.verify([{kind: "url"}], {timeout_ms: 0})`: `tab_verify {"checks":[{"kind":"url"}],"timeout_ms":0}`,
		`tab.verify("Saved")`:                          `tab_verify {"checks":[{"kind":"text","contains":"Saved"}]}`,
		`tab.evaluate(() => 1)`:                        `tab_evaluate {"expression":"(() => 1)()"}`,
		`tab.evaluate(el => el.id, {ref: 2})`:          `tab_evaluate {"expression":"el => el.id","ref":2}`,
		`tab.screenshot({fullPage: true})`:             `tab_capture {"full_page":true}`,
		`tab.tabs("switch", "t2")`:                     `tab_tabs {"action":"switch","tab_id":"t2"}`,
	} {
		ran := play("await " + code)
		if ran.Failure != nil {
			t.Errorf("%s: %v", code, ran.Failure)
			continue
		}
		tool, args, _ := strings.Cut(want, " ")
		if want[0] == '{' {
			tool, args = "tab_act", `{"include_snapshot":false,"timeout_ms":60000,"actions":[`+want+`]}`
		}
		last := ran.calls[len(ran.calls)-1]
		var got, wanted any
		if json.Unmarshal([]byte(last.Args), &got) != nil || json.Unmarshal([]byte(args), &wanted) != nil ||
			last.Tool != tool || !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s calls %s %s, want %s", code, last.Tool, last.Args, want)
		}
	}
}

func TestFailuresNameTheirCauseAndLine(t *testing.T) {
	for _, test := range []struct {
		code, says          string
		line, calls, notRun int
	}{
		{"let a\r\n\r\nlet b = ;", "SyntaxError", 3, 0, 0},
		{"let a\nlet a", "already been declared", 2, 0, 0},
		{"if (1) {\n  1", "SyntaxError", 2, 0, 0},
		{"function f() {\n  null.x\n}\nawait wait(0)\nf()", "TypeError", 2, 0, 0},
		{"await tab.click(1)\n\nawait tab.click('Missing')", "NOT_FOUND: None. Look.", 3, 2, 0},
		{"\nconsole.log(1)", "only tab, display", 2, 0, 0},
		{"\ntab.url()", "It has: click", 2, 0, 0},
		{"\nassert(1 > 2, 'order')", "CHECK_FAILED: An assertion failed: order.", 2, 0, 0},
		{"assert(tab.find('x'))", "await", 1, 0, 1},
		{"await tab.click(tab.find('x'))", "is a promise", 1, 0, 1},
		{"await tab.press(undefined, 'Enter')", "names no element", 1, 0, 0},
		{"await tab.click('a', 'b')", "too many", 1, 0, 0},
		{"throw 'up'", "up.", 0, 0, 0},
		{"throw {get a() { throw 1 }}", "cannot be shown", 0, 0, 0},
		{"const a = {}; a.a = a; return a", "circular", 0, 0, 0},
		{"await new Promise(() => {})", "nothing can settle", 0, 0, 0},
		{"\nconst f = () => f()\ntry { f() } catch {}", "nested too deeply", 2, 0, 0},
		{"const f = async () => { await f() }\nawait f()", "nested too deeply", 1, 0, 0},
		{"async () => { await tab.click(1) }", "never calls", 0, 0, 0},
		{"async function main() { await tab.click(1) }", "never calls", 0, 0, 0},
		// What was not awaited.
		{"tab.click(1)\ntab.click('Missing')\ntab.click(3)\nreturn 1", "NOT_FOUND", 2, 2, 1},
		{"[1].forEach(async () => { await wait(0); null.x })", "TypeError", 1, 0, 0},
		{"\nfor (;;) try { tab.click(1) } catch {}", "Put await", 2, 0, maxWaiting},
		// Code that closes its wrapper.
		{"}); tab.click(1); (function () {", "closes more", 0, 0, 0},
		{"}, display(1), async function () {", "closes more", 0, 0, 0},
		{"})(display(1), function () {", "closes more", 0, 0, 0},
		{"}) //", "SyntaxError", 1, 0, 0},
	} {
		ran := play(test.code)
		if ran.Failure == nil || !strings.Contains(ran.Failure.Error(), test.says) || ran.Line != test.line ||
			len(ran.calls) != test.calls || ran.NotRun != test.notRun || ran.output != nil {
			t.Errorf("%q: %v at line %d, after %d calls and before %d; it displayed %q",
				test.code, ran.Failure, ran.Line, len(ran.calls), ran.NotRun, ran.output)
		}
	}
}

func TestValuesAndOutput(t *testing.T) {
	for _, test := range [][3]string{
		{`display("a", 1, {b: [2]}, undefined) // the end`, ``, `a 1 {"b":[2]} undefined`},
		{`display(await tab.observe()); return tab.evaluate("1 + 2")`, `3`, `[7 button: Go]`},
		{
			`return [new Set([1]), new Map([["a", 2n]]), await tab.read(), tab.read()]`,
			`[[1],{"a":"2"},"read","a promise that was not awaited"]`, ``,
		},
		{`try { await tab.click("Missing") } catch (e) { return [e.code, e.mutation, e instanceof Error] }`, `["NOT_FOUND","none",true]`, ``},
		{`return (await Promise.allSettled([tab.click("Missing"), tab.click(1)])).map(r => r.status)`, `["rejected","fulfilled"]`, ``},
		{
			`tab.click(1).then(() => display(1)); wait(1).then(() => display(2)); tab.click(1).then(() => display(3)); return null`,
			`null`, `1|2|3`,
		},
		{"const wait = 1; return wait\n//# sourceMappingURL=missing.map", `1`, ``},
		{`return Object.keys(globalThis)`, `["tab","display","assert","wait"]`, ``},
	} {
		ran := play(test[0])
		if output := strings.Join(ran.output, "|"); ran.Failure != nil || ran.Value != test[1] || output != test[2] {
			t.Errorf("%s: %s and %q, %v", test[0], ran.Value, output, ran.Failure)
		}
	}
}
