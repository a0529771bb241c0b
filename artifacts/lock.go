package artifacts

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/tabrein/tabrein/internal/userfile"
)

// lock marks a session's folder as in use.
type lock struct {
	file *os.File
	info fs.FileInfo
}

// lockFolder fails at once if the folder is held, or was removed meanwhile.
func lockFolder(root *os.Root, name string) (*lock, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	l := &lock{file: file}
	if err = userfile.Lock(file); err == nil {
		l.info, err = file.Stat()
	}
	if err == nil && !l.covers(root.Lstat(name)) {
		err = fs.ErrNotExist
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

// covers reports whether the result of an Lstat is the locked folder.
func (l *lock) covers(info fs.FileInfo, err error) bool {
	return err == nil && os.SameFile(l.info, info)
}

func (l *lock) release() { userfile.Unlock(l.file) }
