package userfile

import (
	"bytes"
	"context"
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

// maxLockWait is far more than a change takes: such a holder is stopped, or is not Tabrein.
const maxLockWait = 10 * time.Second

// Edit replaces the content of a file that its user also edits by hand by what change makes of it. It keeps a link, the
// file's mode and any change that it notices meanwhile. A missing file has nil content, and is made 0600 in 0700 folders.
// An error from change is returned as it is; others are a *fault.Error. After any error the old file is untouched.
func Edit(path string, maxBytes int64, change func(old []byte) ([]byte, error)) (changed bool, err error) {
	target, err := follow(path)
	if err != nil {
		return false, notChanged(path, err)
	}
	// The first try makes no folder for a change that will be refused.
	if _, err := os.Stat(filepath.Dir(target)); errors.Is(err, fs.ErrNotExist) {
		if fresh, err := change(nil); err != nil || fresh == nil {
			return false, err
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return false, notChanged(path, err)
		}
	}
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return false, notChanged(path, err)
	}
	defer Unlock(folder)
	if !lockFolder(folder, maxLockWait) {
		return false, fault.Errorf(fault.InvalidArgument,
			"%s was not changed: another program has held a lock on its folder for %v.", path, maxLockWait).
			WithHint("Let that program finish, or end it, then try again.")
	}

	old, info, err := readForEdit(target, maxBytes)
	if err != nil {
		return false, notChanged(path, err)
	}
	fresh, err := change(old)
	if err != nil || bytes.Equal(fresh, old) {
		return false, err
	}
	if int64(len(fresh)) > maxBytes {
		return false, notChanged(path, tooLarge(maxBytes))
	}
	if err := swap(target, info, old, fresh); err != nil {
		return false, notChanged(path, err)
	}
	return true, nil
}

// lockFolder stands in for a lock on the file, which is replaced. It reports false if another holder outlasts wait.
// Where locks do not work, swap's second read stands alone.
func lockFolder(folder *os.File, wait time.Duration) bool {
	return !errors.Is(whileLocked(context.Background(), wait, func() error { return Lock(folder) }), ErrLocked)
}

// follow returns the file that a link leads to, as those who keep their dotfiles in a repository expect.
func follow(path string) (string, error) {
	if _, err := os.Readlink(path); err != nil {
		return path, nil //nolint:nilerr // it is no link
	}
	return filepath.EvalSymlinks(path)
}

func readForEdit(path string, maxBytes int64) ([]byte, fs.FileInfo, error) {
	// Opening it for writing respects a file that was made read-only, which a rename would not.
	file, err := open(path, os.O_RDWR)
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

// swap puts fresh in the place of old, with the owner and mode of info if there was a file.
func swap(path string, info fs.FileInfo, old, fresh []byte) error {
	return replacePath(path, func(file *os.File) error {
		_, err := file.Write(fresh)
		if info != nil {
			// Only root can give a file away, and only root needs to.
			_ = file.Chown(Owner(info), int(info.Sys().(*syscall.Stat_t).Gid))
			err = errors.Join(err, file.Chmod(info.Mode().Perm()))
		}
		// The slow step comes first, so that the second read is just before the rename.
		if err := errors.Join(err, file.Sync()); err != nil {
			return err
		}
		if now, _, err := readForEdit(path, int64(len(old))); err != nil || !bytes.Equal(now, old) {
			return errors.New("another program has just changed it")
		}
		return nil
	})
}

func tooLarge(maxBytes int64) error {
	return fmt.Errorf("the limit of its size is %d KiB", maxBytes>>10)
}

func notChanged(path string, err error) error {
	return fault.Errorf(fault.InvalidArgument, "%s was not changed: %v.", path, Cause(err)).
		WithHint("Check that you can write to it and to its folder, then try again.")
}
