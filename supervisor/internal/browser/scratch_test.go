package browser

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestScratchIsPrivateAndShortWhateverTMPDIRIs(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), strings.Repeat("long", 20)))
	scratch, err := NewScratch()
	check(t, err)
	info, err := os.Stat(scratch.Dir())
	check(t, err)
	if info.Mode().Perm() != 0o700 || filepath.Dir(scratch.Dir()) != "/tmp" {
		t.Errorf("got %s with mode %v", scratch.Dir(), info.Mode())
	}
	check(t, scratch.Close())
	check(t, scratch.Close())
	if exists(scratch.Dir()) {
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
	p := startAt(t, Options{ExecutablePath: script(t, "exec cat <&3 >/dev/null")}, Places{Scratch: dead.Name()})
	check(t, dead.Close())

	if sweep(t.Context(), root); !exists(p.cmd.Dir) {
		t.Error("the folder was swept under its browser")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if sweep(ended, root); !exists(p.cmd.Dir) {
		t.Error("a sweep that stopped waiting took the folder from under its browser")
	}
	check(t, p.Close())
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
