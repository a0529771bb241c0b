package browser

import "github.com/tabrein/tabrein/internal/tempdir"

type folder = tempdir.Dir

// Scratch is tempdir.Dir, until the gate's tests use that.
type Scratch struct{ *folder }

// NewScratch is tempdir.New.
func NewScratch() (Scratch, error) {
	dir, err := tempdir.New()
	return Scratch{dir}, err
}

// Dir is Path.
func (s Scratch) Dir() string { return s.Path() }
