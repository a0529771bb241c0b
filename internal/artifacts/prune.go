package artifacts

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

const (
	// pruneSteps spaces out prunings, each of which walks the store: one runs
	// per 1/pruneSteps of MaxBytes written, and frees that much to spare. It is
	// also how far each other process can take the store past its limit unseen.
	pruneSteps = 16
	// pruneInterval lets a process that writes little still enforce MaxAge.
	pruneInterval = time.Hour
)

// reserve makes room for n bytes that are yet to be written, or fails.
func (s *Store) reserve(n int64) error {
	if n > s.limits.MaxBytes {
		return fmt.Errorf("%w for %d bytes: the artifact store holds at most %d; save something smaller", ErrFull, n, s.limits.MaxBytes)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	fits := func() bool { return s.measured+s.added+n <= s.limits.MaxBytes }
	if !fits() || s.pruneIsDue(n) {
		s.prune(n)
	}
	if !fits() {
		return fmt.Errorf("%w for %d bytes: open sessions fill the artifact store's %d; close one, or delete files in %s", ErrFull, n, s.limits.MaxBytes, s.dir)
	}
	s.added += n
	return nil
}

// record counts n bytes that are on the disk already.
func (s *Store) record(n int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.added += n
	if s.pruneIsDue(0) {
		s.prune(0)
	}
}

func (s *Store) pruneIsDue(n int64) bool {
	return s.added+n > s.limits.MaxBytes/pruneSteps || time.Since(s.pruned) > pruneInterval
}

// prune removes expired folders, then the oldest until there is room for n
// more bytes. What it cannot remove stays counted, so reserve reports it.
func (s *Store) prune(n int64) {
	root, err := s.openRoot()
	if err != nil {
		return // making a session's folder reports this
	}
	defer root.Close()
	folders, total := measure(root)
	target := s.limits.MaxBytes - n
	if total > target {
		target -= s.limits.MaxBytes / pruneSteps
	}
	for _, f := range folders {
		expired := time.Since(f.changed) > s.limits.MaxAge
		if (expired || total > target && f.bytes > 0) && removeUnheld(root, f.name) {
			total -= f.bytes
		}
	}
	s.pruned, s.measured, s.added = time.Now(), total, 0
}

type usage struct {
	name    string
	bytes   int64
	changed time.Time
}

// measure lists the session folders, oldest first. Files that vanish or cannot
// be read meanwhile are left out.
func measure(root *os.Root) (folders []usage, total int64) {
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if !entry.IsDir() || !isFolderName(entry.Name()) {
			continue
		}
		u := usage{name: entry.Name()}
		_ = fs.WalkDir(root.FS(), u.name, func(_ string, d fs.DirEntry, err error) error {
			if err == nil {
				u.add(d)
			}
			return nil
		})
		folders, total = append(folders, u), total+u.bytes
	}
	slices.SortStableFunc(folders, func(a, b usage) int { return a.changed.Compare(b.changed) })
	return folders, total
}

func (u *usage) add(d fs.DirEntry) {
	info, err := d.Info()
	if err != nil {
		return
	}
	if info.Mode().IsRegular() {
		u.bytes += info.Size()
	}
	if info.ModTime().After(u.changed) {
		u.changed = info.ModTime()
	}
}

func removeUnheld(root *os.Root, name string) bool {
	l, err := lockFolder(root, name)
	if err != nil {
		return false
	}
	defer l.release()
	return root.RemoveAll(name) == nil
}
