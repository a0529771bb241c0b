package ipc

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// pathOfProgram returns the path of an open program or, if that now names another file, of a private
// copy, which release removes. It serves where an open file cannot be run.
func pathOfProgram(file *os.File) (path string, release func(), err error) {
	held, err := file.Stat()
	if err != nil {
		return "", nil, err
	}
	if named, _ := os.Stat(file.Name()); os.SameFile(held, named) {
		return file.Name(), func() {}, nil
	}
	dir, err := os.MkdirTemp("", "tabrein-program-")
	if err != nil {
		return "", nil, err
	}
	path, release = filepath.Join(dir, filepath.Base(file.Name())), func() { _ = os.RemoveAll(dir) }
	// A child that was forked meanwhile would hold the copy open for writing, and so keep it from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	copied, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err == nil {
		_, err = io.Copy(copied, io.NewSectionReader(file, 0, held.Size()))
		err = errors.Join(err, copied.Close())
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return path, release, nil
}
