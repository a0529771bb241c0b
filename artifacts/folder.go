package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// maxCreateAttempts bounds how often a new folder may be lost to another
// process's pruning, in the moment before it is locked.
const maxCreateAttempts = 3

// Folder is one session's folder. It is safe for concurrent use. Every name
// given to it is untrusted, and is reduced to one harmless path element.
type Folder struct {
	store *Store
	label string

	mu     sync.Mutex
	closed bool
	path   string
	root   *os.Root // nil until first use
	lock   *lock
	logs   map[string]*logFile
}

// Folder returns a new folder, made on first use and safe from pruning until
// Close. The label, which may be any text, becomes part of its name.
func (s *Store) Folder(label string) *Folder { return &Folder{store: s, label: label} }

// ensure makes the folder on first use, and a new one if someone deleted it.
func (f *Folder) ensure() error {
	if f.closed {
		return ErrClosed
	}
	if f.root != nil {
		if f.lock.covers(os.Lstat(f.path)) {
			return nil
		}
		_ = f.release() // its logs are gone with it
	}
	store, err := f.store.openRoot()
	if err != nil {
		return err
	}
	defer store.Close()
	f.store.record(0)
	for range maxCreateAttempts {
		if err = f.create(store); err == nil {
			return nil
		}
	}
	return f.store.explain("make the session's folder", err)
}

func (f *Folder) create(store *os.Root) error {
	name := folderName(f.label)
	if err := store.Mkdir(name, 0o700); err != nil {
		return err
	}
	l, err := lockFolder(store, name)
	if err != nil {
		_ = store.Remove(name)
		return err
	}
	root, err := store.OpenRoot(name)
	if err != nil {
		l.release()
		return err
	}
	f.path, f.root, f.lock, f.logs = filepath.Join(f.store.dir, name), root, l, map[string]*logFile{}
	return nil
}

// Write saves data as a new file, which appears whole or not at all. A taken
// name gets -2, -3… before its extension. The error is ErrFull if the disk is
// full, or the store is. The name decides its Kind, and so whether it expires.
func (f *Folder) Write(name string, data []byte) (absPath string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.ensure(); err != nil {
		return "", err
	}
	name = safeName(name)
	if err := f.store.reserve(kindOf(name), int64(len(data))); err != nil {
		return "", fmt.Errorf("cannot save %s: %w", name, err)
	}
	file, temp, err := f.createFile(".partial.tmp") // no safe name starts with a dot
	if err != nil {
		return "", f.store.explain("save "+name, err)
	}
	_, err = f.store.write(file, data)
	if err = errors.Join(err, file.Close()); err == nil {
		absPath, err = f.move(temp, ".", name)
	}
	if err != nil {
		_ = f.root.Remove(temp)
		return "", f.store.explain("save "+name, err)
	}
	return absPath, nil
}

// createFile makes a file under a free name. O_EXCL never follows a symlink.
func (f *Folder) createFile(name string) (file *os.File, used string, err error) {
	if used, err = freeName(f.root, ".", name); err == nil {
		file, err = f.root.OpenFile(used, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600)
	}
	return file, used, err
}

func (f *Folder) move(from, dir, name string) (absPath string, err error) {
	to, err := freeName(f.root, dir, name)
	if err != nil {
		return "", err
	}
	return filepath.Join(f.path, to), f.root.Rename(from, to)
}

// Dir returns a 0700 subfolder, making it if need be. The empty name is the
// folder itself.
func (f *Folder) Dir(name string) (absPath string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.ensure(); err != nil {
		return "", err
	}
	if name, err = f.subfolder(name); err != nil {
		return "", err
	}
	return filepath.Join(f.path, name), nil
}

func (f *Folder) subfolder(name string) (string, error) {
	if name == "" || name == "." {
		return ".", nil
	}
	name = safeName(name)
	if err := f.root.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", f.store.explain("make the folder "+name, err)
	}
	if info, err := f.root.Lstat(name); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is a file or a symlink, not a folder; move it away", filepath.Join(f.path, name))
	}
	return name, nil
}

// Adopt moves a regular file that lies inside the folder to subdir/name, makes
// it 0600, and never overwrites. A full store refuses it, and leaves it where it is.
func (f *Folder) Adopt(srcAbsPath, subdir, name string) (absPath string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.ensure(); err != nil {
		return "", err
	}
	src, size, ok := f.ownFile(srcAbsPath)
	if !ok {
		return "", fmt.Errorf("cannot keep %q: it is missing, a link, or not a regular file inside %s; save it there again", srcAbsPath, f.path)
	}
	if subdir, err = f.subfolder(subdir); err != nil {
		return "", err
	}
	name = safeName(name)
	if err := f.store.reserve(kindOf(filepath.Join(subdir, name)), size); err != nil {
		return "", fmt.Errorf("cannot keep it: %w", err)
	}
	if err = f.root.Chmod(src, 0o600); err == nil {
		absPath, err = f.move(src, subdir, name)
	}
	if err != nil {
		return "", f.store.explain("keep "+name, err)
	}
	return absPath, nil
}

// ownFile finds a regular file that no link leads to or from.
func (f *Folder) ownFile(absPath string) (rel string, size int64, ok bool) {
	rel, err := filepath.Rel(f.path, absPath)
	if err != nil || !filepath.IsLocal(rel) {
		return "", 0, false
	}
	// os.Root follows symlinks that stay inside it.
	for dir := filepath.Dir(rel); dir != "."; dir = filepath.Dir(dir) {
		if info, err := f.root.Lstat(dir); err != nil || !info.IsDir() {
			return "", 0, false
		}
	}
	info, err := f.root.Lstat(rel)
	if err != nil || !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink != 1 {
		return "", 0, false
	}
	return rel, info.Size(), true
}

// Close leaves the files to the store's limits, and removes empty subfolders
// and then the folder if it is empty. It may be called again.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	if f.root == nil {
		return nil
	}
	// Remove fails on a folder with something in it, which is what keeps files.
	entries, _ := fs.ReadDir(f.root.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			_ = f.root.Remove(entry.Name())
		}
	}
	if f.lock.covers(os.Lstat(f.path)) {
		_ = os.Remove(f.path)
	}
	if err := f.release(); err != nil {
		return f.store.explain("finish the session's log", err)
	}
	return nil
}

func (f *Folder) release() (err error) {
	for _, l := range f.logs {
		if l.file != nil {
			err = errors.Join(err, l.file.Close())
		}
	}
	f.lock.release()
	f.root.Close()
	f.root, f.lock, f.logs = nil, nil, nil
	return err
}
