package tools

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type closeArgs struct {
	inSession
	All  bool `json:"all"`
	Kill bool `json:"kill"`
}

func (a closeArgs) Validate() error {
	if a.All && a.SessionID != "" {
		return fault.Errorf(fault.InvalidArgument, "all and session_id contradict each other.").WithHint("Give one of them.")
	}
	return nil
}

// Close is tab_close.
var Close = defineJob(Spec{
	Name: "tab_close", Effect: Browses, Core: true, WindsUp: true,
	Summary:    "End the session, or all. kill ends its app too.",
	Positional: []string{"session_id"},
	Shell:      Help{Usage: "[SESSION]", Examples: []string{"close", "close --all", "close --kill"}},
}, func(h Host, in closeArgs) (Job, error) {
	var turns []*session.Turn
	if in.All {
		turns = h.Pool.QueueCloseAll()
	} else {
		turn, err := h.Pool.Queue(in.SessionID, session.Close)
		if err != nil {
			return Job{}, err
		}
		turns = append(turns, turn)
	}
	return Job{Turns: turns, Run: func(context.Context) (Result, error) {
		r, err := closeAll(turns, in.All)
		switch {
		case !in.Kill:
		case in.All:
			r.Killed, r.NotKilled = h.Pool.EndApps()
		case turns[0].Used() != nil:
			r.NotKilled = turns[0].Used().EndApp()
			r.Killed = r.NotKilled == ""
		default:
			r.NotKilled = "the session had ended before; all ends every app"
		}
		if err != nil {
			return nil, err
		}
		return r, nil
	}}, nil
})

func closeAll(turns []*session.Turn, all bool) (closeResult, error) {
	errs := make([]error, len(turns))
	var closing sync.WaitGroup
	for i, turn := range turns {
		closing.Go(func() { errs[i] = Guarded(turn.Close) })
	}
	closing.Wait()
	var r closeResult
	for i, turn := range turns {
		if loss := turn.Loss(); !loss.IsEmpty() {
			r.Lost = append(r.Lost, loss)
		}
		if all && fault.HasCode(errs[i], fault.SessionNotFound) {
			errs[i] = nil // It was being opened, and that failed.
		} else {
			r.Closed = append(r.Closed, turn.Name())
		}
	}
	failure := fault.AsError(cmp.Or(errs...), fault.CleanupIncomplete)
	if failure == nil {
		return r, nil
	}
	told := *failure
	for _, loss := range r.Lost {
		told.Message += " " + loss.SessionID + ": " + loss.String()
	}
	return r, &told
}

type closeResult struct {
	Closed []string       `json:"closed"`
	Lost   []session.Loss `json:"lost,omitempty"`
	// Killed says that an app was ended, and NotKilled why one was not.
	Killed    bool   `json:"killed,omitempty"`
	NotKilled string `json:"not_killed,omitempty"`
}

func (r closeResult) Render(w *Writer) {
	w.Line("closed %s", cmp.Or(strings.Join(r.Closed, ", "), "nothing: no session was open"))
	for _, loss := range r.Lost {
		w.Line("%s: %s", loss.SessionID, loss)
	}
	if r.Killed {
		w.Line("ended the app")
	}
	if r.NotKilled != "" {
		w.Line("not killed: %s", r.NotKilled)
	}
}
