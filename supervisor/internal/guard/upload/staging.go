package upload

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// maxStagedBytes bounds a session's uploads together. Each copy stays until the session ends,
	// because the browser reads a file only when the page sends it.
	maxStagedBytes = 1 << 30
	// maxStagedFiles bounds their number, since each takes a folder however small it is.
	maxStagedFiles = 10_000
	// maxFolderEntries bounds the files and folders under one that is uploaded.
	maxFolderEntries = 2000
)

// Staging holds private copies of uploads, so that the file checked is the file sent.
type Staging struct {
	Dir string

	mu      sync.Mutex
	copies  []stagedCopy
	removed bool
}

type stagedCopy struct {
	dir   string
	files int
	bytes int64
}

// Staged is the copy of a file or folder.
type Staged struct {
	Path string
	// Sizes has each copied file, by its path.
	Sizes map[string]int64
	// Hidden are the entries of a folder that were left out.
	Hidden []string
}

// Add checks the file or folder that a caller names, and copies it. Each file of a folder is checked as if it had been named.
func (s *Staging) Add(r Rules, name string) (Staged, error) {
	file, err := r.open(name)
	if err != nil {
		return Staged{}, err
	}
	defer file.Close()
	dir, err := s.newFolder()
	if err != nil {
		return Staged{}, err
	}
	c := copier{staging: s, rules: r, Staged: Staged{Path: filepath.Join(dir, filepath.Base(file.Name())), Sizes: map[string]int64{}}}
	if err = c.copy(file, c.Path); err == nil && len(c.Sizes) == 0 {
		err = fault.Errorf(fault.InvalidArgument, "%.500q has no file to upload.", file.Name()).WithHint("Name a folder with files.")
	}
	return c.Staged, err
}

// copier copies one upload.
type copier struct {
	Staged
	staging *Staging
	rules   Rules
	entries int
}

func (c *copier) copy(file *os.File, to string) error {
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return c.copyFolder(file, to)
	}
	size, err := copyTo(to, file)
	if err != nil {
		return notStaged(err)
	} else if size > maxUploadBytes {
		return tooLarge(file.Name())
	}
	if err := c.staging.count(size); err != nil {
		return err
	}
	// The copy is what the page gets, and nobody can change it meanwhile.
	data, err := os.ReadFile(to)
	if err != nil {
		return notStaged(err)
	}
	c.Sizes[to] = size
	return c.rules.judgeContent(file.Name(), data)
}

func (c *copier) copyFolder(folder *os.File, to string) error {
	entries, err := folder.ReadDir(maxFolderEntries + 1)
	if c.entries += len(entries); c.entries > maxFolderEntries {
		return fault.Errorf(fault.LimitExceeded, "The folder has over %d files and folders.", maxFolderEntries).
			WithHint("Upload a smaller folder.")
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = os.Mkdir(to, 0o700)
	}
	if err != nil {
		return notStaged(err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder.Name(), entry.Name())
		if isHidden(entry.Name(), entry.IsDir()) && c.rules.namedFile(path) == "" {
			c.Hidden = append(c.Hidden, path)
			continue
		}
		file, err := c.rules.open(path)
		if err != nil {
			return err
		}
		err = c.copy(file, filepath.Join(to, entry.Name()))
		if _ = file.Close(); err != nil {
			return err
		}
	}
	return nil
}

// newFolder makes the place for an upload, which keeps its own name there.
func (s *Staging) newFolder() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isFull() {
		return "", errFull()
	}
	dir, err := os.MkdirTemp(s.Dir, "upload")
	if err != nil {
		return "", notStaged(err)
	}
	s.copies = append(s.copies, stagedCopy{dir: dir})
	return dir, nil
}

// count adds a file to the latest upload.
func (s *Staging) count(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isFull() {
		return errFull()
	}
	latest := &s.copies[len(s.copies)-1]
	latest.files, latest.bytes = latest.files+1, latest.bytes+size
	return nil
}

func (s *Staging) isFull() bool {
	var total stagedCopy
	for _, c := range s.copies {
		total.files, total.bytes = total.files+c.files, total.bytes+c.bytes
	}
	return total.bytes >= maxStagedBytes || total.files >= maxStagedFiles || s.removed
}

func errFull() error {
	return fault.Errorf(fault.LimitExceeded, "The session takes no more uploads; its limit is %d MiB in %d files.",
		maxStagedBytes>>20, maxStagedFiles).WithHint("Open a new session.")
}

func copyTo(path string, file *os.File) (int64, error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(out, io.LimitReader(file, maxUploadBytes+1))
	if err = errors.Join(err, out.Close()); err != nil {
		return size, err
	}
	// A page sees the file's lastModified.
	info, err := file.Stat()
	if err != nil {
		return size, err
	}
	return size, os.Chtimes(path, info.ModTime(), info.ModTime())
}

func notStaged(err error) error {
	return fault.Errorf(fault.ActionFailed, "The file could not be copied for the browser: %v.", err).
		WithHint("Free some space in the temporary folder.")
}

// Mark returns a function that removes the copies made from now on, for a batch that is refused.
func (s *Staging) Mark() (undo func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := len(s.copies)
	return func() { s.keepFirst(count) }
}

// Remove deletes every copy, and takes no more.
func (s *Staging) Remove() {
	s.mu.Lock()
	s.removed = true
	s.mu.Unlock()
	s.keepFirst(0)
}

func (s *Staging) keepFirst(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	count = min(count, len(s.copies))
	for _, c := range s.copies[count:] {
		_ = os.RemoveAll(c.dir)
	}
	s.copies = s.copies[:count]
}
