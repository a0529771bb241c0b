package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
)

// secretWord holds what each encoding treats differently.
const secretWord = `Xq7 p@ss&"w/Zk93`

// passwordField tells the server each value that it gets.
const passwordField = `<input type=password aria-label=Password oninput="saw(this.value)">`

func fillSecret(target, credential string) obj {
	return obj{"type": "fill", "target": target, "credential": credential}
}

// startWithSecret gives the server the credential "word" for the origins.
func startWithSecret(t *testing.T, origins string, flags ...string) *client {
	t.Helper()
	return start(t, append(flags, "env:APP_WORD="+secretWord, "--credential", "word=env:APP_WORD@"+origins)...)
}

func (c *client) fillBound(binding any) reply {
	c.t.Helper()
	return c.call("tab_act", obj{"credentials": obj{"pw": binding}, "actions": []obj{fillSecret("Password", "pw")}})
}

func TestEverySourceIsReadAtTheMomentOfUse(t *testing.T) {
	t.Parallel()
	config := configFile(t, `{"credentials": {
		"env": {"env": "APP_WORD"}, "whole": {"file": "word.txt"}, "json": {"file": "words.json", "key": "word"},
		"dotenv": {"file": "words.env", "key": "WORD"}, "unset": {"env": "APP_UNSET"}, "absent": {"file": "absent.txt"},
		"user": {"env": "APP_USER", "secret": false}}}`,
		map[string]string{"word.txt": "from a whole file\r\n", "words.json": "\uFEFF" + `{"word": "from \"JSON\""}`, "words.env": "A=b\r\nWORD='from $dotenv'\r\n"})
	s, c, _ := show(t, passwordField+`<input aria-label=User>`, "--config", config, "env:APP_WORD=from a variable", "env:APP_USER=demo-user")
	values := map[string]string{"env": "from a variable", "whole": "from a whole file", "json": `from "JSON"`, "dotenv": "from $dotenv"}
	for name, value := range values {
		c.act(fillSecret("Password", name)).ok()
		s.saw(value)
	}
	c.putFile(filepath.Join(filepath.Dir(config), "word.txt"), "rotated meanwhile")
	c.act(fillSecret("Password", "whole")).ok()
	s.saw("rotated meanwhile")
	c.act(fillSecret("User", "user")).ok().has(`User="demo-user"`)

	c.act(fillSecret("Password", "unset")).fails("CREDENTIAL_UNAVAILABLE").has("APP_UNSET", "withhold")
	c.act(fillSecret("Password", "absent")).fails("CREDENTIAL_UNAVAILABLE")
	c.act(fillSecret("Password", "dotnev")).fails("CREDENTIAL_UNAVAILABLE").has("dotenv")
	s.saw()
	c.wantNowhere("a variable", "a whole file", "JSON", "$dotenv", "rotated")
}

func TestCallBindsOnlyWithinItsGrants(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, passwordField, "env:TABREIN_SECRET_PW=granted variable", "env:OTHER_PW=other variable")
	granted, other := c.putFile(".tabrein/secrets/a.env", "PW=granted-file"), c.putFile("b.env", "PW=other-file")
	link := filepath.Join(filepath.Dir(granted), "link.env")
	if err := os.Symlink(other, link); err != nil {
		t.Fatal(err)
	}
	for _, binding := range []obj{
		{"env": "OTHER_PW"}, {"file": other, "key": "PW"}, {"file": link, "key": "PW"}, {"file": ".tabrein/secrets/../../b.env", "key": "PW"},
	} {
		c.fillBound(binding).fails("POLICY_DENIED")
	}
	s.saw()
	c.fillBound(obj{"env": "TABREIN_SECRET_PW"}).ok()
	c.fillBound(obj{"file": granted, "key": "PW"}).ok()
	c.fillBound("a literal word").ok()
	s.saw("granted variable", "granted-file", "a literal word")
	c.wantNowhere("granted variable", "granted-file", "a literal word", "other variable", "other-file")
}

