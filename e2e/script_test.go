package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (c *client) runScript(code string) reply {
	c.t.Helper()
	return c.call("tab_script", obj{"session_id": "main", "code": code})
}

// scriptInBackground returns a function that waits for the reply.
func (c *client) scriptInBackground(ctx context.Context, code string) func() (reply, error) {
	var r reply
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		r, err = c.try(ctx, &mcp.CallToolParams{Name: "tab_script", Arguments: obj{"session_id": "main", "code": code, "timeout_ms": 300_000}})
	}()
	return func() (reply, error) {
		<-done
		return r, err
	}
}

func (s *site) awaitScriptClick(what string) {
	s.t.Helper()
	eventually(s.t, "the script has clicked "+what, func() bool { return strings.Join(s.take(), " ") == what })
}

const scriptButtons = `<button onclick="saw('a')">A</button><button onclick="saw('b')">B</button>
<button onclick="saw(confirm('Sure?'))">Ask</button><button onclick="console.error('oops')">Noise</button>`

func TestScriptWorksAPageInOneCall(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	s.mux.HandleFunc("/rows", func(w http.ResponseWriter, r *http.Request) {
		s.note("page " + r.URL.RawQuery)
		page, _ := strconv.Atoi(r.URL.RawQuery)
		fmt.Fprintf(w, "<tr><th>Order<tr><td>ORD-%d<tr><td>ORD-%d", 2*page-1, 2*page)
	})
	// The rows come after a timer and a request, so a read that did not wait would see the old ones.
	c.open(s.page(`<table id=list></table><button id=next onclick="setTimeout(load, 100)">Next</button><script>
		let page = 0;
		async function load() { list.innerHTML = await (await fetch('/rows?' + ++page)).text(); next.hidden = page == 4; }
		load();
	</script>`))
	c.runScript(`
		const orders = [];
		for (;;) {
			const {rows} = await tab.extract({kind: "table"});
			orders.push(...rows.slice(1).flat());
			if (!(await tab.find("Next")).found) return orders.join();
			await tab.click("Next");
		}`).ok().has("actions done: 3\nreturned:\n  ORD-1,ORD-2,ORD-3,ORD-4,ORD-5,ORD-6,ORD-7,ORD-8")
	s.saw("page 1", "page 2", "page 3", "page 4")

	// Events, pictures, refs, dialogs and the page's own JavaScript.
	r := c.runScript(`
		await tab.goto("` + s.page(scriptButtons) + `");
		await tab.click((await tab.observe()).elements.find(e => e.name == "B").ref);
		try { await tab.click("Ask") } catch (e) { display(e.code); await tab.dialog("accept") }
		await tab.click("Noise"); await tab.click("Noise");
		await tab.screenshot();
		return {buttons: await tab.evaluate(() => document.querySelectorAll("button").length)}`)
	r.ok().has("  DIALOG_OPEN\n", `{"buttons":4}`, `dialog: confirm "Sure?"`, "oops", "(2 times)").lacks("evidence")
	if s.saw("b", "true"); len(r.images) != 1 {
		t.Errorf("%d pictures", len(r.images))
	}

	// Calls that are not awaited run in order, up to one that fails.
	c.runScript(`tab.click("B"); tab.click("A")`).ok().has("actions done: 2")
	s.saw("b", "a")
	c.runScript("display('so far')\ntab.click('A')\ntab.click('#none', {timeout: 1})\ntab.click('B')").fails("SCRIPT_FAILED").
		has("Line 3: NOT_FOUND", "{selector}", "actions done: 1", "never run: 1", "  so far", "evidence")
	s.saw("a")
	c.runScript("await tab.click('A')\nlet = = 1").fails("SCRIPT_FAILED").has("Line 2: SyntaxError").lacks("evidence")
	c.runScript(`await tab.click("A", {buton: "left"})`).fails("INVALID_ARGUMENT").has(`"button"`)
	s.saw()

	// A long reply is cut, and nothing is lost.
	r = c.runScript(`for (let i = 0; i < 3000; i++) display("[7 button: Pay]", i); return "é".repeat(9000) + "end"`).ok().has(`\[7 button: Pay] 0`)
	whole, err := os.ReadFile(r.match(`all of it is in (\S+)`))
	if len(r.text) > replyLimit || err != nil || !strings.Contains(string(whole), "Pay] 2999\né") || !strings.HasSuffix(string(whole), "end") {
		t.Errorf("a reply of %d bytes, and a file of %d: %v", len(r.text), len(whole), err)
	}

	// Another call waits for the whole script.
	finish := c.scriptInBackground(t.Context(), `await tab.click("A"); await wait(300); await tab.click("Ask", {timeout: 0}).catch(() => tab.dialog("dismiss"))`)
	s.awaitScriptClick("a")
	c.act(click("B")).ok()
	s.saw("false", "b")
	if r, err := finish(); err != nil || r.failed {
		t.Fatal(err, r.text)
	}

	c.runScript(`await tab.tabs("close"); for (;;);`).fails("SESSION_CLOSED")
}

