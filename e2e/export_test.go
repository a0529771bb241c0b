package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// exportedFile is what tab_export wrote, with each step in short.
type exportedFile struct {
	reply
	path, text string
	steps      []string
}

func exportSession(c *client) exportedFile {
	c.t.Helper()
	r := c.must("tab_export", obj{"name": "made by test"})
	f := exportedFile{reply: r, path: r.match(`^(\S+\.json) \(`)}
	raw, err := os.ReadFile(f.path)
	var scenario struct{ Steps []json.RawMessage }
	if err == nil {
		err = json.Unmarshal(raw, &scenario)
	}
	if err != nil {
		c.t.Fatalf("%v\n%s", err, raw)
	}
	f.text = string(raw)
	for _, step := range scenario.Steps {
		f.steps = append(f.steps, strings.NewReplacer(`\"`, `'`, `,"timeout_ms":10000`, ``, `"`, ``).Replace(strings.Replace(string(step), `{"type":`, `{`, 1)))
	}
	return f
}

func (f exportedFile) hasSteps(want ...string) exportedFile {
	f.t.Helper()
	if !slices.Equal(f.steps, want) {
		f.t.Fatalf("the steps are\n%s\nwant\n%s", strings.Join(f.steps, "\n"), strings.Join(want, "\n"))
	}
	return f
}

func TestExportNamesARefByWordsThatReachItAlone(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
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
		{`<ul><li><i>3 minutes ago</i> <b>Ann</b> <button` + it + `>Block</button><li><i>9 minutes ago</i> <b>Bob</b> <button>Block</button></ul>`, 0, `target:Block in Ann`},
		{`<table><tr><td><input type=checkbox onclick="saw('it')"><td>Ann<td><input><tr><td><input type=checkbox><td>Bob<td><input></table>`, 0, `target:checkbox in Ann`},
		{`<a href=/inbox` + it + `>Inbox (12)</a>`, 0, `target:Inbox*`},
		{`<a href=/c id=latest` + it + `>9f86d081884c</a>`, 0, `selector:#latest`},
		{`<button>Save</button><div role=dialog style="position:fixed;top:50px"><button` + it + `>Save</button></div>`, 1, `target:Save`},
		{`<button name=ours` + it + `>Save</button><iframe srcdoc="<button>Save</button>"></iframe>`, 0, `selector:button[name='ours']`},
		{`<button>Other</button><iframe srcdoc="<button onclick=parent.saw('it')>Save</button>"></iframe>`, 1, `target:Save`},
		{`<button>Go</button><button` + it + `>Go</button>`, 1, `selector:body > button:nth-of-type(2)`},
		{`<table><tr><td>ORD-2777<td>Acme<td><button` + it + `>Refund</button>` + rows(1100) + `</table>`, 0,
			`selector:xpath///text()[normalize-space()='ORD-2777']/ancestor::tr[1]//button[normalize-space()='Refund']`},
	} {
		url := s.page(test.html)
		c.act(clickRef(c.open(url).match(fmt.Sprintf(`(?s)^(?:.*?\[(\d+)[ :\]]){%d}`, test.nth+1)))).ok()
		s.saw("it")
		f := exportSession(c)
		if got := f.steps[len(f.steps)-1]; got != `{click,`+test.want+`}` {
			t.Errorf("got %s, want %s", got, test.want)
		}
		if strings.Contains(test.want, "nth-of-type") {
			f.has("by a position")
		}

		var scenario struct{ Steps []obj }
		_ = json.Unmarshal([]byte(f.text), &scenario)
		c.open(url)
		c.act(scenario.Steps[len(scenario.Steps)-1]).ok()
		s.saw("it")
	}
	c.must("tab_close", obj{})

	inTurn(t, c, s, "the form that was filled does not count", func(*testing.T) {
		page := c.open(s.page(`<form aria-label=Login><input aria-label=User><button type=button>Go</button></form><form><button type=button>Go</button></form>`))
		c.act(fill("User", "ann"), clickRef(page.ref("Go"))).ok()
		exportSession(c).hasSteps(`{fill,target:User,value:ann}`, `{click,target:Go in Login}`)
	})

	inTurn(t, c, s, "a replay waits for what the caller had seen", func(t *testing.T) {
		c.act(clickRef(c.open(s.page(`<button>Go</button>`)).ref("Go"))).ok()
		if f := exportSession(c); !strings.Contains(f.text, `"target":"Go","timeout_ms":10000`) {
			t.Error(f.text)
		}
	})

	inTurn(t, c, s, "nothing tells it from its twin", func(*testing.T) {
		const twin = `<span><template shadowrootmode=open><button>Go</button></template></span>`
		page := c.open(s.page(`<input aria-label=User>` + twin + twin))
		c.act(fill("User", "ann"), clickRef(page.ref("Go"))).ok()
		c.call("tab_export", obj{}).fails("UNSUPPORTED_FLOW").has("Step 2 (click)", "no target or selector")
	})
}

