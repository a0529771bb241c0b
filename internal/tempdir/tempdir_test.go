package tempdir

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tabrein/tabrein/internal/userfile"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestScratchIsPrivateAndShortWhateverTMPDIRIs(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), strings.Repeat("long", 20)))
	scratch, err := New()
	check(t, err)
	info, err := os.Stat(scratch.Path())
	check(t, err)
	if info.Mode().Perm() != 0o700 || filepath.Dir(scratch.Path()) != "/tmp" {
		t.Errorf("got %s with mode %v", scratch.Path(), info.Mode())
	}
	check(t, scratch.Close())
	check(t, scratch.Close())
	if exists(scratch.Path()) {
		t.Error("the folder outlived Close")
	}
}

func TestSweepRemovesOnlyOurDeadScratchFolders(t *testing.T) {
	root := t.TempDir()
	made := func(root string) *os.File {
		held, err := makeScratch(root)
		check(t, err)
		t.Cleanup(func() { _ = held.Close() })
		return held
	}
	live, dead, elsewhere := made(root), made(root), made(t.TempDir())
	check(t, dead.Close())
	check(t, elsewhere.Close())
	namesake, link := filepath.Join(root, scratchPrefix+"clone"), filepath.Join(root, scratchPrefix+"link")
	check(t, os.Mkdir(namesake, 0o700))
	check(t, os.Symlink(elsewhere.Name(), link))
	kept := []string{live.Name(), namesake, filepath.Join(link, scratchMark)}
	if os.Geteuid() == 0 {
		foreign := made(root)
		check(t, foreign.Chown(65534, 65534))
		check(t, foreign.Close())
		kept = append(kept, foreign.Name())
	}

	sweep(t.Context(), root)

	if exists(dead.Name()) {
		t.Error("the dead folder is still there")
	}
	for _, path := range kept {
		if !exists(path) {
			t.Errorf("%s was removed", path)
		}
	}
}

func TestSweepLeavesAFolderUntilItsBrowserHasExited(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dead, err := makeScratch(root)
	check(t, err)
	sub, err := os.MkdirTemp(dead.Name(), "")
	check(t, err)
	browser, err := userfile.LockFile(filepath.Join(sub, BrowserLockName))
	check(t, err)
	check(t, dead.Close())

	if sweep(t.Context(), root); !exists(sub) {
		t.Error("the folder was swept under its browser")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if sweep(ended, root); !exists(sub) {
		t.Error("a sweep that stopped waiting took the folder from under its browser")
	}
	userfile.Unlock(browser)
	if sweep(ended, root); exists(dead.Name()) {
		t.Error("the folder is still there")
	}
}

func TestSweepNeverTakesAFolderThatIsBeingMade(t *testing.T) {
	root := t.TempDir()
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			for range 100 {
				held, err := makeScratch(root)
				if err != nil {
					t.Error(err)
					return
				}
				sweep(t.Context(), root)
				if !exists(filepath.Join(held.Name(), scratchMark)) {
					t.Error("a live folder was swept")
				}
				_ = held.Close()
			}
		})
	}
	starts.Wait()
}