func TestScriptWaitsForAServerSlowerThanABatchsLastStepWould(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button onclick="fetch('/slow').then(r => r.text()).then(text => out.textContent = text)">Load</button><p id=out>old</p>`)
	s.mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(6 * time.Second):
			fmt.Fprint(w, "arrived")
		case <-r.Context().Done():
		}
	})
	c.runScript(`await tab.click("Load", {timeoutMs: 25000}); return tab.read({selector: "#out"})`).ok().has("arrived")
}

func TestScriptIsStoppedAndItsSessionGoesOn(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startJSON(t)
	c.open(s.page(scriptButtons + `<button id=late disabled onclick="saw('late')">Late</button><script>when('enable', () => late.disabled = false)</script>`))
	button := c.runScript(`return (await tab.observe()).elements[0].ref`).ok().at("value")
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
		args := obj{"code": test.code}
		if test.timeoutMS > 0 {
			args["timeout_ms"] = test.timeoutMS
		}
		if r := c.call("tab_script", args).fails("SCRIPT_FAILED").has(test.says); len(r.text) > replyLimit {
			t.Errorf("%s: a reply of %d bytes", test.code, len(r.text))
		}
	}
	// Garbage is not held against a script.
	c.runScript(`for (let i = 0; i < 80; i++) new Uint8Array(1 << 23)`).ok()

	ctx, cancel := context.WithCancel(t.Context())
	finish := c.scriptInBackground(ctx, `await tab.click("A"); for (;;) await tab.click("Late").catch(() => {})`)
	s.awaitScriptClick("a")
	cancel()
	if _, err := finish(); err == nil {
		t.Fatal("the cancelled call was answered")
	}
	c.must("tab_snapshot", nil) // It runs after the script has ended.
	s.trigger("enable")
	// The ref is still good, so the worker is the same; and no earlier click on Late lands.
	c.act(clickRef(fmt.Sprint(button)), click("Late")).ok()
	s.saw("a", "late")
}

func TestScriptIsBoundByThePolicy(t *testing.T) {
	t.Parallel()
	const password = "c0rrect horse battery"
	s, outside := newSite(t), newSite(t)
	c := start(t, "--allow-origin", s.URL, "--credential", "password=env:PW@"+s.URL, "env:PW="+password)
	c.open(s.page(`<input type=password aria-label=Password oninput="echo.textContent = this.value; saw(this.value)"><p id=echo></p>`))
	c.must("tab_open", obj{"session_id": "other"})

	// Reversed, the secret would pass any redaction of the script's own reply.
	const reversed = `return [...await tab.read({selector: "#echo"})].reverse().join("")`
	c.runScript(`await tab.fill("Password", "plain words"); ` + reversed).ok().has("sdrow nialp")
	c.runScript(`await tab.fill("Password", {credential: "password"}); ` + reversed).ok().has("»drowssap«").lacks("esroh")
	s.saw("plain words", password)

	c.runScript(`await tab.evaluate("1")`).fails("POLICY_DENIED")
	c.runScript(`await tab.goto("` + outside.URL + `")`).fails("ORIGIN_BLOCKED")
	c.runScript(`await tab.observe({sessionId: "other"})`).fails("SESSION_NOT_FOUND")
	c.runScript(`await tab.observe({sessionId: "main"})`).ok()
	if n := outside.connections.Load(); n != 0 {
		t.Errorf("%d connections outside the list", n)
	}
	logs, _ := filepath.Glob(filepath.Join(c.state, "sessions", "*main*", "audit.jsonl"))
	if len(logs) != 1 {
		t.Fatalf("audit logs: %v", logs)
	}
	audit, _ := os.ReadFile(logs[0])
	reply{t: t, text: string(audit)}.has(`"call":"tab_evaluate","outcome":"POLICY_DENIED"`, `"what":"credential"`, `"call":"tab_script"`).lacks("horse")
}
