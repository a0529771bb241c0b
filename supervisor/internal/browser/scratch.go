package browser

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	scratchPrefix = "tabrein-"
	// scratchMark is a file that tells a scratch folder from anything else with such a name.
	scratchMark = ".scratch"
	// maxTempRoot leaves room in a socket address (104 bytes on macOS) for our folders and for
	// Chromium's org.chromium.Chromium.XXXXXX/SingletonSocket below them.
	maxTempRoot = 20
)

// Scratch is this process's private temporary folder. A lock on it, which the system drops however
// the process ends, tells others that it is in use.
type Scratch struct {
	dir   string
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

// NewScratch makes the folder.
func NewScratch() (*Scratch, error) {
	held, err := makeScratch(tempRoot())
	if err != nil {
		return nil, fault.Errorf(fault.BrowserUnavailable, "A temporary folder could not be made: %v.", err).
			WithHint("Set TMPDIR to a writable folder whose path has at most %d bytes.", maxTempRoot)
	}
	return &Scratch{dir: held.Name(), close: sync.OnceValue(func() error {
		return errors.Join(removeScratch(held.Name()), held.Close())
	})}, nil
}

// Dir is the folder's path, short enough for unix sockets below it.
func (s *Scratch) Dir() string { return s.dir }

// Close removes the folder. It may be called again.
func (s *Scratch) Close() error { return s.close() }

// makeScratch locks the folder before it marks it, and a sweep locks only marked folders, so a
// folder that is being made is never taken for a dead one.
func makeScratch(root string) (*os.File, error) {
	dir, err := os.MkdirTemp(root, scratchPrefix)
	if err != nil {
		return nil, err
	}
	held, err := lockDir(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	if err := os.WriteFile(filepath.Join(dir, scratchMark), nil, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir), held.Close())
	}
	return held, nil
}

func lockDir(dir string) (*os.File, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return f, nil
}

// sweep is best effort: what it cannot remove stays marked for the next start.
func sweep(ctx context.Context, root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if !strings.HasPrefix(entry.Name(), scratchPrefix) || !isOurScratch(dir) {
			continue
		}
		if held, err := lockDir(dir); err == nil {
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
		path := filepath.Join(dir, entry.Name(), browserLockName)
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		file, err := lockWithin(ctx, path, drainTimeout)
		if unlock(file); errors.Is(err, errHeld) || err != nil && ctx.Err() != nil {
			return false
		}
	}
	return true
}

func isOurScratch(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return false
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() {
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
