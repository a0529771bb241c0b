package security_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDebugLogHasCallsAndTrafficAndNothingPrivate(t *testing.T) {
	t.Parallel()
	s, dir := NewSite(t), t.TempDir()
	path := filepath.Join(dir, "debug.log")
	page := s.Page(PasswordField + `<input aria-label=Note><input type=file aria-label=File><script>
		document.cookie = 'jar=gingerbread';
		localStorage.kept = 'marmalade';
		fetch('/gingerbread?marmalade');
		console.log(document.cookie)</script>`)
	// The allowlist puts the proxy, and so its password, in the way.
	c := StartWithSecret(t, s.URL, "--log", path, "--allow-origin", s.URL, "--upload-dir", dir, "--output", "json")
	c.Open(page)
	c.Act(FillSecret("Password", "word"), TypeInto("Note", "quince")).OK()
	s.Saw(SecretWord)
	state := c.Must("tab_state", nil).At("storage_state").(string)
	c.Must("tab_open", Obj{"session_id": "second", "storage_state": state})
	c.Must("tab_close", Obj{"session_id": "second"})

	upload := func(name string) Reply {
		return c.Act(Obj{"type": "upload", "target": "File", "files": []string{name}})
	}
	upload(PlantFile(t, filepath.Join(dir, "other.log"), "plain", 0o600)).OK()
	twin := filepath.Join(dir, "twin.txt")
	if err := os.Link(path, twin); err != nil {
		t.Fatal(err)
	}
	upload(path).Fails("POLICY_DENIED")
	upload(twin).Fails("POLICY_DENIED")

	// The control: these values did pass, and the log has the very messages that carried them.
	PrivateFile(t, state).Has("gingerbread", "marmalade")
	log := PrivateFile(t, path).Has(
		`"tool":"tab_act","session":"main","outcome":"ok","ms":`, `"outcome":"POLICY_DENIED"`, `"url":"`+s.URL+`"`,
		"Runtime.callFunctionOn", "Input.dispatchKeyEvent", "Storage.getCookies", "Storage.setCookies", "Runtime.consoleAPICalled",
		`"authChallengeResponse":"…"`,
	)
	for _, private := range append(Traces(), "gingerbread", "marmalade", "quince", `"q"`, "KeyQ", `"password"`) {
		if strings.Contains(log.Text, private) {
			t.Errorf("the log has %q", private)
		}
	}
}
