// Package artifacts keeps what sessions produce: 0600 files in 0700 folders,
// in a store with a size and an age limit. It must never write through a
// symlink, overwrite a file, remove one that is in use or not its own, or remove
// unasked what a user asked to save.
//
// It is no public API: its names may change.
package artifacts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/userfile"
)

// The limits that a zero field of Limits stands for.
const (
	DefaultMaxBytes = 1 << 30
	DefaultMaxAge   = 7 * 24 * time.Hour
)

var (
	// ErrFull marks a write for which the disk or the store has no room.
	ErrFull = errors.New("no room")
	// ErrClosed is returned by a Folder after Close.
	ErrClosed = errors.New("the session's folder is closed; open a new session")
)

// Limits bound a store. MaxAge is for the kinds that expire, and counts from a session's last such file.
type Limits struct {
	MaxBytes int64
	MaxAge   time.Duration
}

// Store is a folder of session folders, which several processes may share.
// It is safe for concurrent use and holds nothing that needs closing.
type Store struct {
	dir    string
	limits Limits
	uid    int
	write  func(*os.File, []byte) (int, error)

	mu     sync.Mutex
	pruned time.Time
	used   usage // what the last pruning left, and this process has added
	added  int64 // bytes since that pruning
}

// OpenSessions returns the store of a state folder. It has room for two of the largest downloads.
func OpenSessions(stateDir string, maxDownloadBytes int64) (*Store, error) {
	return Open(filepath.Join(stateDir, "sessions"), Limits{MaxBytes: max(DefaultMaxBytes, 2*maxDownloadBytes)})
}

// Open returns the store at dir, and creates nothing until first use. It
// refuses a folder that is a symlink, another user's, or writable by others,
// now and whenever a session's folder is made.
func Open(dir string, limits Limits) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot locate the artifact folder: %w; give an absolute path", err)
	}
	limits = Limits{cmp.Or(limits.MaxBytes, DefaultMaxBytes), cmp.Or(limits.MaxAge, DefaultMaxAge)}
	s := &Store{dir: dir, limits: limits, uid: os.Geteuid(), write: (*os.File).Write}
	if info, err := os.Lstat(dir); err == nil {
		if err := s.checkPrivate(info); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Dir returns the store's absolute path, which may not exist yet.
func (s *Store) Dir() string { return s.dir }

// MaxBytes is the most that saved files may take.
func (s *Store) MaxBytes() int64 { return s.limits.MaxBytes }

func (s *Store) checkPrivate(info fs.FileInfo) error {
	var problem string
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		problem = "is a symlink; name the real folder instead"
	case !info.IsDir():
		problem = "is a file; move it away or choose another folder"
	case userfile.Owner(info) != s.uid:
		problem = "belongs to another user; choose a folder of your own"
	case info.Mode().Perm()&0o022 != 0:
		problem = "is writable by others; run chmod 700 on it or choose another folder"
	default:
		return nil
	}
	return fmt.Errorf("the artifact folder %s %s", s.dir, problem)
}

// openRoot makes the store's folder if need be, and opens the very one checked.
func (s *Store) openRoot() (*os.Root, error) {
	info, err := os.Lstat(s.dir)
	if err != nil {
		if err = os.MkdirAll(s.dir, 0o700); err == nil {
			info, err = os.Lstat(s.dir)
		}
	}
	if err != nil {
		return nil, s.explain("make the artifact folder", err)
	}
	if err := s.checkPrivate(info); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, s.explain("open the artifact folder", err)
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(info, opened) {
		root.Close()
		return nil, fmt.Errorf("the artifact folder %s was replaced while it was opened; choose a folder that only you can change", s.dir)
	}
	return root, nil
}

// explain adds the next step to an error from the file system.
func (s *Store) explain(doing string, err error) error {
	if userfile.IsDiskFull(err) {
		return fmt.Errorf("cannot %s: %w on the disk that holds %s: it is full; free some space, as with `tabrein prune`, and try again",
			doing, ErrFull, s.dir)
	}
	return fmt.Errorf("cannot %s: %w; check that you can write to %s", doing, err, s.dir)
}
