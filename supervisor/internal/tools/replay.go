package tools

import (
	"context"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Replay is a batch from the operator's own file. It has tab_act's guards, but not the limits that
// keep a call within a client's patience, and nobody reads a snapshot after it.
type Replay struct {
	Actions []protocol.Action // each has been validated
	Limit   time.Duration
	// Keep lists the capture actions whose pictures are also saved, by index.
	Keep []int
}

// ReplayResult is tab_act's reply, with the pictures that were kept.
type ReplayResult struct {
	ActResult
	Kept map[int]string `json:"kept,omitempty"` // paths, by index
}

// Tool returns the batch as a tool without arguments.
func (r Replay) Tool() Definition {
	return Define(Act.Spec, r.run).withSteps(r)
}

func (r Replay) run(ctx context.Context, s *session.Session, _ inSession) (Result, error) {
	args := ActArgs{Actions: r.Actions, IncludeSnapshot: new(false), TimeoutMS: new(int(r.Limit.Milliseconds())), numbersEvents: true}
	ran, err := runBatch(ctx, s, args)
	if refusal := fault.AsError(err, fault.ActionFailed); refusal != nil {
		// The file's reader knows the step by its line.
		return nil, refusal.Within(fault.StepPath(refusal.Step - 1))
	}
	out := ReplayResult{ran, map[int]string{}}
	pictures := out.images()
	for i, step := range ran.Results {
		if step.Type != "capture" || step.Status != protocol.StatusDone || len(pictures) == 0 {
			continue
		}
		if slices.Contains(r.Keep, i) {
			if out.Kept[i], err = s.Save(stamped("capture", ".png"), release.Verbatim(pictures[0].Data)); err != nil {
				out.Results[i].Note = "not saved: " + fault.AsError(err, fault.ActionFailed).Message
			}
		}
		pictures = pictures[1:]
	}
	return out, nil
}
