package scenarios_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// exportedFile is what tab_export wrote, with each step in short.
type exportedFile struct {
	Reply
	path, text string
	steps      []string
}

func exportSession(c *Client) exportedFile {
	c.T.Helper()
	r := c.Must("tab_export", Obj{"name": "made by test"})
	f := exportedFile{Reply: r, path: r.Match(`^(\S+\.json) \(`)}
	raw, err := os.ReadFile(f.path)
	var scenario struct{ Steps []json.RawMessage }
	if err == nil {
		err = json.Unmarshal(raw, &scenario)
	}
	if err != nil {
		c.T.Fatalf("%v\n%s", err, raw)
	}
	f.text = string(raw)
	for _, step := range scenario.Steps {
		f.steps = append(f.steps, strings.NewReplacer(`\"`, `'`, `,"timeout_ms":10000`, ``, `"`, ``).
			Replace(strings.Replace(string(step), `{"type":`, `{`, 1)))
	}
	return f
}

func (f exportedFile) hasSteps(want ...string) exportedFile {
	f.T.Helper()
	if !slices.Equal(f.steps, want) {
		f.T.Fatalf("the steps are\n%s\nwant\n%s", strings.Join(f.steps, "\n"), strings.Join(want, "\n"))
	}
	return f
}

func TestExportNamesARefByWordsThatReachItAlone(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const it = ` onclick="saw('it'); return false"`
	rows := func(n int) (html string) {
		for i := range n {
			html += fmt.Sprintf("<tr><td>ORD-%d<td>Acme<td><button>Refund</button>", 3000+i)
		}
		return html
	}
	for _, test := range []struct {
		html string
		nth  int // of the refs
		want string
	}{
		{`<button` + it + `>Save</button><button>Save all</button>`, 0, `target:Save`},
		{`<a href=/a>Save</a><button` + it + `>Save</button>`, 1, `target:button Save`},
		{`<table><tr><td>ORD-2777<td>Acme<td><button` + it + `>Refund</button>` + rows(3) + `</table>`, 0, `target:Refund in ORD-2777`},
		{`<ul><li><i>3 minutes ago</i> <b>Ann</b> <button` + it +
			`>Block</button><li><i>9 minutes ago</i> <b>Bob</b> <button>Block</button></ul>`, 0, `target:Block in Ann`},
		{`<table><tr><td><input type=checkbox onclick="saw('it')"><td>Ann<td><input><tr><td><input type=checkbox><td>Bob<td><input></table>`,
			0, `target:checkbox in Ann`},
		{`<a href=/inbox` + it + `>Inbox (12)</a>`, 0, `target:Inbox*`},
		{`<a href=/c id=latest` + it + `>9f86d081884c</a>`, 0, `selector:#latest`},
		{`<button>Save</button><div role=dialog style="position:fixed;top:50px"><button` + it + `>Save</button></div>`, 1, `target:Save`},
		{`<button name=ours` + it + `>Save</button><iframe srcdoc="<button>Save</button>"></iframe>`, 0, `selector:button[name='ours']`},
		{`<button>Other</button><iframe srcdoc="<button onclick=parent.saw('it')>Save</button>"></iframe>`, 1, `target:Save`},
		{`<button>Go</button><button` + it + `>Go</button>`, 1, `selector:body > button:nth-of-type(2)`},
		{`<table><tr><td>ORD-2777<td>Acme<td><button` + it + `>Refund</button>` + rows(1100) + `</table>`, 0,
			`selector:xpath///text()[normalize-space()='ORD-2777']/ancestor::tr[1]//button[normalize-space()='Refund']`},
	} {
		url := s.Page(test.html)
		c.Act(ClickRef(c.Open(url).Match(fmt.Sprintf(`(?s)^(?:.*?\[(\d+)[ :\]]){%d}`, test.nth+1)))).OK()
		s.Saw("it")
		f := exportSession(c)
		if got := f.steps[len(f.steps)-1]; got != `{click,`+test.want+`}` {
			t.Errorf("got %s, want %s", got, test.want)
		}
		if strings.Contains(test.want, "nth-of-type") {
			f.Has("by a position")
		}

		var scenario struct{ Steps []Obj }
		_ = json.Unmarshal([]byte(f.text), &scenario)
		c.Open(url)
		c.Act(scenario.Steps[len(scenario.Steps)-1]).OK()
		s.Saw("it")
	}
	c.Must("tab_close", Obj{})

	InTurn(t, c, s, "the form that was filled does not count", func(*testing.T) {
		page := c.Open(s.Page(`<form aria-label=Login><input aria-label=User><button type=button>Go</button></form>
			<form><button type=button>Go</button></form>`))
		c.Act(Fill("User", "ann"), ClickRef(page.Ref("Go"))).OK()
		exportSession(c).hasSteps(`{fill,target:User,value:ann}`, `{click,target:Go in Login}`)
	})

	InTurn(t, c, s, "a replay waits for what the caller had seen", func(t *testing.T) {
		c.Act(ClickRef(c.Open(s.Page(`<button>Go</button>`)).Ref("Go"))).OK()
		if f := exportSession(c); !strings.Contains(f.text, `"step_timeout_ms": 10000`) {
			t.Error(f.text)
		}
	})

	InTurn(t, c, s, "nothing tells it from its twin", func(*testing.T) {
		const twin = `<span><template shadowrootmode=open><button>Go</button></template></span>`
		page := c.Open(s.Page(`<input aria-label=User>` + twin + twin))
		c.Act(Fill("User", "ann"), ClickRef(page.Ref("Go"))).OK()
		c.Call("tab_export", Obj{}).Fails("UNSUPPORTED_FLOW").Has("Step 2 (click)", "no target or selector")
	})
}

