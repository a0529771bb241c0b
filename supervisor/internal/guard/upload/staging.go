package upload

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/debuglog"
)

const (
	// maxStagedBytes bounds a session's uploads together. Each copy stays until the session ends,
	// because the browser reads a file only when the page sends it.
	maxStagedBytes = 1 << 30
	// maxStagedFiles bounds their number, since each takes a folder however small it is.
	maxStagedFiles = 10_000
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
	bytes int64
}

// Add checks the file that a caller names, and returns the path of its copy.
func (s *Staging) Add(r Rules, name string) (path string, size int64, err error) {
	file, err := r.open(name)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	if path, err = s.copy(file); err != nil {
		return "", 0, err
	}
	// The copy is what the page gets, and nobody can change it meanwhile.
	data, err := os.ReadFile(path)
	if err != nil {
		return "", 0, notStaged(err)
	}
	if debuglog.IsLog(data) {
		return "", 0, deny(file.Name(), "is a debug log of Tabrein's")
	}
	return path, int64(len(data)), r.refuseKeys(file.Name(), data)
}

// copy puts the file under its own name, into a folder to itself.
func (s *Staging) copy(file *os.File) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var total int64
	for _, c := range s.copies {
		total += c.bytes
	}
	if total >= maxStagedBytes || len(s.copies) >= maxStagedFiles || s.removed {
		return "", fault.Errorf(fault.LimitExceeded, "The session takes no more uploads; its limit is %d MiB in %d files.",
			maxStagedBytes>>20, maxStagedFiles).WithHint("Open a new session.")
	}
	dir, err := os.MkdirTemp(s.Dir, "upload")
	if err != nil {
		return "", notStaged(err)
	}
	path := filepath.Join(dir, filepath.Base(file.Name()))
	size, err := copyTo(path, file)
	s.copies = append(s.copies, stagedCopy{dir, size})
	switch {
	case err != nil:
		return "", notStaged(err)
	case size > maxUploadBytes:
		return "", tooLarge(file.Name())
	}
	return path, nil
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
