package artifacts

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/userfile"
)

// File is a file in a session's folder.
type File struct {
	Path     string    `json:"path"`
	Kind     Kind      `json:"kind"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
	InUse    bool      `json:"in_use"`
}

// contents is a session's folder. The paths of its files start at the store.
type contents struct {
	name  string
	files []File
}

// scan lists the session folders. Files that vanish or cannot be read meanwhile are left out.
func scan(root *os.Root) (folders []contents) {
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if !entry.IsDir() || !isFolderName(entry.Name()) {
			continue
		}
		c := contents{name: entry.Name()}
		_ = fs.WalkDir(root.FS(), c.name, func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return nil
			}
			if info, err := d.Info(); err == nil {
				c.files = append(c.files, File{Path: name, Kind: kindOf(name[len(c.name)+1:]), Bytes: info.Size(), Modified: info.ModTime()})
			}
			return nil
		})
		folders = append(folders, c)
	}
	return folders
}

// Files lists what the store holds, the oldest session first.
func (s *Store) Files() (files []File, err error) {
	if _, err := os.Lstat(s.dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	root, err := s.openRoot()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, c := range scan(root) {
		l, err := lockFolder(root, c.name)
		if err == nil {
			l.release()
		}
		for _, f := range c.files {
			f.Path, f.InUse = filepath.Join(s.dir, f.Path), err != nil
			files = append(files, f)
		}
	}
	return files, nil
}

// Session is a session's folder.
type Session struct {
	// ID is the random part of its name, in lower case.
	ID, Label, Path string
	Started         time.Time
}

// InUse reports whether a session has the folder now.
func (s Session) InUse() bool { return userfile.IsLocked(s.Path) }

// Sessions lists the store's folders, the oldest first, without looking into them.
func (s *Store) Sessions() (sessions []Session, err error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if parts := strings.Split(entry.Name(), "_"); entry.IsDir() && isFolderName(entry.Name()) {
			started, _ := time.Parse(stampLayout, parts[0])
			sessions = append(sessions, Session{strings.ToLower(parts[2]), parts[1], filepath.Join(s.dir, entry.Name()), started})
		}
	}
	return sessions, err
}

// Remove deletes one of Files, or fails with userfile.ErrLocked if a session has its folder by now.
func (s *Store) Remove(f File) error {
	name, inside := strings.CutPrefix(f.Path, s.dir+"/")
	folder, _, _ := strings.Cut(path.Clean(name), "/")
	if !inside || !isFolderName(folder) {
		return fs.ErrNotExist
	}
	root, err := s.openRoot()
	if err != nil {
		return err
	}
	defer root.Close()
	_, err = removeUnheld(root, folder, []File{{Path: name}})
	return err
}

// removeUnheld deletes files of a folder that no session has, and then what is empty.
func removeUnheld(root *os.Root, folder string, files []File) (removed []File, err error) {
	l, err := lockFolder(root, folder)
	if err != nil {
		return nil, err
	}
	defer l.release()
	// Remove fails on a folder with something in it, which is what keeps the rest.
	dirs := []string{path.Join(folder, IncomingDir), folder}
	for _, f := range files {
		if failed := root.Remove(f.Path); failed != nil && !errors.Is(failed, fs.ErrNotExist) {
			err = failed
			continue
		}
		removed = append(removed, f)
		for dir := path.Dir(f.Path); dir != folder && dir != "." && !slices.Contains(dirs, dir); dir = path.Dir(dir) {
			dirs = slices.Insert(dirs, len(dirs)-1, dir)
		}
	}
	for _, dir := range dirs {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir)
		}
	}
	return removed, err
}
