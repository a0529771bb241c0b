package shell_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// spoilProfile makes a profile's folder one that nobody can write, root included.
func spoilProfile(t *testing.T, state, name string) {
	t.Helper()
	dir := filepath.Join(state, "profiles", name)
	if err := os.Rename(dir, filepath.Join(t.TempDir(), name)); err != nil {
		t.Fatal(err)
	}
	PlantFile(t, dir, "", 0o600)
}

func TestAProfileThatCouldNotBeSavedSaysWhy(t *testing.T) {
	t.Parallel()
	const cause = "cannot be written: not a directory"
	c, page := Start(t), NewSite(t).Page(`<script>document.cookie = 'a=b'</script>`)
	for _, name := range []string{"sound", "closed", "left"} {
		c.Must("tab_open", Obj{"session_id": name, "profile": name, "url": page})
	}
	spoilProfile(t, c.State, "closed")
	spoilProfile(t, c.State, "left")
	c.Must("tab_close", Obj{"session_id": "sound"})
	c.Call("tab_close", Obj{"session_id": "closed"}).Fails("CLEANUP_INCOMPLETE").Has("newest cookies", cause)
	_ = c.Session.Close()
	if log := c.Stderr.String(); !strings.Contains(log, `Profile "left"`) || !strings.Contains(log, cause) {
		t.Errorf("the server's exit said %q", log)
	}

	shell, state := newShellProject(t), t.TempDir()
	shell.run("open", page, "--profile", "work", "--state-dir", state).OK()
	spoilProfile(t, state, "work")
	shell.run("stop").Fails("CLEANUP_INCOMPLETE").Has(cause)
}
