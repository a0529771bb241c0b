package settings_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
func download(c *Client, link string) Reply {
	c.T.Helper()
	c.Act(Click(link)).OK()
	return c.Must("tab_downloads", Obj{"timeout_ms": 60_000})
}

func TestWhatWasAskedForOutlivesAgeAndAFullStore(t *testing.T) {
	t.Parallel()
	s, first, _ := Show(t, reportLink)
	saved := []string{
		download(first, "Report").Match(`/\S+orders\.csv`), first.Must("tab_state", nil).StatePath(),
		first.Must("tab_export", nil).Match(`/\S+\.json`), first.Must("tab_pdf", nil).Match(`/\S+\.pdf`),
	}
	folder := filepath.Dir(saved[1])
	expiring := []string{
		first.Must("tab_capture", nil).Match(`/\S+\.png`), filepath.Join(folder, "audit.jsonl"),
		first.Must("tab_evidence", nil).Match(`/\S+evidence\S+\.png`),
	}
	_ = first.Session.Close()
	ageFiles(t, first.State, 8*24*time.Hour)
	large := PlantFile(t, filepath.Join(folder, "downloads", "large.bin"), "", 0o600)
	if err := os.Truncate(large, 1100<<20); err != nil {
		t.Fatal(err)
	}

	c := Start(t, "--state-dir", first.State)
	c.Open(s.Page(reportLink))
	download(c, "Report").Has("d1 cancelled", "tabrein prune")
	for _, tool := range []string{"tab_state", "tab_export", "tab_pdf"} {
		c.Call(tool, nil).Fails("LIMIT_EXCEEDED").Has("tabrein prune")
	}
	c.Must("tab_capture", nil)
	wantFiles(t, true, append(saved, large)...)
	wantFiles(t, false, expiring...)

	roomy := Start(t, "--state-dir", first.State, "--max-download-bytes", "2000000000")
	roomy.Open(s.Page(reportLink))
	download(roomy, "Report").Has("d1 completed")

	out, _ := RunCommand(t, "prune", large, "--state-dir", first.State)
	out.OK().Has("Removed 1 file, 1.1 GiB")
	download(c, "Report").Has("d2 completed")
	wantFiles(t, true, saved...)
}

func TestPruneRemovesOnlyWhatIsPickedAndNotInUse(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, reportLink)
	running := download(c, "Report").Match(`/\S+orders\.csv`)
	session := filepath.Join(c.State, "sessions", "20260101T120000Z_main_ABCDEFGH")
	plant := func(parts ...string) string { return PlantFile(t, filepath.Join(parts...), "data", 0o600) }
	old, export := plant(session, "downloads", "old.csv"), plant(session, "flow.json")
	ageFiles(t, session, 40*24*time.Hour)
	recent, checkpoint := plant(session, "downloads", "new.csv"), plant(c.State, "runs", "paused.json")
	profile, outside := plant(c.State, "profiles", "work", "Cookies"), plant(t.TempDir(), "mine.txt")
	if err := os.Symlink(filepath.Dir(outside), filepath.Join(session, "link")); err != nil {
		t.Fatal(err)
	}
	prune := func(args ...string) Reply {
		out, _ := RunCommand(t, append([]string{"prune", "--state-dir", c.State}, args...)...)
		_ = json.Unmarshal([]byte(out.Text), &out.Data)
		return out
	}

	prune().OK().Has("downloads", "checkpoints", "profile work", "orders.csv (in use)", "Nothing was removed")
	prune("--older-than", "30d").OK().Has("old.csv").Lacks("new.csv")
	prune("--json").OK().Has(`"removed":[]`, running, `"in_use":true`)
	prune("downloads", "--dry-run").OK().Has(old, "Would remove 2 files")
	for _, bad := range []string{"", ".", "download", outside, profile, c.State, "--older-than=soon", "--older-than=-1d"} {
		prune("downloads", bad).Fails("INVALID_ARGUMENT")
	}
	wantFiles(t, true, old, recent, export, checkpoint)

	if got := prune("downloads", "--older-than", "30d", "--json").OK(); got.At("removed", 0, "path") != old || got.At("freed_bytes") != 4.0 {
		t.Error(got.Text)
	}
	wantFiles(t, true, recent, export)
	prune("all").OK().Has("in use by a running session")
	wantFiles(t, false, session, checkpoint)
	wantFiles(t, true, running, profile, outside)
}

func TestPruneAsksOnATerminal(t *testing.T) {
	t.Parallel()
	home, state := newSettingsHome(t), t.TempDir()
	downloads := filepath.Join(state, "sessions", "20260101T120000Z_main_ABCDEFGH", "downloads")
	small, large := PlantFile(t, downloads+"/a.csv", "a", 0o600), PlantFile(t, downloads+"/b.csv", "longer", 0o600)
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
	s, c, _ := Show(t, reportLink+` <a href=/cut>Cut</a> <a download=big href="data:,0123456789">Big</a>`, "--max-download-bytes", "9")
	s.Mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", "8")
		_, _ = w.Write([]byte("abc"))
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	download(c, "Cut").Has("d1 cancelled", "broke off").Lacks("disk")
	c.Act(Click("Big")).OK().Has("d2 too_large", "--max-download-bytes")
	incoming := filepath.Join(filepath.Dir(filepath.Dir(download(c, "Report").Match(`/\S+orders\.csv`))), "incoming")
	if err := os.Remove(incoming); err != nil {
		t.Fatal(err)
	}
	PlantFile(t, incoming, "", 0o600)
	download(c, "Report").Has("d4 cancelled", "cannot be written: not a directory")
}
