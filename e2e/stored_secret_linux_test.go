package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// rememberingPage keeps what is typed as a password, and shows what it has kept.
const rememberingPage = `<title>Keeps</title><input type=password aria-label=Password oninput="localStorage.word = this.value">
	<p id=out></p><script>out.textContent = 'kept: ' + localStorage.word</script>`

func (c *client) readStoredByScript() reply {
	c.t.Helper()
	return c.call("tab_evaluate", obj{"expression": "[...localStorage.word ?? 'nothing'].reverse().join('')"})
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
		bindings obj
	}{
		"configured":       {flags: []string{"env:APP_PW=" + word, "--credential", "pw=env:APP_PW"}},
		"a bound variable": {[]string{"env:TABREIN_SECRET_PW=" + word}, obj{"pw": obj{"env": "TABREIN_SECRET_PW"}}},
		"a bound file":     {[]string{"--credential-dir", secrets}, obj{"pw": obj{"file": filepath.Join(secrets, "app.env"), "key": "ADA"}}},
		"a literal":        {bindings: obj{"pw": word}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, first := newSite(t).page(rememberingPage), start(t, source.flags...)
			first.must("tab_open", obj{"profile": "work", "url": page})
			without := first.must("tab_state", nil).statePath()
			first.must("tab_act", obj{"credentials": source.bindings, "actions": []obj{fillSecret("Password", "pw")}})
			with := first.must("tab_state", nil).statePath()
			_ = first.session.Close()

			for _, opening := range []obj{{"profile": "work"}, {"storage_state": with}} {
				c := start(t, append(source.flags, "--state-dir", first.state)...)
				opening["url"] = page
				// A literal is known to its caller alone.
				if shown := c.must("tab_open", opening); name != "a literal" {
					shown.has("kept: «pw»")
				}
				c.readStoredByScript().fails("POLICY_DENIED")
				c.must("tab_close", nil)
			}
			c := start(t, append(source.flags, "--state-dir", first.state)...)
			for _, opening := range []obj{{"profile": "other", "url": page}, {"storage_state": without, "url": page}} {
				c.must("tab_open", opening)
				c.readStoredByScript().has("gnihton")
				c.must("tab_close", nil)
			}
			c = start(t, "--script", "always", "--user-data-dir", filepath.Join(first.state, "profiles", "work"))
			c.open(page)
			c.readStoredByScript().has("esroh")
		})
	}
}

func TestProfileThatGotASecretByHandRunsNoScript(t *testing.T) {
	t.Parallel()
	page, first := newSite(t).page(rememberingPage), start(t)
	first.must("tab_open", obj{"profile": "work", "url": page})
	first.act(fill("Password", "c0rrect-horse")).ok()
	first.must("tab_close", nil)

	other := startWithPassword(t, "another-word", "--state-dir", first.state)
	other.must("tab_open", obj{"profile": "work", "url": page})
	other.readStoredByScript().has("esroh")
	other.must("tab_close", nil)

	c := startWithPassword(t, "c0rrect-horse", "--state-dir", first.state)
	c.must("tab_open", obj{"profile": "work", "url": page}).has("kept: «pw»")
	c.readStoredByScript().fails("POLICY_DENIED")
}

func TestRuleOnScriptsHoldsHoweverABrowserIsNamed(t *testing.T) {
	t.Parallel()
	page := newSite(t).page(`<input type=password aria-label=Password>`)
	b, another := startTheirs(t, installedBrowser(t), page), startTheirs(t, installedBrowser(t), page)
	_, port, _ := strings.Cut(b.address, ":")
	c := startWithPassword(t, "c0rrect-horse", "--config", configFile(t, `{"browsers": {
		"one": {"cdp_url": "http://127.0.0.1:`+port+`"}, "same": {"cdp_url": "http://localhost:`+port+`"},
		"another": {"cdp_url": "http://`+another.address+`"}}}`, nil))
	for _, name := range []string{"one", "same", "another"} {
		c.must("tab_open", obj{"session_id": name, "browser": name, "url": page})
	}
	c.must("tab_act", obj{"session_id": "one", "actions": []obj{fillSecret("Password", "pw")}})
	c.call("tab_evaluate", obj{"session_id": "same", "expression": "1"}).fails("POLICY_DENIED")
	c.must("tab_evaluate", obj{"session_id": "another", "expression": "1"})

	second := start(t, "--cdp-url", port, "--state-dir", c.state)
	second.open(page)
	second.call("tab_evaluate", obj{"expression": "1"}).fails("POLICY_DENIED")
}
