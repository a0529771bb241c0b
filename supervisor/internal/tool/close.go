package tool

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
	All bool `json:"all"`
}

func (a closeArgs) Validate() error {
	if a.All && a.SessionID != "" {
		return fault.Errorf(fault.InvalidArgument, "all and session_id contradict each other.").WithHint("Give one of them.")
	}
	return nil
}

var closeSession = defineQueued(spec{
	Name:    "tab_close",
	Summary: "End the session, or all.",
	Effect:  browses,
	Core:    true,
}, func(pool *session.Pool, in closeArgs) ([]*session.Turn, handler, error) {
	var turns []*session.Turn
	if in.All {
		turns = pool.QueueCloseAll()
	} else {
		turn, err := pool.Queue(in.SessionID, session.Close)
		if err != nil {
			return nil, nil, err
		}
		turns = append(turns, turn)
	}
	return turns, func(context.Context) (result, error) {
		errs := make([]error, len(turns))
		var closing sync.WaitGroup
		for i, turn := range turns {
			closing.Go(func() { errs[i] = guarded(turn.Close) })
		}
		closing.Wait()
		var r closeResult
		for i, turn := range turns {
			if loss := turn.Loss(); !loss.IsEmpty() {
				r.Lost = append(r.Lost, loss)
			}
			if in.All && fault.HasCode(errs[i], fault.SessionNotFound) {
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
		return nil, &told
	}, nil
})

type closeResult struct {
	Closed []string `json:"closed"`
	Lost   []Loss   `json:"lost,omitempty"`
}

func (r closeResult) write(w *writer) {
	w.line("closed %s", cmp.Or(strings.Join(r.Closed, ", "), "nothing: no session was open"))
	for _, loss := range r.Lost {
		w.line("%s: %s", loss.SessionID, loss)
	}
}

// Loss is what the end of a session takes with it.
type Loss = session.Loss

// Leave commits the sessions' edits ahead of Close, and returns what closing will lose. Only Close may follow.
func (c *Catalog) Leave() []Loss {
	c.stop()
	return c.pool.Leave()
}

// InUse reports whether closing would end a session, or forget what one has lost.
func (c *Catalog) InUse() bool { return c.pool.InUse() }
