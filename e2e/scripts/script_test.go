package scripts_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func runScript(c *Client, code string) Reply {
	c.T.Helper()
	return c.Call("tab_script", Obj{"session_id": "main", "code": code})
}

// scriptInBackground returns a function that waits for the reply.
func scriptInBackground(ctx context.Context, c *Client, code string) func() (Reply, error) {
	var r Reply
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		r, err = c.Try(ctx, &mcp.CallToolParams{Name: "tab_script", Arguments: Obj{"session_id": "main", "code": code, "timeout_ms": 300_000}})
	}()
	return func() (Reply, error) {
		<-done
		return r, err
	}
}

func awaitScriptClick(s *Site, what string) {
	s.T.Helper()
	Eventually(s.T, "the script has clicked "+what, func() bool { return strings.Join(s.Take(), " ") == what })
}

const scriptButtons = `<button onclick="saw('a')">A</button><button onclick="saw('b')">B</button>
<button onclick="saw(confirm('Sure?'))">Ask</button><button onclick="console.error('oops')">Noise</button>`

func TestScriptWorksAPageInOneCall(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Mux.HandleFunc("/rows", func(w http.ResponseWriter, r *http.Request) {
		s.Note("page " + r.URL.RawQuery)
		page, _ := strconv.Atoi(r.URL.RawQuery)
		fmt.Fprintf(w, "<tr><th>Order<tr><td>ORD-%d<tr><td>ORD-%d", 2*page-1, 2*page)
	})
	// The rows come after a timer and a request, so a read that did not wait would see the old ones.
	c.Open(s.Page(`<table id=list></table><button id=next onclick="setTimeout(load, 100)">Next</button><script>
		let page = 0;
		async function load() { list.innerHTML = await (await fetch('/rows?' + ++page)).text(); next.hidden = page == 4; }
		load();
	</script>`))
	runScript(c, `
		const orders = [];
		for (;;) {
			const {rows} = await tab.extract({kind: "table"});
			orders.push(...rows.slice(1).flat());
			if (!(await tab.find("Next")).found) return orders.join();
			await tab.click("Next");
		}`).OK().Has("actions done: 3\nreturned:\n  ORD-1,ORD-2,ORD-3,ORD-4,ORD-5,ORD-6,ORD-7,ORD-8")
	s.Saw("page 1", "page 2", "page 3", "page 4")

	// Events, pictures, refs, dialogs and the page's own JavaScript.
	r := runScript(c, `
		await tab.goto("`+s.Page(scriptButtons)+`");
		await tab.click((await tab.observe()).elements.find(e => e.name == "B").ref);
		try { await tab.click("Ask") } catch (e) { display(e.code); await tab.dialog("accept") }
		await tab.click("Noise"); await tab.click("Noise");
		await tab.screenshot();
		return {buttons: await tab.evaluate(() => document.querySelectorAll("button").length)}`)
	r.OK().Has("  DIALOG_OPEN\n", `{"buttons":4}`, `dialog: confirm "Sure?"`, "oops", "(2 times)").Lacks("evidence")
	if s.Saw("b", "true"); len(r.Images) != 1 {
		t.Errorf("%d pictures", len(r.Images))
	}

	// Calls that are not awaited run in order, up to one that fails.
	runScript(c, `tab.click("B"); tab.click("A")`).OK().Has("actions done: 2")
	s.Saw("b", "a")
	runScript(c, "display('so far')\ntab.click('A')\ntab.click('#none', {timeoutMs: 1})\ntab.click('B')").Fails("SCRIPT_FAILED").
		Has("Line 3: NOT_FOUND", "{selector}", "actions done: 1", "never run: 1", "  so far", "evidence")
	s.Saw("a")
	runScript(c, "await tab.click('A')\nlet = = 1").Fails("SCRIPT_FAILED").Has("Line 2: SyntaxError").Lacks("evidence")
	runScript(c, `await tab.click("A", {buton: "left"})`).Fails("SCRIPT_FAILED").Has("Line 1: INVALID_ARGUMENT", `"button"`)
	s.Saw()

	// A long reply is cut, and nothing is lost.
	r = runScript(c, `for (let i = 0; i < 3000; i++) display("[7 button: Pay]", i); return "é".repeat(9000) + "end"`).OK().
		Has(`\[7 button: Pay] 0`)
	whole, err := os.ReadFile(r.Match(`all of it is in (\S+)`))
	if len(r.Text) > ReplyLimit || err != nil || !strings.Contains(string(whole), "Pay] 2999\né") || !strings.HasSuffix(string(whole), "end") {
		t.Errorf("a reply of %d bytes, and a file of %d: %v", len(r.Text), len(whole), err)
	}

	// Another call waits for the whole script.
	finish := scriptInBackground(t.Context(), c,
		`await tab.click("A"); await wait(300); await tab.click("Ask", {timeoutMs: 0}).catch(() => tab.dialog("dismiss"))`)
	awaitScriptClick(s, "a")
	c.Act(Click("B")).OK()
	s.Saw("false", "b")
	if r, err := finish(); err != nil || r.Failed {
		t.Fatal(err, r.Text)
	}

	runScript(c, `await tab.tabs("close"); for (;;);`).Fails("SESSION_CLOSED")
}

