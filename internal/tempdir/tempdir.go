// Package tempdir gives a process a private temporary folder, and removes those that dead processes left. It must never
// remove one that is in use, is another user's, or is not Tabrein's.
package tempdir

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	scratchPrefix = "tabrein-"
	// scratchMark is a file that tells a scratch folder from anything else with such a name.
	scratchMark = ".scratch"
	// maxTempRoot leaves room in a socket address (104 bytes on macOS) for our folders and for
	// Chromium's org.chromium.Chromium.XXXXXX/SingletonSocket below them.
	maxTempRoot = 20

	// BrowserLockName is a file that a browser keeps locked in its subfolder, for as long as it runs.
	BrowserLockName = ".tabrein-browser"
	// browserWait is how long a sweep gives a dead process's browser to exit.
	browserWait = 2 * time.Second
)

// Dir is this process's private temporary folder. A lock on it, which the system drops however
// the process ends, tells others that it is in use.
type Dir struct {
	path  string
	close func() error
}

func tempRoot() string {
	root, err := filepath.Abs(os.TempDir())
	if err != nil || len(root) > maxTempRoot {
		return "/tmp"
	}
	return root
}

// Sweep removes the scratch folders that this user's dead processes left behind. Once ctx has ended
// it waits for no browser, but still removes the rest, so that a short-lived process tidies up too.
func Sweep(ctx context.Context) { sweep(ctx, tempRoot()) }

// New makes the folder.
func New() (*Dir, error) {
	held, err := makeScratch(tempRoot())
	if err != nil {
		return nil, fault.Errorf(fault.BrowserUnavailable, "A temporary folder could not be made: %v.", err).
			WithHint("Set TMPDIR to a writable folder whose path has at most %d bytes.", maxTempRoot)
	}
	return &Dir{path: held.Name(), close: sync.OnceValue(func() error {
		return errors.Join(removeScratch(held.Name()), held.Close())
	})}, nil
}

// Path is short enough for unix sockets below it.
func (d *Dir) Path() string { return d.path }

// Close removes the folder. It may be called again.
func (d *Dir) Close() error { return d.close() }

// makeScratch locks the folder before it marks it, and a sweep locks only marked folders, so a
// folder that is being made is never taken for a dead one.
func makeScratch(root string) (*os.File, error) {
	dir, err := os.MkdirTemp(root, scratchPrefix)
	if err != nil {
		return nil, err
	}
	held, err := userfile.LockDir(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	if err := os.WriteFile(filepath.Join(dir, scratchMark), nil, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir), held.Close())
	}
	return held, nil
}

// sweep is best effort: what it cannot remove stays marked for the next start.
func sweep(ctx context.Context, root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if !strings.HasPrefix(entry.Name(), scratchPrefix) || !isOurScratch(dir) {
			continue
		}
		if held, err := userfile.LockDir(dir); err == nil {
			if awaitBrowsers(ctx, dir) {
				_ = removeScratch(dir)
			}
			_ = held.Close()
		}
	}
}

// awaitBrowsers reports whether a dead process's browsers have exited too, waiting briefly. One that
// is still exiting would make its folders again, without the mark.
func awaitBrowsers(ctx context.Context, dir string) bool {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name(), BrowserLockName)
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		file, err := userfile.AwaitLockFile(ctx, path, browserWait)
		if userfile.Unlock(file); errors.Is(err, userfile.ErrLocked) || err != nil && ctx.Err() != nil {
			return false
		}
	}
	return true
}

func isOurScratch(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || userfile.Owner(info) != os.Geteuid() {
		return false
	}
	_, err = os.Lstat(filepath.Join(dir, scratchMark))
	return err == nil
}

// removeScratch removes the mark last, so that a removal cut short is finished by a later sweep.
func removeScratch(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.Name() != scratchMark {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
