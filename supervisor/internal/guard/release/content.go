package release

import (
	"fmt"

	"github.com/tabrein/tabrein/internal/clip"
)

// Content is what may be written to a file: a Text, a JSON or a Verbatim.
type Content interface {
	Bytes() []byte
	released()
}

// Text is text that may leave. Only a Filter makes one.
type Text struct{ text string }

// JSON is a JSON value that may leave. Only a Filter makes one.
type JSON struct{ raw []byte }

// Verbatim is a file that no Filter can serve, and that has a guard of its own: a picture, video or PDF that the
// worker has masked, a scenario that the recorder has checked, or a state file, whose use is to hold sign-ins.
type Verbatim []byte

func (Text) released()     {}
func (JSON) released()     {}
func (Verbatim) released() {}

// Bytes implements Content.
func (t Text) Bytes() []byte { return []byte(t.text) }

// Bytes implements Content. It is nil for the zero value.
func (j JSON) Bytes() []byte { return j.raw }

// Bytes implements Content.
func (v Verbatim) Bytes() []byte { return v }

func (t Text) String() string { return t.text }
func (j JSON) String() string { return string(j.raw) }

// MarshalJSON lets a format have a member that must be released.
func (j JSON) MarshalJSON() ([]byte, error) { return j.raw, nil }

// Within cuts a reply that is over limit bytes, and says so.
func (t Text) Within(limit int) Text {
	if len(t.text) <= limit {
		return t
	}
	return Text{clip.Head(t.text, limit) + fmt.Sprintf("\n… the reply was cut at %d KiB", limit>>10)}
}
