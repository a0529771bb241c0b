// Package rewrite changes a file that its user also edits by hand. It must never leave half a file,
// replace a link by a copy, change a file's mode, or overwrite a change that it has noticed.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// maxLockWait is far more than a change takes: such a holder is stopped, or is not Tabrein.
	maxLockWait = 10 * time.Second
	lockPause   = 10 * time.Millisecond
)

// File replaces the file's content by what change makes of it. A missing file has nil content, and
// is made 0600 in 0700 folders. An error from change is returned as it is; others are an *fault.Error.
// After any error the old file is untouched.
func File(path string, maxBytes int64, change func(old []byte) ([]byte, error)) (changed bool, err error) {
	target, err := follow(path)
	if err != nil {
		return false, failed(path, err)
	}
	// The first try makes no folder for a change that will be refused.
	if _, err := os.Stat(filepath.Dir(target)); errors.Is(err, fs.ErrNotExist) {
		if fresh, err := change(nil); err != nil || fresh == nil {
			return false, err
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return false, failed(path, err)
		}
	}
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return false, failed(path, err)
	}
	defer folder.Close()
	if !lock(folder, maxLockWait) {
		return false, fault.Errorf(fault.InvalidArgument, "%s was not changed: another program has held a lock on its folder for %v.", path, maxLockWait).
			WithHint("Let that program finish, or end it, then try again.")
	}

	old, info, err := read(target, maxBytes)
	if err != nil {
		return false, failed(path, err)
	}
	fresh, err := change(old)
	if err != nil || bytes.Equal(fresh, old) {
		return false, err
	}
	if int64(len(fresh)) > maxBytes {
		return false, failed(path, tooLarge(maxBytes))
	}
	if err := replace(target, info, old, fresh); err != nil {
		return false, failed(path, err)
	}
	_ = folder.Sync() // some file systems cannot sync a folder
	return true, nil
}

// lock holds the folder, because the file is replaced, until it is closed. It reports false if another
// holder outlasts wait. Where locks do not work, the second read stands alone.
func lock(folder *os.File, wait time.Duration) bool {
	for deadline := time.Now().Add(wait); ; time.Sleep(lockPause) {
		if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			return true
		}
		if !time.Now().Before(deadline) {
			return false
		}
	}
}

// follow returns the file that a link leads to, as those who keep their dotfiles in a repository expect.
func follow(path string) (string, error) {
	if _, err := os.Readlink(path); err != nil {
		return path, nil //nolint:nilerr // it is no link
	}
	return filepath.EvalSymlinks(path)
}

func read(path string, maxBytes int64) ([]byte, fs.FileInfo, error) {
	// Opening it for writing respects a file that was made read-only, which a rename would not.
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is not a regular file")
	}
	if info.Size() > maxBytes {
		return nil, nil, tooLarge(maxBytes)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	return data, info, err
}

func replace(path string, info fs.FileInfo, old, fresh []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(fresh)
	if info != nil {
		// Only root can give a file away, and only root needs to.
		owner := info.Sys().(*syscall.Stat_t)
		_ = temp.Chown(int(owner.Uid), int(owner.Gid))
		err = errors.Join(err, temp.Chmod(info.Mode().Perm()))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if now, _, err := read(path, int64(len(old))); err != nil || !bytes.Equal(now, old) {
		return errors.New("another program has just changed it")
	}
	return os.Rename(temp.Name(), path)
}

func tooLarge(maxBytes int64) error {
	return fmt.Errorf("the limit of its size is %d KiB", maxBytes>>10)
}

func failed(path string, cause error) error {
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inner.Err
	}
	return fault.Errorf(fault.InvalidArgument, "%s was not changed: %v.", path, cause).
		WithHint("Check that you can write to it and to its folder, then try again.")
}
