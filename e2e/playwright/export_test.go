package playwright_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// exportTest returns the source of the session's export.
func exportTest(c *Client) Reply {
	c.T.Helper()
	path := c.Must("tab_export", Obj{"format": "playwright"}).Match(`^(\S+\.spec\.ts) \(`)
	return Reply{T: c.T, Text: string(ReadSample(c.T, path))}
}

func TestSessionBecomesAPlainTest(t *testing.T) {
	t.Parallel()
	const secret = "typed-s3cret"
	s, c := NewSite(t), Start(t)
	refused := func() Reply { return c.Call("tab_export", Obj{"format": "playwright"}).Fails("UNSUPPORTED_FLOW") }

	InTurn(t, c, s, "locators, addresses and secrets", func(*testing.T) {
		page := c.Open(s.At("/orders", `<label>Password <input type=password></label><table style="text-transform: uppercase">
			<tr><td>ORD-1<td><button>Pay back</button><tr><td>ORD-2<td><button>Pay back</button></table>`))
		c.Act(Obj{"type": "fill", "ref": page.Ref("Password"), "value": secret}, ClickRef(page.Match(`ORD-2.*?\[(\d+)`))).OK()
		c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "url", "value": s.URL + "/orders"}}})
		exportTest(c).Lacks(secret, s.URL+"/").Has(`page.goto('/orders')`, `toHaveURL('/orders')`,
			`page.getByLabel('Password', { exact: true }).fill(process.env.TABREIN_SECRET_PASSWORD!)`,
			`page.getByRole('row').filter({ has: page.getByText('ORD-2', { exact: true }) }).getByRole('button', { name: 'Pay back', exact: true })`)
	})

	InTurn(t, c, s, "a secret that the page shows is in no locator", func(*testing.T) {
		c.Open(s.Page(`<input type=password aria-label=Key oninput="go.ariaLabel = 'Use ' + this.value"><button id=go>Go</button>`))
		c.Act(Fill("Key", secret), Click("Go")).OK()
		exportTest(c).Lacks(secret).Has("'Go'")
		c.Must("tab_evaluate", Obj{"expression": "'" + secret + "'"})
		refused().Has("Step 3 (evaluate)", "secret")
	})

	InTurn(t, c, s, "an audit", func(*testing.T) {
		c.Open(s.Page(`<button>Go</button>`))
		c.Act(Click("Go")).OK()
		c.Must("tab_audit", Obj{"kind": "layout"})
		refused().Has("Step 2 (audit)")
	})

	InTurn(t, c, s, "what a scenario leaves out", func(*testing.T) {
		ref := c.Open(s.Page(`<button>Go</button>`)).Ref("Go")
		c.Act(ClickRef(ref)).OK()
		c.Must("tab_evaluate", Obj{"ref": ref, "expression": "el => el.click()"})
		refused().Has("After step 1", "tab_evaluate")
	})

	InTurn(t, c, s, "a closed shadow root", func(*testing.T) {
		c.Open(s.Page(`<p id=host></p><script>host.attachShadow({mode: 'closed'}).innerHTML = '<button>Go</button>'</script>`))
		c.Act(Click("Go")).OK()
		refused().Has("Step 1 (click)", "closed shadow root")
	})
}

func TestScenarioFileBecomesATestBesideIt(t *testing.T) {
	t.Parallel()
	s, dir := NewSite(t), t.TempDir()
	url, test := s.Page(`<button onclick="saw('go')">Go</button>`), filepath.Join(dir, "a.spec.ts")
	export := func(steps string, wantCode int, flags ...string) Reply {
		t.Helper()
		file := PlantFile(t, filepath.Join(dir, "a.json"), `{"version": 1, "url": "`+url+`", "steps": [`+steps+`]}`, 0o600)
		out, code := RunCommand(t, append([]string{"export", "--format", "playwright", file}, flags...)...)
		if code != wantCode {
			t.Fatalf("exit code %d\n%s", code, out.Text)
		}
		return out
	}
	const click = `{"type": "click", "target": "Go"}`

	export(click+`, {"type": "audit", "kind": "layout"}`, 1, "--replay").Has("Step 2 (audit)")
	export(`{"type": "click", "target": "Stop", "timeout_ms": 100}`, 1, "--replay").Has("NOT_FOUND")
	export(`{"type": "clack"}`, 2).Has("a.json:1")
	if _, err := os.Stat(test); err == nil {
		t.Fatal("a failed export wrote its file")
	}
	export(click, 0).Has(test)
	s.Saw()

	PlantFile(t, test, "edited", 0o600)
	export(click, 2).Has("--out")
	if kept := string(ReadSample(t, test)); kept != "edited" {
		t.Fatalf("the edited test is now %s", kept)
	}
	export(click, 0, "--replay", "--out", "-").Has(`page.getByRole('button', { name: 'Go', exact: true }).click()`)
	s.Saw("go")
}
