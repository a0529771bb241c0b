package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

func TestStateFolderThatAServerRefusesFails(t *testing.T) {
	dir := t.TempDir()
	if got := stateFolder(dir); got.Status != OK {
		t.Fatalf("an empty folder: %+v", got)
	}
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "sessions")); err != nil {
		t.Fatal(err)
	}
	if got := stateFolder(dir); got.Status != Failed || !strings.Contains(got.Detail, "is a symlink") {
		t.Errorf("got %+v", got)
	}
}

func TestFailureWithoutAHintHasARemedy(t *testing.T) {
	if got := failure("browser", errors.New("broken")); got.Remedy == "" {
		t.Errorf("got %+v", got)
	}
}

func TestOldDownloadIsWarnedOf(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	dir, _ := browser.DownloadDir()
	own, other := filepath.Join(dir, browser.DownloadedName), filepath.Join(dir, "other")
	for _, c := range []struct {
		path         string
		days, checks int
	}{{own, 59, 0}, {own, 61, 1}, {other, 61, 0}} {
		then := time.Now().AddDate(0, 0, -c.days)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(c.path, nil, 0o700), os.Chtimes(c.path, then, then)); err != nil {
			t.Fatal(err)
		}
		got := download(browser.Options{ExecutablePath: c.path})
		if len(got) != c.checks || len(got) > 0 && !strings.Contains(got[0].Remedy, "setup --update") {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}
