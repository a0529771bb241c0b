package security_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// rememberingPage keeps what is typed as a password, and shows what it has kept.
const rememberingPage = `<title>Keeps</title><input type=password aria-label=Password oninput="localStorage.word = this.value">
	<p id=out></p><script>out.textContent = 'kept: ' + localStorage.word</script>`

func readStoredByScript(c *Client) Reply {
	c.T.Helper()
	return c.Call("tab_evaluate", Obj{"expression": "[...localStorage.word ?? 'nothing'].reverse().join('')"})
}

func TestSecretThatASiteStoredStaysHiddenAfterARestart(t *testing.T) {
	t.Parallel()
	const word = "c0rrect-horse"
	secrets := t.TempDir()
	if err := os.WriteFile(filepath.Join(secrets, "app.env"), []byte("ADA="+word), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]struct {
		flags    []string
		bindings Obj
	}{
		"configured":       {flags: []string{"env:APP_PW=" + word, "--credential", "pw=env:APP_PW"}},
		"a bound variable": {[]string{"env:TABREIN_SECRET_PW=" + word}, Obj{"pw": Obj{"env": "TABREIN_SECRET_PW"}}},
		"a bound file":     {[]string{"--credential-dir", secrets}, Obj{"pw": Obj{"file": filepath.Join(secrets, "app.env"), "key": "ADA"}}},
		"a literal":        {bindings: Obj{"pw": word}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, first := NewSite(t).Page(rememberingPage), Start(t, source.flags...)
			first.Must("tab_open", Obj{"profile": "work", "url": page})
			without := first.Must("tab_state", nil).StatePath()
			first.Must("tab_act", Obj{"credentials": source.bindings, "actions": []Obj{FillSecret("Password", "pw")}})
			with := first.Must("tab_state", nil).StatePath()
			_ = first.Session.Close()

			for _, opening := range []Obj{{"profile": "work"}, {"storage_state": with}} {
				c := Start(t, append(source.flags, "--state-dir", first.State)...)
				opening["url"] = page
				// A literal is known to its caller alone.
				if shown := c.Must("tab_open", opening); name != "a literal" {
					shown.Has("kept: «pw»")
				}
				readStoredByScript(c).Fails("POLICY_DENIED")
				c.Must("tab_close", nil)
			}
			c := Start(t, append(source.flags, "--state-dir", first.State)...)
			for _, opening := range []Obj{{"profile": "other", "url": page}, {"storage_state": without, "url": page}} {
				c.Must("tab_open", opening)
				readStoredByScript(c).Has("gnihton")
				c.Must("tab_close", nil)
			}
			c = Start(t, "--script", "always", "--user-data-dir", filepath.Join(first.State, "profiles", "work"))
			c.Open(page)
			readStoredByScript(c).Has("esroh")
		})
	}
}

func TestProfileThatGotASecretByHandRunsNoScript(t *testing.T) {
	t.Parallel()
	page, first := NewSite(t).Page(rememberingPage), Start(t)
	first.Must("tab_open", Obj{"profile": "work", "url": page})
	first.Act(Fill("Password", "c0rrect-horse")).OK()
	first.Must("tab_close", nil)

	other := startWithPassword(t, "another-word", "--state-dir", first.State)
	other.Must("tab_open", Obj{"profile": "work", "url": page})
	readStoredByScript(other).Has("esroh")
	other.Must("tab_close", nil)

	c := startWithPassword(t, "c0rrect-horse", "--state-dir", first.State)
	c.Must("tab_open", Obj{"profile": "work", "url": page}).Has("kept: «pw»")
	readStoredByScript(c).Fails("POLICY_DENIED")
}

func TestRuleOnScriptsHoldsHoweverABrowserIsNamed(t *testing.T) {
	t.Parallel()
	page := NewSite(t).Page(`<input type=password aria-label=Password>`)
	b, another := StartUserBrowser(t, InstalledBrowser(t), page), StartUserBrowser(t, InstalledBrowser(t), page)
	_, port, _ := strings.Cut(b.Address, ":")
	c := startWithPassword(t, "c0rrect-horse", "--config", ConfigFile(t, `{"browsers": {
		"one": {"cdp_url": "http://127.0.0.1:`+port+`"}, "same": {"cdp_url": "http://localhost:`+port+`"},
		"another": {"cdp_url": "http://`+another.Address+`"}}}`, nil))
	for _, name := range []string{"one", "same", "another"} {
		c.Must("tab_open", Obj{"session_id": name, "browser": name, "url": page})
	}
	c.Must("tab_act", Obj{"session_id": "one", "actions": []Obj{FillSecret("Password", "pw")}})
	c.Call("tab_evaluate", Obj{"session_id": "same", "expression": "1"}).Fails("POLICY_DENIED")
	c.Must("tab_evaluate", Obj{"session_id": "another", "expression": "1"})

	second := Start(t, "--cdp-url", port, "--state-dir", c.State)
	second.Open(page)
	second.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED")
}
