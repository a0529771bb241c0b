package artifacts

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/userfile"
)

// minFreeBytes is the room below which a disk counts as full: a browser writes in pieces of about this size.
const minFreeBytes = 1 << 20

// CheckFree returns ErrFull if the disk that holds dir could not take n bytes, with some to spare.
func CheckFree(dir string, n int64) error {
	var disk unix.Statfs_t
	// Some file systems give no figures.
	if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return nil
	}
	if free := int64(disk.Bavail * uint64(disk.Bsize)); free < n+minFreeBytes {
		return fmt.Errorf("%w on the disk that holds %s: it is full, with %s free", ErrFull, dir, size(free))
	}
	return nil
}

// CheckRoom says why a browser, which does not tell, could not have written n bytes in dir. It
// writes a file, since only that shows a quota, a lack of inodes or a read-only disk.
func CheckRoom(dir string, n int64) error {
	if err := CheckFree(dir, n); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".partial-*.tmp")
	if err == nil {
		_, err = file.Write(make([]byte, minFreeBytes))
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", dir, userfile.Cause(err))
	}
	return nil
}