func TestExportKeepsWhatWasDone(t *testing.T) {
	t.Parallel()
	const configured, bound, literal, typed = "configured-s3cret", "bound-s3cret", "literal-s3cret", "typed-s3cret"
	s := newSite(t)
	c := start(t, "env:PW="+configured, "env:TABREIN_SECRET_B="+bound, "--credential", "pw=env:PW@"+s.URL)

	inTurn(t, c, s, "a batch that partly failed, with checks", func(*testing.T) {
		c.putFile("a.txt", "")
		page := c.open(s.page(`<input aria-label=Title><input type=file aria-label=File><button onclick="this.remove()">Dismiss</button>
			<p draggable=true>Card</p><button>Bin</button>`))
		c.call("tab_export", obj{}).fails("INVALID_ARGUMENT")
		c.act(obj{"type": "fill", "ref": page.ref("Title"), "value": "${x}"}, obj{"type": "upload", "ref": page.ref("File"), "files": []string{"a.txt"}},
			briefly(click("Absent")), click("Dismiss")).fails("NOT_FOUND")
		c.act(obj{"type": "drag", "ref": page.ref("Card"), "target_ref": page.ref("Bin")},
			with(clickRef(page.ref("Dismiss")), "expect", obj{"kind": "visible", "ref": page.ref("Dismiss"), "not": true}),
			briefly(with(click("Bin"), "expect", obj{"kind": "title", "value": "No"}))).fails("POSTCONDITION_FAILED")
		c.call("tab_verify", obj{"timeout_ms": 0, "checks": []obj{{"kind": "title", "value": "No"}}}).fails("CHECK_FAILED")
		c.must("tab_verify", obj{"checks": []obj{{"kind": "value", "ref": page.ref("Title"), "contains": "x"}}})
		c.must("tab_evaluate", obj{"expression": "1"})
		c.must("tab_script", obj{"code": `await tab.click("Bin")`})
		c.must("tab_navigate", obj{"action": "reload"})
		dir, _ := filepath.EvalSymlinks(c.dir)
		exportSession(c).hasSteps(`{fill,target:Title,value:$${x}}`, `{upload,target:File,files:[`+dir+`/a.txt]}`, `{drag,target:Card,to:Bin}`,
			`{click,target:Dismiss,expect:{kind:visible,target:Dismiss,not:true}}`, `{click,target:Bin,timeout_ms:300}`,
			`{verify,checks:[{kind:value,contains:x,target:Title}]}`, `{click,target:Bin}`, `{reload}`).has("after step 6: tab_evaluate")
	})

	inTurn(t, c, s, "compose without a provider runs no step", func(*testing.T) {
		c.open(s.page(`<input aria-label=Reply><button onclick="saw('sent')">Send</button>`))
		c.act(click("Send"), obj{"type": "fill", "target": "Reply", "compose": "Say hello"}).fails("INVALID_ARGUMENT").has("no provider")
		s.saw()
	})

	inTurn(t, c, s, "secrets", func(t *testing.T) {
		c.open(s.page(`<input type=password aria-label=A><input type=password aria-label=B><input aria-label=C>
			<input aria-label=D onfocus="type='password'"><input type=password aria-label=E>`))
		credential := func(target, name string) obj { return obj{"type": "fill", "target": target, "credential": name} }
		c.must("tab_act", obj{"credentials": obj{"b": obj{"env": "TABREIN_SECRET_B"}, "api key": literal}, "actions": []obj{
			credential("A", "pw"), credential("B", "b"), credential("C", "api key"), fill("D", typed), click("E"), {"type": "type", "value": typed + "\n"},
		}})
		f := exportSession(c).hasSteps(`{fill,target:A,credential:pw}`, `{fill,target:B,credential:b}`, `{fill,target:C,credential:api key}`,
			`{fill,target:D,credential:password}`, `{click,target:E}`, `{fill,target:E,credential:password}`, `{press,key:Enter}`)
		f.has("set TABREIN_SECRET_API_KEY, TABREIN_SECRET_PASSWORD", "in its settings: pw.")
		const declared = `"credentials":{"apikey":{"env":"TABREIN_SECRET_API_KEY","any_field":true},"b":{"env":"TABREIN_SECRET_B"},"password":{"env":"TABREIN_SECRET_PASSWORD"}}`
		if strings.Contains(f.text, "s3cret") || !strings.Contains(strings.Join(strings.Fields(f.text), ""), declared) {
			t.Fatal(f.text)
		}
		c.act(obj{"type": "navigate", "url": s.page("") + "?pw=" + configured}).ok()
		c.call("tab_export", obj{}).fails("UNSUPPORTED_FLOW").has("Step 8 (navigate)", "holds a secret")
	})

	inTurn(t, c, s, "keys that pass through a password field", func(*testing.T) {
		c.open(s.page(`<input aria-label=User><input type=password>`))
		c.act(click("User"), obj{"type": "type", "value": "ann\t" + typed}).ok()
		c.call("tab_export", obj{}).fails("UNSUPPORTED_FLOW").has("Step 2 (type)", "part of a password")
	})

	inTurn(t, c, s, "dialogs and tabs", func(*testing.T) {
		other := s.page(`<button>Inside</button>`)
		c.open(s.page(`<button onclick="saw(prompt('Name?'))">Ask</button><a href="` + other + `" target=_blank>Pop</a>`))
		c.act(click("Ask")).fails("DIALOG_OPEN")
		c.must("tab_dialog", obj{"action": "accept", "prompt_text": "Ann"})
		c.must("tab_dialog", obj{"action": "dismiss"})
		c.act(click("Ask"), click("Pop")).ok()
		c.must("tab_tabs", obj{"action": "switch", "tab_id": "2"})
		c.must("tab_tabs", obj{"action": "close"})
		c.must("tab_tabs", obj{"action": "new", "url": other})
		c.must("tab_tabs", obj{"action": "switch", "tab_id": "t1"})
		exportSession(c).hasSteps(`{dialog,action:accept,prompt_text:Ann}`, `{click,target:Ask}`, `{dialog,action:dismiss}`, `{click,target:Ask}`, `{click,target:Pop}`,
			`{tabs,action:wait_popup,as:popup2}`, `{tabs,action:switch,tab:popup2}`, `{tabs,action:close,tab:popup2}`,
			`{tabs,url:`+other+`,action:new,as:tab3}`, `{tabs,action:switch,tab:first}`)
	})
}

