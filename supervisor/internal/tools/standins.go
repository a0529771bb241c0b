package tools

import (
	"context"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// StandInSearch is a scenario's look for a control that was renamed.
type StandInSearch protocol.StandInArgs

// StandInResult is the reply of a StandInSearch, which is read only as JSON.
type StandInResult struct {
	StandIns []protocol.StandIn `json:"stand_ins"`
}

// Render implements Result.
func (r StandInResult) Render(w *Writer) { w.Line("%d controls", len(r.StandIns)) }

// Tool returns the search as a tool without arguments.
func (search StandInSearch) Tool() Definition {
	return Define(Spec{Name: Find.Name, Effect: Reads}, func(ctx context.Context, s *session.Session, _ inSession) (StandInResult, error) {
		found, err := session.Ask(ctx, s, protocol.OpStandIns, protocol.StandInArgs(search))
		return StandInResult{found}, err
	})
}
