package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// spoilProfile makes a profile's folder one that nobody can write, root included.
func spoilProfile(t *testing.T, state, name string) {
	t.Helper()
	dir := filepath.Join(state, "profiles", name)
	if err := os.Rename(dir, filepath.Join(t.TempDir(), name)); err != nil {
		t.Fatal(err)
	}
	plantFile(t, dir, "", 0o600)
}

func TestAProfileThatCouldNotBeSavedSaysWhy(t *testing.T) {
	t.Parallel()
	const cause = "cannot be written: not a directory"
	c, page := start(t), newSite(t).page(`<script>document.cookie = 'a=b'</script>`)
	for _, name := range []string{"sound", "closed", "left"} {
		c.must("tab_open", obj{"session_id": name, "profile": name, "url": page})
	}
	spoilProfile(t, c.state, "closed")
	spoilProfile(t, c.state, "left")
	c.must("tab_close", obj{"session_id": "sound"})
	c.call("tab_close", obj{"session_id": "closed"}).fails("CLEANUP_INCOMPLETE").has("newest cookies", cause)
	_ = c.session.Close()
	if log := c.stderr.String(); !strings.Contains(log, `Profile "left"`) || !strings.Contains(log, cause) {
		t.Errorf("the server's exit said %q", log)
	}

	shell, state := newShellProject(t), t.TempDir()
	shell.run("open", page, "--profile", "work", "--state-dir", state).ok()
	spoilProfile(t, state, "work")
	shell.run("stop").fails("CLEANUP_INCOMPLETE").has(cause)
}
