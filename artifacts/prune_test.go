package artifacts

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/userfile"
)

func TestOnlyEvidencePicturesAndLogsExpire(t *testing.T) {
	// The names are those of the first release.
	stays := map[string]bool{
		"downloads/capture-120000.000.png": true, "downloads/audit.jsonl": true, "page-120000.000.pdf": true, "mine/notes.txt": true,
		"state-abcdefghijklmnop.json": true, "checkout.json": true, "evidence-of-refund.json": true, "capture-flow.json": true,
		"evidence-120000.000.json": false, "evidence-120000.000-2.png": false, "capture-120000.000000.jpeg": false, "audit.jsonl": false,
		"audit.jsonl.1": false, "script-120000.000.txt": false, "worker-crash.txt": false, "incoming/guid": false, ".partial.tmp": false,
	}
	for _, c := range []struct {
		age    time.Duration
		limits Limits
	}{{2 * DefaultMaxAge, Limits{}}, {0, Limits{MaxBytes: 16}}} {
		s := newStore(t, c.limits)
		old := filepath.Join(s.Dir(), "20260101T120000Z_main_ABCDEFGH")
		for name := range stays {
			path := filepath.Join(old, name)
			check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("data"), 0o600)))
			backdate(t, path, c.age)
		}
		dir(t, folder(t, s), "")
		for name, want := range stays {
			if exists(filepath.Join(old, name)) != want {
				t.Errorf("with %+v, %s exists: %v", c, name, !want)
			}
		}
	}
}

func TestAFullStoreRefusesSavedFilesAndStillTakesEvidence(t *testing.T) {
	s := newStore(t, Limits{MaxBytes: 1600})
	other := folder(t, open(t, s.Dir(), Limits{MaxBytes: 1600}))
	f := folder(t, s)
	incoming := filepath.Join(dir(t, f, IncomingDir), "guid")
	kept := write(t, other, "flow.json", strings.Repeat("x", 1599))
	check(t, errors.Join(other.Close(), os.WriteFile(incoming, []byte("xx"), 0o600)))

	_, written := f.Write("page.pdf", []byte("xx"))
	_, adopted := f.Adopt(incoming, DownloadsDir, "a.csv")
	for _, err := range []error{written, adopted} {
		if !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), "tabrein prune") {
			t.Errorf("got %v", err)
		}
	}
	write(t, f, picture, strings.Repeat("x", 100))
	check(t, s.Remove(File{Path: kept}))
	if err := s.Remove(File{Path: write(t, f, "page.pdf", "xx")}); !errors.Is(err, userfile.ErrLocked) {
		t.Errorf("removing an open session's file gave %v", err)
	}
}

func TestTheStoreHasRoomForTheLargestDownload(t *testing.T) {
	for download, want := range map[int64]int64{1: DefaultMaxBytes, 5 << 30: 10 << 30} {
		if s, err := OpenSessions(t.TempDir(), download); err != nil || s.MaxBytes() != want {
			t.Errorf("for downloads of %d: %+v, %v", download, s, err)
		}
	}
}

func TestCheckRoomNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	check(t, CheckRoom(dir, 1))
	wantEntries(t, dir)
	if err := CheckRoom(dir, 1<<62); !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), "is full") {
		t.Errorf("more than the disk has: %v", err)
	}
	if err := CheckRoom(filepath.Join(dir, "gone"), 1); err == nil || !strings.Contains(err.Error(), "cannot be written") {
		t.Errorf("a missing folder: %v", err)
	}
}