func TestExportKeepsWhatWasDone(t *testing.T) {
	t.Parallel()
	const configured, bound, literal, typed = "configured-s3cret", "bound-s3cret", "literal-s3cret", "typed-s3cret"
	s := NewSite(t)
	c := Start(t, "env:PW="+configured, "env:TABREIN_SECRET_B="+bound, "--credential", "pw=env:PW@"+s.URL)

	InTurn(t, c, s, "a batch that partly failed, with checks", func(*testing.T) {
		c.PutFile("a.txt", "")
		page := c.Open(s.Page(`<input aria-label=Title><input type=file aria-label=File><button onclick="this.remove()">Dismiss</button>
			<p draggable=true>Card</p><button>Bin</button>`))
		c.Call("tab_export", Obj{}).Fails("INVALID_ARGUMENT")
		c.Act(Obj{"type": "fill", "ref": page.Ref("Title"), "value": "${x}"},
			Obj{"type": "upload", "ref": page.Ref("File"), "files": []string{"a.txt"}},
			Briefly(Click("Absent")), Click("Dismiss")).Fails("NOT_FOUND")
		c.Act(Obj{"type": "drag", "ref": page.Ref("Card"), "target_ref": page.Ref("Bin")},
			With(ClickRef(page.Ref("Dismiss")), "expect", Obj{"kind": "visible", "ref": page.Ref("Dismiss"), "not": true}),
			Briefly(With(Click("Bin"), "expect", Obj{"kind": "title", "value": "No"}))).Fails("POSTCONDITION_FAILED")
		c.Call("tab_verify", Obj{"timeout_ms": 0, "checks": []Obj{{"kind": "title", "value": "No"}}}).Fails("CHECK_FAILED")
		c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "value", "ref": page.Ref("Title"), "contains": "x"}}})
		c.Must("tab_evaluate", Obj{"expression": "1"})
		c.Must("tab_script", Obj{"code": `await tab.click("Bin")`})
		c.Must("tab_navigate", Obj{"action": "reload"})
		exportSession(c).hasSteps(`{fill,target:Title,value:$${x}}`, `{upload,target:File,files:[a.txt]}`, `{drag,target:Card,to:Bin}`,
			`{click,target:Dismiss,expect:{kind:visible,target:Dismiss,not:true}}`, `{click,target:Bin}`,
			`{verify,checks:[{kind:value,contains:x,target:Title}]}`, `{click,target:Bin}`, `{reload}`).Has("after step 6: tab_evaluate")
	})

	InTurn(t, c, s, "points, paths and holds, from a script too", func(*testing.T) {
		c.Open(s.Page(`<button>Save</button>`))
		c.Act(Obj{"type": "hover", "x": 4, "y": 6}, Obj{"type": "scroll", "x": 4, "y": 6}, With(Click("Save"), "hold_ms", 5)).OK()
		c.Must("tab_script", Obj{"code": `await tab.drag({path: "90,90 99,99", holdMs: 5}); await tab.hover({x: 1, y: 2})`})
		exportSession(c).hasSteps(`{hover,x:4,y:6}`, `{scroll,x:4,y:6}`, `{click,target:Save,hold_ms:5}`,
			`{drag,path:90,90 99,99,hold_ms:5}`, `{hover,x:1,y:2}`)
	})

	InTurn(t, c, s, "compose without a provider runs no step", func(*testing.T) {
		c.Open(s.Page(`<input aria-label=Reply><button onclick="saw('sent')">Send</button>`))
		c.Act(Click("Send"), Obj{"type": "fill", "target": "Reply", "compose": "Say hello"}).Fails("INVALID_ARGUMENT").Has("no provider")
		s.Saw()
	})

	InTurn(t, c, s, "secrets", func(t *testing.T) {
		c.Open(s.Page(`<input type=password aria-label=A><input type=password aria-label=B><input aria-label=C>
			<input aria-label=D onfocus="type='password'"><input type=password aria-label=E>`))
		credential := func(target, name string) Obj { return Obj{"type": "fill", "target": target, "credential": name} }
		c.Must("tab_act", Obj{"credentials": Obj{"b": Obj{"env": "TABREIN_SECRET_B"}, "api key": literal}, "actions": []Obj{
			credential("A", "pw"), credential("B", "b"), credential("C", "api key"),
			Fill("D", typed), Click("E"), {"type": "type", "value": typed + "\n"},
		}})
		f := exportSession(c).hasSteps(`{fill,target:A,credential:pw}`, `{fill,target:B,credential:b}`, `{fill,target:C,credential:api key}`,
			`{fill,target:D,credential:password}`, `{click,target:E}`, `{fill,target:E,credential:password}`, `{press,key:Enter}`)
		f.Has("set TABREIN_SECRET_API_KEY, TABREIN_SECRET_PASSWORD", "in its settings: pw.")
		const declared = `"credentials":{"apikey":{"env":"TABREIN_SECRET_API_KEY","any_field":true},` +
			`"b":{"env":"TABREIN_SECRET_B"},"password":{"env":"TABREIN_SECRET_PASSWORD"}}`
		if strings.Contains(f.text, "s3cret") || !strings.Contains(strings.Join(strings.Fields(f.text), ""), declared) {
			t.Fatal(f.text)
		}
		c.Act(Obj{"type": "navigate", "url": s.Page("") + "?pw=" + configured}).OK()
		c.Call("tab_export", Obj{}).Fails("UNSUPPORTED_FLOW").Has("Step 8 (navigate)", "holds a secret")
	})

	InTurn(t, c, s, "keys that pass through a password field", func(*testing.T) {
		c.Open(s.Page(`<input aria-label=User><input type=password>`))
		c.Act(Click("User"), Obj{"type": "type", "value": "ann\t" + typed}).OK()
		c.Call("tab_export", Obj{}).Fails("UNSUPPORTED_FLOW").Has("Step 2 (type)", "part of a password")
	})

	InTurn(t, c, s, "dialogs and tabs", func(*testing.T) {
		other := s.Page(`<button>Inside</button>`)
		c.Open(s.Page(`<button onclick="saw(prompt('Name?'))">Ask</button><a href="` + other + `" target=_blank>Pop</a>`))
		c.Act(Click("Ask")).Fails("DIALOG_OPEN")
		c.Must("tab_dialog", Obj{"action": "accept", "prompt_text": "Ann"})
		c.Must("tab_dialog", Obj{"action": "dismiss"})
		c.Act(Click("Ask"), Click("Pop")).OK()
		c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "2"})
		c.Must("tab_tabs", Obj{"action": "close"})
		c.Must("tab_tabs", Obj{"action": "new", "url": other})
		c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t1"})
		exportSession(c).hasSteps(`{dialog,action:accept,prompt_text:Ann}`, `{click,target:Ask}`,
			`{dialog,action:dismiss}`, `{click,target:Ask}`, `{click,target:Pop}`,
			`{tabs,action:wait_popup,as:popup2}`, `{tabs,action:switch,tab:popup2}`, `{tabs,action:close,tab:popup2}`,
			`{tabs,url:`+strings.TrimPrefix(other, s.URL)+`,action:new,as:tab3}`, `{tabs,action:switch,tab:first}`)
	})
}