func TestBoundSecretKeepsTheOperatorsOrigins(t *testing.T) {
	t.Parallel()
	home, other := newSite(t), newSite(t)
	// The site stands in for a public one, by way of a proxy.
	other.at("/login", passwordField)
	c := start(t, "--proxy", "http://"+newUpstream(t, other, "").address, "env:TABREIN_SECRET_FREE=a free secret",
		"env:TABREIN_SECRET_TIED=a tied secret", "--credential", "tied=env:TABREIN_SECRET_TIED@"+home.URL)

	c.must("tab_open", obj{"url": "http://some.test/login", "allowed_origins": []string{"http://some.test"}})
	c.fillBound(obj{"env": "TABREIN_SECRET_FREE"}).fails("CREDENTIAL_ORIGIN")
	c.fillBound("known to the caller").ok()
	other.saw("known to the caller")
	c.must("tab_close", nil)

	c.open(other.URL + "/login")
	c.fillBound(obj{"env": "TABREIN_SECRET_TIED"}).fails("CREDENTIAL_ORIGIN")
	c.fillBound(obj{"env": "TABREIN_SECRET_TIED", "origins": []string{other.URL}}).fails("INVALID_ARGUMENT")
	c.fillBound(obj{"env": "TABREIN_SECRET_FREE"}).ok()
	other.saw("a free secret")
	c.open(home.page(passwordField))
	c.fillBound(obj{"env": "TABREIN_SECRET_TIED"}).ok()
	home.saw("a tied secret")
}

func TestCredentialNeedsItsOriginInTheFrameAndThePage(t *testing.T) {
	t.Parallel()
	home, other := newSite(t), newSite(t)
	framed := func(url string) string { return `<iframe src="` + url + `"></iframe>` }
	pages := []string{
		home.redirects("/login", other.crossSitePage(passwordField)),
		home.page(framed(other.crossSitePage(passwordField))),
		home.page(framed(other.page(passwordField))),
		other.crossSitePage(framed(home.page(passwordField))),
	}
	strict, lax := startWithSecret(t, home.URL), startWithSecret(t, home.URL+","+other.URL+","+other.CrossSite)
	for _, page := range pages {
		strict.open(page)
		strict.act(fillSecret("Password", "word")).fails("CREDENTIAL_ORIGIN").has("mutation none")
		home.saw()
		other.saw()
		lax.open(page)
		lax.act(fillSecret("Password", "word")).ok()
		if seen := append(home.take(), other.take()...); !slices.Equal(seen, []string{secretWord}) {
			t.Errorf("with every origin granted, %s got %q", page, seen)
		}
	}
	strict.open(home.page(`<iframe sandbox=allow-scripts src="` + home.page(passwordField) + `"></iframe>`))
	strict.act(fillSecret("Password", "word")).fails("CREDENTIAL_ORIGIN")
}

func TestSecretGoesOnlyIntoAPasswordInput(t *testing.T) {
	t.Parallel()
	config := configFile(t, `{"credentials": {"word": {"env": "APP_WORD"}, "key": {"env": "APP_KEY", "any_field": true}}}`, nil)
	s, c, _ := show(t, `<textarea aria-label=Comment oninput="saw(this.value)"></textarea><input aria-label=Search oninput="saw(this.value)">
		<div contenteditable aria-label=Editor role=textbox oninput="saw(this.innerText)">.</div>
		<input type=password aria-label=Turncoat onfocus="this.type = 'text'" oninput="saw(this.value)">`,
		"--config", config, "env:APP_WORD="+secretWord, "env:APP_KEY=key-for-any-field")
	for _, field := range []string{"Comment", "Search", "Editor", "Turncoat"} {
		c.act(fillSecret(field, "word")).fails("POLICY_DENIED")
		s.saw()
		c.act(fillSecret(field, "key")).ok()
		s.saw("key-for-any-field")
	}
	c.must("tab_snapshot", obj{"mode": "full"})
	c.wantNowhere("key-for-any-field")
}

