package history

import (
	"errors"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/artifacts"
)

// Stored yields the histories in the folders, the latest first, or why one cannot be read. It reads no more than are taken.
func Stored(folders []artifacts.Session) iter.Seq2[Session, error] {
	return func(yield func(Session, error) bool) {
		for left := slices.Clone(folders); len(left) > 0; {
			// A folder's name has the second in which it was made, and no more.
			first := slices.IndexFunc(left, func(f artifacts.Session) bool { return f.Started.Equal(left[len(left)-1].Started) })
			var sessions []Session
			for _, folder := range left[first:] {
				switch s, err := Read(folder); {
				case err == nil:
					sessions = append(sessions, s)
				case !errors.Is(err, fs.ErrNotExist) && !yield(s, err):
					return
				}
			}
			slices.SortStableFunc(sessions, func(a, b Session) int { return b.Started.Compare(a.Started) })
			for _, s := range sessions {
				if !yield(s, nil) {
					return
				}
			}
			left = left[:first]
		}
	}
}

// Find returns the session of that id or folder, or else the latest of that name. Its error is fs.ErrNotExist if there is none.
func Find(folders []artifacts.Session, word string) (Session, error) {
	for _, folder := range folders {
		if strings.EqualFold(folder.ID, word) || filepath.Base(folder.Path) == filepath.Base(word) {
			return Read(folder)
		}
	}
	for s, err := range Stored(folders) {
		if err == nil && strings.EqualFold(s.Name, word) {
			return s, nil
		}
	}
	return Session{}, fs.ErrNotExist
}
