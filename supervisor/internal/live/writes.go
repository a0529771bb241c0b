package live

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// verdictArgs answer a held write with once, endpoint or refuse.
type verdictArgs struct {
	ID      string `json:"id"`
	Verdict string `json:"verdict"`
}

type heldWrite struct {
	writes.Write
	Lines []string `json:"lines,omitempty"`
}

func showWrites(v *Viewing, s *session.Session) {
	v.Track("writes", func(ctx context.Context) (any, <-chan struct{}) {
		changed := s.Writes().Changed()
		shown := []heldWrite{}
		for _, w := range s.Writes().Held(ctx) {
			shown = append(shown, heldWrite{w, w.Lines()})
		}
		return shown, changed
	})
	Handle(v, "answer_write", func(ctx context.Context, in verdictArgs) (protocol.None, error) {
		verdict := map[string]writes.Verdict{"once": writes.Once, "endpoint": writes.Endpoint, "refuse": writes.Refuse}[in.Verdict]
		held := s.Writes().Held(ctx)
		at := slices.IndexFunc(held, func(w writes.Write) bool { return w.ID == in.ID })
		if verdict == writes.Undecided {
			return protocol.None{}, fault.Errorf(fault.InvalidArgument, "There is no verdict %.20q.", in.Verdict).WithHint("Reload the page.")
		}
		if at < 0 || s.Writes().Answer(in.ID, verdict) != nil {
			return protocol.None{}, fault.Errorf(fault.NotFound, "That write no longer waits: it was answered elsewhere, or its page gave up.")
		}
		step := map[writes.Verdict]string{writes.Once: "approve", writes.Endpoint: "allow_endpoint", writes.Refuse: "refuse"}[verdict]
		endpoint, _, _ := strings.Cut(held[at].URL, "?")
		tools.History(s).Note(step, held[at].Method+" "+endpoint)
		return protocol.None{}, nil
	})
}
