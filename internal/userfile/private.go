package userfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// CheckPrivate reports why WritePrivate would refuse path, so that long work can fail before it starts.
// It leaves nothing behind.
func CheckPrivate(path string) error {
	dir, name, err := splitPrivate(path)
	if err != nil {
		return err
	}
	// A missing folder will be made, private, in the nearest one that exists.
	missing := false
	for ; ; dir, missing = filepath.Dir(dir), true {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	// With the final dot, a FIFO in the folder's place fails instead of blocking.
	root, err := os.OpenRoot(dir + "/.")
	if err != nil {
		return refuse(path, err)
	}
	defer root.Close()
	if !missing {
		if err := checkPlace(root, name, os.Geteuid()); err != nil {
			return refuse(path, err)
		}
	}
	file, temp, err := createPartial(root)
	if err != nil {
		return refuse(path, err)
	}
	return errors.Join(file.Close(), root.Remove(temp))
}

// WritePrivate saves data as a 0600 file at a path that the user named, making missing folders 0700.
// The file appears whole or not at all, and is on the disk when this returns. It replaces a regular
// file of the user's own, and refuses a symlink, another user's file and a folder that others can write.
func WritePrivate(path string, data []byte) error {
	return StreamPrivate(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// StreamPrivate is WritePrivate for content too large to hold. If write fails, an older file stays.
func StreamPrivate(path string, write func(io.Writer) error) error {
	dir, name, err := splitPrivate(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return refuse(path, err)
	}
	// Every later step uses the folder that was checked, even if its name is given to another.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return refuse(path, err)
	}
	defer root.Close()
	if err := checkPlace(root, name, os.Geteuid()); err != nil {
		return refuse(path, err)
	}
	err = replace(root, name, func(file *os.File) error {
		buffered := bufio.NewWriter(file)
		if err := write(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if err != nil {
		return refuse(path, err)
	}
	return nil
}

func splitPrivate(path string) (dir, name string, err error) {
	if path == "" || strings.HasSuffix(path, "/") {
		return "", "", fmt.Errorf("cannot write %q: it names no file; give a file's path", path)
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", "", refuse(path, err)
	}
	return filepath.Dir(abs), filepath.Base(abs), nil
}

// unsafePlace is a refusal that ends in its own next step.
type unsafePlace string

func (u unsafePlace) Error() string { return string(u) }

// checkPlace refuses a name that someone but uid could have prepared, or could swap afterwards.
func checkPlace(root *os.Root, name string, uid int) error {
	folder, err := root.Stat(".")
	if err != nil {
		return err
	}
	if !othersKeptOut(folder) {
		return unsafePlace("others can write to its folder; run chmod go-w on the folder, or name a new subfolder of it")
	}
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		return unsafePlace("it is a symlink; name the real file, or remove the link")
	case !info.Mode().IsRegular():
		return unsafePlace("it is a folder or a device; give a file's path")
	case Owner(info) != uid:
		return unsafePlace("it belongs to another user; choose another name")
	}
	return nil
}

// othersKeptOut accepts a folder that its group may write only if that is the user's private group,
// known by having the user's own number. Systems with such groups make every folder 0775.
func othersKeptOut(folder fs.FileInfo) bool {
	stat, mode := folder.Sys().(*syscall.Stat_t), folder.Mode().Perm()
	private := int(stat.Gid) == os.Getegid() && os.Getegid() == os.Geteuid() && stat.Gid != 0
	return mode&0o002 == 0 && (mode&0o020 == 0 || private)
}

func refuse(path string, err error) error {
	if _, ok := errors.AsType[unsafePlace](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if IsDiskFull(err) {
		return fmt.Errorf("cannot write %s: no room on its disk; free some space and try again", path)
	}
	return fmt.Errorf("cannot write %s: %w; choose a place that you can write to", path, Cause(err))
}