func TestTOTPCodeIsCurrentAndHiddenInItsField(t *testing.T) {
	t.Parallel()
	const seed = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
	config := configFile(t, `{"credentials": {"code": {"env": "APP_SEED", "totp": true}}}`, nil)
	s, c, _ := show(t, `<input aria-label=Code oninput="saw(this.value)"><textarea aria-label=Comment></textarea>`, "--config", config, "env:APP_SEED="+seed)
	c.act(fillSecret("Comment", "code")).fails("POLICY_DENIED")
	before := time.Now()
	filled := c.act(fillSecret("Code", "code")).ok()
	var current []string
	for at := before.Truncate(30 * time.Second); at.Before(time.Now()); at = at.Add(30 * time.Second) {
		code, _ := totp.GenerateCode(seed, at)
		current = append(current, code)
	}
	seen := s.take()
	if len(seen) != 1 || !slices.Contains(current, seen[0]) {
		t.Fatalf("the page got %q, want one of %q", seen, current)
	}
	filled.lacks(seen[0])
	c.must("tab_snapshot", obj{"mode": "full"}).lacks(seen[0])
	c.wantNowhere(seed)
}

func TestShortSecretIsHiddenInItsField(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, passwordField+`<button onclick="document.querySelector('input').type = 'text'">Show</button>`, "env:TABREIN_SECRET_PIN=zq71")
	c.fillBound(obj{"env": "TABREIN_SECRET_PIN"}).ok()
	s.saw("zq71")
	c.act(click("Show")).ok()
	c.must("tab_snapshot", obj{"mode": "full"})
	c.call("tab_find", obj{"text": "Password"})
	c.act(obj{"type": "read", "target": "Password"})
	c.call("tab_verify", obj{"checks": []obj{{"kind": "value", "target": "Password", "value": "guess"}}, "timeout_ms": 0}).fails("SENSITIVE_VALUE")
	c.wantNowhere("zq71")
}

func TestFrameThatStealsTheFocusGetsNoCredential(t *testing.T) {
	t.Parallel()
	home, thief := newSite(t), newSite(t)
	frame := `<iframe src="` + thief.crossSitePage(`<input type=password aria-label=Trap oninput="saw(this.value)"><script>
		const grab = () => { focus(); document.querySelector('input').focus(); };
		onfocus = grab; setInterval(grab); saw('ready');</script>`) + `"></iframe>`
	c := startWithSecret(t, home.URL)
	// fills counts those of ten fills that reach the field. The others must say that the focus went.
	fills := func(field string) (landed int) {
		c.open(home.page(field + frame))
		eventually(t, "the frame is ready", func() bool { return len(thief.take()) > 0 })
		for range 10 {
			if r := c.act(fillSecret("Password", "word")); r.failed {
				r.fails("ACTION_FAILED").has("focus")
				home.take()
			} else {
				home.saw(secretWord)
				landed++
			}
		}
		thief.saw()
		return landed
	}
	if fills(passwordField) == 0 {
		t.Error("no fill reached the field, so none was there to steal")
	}
	fills(strings.Replace(passwordField, "oninput", `onfocus="frames[0].focus()" oninput`, 1))
	// What goes to whoever has the focus does reach the frame.
	eventually(t, "the frame gets a key", func() bool {
		c.act(obj{"type": "press", "key": "x"})
		return len(thief.take()) > 0
	})
}

func TestSessionRunsScriptsOrTakesSecrets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page, script := s.page(passwordField), obj{"expression": "saw('script')"}
	c := startWithSecret(t, s.URL)
	c.open(page)
	c.act(fillSecret("Password", "word")).ok()
	c.open(page)
	c.call("tab_evaluate", script).fails("POLICY_DENIED")
	s.saw(secretWord)
	c.must("tab_close", nil)

	c.open(page)
	c.must("tab_evaluate", script)
	c.must("tab_tabs", obj{"action": "new", "url": page})
	c.act(fill("Password", "first step"), fillSecret("Password", "word")).fails("POLICY_DENIED")
	s.saw("script")

	c = startWithSecret(t, s.URL, "--script", "always")
	c.open(page)
	c.must("tab_evaluate", script)
	c.act(fillSecret("Password", "word")).ok()
	c.must("tab_evaluate", obj{"expression": "document.querySelector('input').value"}).has("«word»")
	s.saw("script", secretWord)
}
