package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// IsHeld reports whether path has a holder. It makes no file.
func IsHeld(path string) bool {
	dir, name := filepath.Split(path)
	file, err := os.OpenFile(dir+"."+name+".lock", os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
