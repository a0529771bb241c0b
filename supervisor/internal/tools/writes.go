package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const (
	// maxListedWrites bounds a listing, in which the held ones and then the latest have their places first.
	maxListedWrites = 10
	// maxListedBodyBytes bounds the body of each.
	maxListedBodyBytes = 300
)

type writesArgs struct {
	inSession
	TimeoutMS *int `json:"timeout_ms" min:"0" max:"60000"`
}

// Writes is tab_writes. It must never give a verdict.
var Writes = Define(Spec{
	Name: "tab_writes", Effect: Reads,
	Summary: "List held and blocked writes, or await a person's verdict.",
	See:     []string{"writes.md"},
	Shell:   Help{Examples: []string{"writes", "writes --timeout-ms 60000"}},
}, func(ctx context.Context, s *session.Session, in writesArgs) (r writesResult, err error) {
	if r.Snapshot, err = s.AwaitVerdicts(ctx, timeout(in.TimeoutMS, 0)); err != nil {
		return r, err
	}
	r.Mode = s.Writes().Mode().String()
	r.Writes, r.Omitted = latestWrites(s.Writes().Report(ctx))
	return r, nil
})

func latestWrites(all []writes.Write) (listed []writes.Write, omitted int) {
	for _, isExpendable := range []func(writes.Write) bool{
		func(w writes.Write) bool { return w.State != writes.Held },
		func(w writes.Write) bool { return w.Background },
		func(writes.Write) bool { return true },
	} {
		excess := len(all) - maxListedWrites
		all = slices.DeleteFunc(all, func(w writes.Write) bool {
			goes := excess > 0 && isExpendable(w)
			if goes {
				excess, omitted = excess-1, omitted+1
			}
			return goes
		})
	}
	listed = []writes.Write{}
	for _, w := range all {
		w.URL, w.Body = clip.Bytes(w.URL, maxListedBodyBytes), clip.Bytes(w.Body, maxListedBodyBytes)
		listed = append(listed, w)
	}
	return listed, omitted
}

type writesResult struct {
	Mode     string             `json:"mode"`
	Writes   []writes.Write     `json:"writes"`
	Omitted  int                `json:"omitted,omitempty"`
	Snapshot *protocol.Snapshot `json:"snapshot,omitempty"`
}

func (r writesResult) Render(w *Writer) {
	if len(r.Writes) == 0 {
		w.Line("no write has been held or blocked; writes: %s", r.Mode)
	}
	if r.Omitted > 0 {
		w.Line("… %d earlier writes", r.Omitted)
	}
	for _, write := range r.Writes {
		line := fmt.Sprintf("%s %s: %s %s", write.ID, write.State, w.word(write.Method), w.address(write.URL))
		if write.Background {
			line += ", in the background"
		}
		if write.Count > 1 {
			line += fmt.Sprintf(" (%d times)", write.Count)
		}
		if w.Line("%s", line); write.Body != "" {
			w.Indented(w.clip(write.Body, maxListedBodyBytes+len("…")))
		}
	}
	w.events()
	w.snapshot(r.Snapshot)
}
