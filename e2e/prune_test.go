package e2e

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func wantFiles(t *testing.T, exist bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := os.Lstat(path); (err == nil) != exist {
			t.Errorf("%s: exists is %v", path, !exist)
		}
	}
}

func ageFiles(t *testing.T, dir string, age time.Duration) {
	t.Helper()
	then := time.Now().Add(-age)
	backdate := func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, then, then))
	}
	if err := filepath.WalkDir(dir, backdate); err != nil {
		t.Fatal(err)
	}
}

const reportLink = `<a download=orders.csv href="data:text/csv,a">Report</a>`

// download clicks a link, and returns the list of downloads once they have ended.
func (c *client) download(link string) reply {
	c.t.Helper()
	c.act(click(link)).ok()
	return c.must("tab_downloads", obj{"timeout_ms": 60_000})
}

func TestWhatWasAskedForOutlivesAgeAndAFullStore(t *testing.T) {
	t.Parallel()
	s, first, _ := show(t, reportLink)
	saved := []string{
		first.download("Report").match(`/\S+orders\.csv`), first.must("tab_state", nil).statePath(),
		first.must("tab_export", nil).match(`/\S+\.json`), first.must("tab_pdf", nil).match(`/\S+\.pdf`),
	}
	folder := filepath.Dir(saved[1])
	expiring := []string{
		first.must("tab_capture", nil).match(`/\S+\.png`), filepath.Join(folder, "audit.jsonl"),
		first.act(briefly(click("Nothing"))).match(`/\S+evidence\S+\.png`),
	}
	_ = first.session.Close()
	ageFiles(t, first.state, 8*24*time.Hour)
	large := plantFile(t, filepath.Join(folder, "downloads", "large.bin"), "", 0o600)
	if err := os.Truncate(large, 1100<<20); err != nil {
		t.Fatal(err)
	}

	c := start(t, "--state-dir", first.state)
	c.open(s.page(reportLink))
	c.download("Report").has("d1 cancelled", "tabrein prune")
	for _, tool := range []string{"tab_state", "tab_export", "tab_pdf"} {
		c.call(tool, nil).fails("LIMIT_EXCEEDED").has("tabrein prune")
	}
	c.must("tab_capture", nil)
	wantFiles(t, true, append(saved, large)...)
	wantFiles(t, false, expiring...)

	roomy := start(t, "--state-dir", first.state, "--max-download-bytes", "2000000000")
	roomy.open(s.page(reportLink))
	roomy.download("Report").has("d1 completed")

	out, _ := run(t, "prune", large, "--state-dir", first.state)
	out.ok().has("Removed 1 file, 1.1 GiB")
	c.download("Report").has("d2 completed")
	wantFiles(t, true, saved...)
}

func TestPruneRemovesOnlyWhatIsPickedAndNotInUse(t *testing.T) {
	t.Parallel()
	_, c, _ := show(t, reportLink)
	running := c.download("Report").match(`/\S+orders\.csv`)
	session := filepath.Join(c.state, "sessions", "20260101T120000Z_main_ABCDEFGH")
	plant := func(parts ...string) string { return plantFile(t, filepath.Join(parts...), "data", 0o600) }
	old, export := plant(session, "downloads", "old.csv"), plant(session, "flow.json")
	ageFiles(t, session, 40*24*time.Hour)
	recent, checkpoint := plant(session, "downloads", "new.csv"), plant(c.state, "runs", "paused.json")
	profile, outside := plant(c.state, "profiles", "work", "Cookies"), plant(t.TempDir(), "mine.txt")
	if err := os.Symlink(filepath.Dir(outside), filepath.Join(session, "link")); err != nil {
		t.Fatal(err)
	}
	prune := func(args ...string) reply {
		out, _ := run(t, append([]string{"prune", "--state-dir", c.state}, args...)...)
		_ = json.Unmarshal([]byte(out.text), &out.data)
		return out
	}

	prune().ok().has("downloads", "checkpoints", "profile work", "orders.csv (in use)", "Nothing was removed")
	prune("--older-than", "30d").ok().has("old.csv").lacks("new.csv")
	prune("--json").ok().has(`"removed":[]`, running, `"in_use":true`)
	prune("downloads", "--dry-run").ok().has(old, "Would remove 2 files")
	for _, bad := range []string{"", ".", "download", outside, profile, c.state, "--older-than=soon", "--older-than=-1d"} {
		prune("downloads", bad).fails("INVALID_ARGUMENT")
	}
	wantFiles(t, true, old, recent, export, checkpoint)

	if got := prune("downloads", "--older-than", "30d", "--json").ok(); got.at("removed", 0, "path") != old || got.at("freed_bytes") != 4.0 {
		t.Error(got.text)
	}
	wantFiles(t, true, recent, export)
	prune("all").ok().has("in use by a running session")
	wantFiles(t, false, session, checkpoint)
	wantFiles(t, true, running, profile, outside)
}

func TestPruneAsksOnATerminal(t *testing.T) {
	t.Parallel()
	home, state := newSettingsHome(t), t.TempDir()
	downloads := filepath.Join(state, "sessions", "20260101T120000Z_main_ABCDEFGH", "downloads")
	small, large := plantFile(t, downloads+"/a.csv", "a", 0o600), plantFile(t, downloads+"/b.csv", "longer", 0o600)
	for _, answer := range []string{"", "1"} {
		term := home.inTerminal("xterm", "prune", "--state-dir", state)
		term.on("Remove which?", answer+"\n")
		term.exits(0)
		wantFiles(t, answer == "", large)
	}
	wantFiles(t, true, small)
}

func TestADownloadThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, reportLink+` <a href=/cut>Cut</a> <a download=big href="data:,0123456789">Big</a>`, "--max-download-bytes", "9")
	s.mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", "8")
		_, _ = w.Write([]byte("abc"))
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	c.download("Cut").has("d1 cancelled", "broke off").lacks("disk")
	c.act(click("Big")).ok().has("d2 too_large", "--max-download-bytes")
	incoming := filepath.Join(filepath.Dir(filepath.Dir(c.download("Report").match(`/\S+orders\.csv`))), "incoming")
	if err := os.Remove(incoming); err != nil {
		t.Fatal(err)
	}
	plantFile(t, incoming, "", 0o600)
	c.download("Report").has("d4 cancelled", "cannot be written: not a directory")
}
