package userfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	lockPoll = 10 * time.Millisecond
	// maxClaimAttempts ends the search on a file system that gives one file changing identities.
	maxClaimAttempts = 1000
)

var (
	// ErrLocked says that another holder has the file.
	ErrLocked = errors.New("it is in use")
	// errReplaced says that the last holder removed the file between the open and the lock.
	errReplaced = fmt.Errorf("%w", ErrLocked)
)

// flock never waits. The lock belongs to the open file, so a child that inherits the file holds it too, and the
// kernel drops it however the last of them ends.
func flock(file *os.File, how int) error {
	err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// Lock takes an open file or folder, until Unlock or until every process that has it open has closed it.
func Lock(file *os.File) error { return flock(file, syscall.LOCK_EX) }

// Unlock frees and closes a file, which may be nil. Closing alone leaves the lock with any child that inherited
// it, or that is between fork and exec.
func Unlock(file *os.File) {
	if file != nil {
		_ = flock(file, syscall.LOCK_UN)
		_ = file.Close()
	}
}

// LockFile opens and locks a file, which it makes 0600 if it is missing. It follows no symlink.
func LockFile(path string) (*os.File, error) {
	return openLocked(path, os.O_RDWR|os.O_CREATE, syscall.LOCK_EX)
}

// LockDir is LockFile for a folder that exists.
func LockDir(path string) (*os.File, error) {
	return openLocked(path, os.O_RDONLY|syscall.O_DIRECTORY, syscall.LOCK_EX)
}

// AwaitLockFile is LockFile, with some time for another holder to finish.
func AwaitLockFile(ctx context.Context, path string, wait time.Duration) (file *os.File, err error) {
	err = whileLocked(ctx, wait, func() error {
		file, err = LockFile(path)
		return err
	})
	return file, err
}

// IsLocked reports whether a file has a holder. It makes no file.
func IsLocked(path string) bool {
	file, err := openLocked(path, os.O_RDONLY, syscall.LOCK_SH)
	Unlock(file)
	return errors.Is(err, ErrLocked)
}

func openLocked(path string, flag, how int) (*os.File, error) {
	file, err := os.OpenFile(path, flag|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err = flock(file, how); err == nil {
		locked, _ := file.Stat()
		if named, _ := os.Lstat(path); os.SameFile(locked, named) {
			return file, nil
		}
		err = errReplaced
	}
	_ = file.Close()
	return nil, err
}

func whileLocked(ctx context.Context, wait time.Duration, try func() error) error {
	for deadline := time.Now().Add(wait); ; {
		if err := try(); !errors.Is(err, ErrLocked) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
}

// Claim is the use of a file that is replaced whole, and so cannot carry a lock itself. A hidden file beside it does.
type Claim struct{ file *os.File }

func claimPath(path string) string {
	dir, name := filepath.Split(path)
	return dir + "." + name + ".lock"
}

// TakeClaim claims path, making its folder if need be. It never waits.
func TakeClaim(path string) (*Claim, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	for range maxClaimAttempts {
		switch file, err := LockFile(claimPath(path)); {
		case err == nil:
			return &Claim{file}, nil
		case !errors.Is(err, errReplaced):
			return nil, err
		}
	}
	return nil, errors.New("its lock file keeps changing; use a folder on a local disk")
}

// IsClaimed reports whether anyone has a Claim on path.
func IsClaimed(path string) bool { return IsLocked(claimPath(path)) }

// Release must be called at most once.
func (c *Claim) Release() {
	_ = os.Remove(c.file.Name())
	Unlock(c.file)
}