func TestAnExportedSessionReplays(t *testing.T) {
	t.Parallel()
	const password = "typed-s3cret"
	s := newSite(t)
	receipt := s.page(`<button onclick="saw('printed')">Print</button>`)
	s.at("/desk", `<title>Desk</title><input aria-label=Note onchange="saw(value)"><label>Level <select onchange="saw(value)"><option>Low<option>High</select></label>
		<input type=file aria-label=Proof onchange="saw(files[0].name)"><a href="`+receipt+`" target=_blank>Receipt</a>
		<table><tr><td>Ann<td><button>Refund</button><tr><td>Bob<td><button onclick="if (confirm('Sure?')) { saw('Bob'); this.remove() }">Refund</button></table>`)
	c := start(t, "--allow-origin", s.URL)
	c.putFile("proof.txt", "paid")
	byRef := func(kind, ref, key string, value any) obj { return obj{"type": kind, "ref": ref, key: value} }

	login := c.open(s.page(`<form action=/desk onsubmit="saw(pw.value)"><input id=pw type=password aria-label=Password><button>Sign in</button></form>`))
	desk := c.act(byRef("fill", login.ref("Password"), "value", password), clickRef(login.ref("Sign in"))).ok()
	refund := desk.match(`Bob\|\[(\d+)`)
	c.act(byRef("fill", desk.ref("Note"), "value", "${cost} $${cost}"), byRef("select", desk.ref("Level"), "values", []string{"High"}),
		byRef("upload", desk.ref("Proof"), "files", []string{"proof.txt"}), clickRef(refund)).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "accept"})
	c.must("tab_verify", obj{"checks": []obj{{"kind": "visible", "ref": refund, "not": true}, {"kind": "title", "value": "Desk"}}})
	c.act(clickRef(desk.ref("Receipt"))).ok()
	c.act(clickRef(c.must("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).ref("Print"))).ok()
	done := []string{password, "${cost} $${cost}", "High", "proof.txt", "Bob", "printed"}
	s.saw(done...)
	f := exportSession(c)
	f.lacks("Left out")

	replay := exec.CommandContext(t.Context(), binary, "test", "--state-dir", c.state, f.path)
	replay.Dir, replay.Env = c.dir, append(os.Environ(), "TABREIN_SECRET_PASSWORD="+password)
	if out, err := replay.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, f.text)
	}
	s.saw(done...)
}

func TestATabThatOpensWithADialogIsExported(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	asks := s.page(`<script>const sure = confirm('Sure?')</script><button onclick="saw('sure ' + sure)">Inside</button>`)
	c.open(s.page(`First`))
	c.call("tab_tabs", obj{"action": "new", "url": asks}).fails("DIALOG_OPEN")
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "t1"})
	c.call("tab_tabs", obj{"action": "switch", "tab_id": "t2"}).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "accept"})
	c.act(click("Inside")).ok()
	s.saw("sure true")

	f := exportSession(c).hasSteps(`{dialog,action:accept}`, `{tabs,url:`+asks+`,action:new,as:tab2}`,
		`{tabs,action:switch,tab:first}`, `{tabs,action:switch,tab:tab2}`, `{click,target:Inside}`)

	replay := exec.CommandContext(t.Context(), binary, "test", "--state-dir", c.state, f.path)
	replay.Dir = c.dir
	if out, err := replay.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s.saw("sure true")
}
