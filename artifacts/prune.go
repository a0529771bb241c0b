package artifacts

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// pruneSteps spaces out prunings, each of which walks the store: one runs per 1/pruneSteps of
	// MaxBytes written, and frees as large a share to spare. Files that expire have that much however many
	// others there are, so a full store still takes evidence.
	pruneSteps = 16
	// pruneInterval lets a process that writes little still enforce MaxAge.
	pruneInterval = time.Hour
)

// usage is the bytes of the files that stay, and of those that expire. Temporary ones count for neither.
type usage struct{ saved, expiring int64 }

func (u *usage) add(kind Kind, n int64) {
	switch {
	case !kind.Expires():
		u.saved += n
	case kind != Temporary:
		u.expiring += n
	}
}

// roomToExpire is how many bytes the files that expire may have, beside saved ones.
func (s *Store) roomToExpire(saved int64) int64 {
	return max(s.limits.MaxBytes-saved, s.limits.MaxBytes/pruneSteps)
}

// reserve makes room for a new file of n bytes, or fails.
func (s *Store) reserve(kind Kind, n int64) error {
	if n > s.limits.MaxBytes {
		return fmt.Errorf("%w for %s: the state folder holds at most %s; save something smaller", ErrFull, size(n), size(s.limits.MaxBytes))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	fits := func() bool {
		if kind.Expires() {
			return kind == Temporary || s.used.expiring+n <= s.roomToExpire(s.used.saved)
		}
		return s.used.saved+n <= s.limits.MaxBytes
	}
	// Nothing takes back a saved file that was one too many, so other processes' are counted first.
	if !kind.Expires() || !fits() || s.pruneIsDue(n) {
		s.prune(kind, n)
	}
	if !fits() {
		const next = "remove some with `tabrein prune`"
		if kind.Expires() {
			return fmt.Errorf("%w for %s: saved files and open sessions fill %s; close a session, or %s", ErrFull, size(n), s.dir, next)
		}
		return fmt.Errorf("%w for %s: downloads and other saved files take %s of the %s that %s may hold; %s",
			ErrFull, size(n), size(s.used.saved), size(s.limits.MaxBytes), s.dir, next)
	}
	s.used.add(kind, n)
	s.added += n
	return nil
}

func size(n int64) string { return humanize.IBytes(uint64(n)) }

// record counts n bytes of a log that are on the disk already.
func (s *Store) record(n int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used.add(Logs, n)
	if s.added += n; s.pruneIsDue(0) {
		s.prune(Logs, 0)
	}
}

func (s *Store) pruneIsDue(n int64) bool {
	return s.added+n > s.limits.MaxBytes/pruneSteps || time.Since(s.pruned) > pruneInterval
}

// expiring is the part of a session's folder that may go unasked.
type expiring struct {
	contents
	changed time.Time
}

// prune removes what has expired, then the oldest sessions' files that expire until there is room
// for n more bytes of the kind. What it cannot remove stays counted, so reserve reports it.
func (s *Store) prune(kind Kind, n int64) {
	root, err := s.openRoot()
	if err != nil {
		return // making a session's folder reports this
	}
	defer root.Close()
	var used usage
	var folders []expiring
	for _, c := range scan(root) {
		e := expiring{contents: contents{name: c.name}}
		for _, f := range c.files {
			if used.add(f.Kind, f.Bytes); f.Kind.Expires() {
				e.files = append(e.files, f)
				if f.Modified.After(e.changed) {
					e.changed = f.Modified
				}
			}
		}
		// A killed process leaves an empty folder.
		if len(c.files) == 0 {
			if info, err := root.Lstat(c.name); err == nil {
				e.changed = info.ModTime()
			}
		}
		if !e.changed.IsZero() {
			folders = append(folders, e)
		}
	}
	slices.SortStableFunc(folders, func(a, b expiring) int { return a.changed.Compare(b.changed) })

	var coming usage
	if kind.Expires() || used.saved+n <= s.limits.MaxBytes {
		coming.add(kind, n)
	}
	target := s.roomToExpire(used.saved+coming.saved) - coming.expiring
	if used.expiring > target {
		target -= target / pruneSteps
	}
	for _, e := range folders {
		if time.Since(e.changed) <= s.limits.MaxAge && (used.expiring <= target || len(e.files) == 0) {
			if e.files = slices.DeleteFunc(e.files, func(f File) bool { return f.Kind != Temporary }); len(e.files) == 0 {
				continue
			}
		}
		removed, _ := removeUnheld(root, e.name, e.files)
		for _, f := range removed {
			used.add(f.Kind, -f.Bytes)
		}
	}
	s.pruned, s.used, s.added = time.Now(), used, 0
}
