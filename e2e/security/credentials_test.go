package security_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func fillBound(c *Client, binding any) Reply {
	c.T.Helper()
	return c.Call("tab_act", Obj{"credentials": Obj{"pw": binding}, "actions": []Obj{FillSecret("Password", "pw")}})
}

func TestEverySourceIsReadAtTheMomentOfUse(t *testing.T) {
	t.Parallel()
	config := ConfigFile(t, `{"credentials": {
		"env": {"env": "APP_WORD"}, "whole": {"file": "word.txt"}, "json": {"file": "words.json", "key": "word"},
		"dotenv": {"file": "words.env", "key": "WORD"}, "unset": {"env": "APP_UNSET"}, "absent": {"file": "absent.txt"},
		"user": {"env": "APP_USER", "secret": false}}}`,
		map[string]string{
			"word.txt": "from a whole file\r\n", "words.json": "\uFEFF" + `{"word": "from \"JSON\""}`, "words.env": "A=b\r\nWORD='from $dotenv'\r\n",
		})
	s, c, _ := Show(t, PasswordField+`<input aria-label=User>`, "--config", config, "env:APP_WORD=from a variable", "env:APP_USER=demo-user")
	values := map[string]string{"env": "from a variable", "whole": "from a whole file", "json": `from "JSON"`, "dotenv": "from $dotenv"}
	for name, value := range values {
		c.Act(FillSecret("Password", name)).OK()
		s.Saw(value)
	}
	c.PutFile(filepath.Join(filepath.Dir(config), "word.txt"), "rotated meanwhile")
	c.Act(FillSecret("Password", "whole")).OK()
	s.Saw("rotated meanwhile")
	c.Act(FillSecret("User", "user")).OK().Has(`User="demo-user"`)

	c.Act(FillSecret("Password", "unset")).Fails("CREDENTIAL_UNAVAILABLE").Has("APP_UNSET", "withhold")
	c.Act(FillSecret("Password", "absent")).Fails("CREDENTIAL_UNAVAILABLE")
	c.Act(FillSecret("Password", "dotnev")).Fails("CREDENTIAL_UNAVAILABLE").Has("dotenv")
	s.Saw()
	c.WantNowhere("a variable", "a whole file", "JSON", "$dotenv", "rotated")
}

func TestCallBindsOnlyWithinItsGrants(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, PasswordField, "env:TABREIN_SECRET_PW=granted variable", "env:OTHER_PW=other variable")
	granted, other := c.PutFile(".tabrein/secrets/a.env", "PW=granted-file"), c.PutFile("b.env", "PW=other-file")
	link := filepath.Join(filepath.Dir(granted), "link.env")
	if err := os.Symlink(other, link); err != nil {
		t.Fatal(err)
	}
	for _, binding := range []Obj{
		{"env": "OTHER_PW"}, {"file": other, "key": "PW"}, {"file": link, "key": "PW"}, {"file": ".tabrein/secrets/../../b.env", "key": "PW"},
	} {
		fillBound(c, binding).Fails("POLICY_DENIED")
	}
	s.Saw()
	fillBound(c, Obj{"env": "TABREIN_SECRET_PW"}).OK()
	fillBound(c, Obj{"file": granted, "key": "PW"}).OK()
	fillBound(c, "a literal word").OK()
	s.Saw("granted variable", "granted-file", "a literal word")
	c.WantNowhere("granted variable", "granted-file", "a literal word", "other variable", "other-file")
}

