package tools

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

const (
	defaultBatchTimeoutMS = 30_000
	defaultMinConfidence  = 0.8
	// maxNoteBytes bounds what a step says about itself.
	maxNoteBytes = 400
)

// ActArgs are the arguments of Act.
type ActArgs struct {
	inSession
	Actions         []protocol.Action             `json:"actions" required:"true" min:"1" max:"50"`
	SnapshotID      string                        `json:"snapshot_id" schema:"hidden"`
	IncludeSnapshot *bool                         `json:"include_snapshot"`
	TimeoutMS       *int                          `json:"timeout_ms" min:"1" max:"60000"`
	AllowedOrigins  []string                      `json:"allowed_origins"`
	Credentials     map[string]credential.Binding `json:"credentials" max:"50" doc:"name: {env} or {file,key}"`
	MinConfidence   *float64                      `json:"min_confidence" min:"0" max:"1"`

	numbersEvents bool
}

// Validate judges the names of keys, and the kinds of checks.
func (a *ActArgs) Validate() error {
	for i, action := range a.Actions {
		if err := action.Expect.RefuseScreenshot(); err != nil {
			return err.At(fault.StepPath(i) + ".expect")
		}
		if action.Key == "" {
			continue
		}
		if _, err := keyboard.ParseChord(action.Key); err != nil {
			return err.At(fault.StepPath(i) + ".key")
		}
	}
	return nil
}

// Act is tab_act.
var Act = Define(Spec{
	Name: "tab_act", Effect: Mutates, Announces: true, Core: true, Evidence: true, Uploads: true,
	Summary: "Run actions in order, stopping at a failure; returns lines +new ~changed -gone. Batch a whole task, even across pages: " +
		`steps wait for their element. Name it by ref, target (its words: "button Save", "Refund in ORD-27") or selector (CSS). ` +
		"For secrets, fill a credential by name (see tab_list). Fields: " + protocol.FieldsByAction() + ".",
	See:        []string{"actions.md"},
	Positional: []string{"actions"},
	Shell: Help{
		Usage: "JSON|-", Short: "Run a batch of actions, given as JSON",
		Examples: []string{`act '[{"type":"fill","target":"Search","value":"shoes"},{"type":"press","key":"Enter"}]'`},
	},
}, func(ctx context.Context, s *session.Session, in ActArgs) (ActResult, error) {
	r, err := runBatch(ctx, s, in)
	if refusal := fault.AsError(err, fault.ActionFailed); refusal != nil && refusal.Step > 0 {
		return r, refusal.AddHint("No step was run.")
	}
	return r, err
})

func runBatch(ctx context.Context, s *session.Session, in ActArgs) (_ ActResult, err error) {
	b := batch.Batch{
		Args: protocol.ActArgs{
			Actions: in.Actions, SnapshotID: in.SnapshotID, IncludeSnapshot: in.IncludeSnapshot,
			TimeoutMS: *cmp.Or(in.TimeoutMS, new(defaultBatchTimeoutMS)), Continued: ctx.Value(inScriptKey{}) != nil,
			NumbersEvents: in.numbersEvents,
		},
		Credentials: in.Credentials, MinConfidence: *cmp.Or(in.MinConfidence, new(defaultMinConfidence)), BeforeMutation: beforeMutation(ctx),
		Composer: companionOf(s).composer, Choose: companionOf(s).choose,
	}
	if b.AllowedOrigins, err = config.ParseAllowedOrigins(in.AllowedOrigins); err != nil {
		return ActResult{}, err
	}
	if progress, ok := ctx.Value(progressKey{}).(func(done, total int)); ok {
		b.Progress = func(done int) { progress(done, len(in.Actions)) }
	}
	recordBatch(s, &b)
	followBatch(ctx, &b)
	paceBatch(ctx, s, &b)
	ran, err := s.Act(ctx, b)
	if ran.Steps == nil {
		return ActResult{}, err
	}
	r := summarise(ran, fault.AsError(err, fault.ActionFailed))
	r.SessionID, r.tracksSnapshots = s.Name(), in.SnapshotID != ""
	return r, nil
}

// ActResult is the reply of tab_act.
type ActResult struct {
	SessionID      string             `json:"session_id"`
	Completed      int                `json:"completed"`
	BatchComplete  bool               `json:"batch_complete"`
	Partial        bool               `json:"partial"`
	ReplanRequired bool               `json:"replan_required,omitempty"`
	Results        []protocol.Step    `json:"results"`
	Snapshot       *protocol.Snapshot `json:"snapshot,omitempty"`

	skipped         int
	failed          *fault.Error // the first step's that failed
	withheld        *fault.Error
	pictures        []protocol.Picture
	tracksSnapshots bool
}

func summarise(ran protocol.Batch, withheld *fault.Error) ActResult {
	r := ActResult{Results: ran.Steps, Snapshot: ran.Snapshot, ReplanRequired: ran.Replan, pictures: ran.Pictures, withheld: withheld}
	began := false
	for _, step := range ran.Steps {
		began = began || step.Status == protocol.StatusDone || step.Mutation != protocol.MutationNone
		switch {
		case step.Status == protocol.StatusDone:
			r.Completed++
		case step.Status == protocol.StatusSkipped:
			r.skipped++
		case r.failed == nil:
			r.failed = step.Error
		}
	}
	r.BatchComplete = r.Completed == len(ran.Steps)
	r.Partial = began && !r.BatchComplete
	return r
}

func (r ActResult) failure() *fault.Error {
	if r.failed != nil {
		return r.failed
	}
	return r.withheld
}

func (r ActResult) images() []Image {
	images := make([]Image, len(r.pictures))
	for i, p := range r.pictures {
		images[i] = imageOf(p)
	}
	return images
}

// Render implements Result.
func (r ActResult) Render(w *Writer) {
	tally := fmt.Sprintf("%d of %d done", r.Completed, len(r.Results))
	if r.skipped > 0 {
		tally += fmt.Sprintf(", %d skipped", r.skipped)
	}
	if r.tracksSnapshots && r.Snapshot != nil {
		tally += ", snapshot " + r.Snapshot.ID
	}
	w.Line("%s", tally)
	for i, step := range r.Results {
		if step.Status == protocol.StatusFailed {
			w.Line("step %d %s failed (mutation %s): %s", i+1, step.Type, step.Mutation, step.Error)
		}
	}
	if r.failed == nil && r.withheld != nil {
		w.Line("%s", r.withheld)
	}
	if r.ReplanRequired {
		w.Line("replan_required: a popup is now the active tab")
	}
	for i, step := range r.Results {
		if step.Chosen != nil {
			w.Line("step %d %s: chose %s", i+1, step.Type, w.Sentence(step.Chosen.String(), maxNoteBytes))
		}
		if step.Composed != "" {
			w.Line("step %d %s: wrote %s", i+1, step.Type, w.clip(strconv.Quote(step.Composed), maxNoteBytes))
		}
		if step.Note != "" {
			w.Line("step %d %s: %s", i+1, step.Type, w.Sentence(step.Note, maxNoteBytes))
		}
		switch {
		case step.Text != "":
			w.Line("step %d %s:", i+1, step.Type)
			w.Indented(step.Text)
		case step.Type == "read" && step.Status == protocol.StatusDone && r.withheld == nil:
			w.Line("step %d read: no text", i+1)
		}
	}
	w.events()
	w.snapshot(r.Snapshot)
}
