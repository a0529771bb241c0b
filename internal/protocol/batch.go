package protocol

import "github.com/tabrein/tabrein/internal/fault"

// ActArgs is a batch as the worker gets it: addresses are checked and files are staged copies.
type ActArgs struct {
	Actions    []Action
	SnapshotID string
	// IncludeSnapshot asks for a whole snapshot, or for none. Unset, the reply shows what changed.
	IncludeSnapshot *bool
	TimeoutMS       int
	// AllowedOrigins narrows the session's list for this batch; nil leaves it.
	AllowedOrigins []string
	// SecretSteps are the steps whose credential is a secret, so that its field is never read.
	SecretSteps []int
	// ChooserSteps are the steps that may call HostChoose.
	ChooserSteps []int
	// NumbersEvents gives each event its step.
	NumbersEvents bool
	// FileBytes is the size of each file that the steps upload, by its path. A folder has no entry, but its files have.
	FileBytes map[string]int64
	Progress  bool // call HostProgress after each step
	Announce  bool // call HostAnnounce before an input that may change something
	// Continued says that the caller acts again without a look, so the last step settles as the others do.
	Continued bool
}

// A step's Status, and what it may have changed.
const (
	StatusDone    = "done"
	StatusFailed  = "failed"
	StatusSkipped = "skipped"

	MutationNone    = "none"
	MutationDone    = "done"
	MutationUnknown = "unknown"
)

// Step is the outcome of one action.
type Step struct {
	Index    int          `json:"index"`
	Type     string       `json:"type"`
	Status   string       `json:"status"`
	Mutation string       `json:"mutation"`
	Note     string       `json:"note,omitempty"`     // such as how a field reformatted its value
	Text     string       `json:"text,omitempty"`     // what a read step read
	Composed string       `json:"composed,omitempty"` // what a model wrote
	Chosen   *Choice      `json:"chosen,omitempty"`
	Error    *fault.Error `json:"error,omitempty"`
}

// Batch is the outcome of a batch that passed validation. A failed step is data, not an error.
type Batch struct {
	Steps    []Step
	Snapshot *Snapshot
	Pictures []Picture // of the capture steps that were done, in order
	Traces   []Trace   // of the steps that were begun
	// Replan says that a popup became the active tab, so the remaining steps were skipped.
	Replan bool
	// Reason is that of the failed step's Error, whose JSON has no room for it.
	Reason fault.Reason
}
