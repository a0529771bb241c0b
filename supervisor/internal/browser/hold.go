package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/fault"
)

// A data folder has two kernel locks. The owner's is this process's alone, and its file names the
// holder. The browser inherits the other, so that one lasts until the browser has exited too, even
// if we are killed. Whoever gets the first knows that the second is about to be freed.
const (
	ownerLockName   = ".tabrein-owner"
	browserLockName = ".tabrein-browser"

	// ownerWait outlasts the instant for which a listing takes the lock.
	ownerWait = 100 * time.Millisecond
	// orphanWait is how long a dead owner's browser is given to exit.
	orphanWait = saveGrace
	lockPoll   = 10 * time.Millisecond
	// maxHolder is how many bytes of a holder's description are read.
	maxHolder = 200
)

// holding is the exclusive use of a data folder.
type holding struct{ owner, browser *os.File }

var errHeld = errors.New("the lock is held")

// hold takes dir for the named program, or says who has it.
func hold(ctx context.Context, dir, label, program string) (_ *holding, err error) {
	h := &holding{}
	defer func() {
		if err != nil {
			h.release()
		}
	}()
	if h.owner, err = lockWithin(ctx, filepath.Join(dir, ownerLockName), ownerWait); err == nil {
		_ = h.owner.Truncate(0)
		_, _ = fmt.Fprintf(h.owner, "%s (pid %d) since %s\n", program, os.Getpid(), time.Now().Format(time.DateTime))
		if h.browser, err = lockWithin(ctx, filepath.Join(dir, browserLockName), orphanWait); errors.Is(err, errHeld) {
			return nil, errInUse(label, cmp.Or(runningBrowser(dir), orphan))
		}
	}
	switch {
	case errors.Is(err, errHeld):
		return nil, errInUse(label, readOwner(dir))
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, errUnusable(label, err)
	}
	if other := runningBrowser(dir); other != "" {
		return nil, errInUse(label, other)
	}
	return h, nil
}

const orphan = "a browser whose Tabrein has ended"

func errInUse(label, holder string) error {
	return fault.Errorf(fault.ProfileInUse, "%s is in use by %s.", label, holder).
		WithHint("Close it there, or use another profile. To share a sign-in, save it with tab_state and pass it as storage_state.")
}

func (h *holding) release() {
	unlock(h.browser)
	unlock(h.owner)
}

func unlock(file *os.File) {
	if file != nil {
		// Closing alone leaves the lock with any process that inherited it.
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
		_ = file.Close()
	}
}

func lockWithin(ctx context.Context, path string, wait time.Duration) (*os.File, error) {
	for deadline := time.Now().Add(wait); ; {
		file, err := lockFile(path, os.O_RDWR|os.O_CREATE, unix.LOCK_EX)
		if !errors.Is(err, errHeld) || time.Now().After(deadline) {
			return file, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
}

func lockFile(path string, flag, how int) (*os.File, error) {
	file, err := os.OpenFile(path, flag|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(file.Fd()), how|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		err = errHeld
	}
	if err == nil {
		// The profile may have been removed between the open and the lock.
		locked, _ := file.Stat()
		if named, _ := os.Lstat(path); !os.SameFile(locked, named) {
			err = errHeld
		}
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func readOwner(dir string) string {
	var text []byte
	if file, err := os.Open(filepath.Join(dir, ownerLockName)); err == nil {
		defer file.Close()
		text, _ = io.ReadAll(io.LimitReader(file, maxHolder))
	}
	line := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, string(text))
	return cmp.Or(line, "another Tabrein")
}

// holderOf describes who is using dir, or is empty.
func holderOf(dir string) string {
	isHeld := func(name string) bool {
		file, err := lockFile(filepath.Join(dir, name), os.O_RDONLY, unix.LOCK_SH)
		unlock(file)
		return errors.Is(err, errHeld)
	}
	if isHeld(ownerLockName) {
		return readOwner(dir)
	}
	if other := runningBrowser(dir); other != "" || !isHeld(browserLockName) {
		return other
	}
	return orphan
}

// runningBrowser describes a browser that has dir open without our locks, or is empty. A second
// one started there would open a tab in it and exit. The pid in SingletonLock proves nothing: pids
// are reused, and containers change their host's name.
func runningBrowser(dir string) string {
	// Every browser, the shell too, locks the local storage of each profile that it has open.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name(), "Local Storage/leveldb/LOCK"))
		if err != nil {
			continue
		}
		lock := unix.Flock_t{Type: unix.F_WRLCK}
		err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock)
		_ = file.Close()
		if err == nil && lock.Type != unix.F_UNLCK {
			return fmt.Sprintf("a running browser (pid %d)", lock.Pid)
		}
	}
	// A full browser listens here even with no profile open. Connecting asks nothing of it.
	socket, err := os.Readlink(filepath.Join(dir, "SingletonSocket"))
	if err != nil {
		return ""
	}
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return ""
	}
	_ = conn.Close()
	return "a running browser"
}

// removeSingleton removes the lock that a dead browser left, which the next one may refuse to break.
func removeSingleton(dir string) error {
	for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie"} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
