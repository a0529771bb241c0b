package tool

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type closeArgs struct {
	inSession
	All bool `json:"all"`
}

func (a closeArgs) Validate() error {
	if a.All && a.SessionID != "" {
		return ipc.Errorf(ipc.InvalidArgument, "all and session_id contradict each other.").WithHint("Give one of them.")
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
			if in.All && ipc.HasCode(errs[i], ipc.SessionNotFound) {
				errs[i] = nil // It was being opened, and that failed.
			} else {
				r.Closed = append(r.Closed, turn.Name())
			}
		}
		return r, cmp.Or(errs...)
	}, nil
})

type closeResult struct {
	Closed []string `json:"closed"`
}

func (r closeResult) write(w *writer) {
	w.line("closed %s", cmp.Or(strings.Join(r.Closed, ", "), "nothing: no session was open"))
}
