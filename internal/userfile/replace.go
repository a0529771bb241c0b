package userfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// replace makes dir/name appear whole or not at all, and be on the disk when it returns. fill writes a new 0600 file;
// if it fails, an older file stays.
func replace(dir *os.Root, name string, fill func(*os.File) error) error {
	file, temp, err := createPartial(dir)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		_ = dir.Remove(temp)
		return err
	}
	if folder, err := dir.Open("."); err == nil {
		_ = folder.Sync() // some file systems cannot sync a folder
		folder.Close()
	}
	return nil
}

// replacePath is replace for a file whose folder is not open yet.
func replacePath(path string, fill func(*os.File) error) error {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return replace(dir, filepath.Base(path), fill)
}

// createPartial takes no part of the final name, which may be as long as the file system allows.
func createPartial(dir *os.Root) (file *os.File, name string, err error) {
	name = ".partial-" + rand.Text()[:8] + ".tmp"
	file, err = dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return file, name, err
}

// WriteIn makes dir/name appear whole or not at all, as a 0600 file. A link of that name is replaced, and not followed.
func WriteIn(dir *os.Root, name string, data []byte) error {
	return replace(dir, name, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// WriteProgram makes a program appear whole or not at all. A process that runs an older one there goes on with that.
func WriteProgram(path string, data []byte) error {
	return replacePath(path, func(file *os.File) error {
		_, err := file.Write(data)
		return errors.Join(err, file.Chmod(0o700))
	})
}