func TestBoundSecretKeepsTheOperatorsOrigins(t *testing.T) {
	t.Parallel()
	home, other := NewSite(t), NewSite(t)
	// The site stands in for a public one, by way of a proxy.
	other.At("/login", PasswordField)
	c := Start(t, "--proxy", "http://"+newUpstream(t, other, "").address, "env:TABREIN_SECRET_FREE=a free secret",
		"env:TABREIN_SECRET_TIED=a tied secret", "--credential", "tied=env:TABREIN_SECRET_TIED@"+home.URL)

	c.Must("tab_open", Obj{"url": "http://some.test/login", "allowed_origins": []string{"http://some.test"}})
	fillBound(c, Obj{"env": "TABREIN_SECRET_FREE"}).Fails("CREDENTIAL_ORIGIN")
	fillBound(c, "known to the caller").OK()
	other.Saw("known to the caller")
	c.Must("tab_close", nil)

	c.Open(other.URL + "/login")
	fillBound(c, Obj{"env": "TABREIN_SECRET_TIED"}).Fails("CREDENTIAL_ORIGIN")
	fillBound(c, Obj{"env": "TABREIN_SECRET_TIED", "origins": []string{other.URL}}).Fails("INVALID_ARGUMENT")
	fillBound(c, Obj{"env": "TABREIN_SECRET_FREE"}).OK()
	other.Saw("a free secret")
	c.Open(home.Page(PasswordField))
	fillBound(c, Obj{"env": "TABREIN_SECRET_TIED"}).OK()
	home.Saw("a tied secret")
}

func TestCredentialNeedsItsOriginInTheFrameAndThePage(t *testing.T) {
	t.Parallel()
	home, other := NewSite(t), NewSite(t)
	framed := func(url string) string { return `<iframe src="` + url + `"></iframe>` }
	pages := []string{
		redirects(home, "/login", other.CrossSitePage(PasswordField)),
		home.Page(framed(other.CrossSitePage(PasswordField))),
		home.Page(framed(other.Page(PasswordField))),
		other.CrossSitePage(framed(home.Page(PasswordField))),
	}
	strict, lax := StartWithSecret(t, home.URL), StartWithSecret(t, home.URL+","+other.URL+","+other.CrossSite)
	for _, page := range pages {
		strict.Open(page)
		strict.Act(FillSecret("Password", "word")).Fails("CREDENTIAL_ORIGIN").Has("mutation none")
		home.Saw()
		other.Saw()
		lax.Open(page)
		lax.Act(FillSecret("Password", "word")).OK()
		if seen := append(home.Take(), other.Take()...); !slices.Equal(seen, []string{SecretWord}) {
			t.Errorf("with every origin granted, %s got %q", page, seen)
		}
	}
	strict.Open(home.Page(`<iframe sandbox=allow-scripts src="` + home.Page(PasswordField) + `"></iframe>`))
	strict.Act(FillSecret("Password", "word")).Fails("CREDENTIAL_ORIGIN")
}

func TestSecretGoesOnlyIntoAPasswordInput(t *testing.T) {
	t.Parallel()
	config := ConfigFile(t, `{"credentials": {"word": {"env": "APP_WORD"}, "key": {"env": "APP_KEY", "any_field": true}}}`, nil)
	s, c, _ := Show(t, `<textarea aria-label=Comment oninput="saw(this.value)"></textarea><input aria-label=Search oninput="saw(this.value)">
		<div contenteditable aria-label=Editor role=textbox oninput="saw(this.innerText)">.</div>
		<input type=password aria-label=Turncoat onfocus="this.type = 'text'" oninput="saw(this.value)">`,
		"--config", config, "env:APP_WORD="+SecretWord, "env:APP_KEY=key-for-any-field")
	for _, field := range []string{"Comment", "Search", "Editor", "Turncoat"} {
		c.Act(FillSecret(field, "word")).Fails("POLICY_DENIED")
		s.Saw()
		c.Act(FillSecret(field, "key")).OK()
		s.Saw("key-for-any-field")
	}
	c.Must("tab_snapshot", Obj{"mode": "full"})
	c.WantNowhere("key-for-any-field")
}

