// Package filelock gives one process the use of a file that is replaced whole, and so cannot carry a
// lock itself. It must never wait, or leave a file held after its holder has died.
package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// maxAttempts ends the search on a file system that gives one file changing identities.
const maxAttempts = 1000

// ErrHeld says that another holder has the file.
var ErrHeld = errors.New("it is in use")

// Lock is an flock on a hidden file beside the one that is held.
type Lock struct{ file *os.File }

// Take holds path, making its folder if need be.
func Take(path string) (*Lock, error) {
	dir, name := filepath.Split(path)
	if err := os.MkdirAll(filepath.Clean(dir), 0o700); err != nil {
		return nil, err
	}
	for range maxAttempts {
		file, err := os.OpenFile(dir+"."+name+".lock", os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
		if err != nil {
			return nil, err
		}
		var locked os.FileInfo
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			locked, err = file.Stat()
		}
		// The last holder may have removed the file between the open and the lock.
		if named, _ := os.Lstat(file.Name()); err == nil && os.SameFile(locked, named) {
			return &Lock{file}, nil
		}
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrHeld
		} else if err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its lock file keeps changing; use a folder on a local disk")
}

// Release must be called at most once.
func (l *Lock) Release() {
	_ = os.Remove(l.file.Name())
	l.file.Close()
}