func TestScriptWaitsForAServerSlowerThanABatchsLastStepWould(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	page := s.Page(`<button onclick="fetch('/slow').then(r => r.text()).then(text => out.textContent = text)">Load</button><p id=out>old</p>`)
	s.Mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		s.Note("load")
		select {
		case <-s.Signal("answer"):
			fmt.Fprint(w, "arrived")
		case <-r.Context().Done():
		}
	})
	c.Open(page)
	finish := scriptInBackground(t.Context(), c, `await tab.click("Load", {timeoutMs: 60000}); return tab.read({selector: "#out"})`)
	awaitScriptClick(s, "load")

	// The server answers once a batch that clicked later has stopped waiting for it.
	c.Must("tab_open", Obj{"session_id": "control", "url": page})
	c.Must("tab_act", Obj{"session_id": "control", "timeout_ms": 60000, "actions": []Obj{With(Click("Load"), "timeout_ms", 60000)}}).
		Has("no answer yet to GET /slow")
	close(s.Signal("answer"))
	r, err := finish()
	if err != nil {
		t.Fatal(err)
	}
	r.OK().Has("arrived")
}

func TestScriptIsStoppedAndItsSessionGoesOn(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	c.Open(s.Page(scriptButtons +
		`<button id=late disabled onclick="saw('late')">Late</button><script>when('enable', () => late.disabled = false)</script>`))
	button := runScript(c, `return (await tab.observe()).elements[0].ref`).OK().At("value")
	for _, test := range []struct {
		code, says string
		timeoutMS  int
	}{
		{`for (;;) try { for (;;); } catch {}`, "stopped after", 200},
		{`for (;;) await null`, "stopped after", 200},
		{`/^(?=(a+)+$)\1b/.test("a".repeat(60) + "!")`, "stopped after", 200},
		{`await wait(Infinity)`, "stopped after", 200},
		{`for (;;) await tab.click("Late").catch(() => {})`, "stopped after", 500},
		{`const all = []; for (;;) all.push(new Uint8Array(1 << 23))`, "memory", 0},
		{`let s = "x"; for (;;) { s += s; s.indexOf("y") }`, "memory", 0},
		{`new ArrayBuffer(2 ** 34)`, "memory", 0},
		{`const f = () => [0].map(f); f()`, "nested too deeply", 0},
		{`for (;;) display("x".repeat(1000))`, "displayed over", 0},
		{`for (;;) display()`, "displayed over", 0},
		{`return "x".repeat(5 << 20)`, "at once", 0},
		{`for (;;) await tab.extract("nonsense").catch(() => {})`, "1000 calls", 0},
	} {
		args := Obj{"code": test.code}
		if test.timeoutMS > 0 {
			args["timeout_ms"] = test.timeoutMS
		}
		if r := c.Call("tab_script", args).Fails("SCRIPT_FAILED").Has(test.says); len(r.Text) > ReplyLimit {
			t.Errorf("%s: a reply of %d bytes", test.code, len(r.Text))
		}
	}
	// Garbage is not held against a script.
	runScript(c, `for (let i = 0; i < 80; i++) new Uint8Array(1 << 23)`).OK()

	ctx, cancel := context.WithCancel(t.Context())
	finish := scriptInBackground(ctx, c, `await tab.click("A"); for (;;) await tab.click("Late").catch(() => {})`)
	awaitScriptClick(s, "a")
	cancel()
	if _, err := finish(); err == nil {
		t.Fatal("the cancelled call was answered")
	}
	c.Must("tab_snapshot", nil) // It runs after the script has ended.
	s.Trigger("enable")
	// The ref is still good, so the worker is the same; and no earlier click on Late lands.
	c.Act(ClickRef(fmt.Sprint(button)), Click("Late")).OK()
	s.Saw("a", "late")
}

func TestScriptIsBoundByThePolicy(t *testing.T) {
	t.Parallel()
	const password = "c0rrect horse battery"
	s, outside := NewSite(t), NewSite(t)
	c := Start(t, "--allow-origin", s.URL, "--credential", "password=env:PW@"+s.URL, "env:PW="+password)
	c.Open(s.Page(`<input type=password aria-label=Password oninput="echo.textContent = this.value; saw(this.value)"><p id=echo></p>`))
	c.Must("tab_open", Obj{"session_id": "other"})

	// Reversed, the secret would pass any redaction of the script's own reply.
	const reversed = `return [...await tab.read({selector: "#echo"})].reverse().join("")`
	runScript(c, `await tab.fill("Password", "plain words"); `+reversed).OK().Has("sdrow nialp")
	runScript(c, `await tab.fill("Password", {credential: "password"}); `+reversed).OK().Has("»drowssap«").Lacks("esroh")
	s.Saw("plain words", password)

	runScript(c, `await tab.evaluate("1")`).Fails("SCRIPT_FAILED").Has("Line 1: POLICY_DENIED")
	runScript(c, `await tab.goto("`+outside.URL+`")`).Fails("SCRIPT_FAILED").Has("Line 1: ORIGIN_BLOCKED")
	runScript(c, `await tab.observe({sessionId: "other"})`).Fails("SCRIPT_FAILED").Has("Line 1: SESSION_NOT_FOUND")
	runScript(c, `await tab.observe({sessionId: "main"})`).OK()
	if n := outside.Connections.Load(); n != 0 {
		t.Errorf("%d connections outside the list", n)
	}
	logs, _ := filepath.Glob(filepath.Join(c.State, "sessions", "*main*", "audit.jsonl"))
	if len(logs) != 1 {
		t.Fatalf("audit logs: %v", logs)
	}
	audit, _ := os.ReadFile(logs[0])
	Reply{T: t, Text: string(audit)}.Has(`"call":"tab_evaluate","outcome":"POLICY_DENIED"`,
		`"what":"credential"`, `"call":"tab_script"`).Lacks("horse")
}