func TestAnExportedSessionReplays(t *testing.T) {
	t.Parallel()
	const password = "typed-s3cret"
	s := NewSite(t)
	receipt := s.Page(`<button onclick="saw('printed')">Print</button>`)
	s.At("/desk", `<title>Desk</title><input aria-label=Note onchange="saw(value)">
		<label>Level <select onchange="saw(value)"><option>Low<option>High</select></label>
		<input type=file aria-label=Proof onchange="saw(files[0].name)"><a href="`+receipt+`" target=_blank>Receipt</a>
		<table><tr><td>Ann<td><button>Refund</button>
		<tr><td>Bob<td><button onclick="if (confirm('Sure?')) { saw('Bob'); this.remove() }">Refund</button></table>`)
	c := Start(t, "--allow-origin", s.URL)
	c.PutFile("proof.txt", "paid")
	byRef := func(kind, ref, key string, value any) Obj { return Obj{"type": kind, "ref": ref, key: value} }

	login := c.Open(s.Page(`<form action=/desk onsubmit="saw(pw.value)">
		<input id=pw type=password aria-label=Password><button>Sign in</button></form>`))
	desk := c.Act(byRef("fill", login.Ref("Password"), "value", password), ClickRef(login.Ref("Sign in"))).OK()
	refund := desk.Match(`Bob\|\[(\d+)`)
	c.Act(byRef("fill", desk.Ref("Note"), "value", "${cost} $${cost}"), byRef("select", desk.Ref("Level"), "values", []string{"High"}),
		byRef("upload", desk.Ref("Proof"), "files", []string{"proof.txt"}), ClickRef(refund)).Fails("DIALOG_OPEN")
	c.Must("tab_dialog", Obj{"action": "accept"})
	c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "visible", "ref": refund, "not": true}, {"kind": "title", "value": "Desk"}}})
	c.Act(ClickRef(desk.Ref("Receipt"))).OK()
	c.Act(ClickRef(c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t2"}).Ref("Print"))).OK()
	done := []string{password, "${cost} $${cost}", "High", "proof.txt", "Bob", "printed"}
	s.Saw(done...)
	f := exportSession(c)
	f.Lacks("Left out")

	replay := exec.CommandContext(t.Context(), Binary, "test", "--state-dir", c.State, f.path)
	replay.Dir, replay.Env = c.Dir, append(os.Environ(), "TABREIN_SECRET_PASSWORD="+password)
	if out, err := replay.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, f.text)
	}
	s.Saw(done...)
}

func TestATabThatOpensWithADialogIsExported(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	asks := s.Page(`<script>const sure = confirm('Sure?')</script><button onclick="saw('sure ' + sure)">Inside</button>`)
	c.Open(s.Page(`First`))
	c.Call("tab_tabs", Obj{"action": "new", "url": asks}).Fails("DIALOG_OPEN")
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t1"})
	c.Call("tab_tabs", Obj{"action": "switch", "tab_id": "t2"}).Fails("DIALOG_OPEN")
	c.Must("tab_dialog", Obj{"action": "accept"})
	c.Act(Click("Inside")).OK()
	s.Saw("sure true")

	f := exportSession(c).hasSteps(`{dialog,action:accept}`, `{tabs,url:`+strings.TrimPrefix(asks, s.URL)+`,action:new,as:tab2}`,
		`{tabs,action:switch,tab:first}`, `{tabs,action:switch,tab:tab2}`, `{click,target:Inside}`)

	replay := exec.CommandContext(t.Context(), Binary, "test", "--state-dir", c.State, f.path)
	replay.Dir = c.Dir
	if out, err := replay.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s.Saw("sure true")
}
