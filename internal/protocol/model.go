package protocol

import "fmt"

// MaxCandidates bounds the controls that a chooser picks among, and MaxPageText what a model that
// composes is shown of the page, in UTF-16 units.
const (
	MaxCandidates = 200
	MaxPageText   = 12_000
)

// PageContext is what a callback says of the page that its words came from.
type PageContext struct {
	Step   int      // index in the running batch
	URL    string   // of the top page
	Frames []string // the browser's ids of those that were read
}

// ComposeField is a field whose value a model is to write. The instruction is the supervisor's.
type ComposeField struct {
	PageContext
	Field, PageText string
	MaxLength       int
	Multiline       bool
}

// Candidates are the controls that a step's target may mean. They hold no field's value.
type Candidates struct {
	PageContext
	Title    string
	Controls []Candidate
}

// Candidate is a control, in words.
type Candidate struct {
	Ref     string `json:"ref"`
	Control string `json:"control"`
}

// Choice is the control that a chooser picked.
type Choice struct {
	Candidate
	Confidence float64 `json:"confidence"`
}

func (c Choice) String() string {
	return fmt.Sprintf("[%s] %s (confidence %.2g)", c.Ref, c.Control, c.Confidence)
}

// Answer is the supervisor's word on Candidates. Unless the choice is to be used, Doubt says why not.
type Answer struct {
	Ref, Doubt string
}