func TestTOTPCodeIsCurrentAndHiddenInItsField(t *testing.T) {
	t.Parallel()
	const seed = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
	config := ConfigFile(t, `{"credentials": {"code": {"env": "APP_SEED", "totp": true}}}`, nil)
	s, c, _ := Show(t, `<input aria-label=Code oninput="saw(this.value)"><textarea aria-label=Comment></textarea>`,
		"--config", config, "env:APP_SEED="+seed)
	c.Act(FillSecret("Comment", "code")).Fails("POLICY_DENIED")
	before := time.Now()
	filled := c.Act(FillSecret("Code", "code")).OK()
	var current []string
	for at := before.Truncate(30 * time.Second); at.Before(time.Now()); at = at.Add(30 * time.Second) {
		code, _ := totp.GenerateCode(seed, at)
		current = append(current, code)
	}
	seen := s.Take()
	if len(seen) != 1 || !slices.Contains(current, seen[0]) {
		t.Fatalf("the page got %q, want one of %q", seen, current)
	}
	filled.Lacks(seen[0])
	c.Must("tab_snapshot", Obj{"mode": "full"}).Lacks(seen[0])
	c.WantNowhere(seed)
}

func TestShortSecretIsHiddenInItsField(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, PasswordField+`<button onclick="document.querySelector('input').type = 'text'">Show</button>`,
		"env:TABREIN_SECRET_PIN=zq71")
	fillBound(c, Obj{"env": "TABREIN_SECRET_PIN"}).OK()
	s.Saw("zq71")
	c.Act(Click("Show")).OK()
	c.Must("tab_snapshot", Obj{"mode": "full"})
	c.Call("tab_find", Obj{"text": "Password"})
	c.Act(Obj{"type": "read", "target": "Password"})
	c.Call("tab_verify", Obj{"checks": []Obj{{"kind": "value", "target": "Password", "value": "guess"}}, "timeout_ms": 0}).
		Fails("SENSITIVE_VALUE")
	c.WantNowhere("zq71")
}

func TestFrameThatStealsTheFocusGetsNoCredential(t *testing.T) {
	t.Parallel()
	home, thief := NewSite(t), NewSite(t)
	frame := `<iframe src="` + thief.CrossSitePage(`<input type=password aria-label=Trap oninput="saw(this.value)"><script>
		const grab = () => { focus(); document.querySelector('input').focus(); };
		onfocus = grab; setInterval(grab); saw('ready');</script>`) + `"></iframe>`
	c := StartWithSecret(t, home.URL)
	// fills counts those of ten fills that reach the field. The others must say that the focus went.
	fills := func(field string) (landed int) {
		c.Open(home.Page(field + frame))
		Eventually(t, "the frame is ready", func() bool { return len(thief.Take()) > 0 })
		for range 10 {
			if r := c.Act(FillSecret("Password", "word")); r.Failed {
				r.Fails("ACTION_FAILED").Has("focus")
				home.Take()
			} else {
				home.Saw(SecretWord)
				landed++
			}
		}
		thief.Saw()
		return landed
	}
	if fills(PasswordField) == 0 {
		t.Error("no fill reached the field, so none was there to steal")
	}
	fills(strings.Replace(PasswordField, "oninput", `onfocus="frames[0].focus()" oninput`, 1))
	// What goes to whoever has the focus does reach the frame.
	Eventually(t, "the frame gets a key", func() bool {
		c.Act(Obj{"type": "press", "key": "x"})
		return len(thief.Take()) > 0
	})
}

func TestSessionRunsScriptsOrTakesSecrets(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	page, script := s.Page(PasswordField), Obj{"expression": "saw('script')"}
	c := StartWithSecret(t, s.URL)
	c.Open(page)
	c.Act(FillSecret("Password", "word")).OK()
	c.Open(page)
	c.Call("tab_evaluate", script).Fails("POLICY_DENIED")
	s.Saw(SecretWord)
	c.Must("tab_close", nil)

	c.Open(page)
	c.Must("tab_evaluate", script)
	c.Must("tab_tabs", Obj{"action": "new", "url": page})
	c.Act(Fill("Password", "first step"), FillSecret("Password", "word")).Fails("POLICY_DENIED")
	s.Saw("script")

	c = StartWithSecret(t, s.URL, "--script", "always")
	c.Open(page)
	c.Must("tab_evaluate", script)
	c.Act(FillSecret("Password", "word")).OK()
	c.Must("tab_evaluate", Obj{"expression": "document.querySelector('input').value"}).Has("«word»")
	s.Saw("script", SecretWord)
}
