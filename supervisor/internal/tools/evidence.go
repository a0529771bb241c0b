package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type evidenceArgs struct {
	onPage
	Reason string `json:"reason" max:"1000"`
}

// Evidence is tab_evidence.
var Evidence = Define(Spec{
	Name: "tab_evidence", Effect: SavesFile, NotInScripts: true, Step: true,
	Summary:    "Save a screenshot and diagnostics; returns paths and a summary.",
	Positional: []string{"reason..."},
	Shell:      Help{Usage: "[REASON]", Examples: []string{"evidence the total is wrong"}},
}, func(ctx context.Context, s *session.Session, in evidenceArgs) (EvidenceResult, error) {
	saved, found := s.Diagnose(ctx, in.Reason, s.Timeout())
	if saved.Screenshot == "" && saved.Diagnostics == "" {
		// What stopped it may be more than the evidence's own trouble.
		if err := s.Err(ctx); err != nil {
			return EvidenceResult{}, err
		}
		return EvidenceResult{}, fault.Errorf(fault.ActionFailed, "Nothing was saved: %s.", saved.Missing).
			WithHint("Remove the cause, and call again.")
	}
	return EvidenceResult{saved, summaryOf(found)}, nil
})

// EvidenceResult is the reply of tab_evidence.
type EvidenceResult struct {
	session.Evidence
	Summary *evidenceSummary `json:"summary,omitempty"`
}

// maxSummaryRows is how many of the latest failed requests, and of the errors, a summary lists.
const maxSummaryRows = 10

// evidenceSummary counts what the diagnostics hold. Like them, it has no path, query or message.
type evidenceSummary struct {
	Requests       int                     `json:"requests"`
	FailedRequests int                     `json:"failed_requests"`
	Errors         int                     `json:"errors"`
	Dropped        int                     `json:"dropped,omitempty"`
	LatestFailures []protocol.RequestTrace `json:"latest_failures,omitempty"`
	LatestErrors   []protocol.ErrorTrace   `json:"latest_errors,omitempty"`
}

func summaryOf(d *protocol.Diagnostics) *evidenceSummary {
	if d == nil {
		return nil
	}
	failed := slices.DeleteFunc(slices.Clone(d.Requests), func(r protocol.RequestTrace) bool { return !isFailure(r.Status, r.Outcome) })
	return &evidenceSummary{
		Requests: len(d.Requests), FailedRequests: len(failed), Errors: len(d.Errors), Dropped: d.Dropped,
		LatestFailures: failed[max(0, len(failed)-maxSummaryRows):], LatestErrors: d.Errors[max(0, len(d.Errors)-maxSummaryRows):],
	}
}

func (s evidenceSummary) render(w *Writer) {
	w.Line("requests: %d, failed: %d; errors: %d", s.Requests, s.FailedRequests, s.Errors)
	for _, r := range s.LatestFailures {
		w.Line("failed: %s %s → %s", r.Method, w.address(r.Origin), w.word(requestRow{Status: r.Status, Outcome: r.Outcome}.fate()))
	}
	for _, e := range s.LatestErrors {
		w.Line("error: %s @ %s, line %d:%d", w.word(e.Class), cmp.Or(w.address(e.Origin), "the page"), e.Line, e.Column)
	}
	if s.Dropped > 0 {
		w.Line("… %d older ones were dropped", s.Dropped)
	}
}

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
	if r.Summary != nil {
		r.Summary.render(w)
	}
}

// evidence tells in few words what a failed call has saved. JSON has the paths.
func (w *Writer) evidence(e session.Evidence) {
	switch {
	case e.Missing == "":
		w.Line("evidence: saved")
	case e.Screenshot == "" && e.Diagnostics == "":
		EvidenceResult{Evidence: e}.Render(w)
	default:
		w.Line("evidence, partial: %s", w.Sentence(e.Missing, maxNoteBytes))
	}
}
