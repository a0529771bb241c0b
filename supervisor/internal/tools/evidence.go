package tools

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type evidenceArgs struct {
	inSession
	Reason string `json:"reason" max:"1000"`
}

// Evidence is tab_evidence.
var Evidence = Define(Spec{
	Name: "tab_evidence", Effect: SavesFile, NotInScripts: true, Step: true,
	Summary:    "Save a screenshot and diagnostics; returns their paths.",
	Positional: []string{"reason..."},
	Shell:      Help{Usage: "[REASON]", Examples: []string{"evidence the total is wrong"}},
}, func(ctx context.Context, s *session.Session, in evidenceArgs) (EvidenceResult, error) {
	saved := s.SaveEvidence(ctx, in.Reason, s.Timeout())
	if saved.Screenshot == "" && saved.Diagnostics == "" {
		// What stopped it may be more than the evidence's own trouble.
		if err := s.Err(ctx); err != nil {
			return EvidenceResult{}, err
		}
		return EvidenceResult{}, fault.Errorf(fault.ActionFailed, "Nothing was saved: %s.", saved.Missing).
			WithHint("Remove the cause, and call again.")
	}
	return EvidenceResult{saved}, nil
})

// EvidenceResult is the reply of tab_evidence.
type EvidenceResult struct{ session.Evidence }

// Render implements Result.
func (r EvidenceResult) Render(w *Writer) {
	line := strings.TrimSpace(r.Screenshot + " " + r.Diagnostics)
	switch {
	case r.Missing == "":
		w.Line("evidence: %s", line)
	case line == "":
		w.Line("evidence missing: %s", w.Sentence(r.Missing, maxNoteBytes))
	default:
		w.Line("evidence, partial: %s (%s)", line, w.Sentence(r.Missing, maxNoteBytes))
	}
}

// evidence tells in few words what a failed call has saved. JSON has the paths.
func (w *Writer) evidence(e session.Evidence) {
	switch {
	case e.Missing == "":
		w.Line("evidence: saved")
	case e.Screenshot == "" && e.Diagnostics == "":
		EvidenceResult{e}.Render(w)
	default:
		w.Line("evidence, partial: %s", w.Sentence(e.Missing, maxNoteBytes))
	}
}
