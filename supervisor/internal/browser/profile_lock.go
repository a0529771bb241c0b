package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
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
	// maxHolder is how many bytes of a holder's description are read.
	maxHolder = 200
)

// profileLock is the exclusive use of a data folder.
type profileLock struct{ owner, browser *os.File }

// lockProfile takes dir for the named program, or says who has it.
func lockProfile(ctx context.Context, dir, label, program string) (_ *profileLock, err error) {
	l := &profileLock{}
	defer func() {
		if err != nil {
			l.release()
		}
	}()
	if l.owner, err = userfile.AwaitLockFile(ctx, filepath.Join(dir, ownerLockName), ownerWait); err == nil {
		_ = l.owner.Truncate(0)
		_, _ = fmt.Fprintf(l.owner, "%s (pid %d) since %s\n", program, os.Getpid(), time.Now().Format(time.DateTime))
		if l.browser, err = userfile.AwaitLockFile(ctx, filepath.Join(dir, browserLockName), orphanWait); errors.Is(err, userfile.ErrLocked) {
			return nil, errInUse(label, cmp.Or(runningBrowser(dir), orphan))
		}
	}
	switch {
	case errors.Is(err, userfile.ErrLocked):
		return nil, errInUse(label, readOwner(dir))
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, errUnusable(label, err)
	}
	if other := runningBrowser(dir); other != "" {
		return nil, errInUse(label, other)
	}
	return l, nil
}

const orphan = "a browser whose Tabrein has ended"

func errInUse(label, holder string) error {
	return fault.Errorf(fault.ProfileInUse, "%s is in use by %s.", label, holder).
		WithHint("Close it there, or use another profile. To share a sign-in, save it with tab_state and pass it as storage_state.")
}

func (l *profileLock) release() {
	userfile.Unlock(l.browser)
	userfile.Unlock(l.owner)
}

func readOwner(dir string) string {
	text := userfile.Head(filepath.Join(dir, ownerLockName), maxHolder)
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
	if userfile.IsLocked(filepath.Join(dir, ownerLockName)) {
		return readOwner(dir)
	}
	if other := runningBrowser(dir); other != "" || !userfile.IsLocked(filepath.Join(dir, browserLockName)) {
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
