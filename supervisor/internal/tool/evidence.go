package tool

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

var evidence = define(spec{
	Name:    "tab_evidence",
	Summary: "Save a screenshot and diagnostics; returns their paths.",
	Effect:  writesArtifact,
}, func(ctx context.Context, s *session.Session, in evidenceArgs) (evidenceResult, error) {
	saved := s.SaveEvidence(ctx, in.Reason, s.Timeout())
	if saved.Screenshot == "" && saved.Diagnostics == "" {
		// What stopped it may be more than the evidence's own trouble.
		if err := s.Err(ctx); err != nil {
			return evidenceResult{}, err
		}
		return evidenceResult{}, fault.Errorf(fault.ActionFailed, "Nothing was saved: %s.", saved.Missing).WithHint("Remove the cause, and call again.")
	}
	return evidenceResult{saved}, nil
})

type evidenceResult struct{ session.Evidence }

func (r evidenceResult) write(w *writer) {
	line := strings.TrimSpace(r.Screenshot + " " + r.Diagnostics)
	switch {
	case r.Missing == "":
		w.line("evidence: %s", line)
	case line == "":
		w.line("evidence missing: %s", w.sentence(r.Missing, maxNoteBytes))
	default:
		w.line("evidence, partial: %s (%s)", line, w.sentence(r.Missing, maxNoteBytes))
	}
}
