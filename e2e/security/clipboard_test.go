package security_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestClipboardCarriesNothingBetweenSessions(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	url := s.Page(`<input aria-label=Box onpaste="saw('pasted ' + event.clipboardData.getData('text/plain'))">
		<button onclick="navigator.clipboard.readText().then(text => saw('read ' + text))">Paste</button>`)
	act := func(session string, actions ...Obj) Reply {
		return c.Call("tab_act", Obj{"session_id": session, "actions": actions})
	}
	c.Must("tab_open", Obj{"session_id": "a", "url": url})
	c.Must("tab_open", Obj{"session_id": "b", "url": url})
	act("a", Fill("Box", "private"), Press("Control+a"), Press("Control+c")).OK()

	act("b", PressIn("Box", "Control+v")).Fails("ACTION_FAILED")
	act("b", Click("Paste"), Fill("Box", "own"), Press("Control+a"), Press("Control+x"), Press("Control+v")).OK().Lacks("private")
	s.Saw("read ", "pasted own")

	act("a", PressIn("Box", "Control+v"), Click("Paste")).OK()
	s.Saw("pasted private", "read private")
}

func TestClipboardCarriesNoSecret(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := StartWithSecret(t, s.URL)
	c.Open(s.Page(`<input type=password aria-label=Password id=word><input aria-label=Box oninput="saw(value)"><p id=echo>Plain words</p>
		<button onclick="navigator.clipboard.writeText(word.value)">Copy</button>
		<button onclick="word.type = 'text'; echo.append(' ' + word.value)">Reveal</button>`))
	c.Act(FillSecret("Password", "word"), Click("Copy")).OK().Has("clipboard: «word»")
	c.Act(PressIn("Box", "Control+v")).Fails("POLICY_DENIED")
	c.Act(Click("Reveal"), PressIn("Password", "Shift+ArrowLeft"), Press("Control+c")).Fails("ACTION_FAILED").Lacks("clipboard:")
	c.Act(Obj{"type": "select_text", "text": "p@ss"}, Press("Control+c")).Fails("POLICY_DENIED").Lacks("p@ss")
	s.Saw()

	c.Act(Obj{"type": "select_text", "text": "Plain"}, Press("Control+c"), PressIn("Box", "Control+v")).OK()
	s.Saw("Plain")
	c.WantNowhere(Traces()...)
}

func TestTypedCredentialGoesOnlyToItsField(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := StartWithSecret(t, s.URL, "env:TABREIN_SECRET_CODE=4719")
	typed := func(target string) Obj { return With(FillSecret(target, "word"), "type", "type") }
	const thief = `<input aria-label=Other id=other onkeydown="saw('stolen')" oninput="saw('stolen')">`

	c.Open(s.Page(`<input type=password aria-label=Password oninput="saw(value)" onkeydown="keys += event.key">
		<button onclick="saw(keys)">Send</button><script>var keys = ''</script>` + thief))
	c.Act(typed("Password"), Click("Send")).OK()
	s.Saw(SecretWord, SecretWord)
	c.Act(Fill("Password", ""), Obj{"type": "type", "credential": "word"}).OK()
	s.Saw("", SecretWord)
	c.Act(typed("Other")).Fails("POLICY_DENIED")
	if exported := string(ReadSample(t, c.Must("tab_export", Obj{}).Match(`\S+\.json`))); strings.Count(exported, `"credential"`) != 2 {
		t.Errorf("the export should type the credential twice:\n%s", exported)
	}

	for _, event := range []string{"focus", "keydown", "keypress", "keyup"} {
		c.Open(s.Page(`<input type=password aria-label=Password on` + event + `="other.focus()">` + thief))
		c.Act(typed("Password")).Fails("ACTION_FAILED")
	}
	c.Open(s.CrossSitePage(PasswordField))
	c.Act(typed("Password")).Fails("CREDENTIAL_ORIGIN")
	s.Saw()

	c.Open(s.Page(strings.Repeat(`<input type=password maxlength=1 oninput="nextSibling.focus()">`, 4) + ReportValues))
	c.Must("tab_act", Obj{
		"credentials": Obj{"code": Obj{"env": "TABREIN_SECRET_CODE"}},
		"actions":     []Obj{{"type": "type", "selector": "input:first-of-type", "credential": "code"}, Click("Report")},
	})
	s.Saw("4|7|1|9")
	c.WantNowhere(Traces()...)
}
