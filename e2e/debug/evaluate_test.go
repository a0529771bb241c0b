package debug_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func evaluate(c *Client, expression string) Reply {
	c.T.Helper()
	return c.Call("tab_evaluate", Obj{"expression": expression})
}

func TestEvaluateTakesEveryFormAndDescribesEveryValue(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<title>Home</title><script>const own = 7; let calls = 0</script><p id=a>Some  text</p><input type=hidden value=unseen>
		<meta http-equiv=Content-Security-Policy content="script-src 'none'">`)
	for _, row := range [][2]string{
		{`own * 6`, `42`},
		{`document.title // a comment`, `"Home"`},
		{`{a: 1, b: [true, null]}`, `{"a":1,"b":[true,null]}`},
		{`Promise.resolve('later')`, `"later"`},
		{`/* why */ async () => own;`, `7`},
		{`function () { return own }`, `7`},
		{`const x = await Promise.resolve(2); x + 1`, `3`},
		{`const x = 5; return await x`, `5`},
		{`window.f = () => calls++`, `"[function ]"`},
		{`calls++; calls`, `1`},
		{`let nothing`, `undefined`},
		{`async () => {}`, `undefined`},
		{`null`, `null`},
		{`2n ** 64n`, `"18446744073709551616n"`},
		{`[NaN, 1n, undefined, Symbol('s'), /a/g, new Date(0), '\ud800']`,
			`["NaN","1n","[undefined]","Symbol(s)","/a/g","1970-01-01T00:00:00.000Z","` + "\ufffd" + `"]`},
		{`const loop = {twice: [own, own]}; loop.self = loop; loop`, `{"twice":[7,7],"self":"[circular]"}`},
		{`[new Map([['k', new Set([1])]]), new Map([[1, 2]]), new Uint8Array(2)]`, `[{"k":[1]},[[1,2]],[0,0]]`},
		{`new TypeError('no', {cause: 1})`, `{"name":"TypeError","message":"no","cause":1}`},
		{`document.querySelectorAll('p, input')`, `["<p id=\"a\">Some text","<input type=\"hidden\">"]`},
		{`({get bad() { throw 'no' }, window})`, `{"bad":"[threw no]","window":"[Window]"}`},
	} {
		if got := evaluate(c, row[0]).Text; got != row[1] {
			t.Errorf("%s gave %s, want %s", row[0], got, row[1])
		}
	}
	for _, large := range []string{
		`'€"'.repeat(1e6)`, `['\n'.repeat(1e6)]`, `Array(1e8)`, `window`, `(function* () { for (;;) yield {} })()`,
		`let deep = []; for (let i = 0; i < 5000; i++) deep = [deep]; deep`, `Object.fromEntries(Array.from({length: 1e4}, (_, i) => [i, 'é']))`,
	} {
		evaluate(c, large).OK().FitsOneReply().Has("the value was cut")
	}
}

func TestEvaluateCallsAFunctionWithTheElement(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	frame := s.CrossSitePage(`<button id=inner>Inner</button><script>inner.own = 'frame'</script>`)
	page := c.Open(s.Page(`<button id=outer>Outer</button><script>outer.own = 'top'</script><iframe src="` + frame + `"></iframe>`))
	on := func(name, expression string) Reply {
		return c.Call("tab_evaluate", Obj{"ref": page.Ref(name), "expression": expression})
	}
	on("Outer", `el => el.own`).OK().Has(`"top"`)
	on("Inner", `function () { return this.own }`).OK().Has(`"frame"`)
	on("Outer", `el.own`).Fails("SCRIPT_FAILED").Has("el => el.value")
	on("Outer", `1`).Fails("INVALID_ARGUMENT")
	on("Outer", `el => el.remove()`).OK()
	on("Outer", `el => saw('ran')`).Fails("STALE_REFERENCE")
	s.Saw()
}

func TestEvaluateSaysWhatWasThrownAndWhere(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<script>function app() { throw new RangeError('deep') }</script>`)
	for expression, want := range map[string]string{
		`1 + nope`:                        "ReferenceError: nope is not defined (line 1, column 5)",
		"let a = 1;\n  a.b.c":             "(reading 'c') (line 2, column 7)",
		"let b = 1;\nlet = = 2":           "SyntaxError: Unexpected token '=' (line 2, column 7)",
		`async () => { await 0; nope() }`: "nope is not defined (line 1, column 24)",
		`Promise.reject('plain')`:         `threw "plain"`,
		`throw {code: 5}`:                 `threw {"code":5}`,
		`app(`:                            "Unexpected end of input. ",
		`app()`:                           "RangeError: deep, in app (http",
	} {
		evaluate(c, expression).Fails("SCRIPT_FAILED").Has(want)
	}
	c.Must("tab_console", nil).Has("no messages")
}

func TestEndlessScriptIsTerminatedAndTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="saw('clicked')">Go</button>`)
	for expression, want := range map[string]string{
		`for (;;);`: "terminated",
		`async () => { await new Promise(r => setTimeout(r)); for (;;); }`: "terminated",
		`({get a() { for (;;); }})`:                                        "terminated",
		`new Promise(r => { window.keep = r; })`:                           "did not settle",
	} {
		c.Call("tab_evaluate", Obj{"expression": expression, "timeout_ms": 1000}).Fails("SCRIPT_FAILED").Has(want)
		c.Act(Click("Go")).OK()
		s.Saw("clicked")
	}
}

func TestEvaluateThatOpensADialogOrLeavesThePage(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, ``)
	evaluate(c, `saw(confirm('Sure?'))`).Fails("DIALOG_OPEN")
	c.Must("tab_console", nil)
	c.Must("tab_dialog", Obj{"action": "accept"})
	s.Saw("true")

	next := s.Page(`<title>Next</title>`)
	evaluate(c, `location.href = '`+next+`'; await new Promise(r => { window.keep = r; })`).Fails("SCRIPT_FAILED").Has("navigated")
	evaluate(c, `document.title`).OK().Has("Next")
	evaluate(c, `location.href = '`+s.Page(`<title>Last</title>`)+`'; 7`).OK().Has("7\nnavigated: /p3")
	evaluate(c, `document.title`).OK().Has("Last")
	evaluate(c, `(await fetch('/missing')).status`).OK().Has("request failed: GET /missing 404 404 page not found")
}

func TestEvaluateObeysTheScriptRule(t *testing.T) {
	t.Parallel()
	for rule, runs := range map[string]bool{"off": false, "without-credentials": false, "always": true} {
		s := NewSite(t)
		c := Start(t, "--script", rule, "env:APP_PASSWORD=correct horse", "--credential", "pw=env:APP_PASSWORD@"+s.URL)
		c.Open(s.Page(`<label>Password <input id=field type=password></label>`))
		c.Act(Obj{"type": "fill", "target": "Password", "credential": "pw"}).OK()
		r := evaluate(c, `saw('ran'); console.log(field.value); field.value`)
		if !runs {
			r.Fails("POLICY_DENIED")
			s.Saw()
			continue
		}
		r.OK().Has("«pw»")
		s.Saw("ran")
		c.Must("tab_console", nil).Has("info: «pw»")
	}
}
