package tool

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// findTimeout bounds a search that scrolls.
const findTimeout = 35 * time.Second

type findArgs struct {
	inSession
	protocol.FindArgs
}

type findResult struct{ protocol.Found }

func (r findResult) write(w *writer) { w.block(r.Text) }

var find = define(spec{
	Name:    "tab_find",
	Summary: "Find text in a long page or virtual list; returns matching lines with refs.",
	Effect:  reads,
	Core:    true,
}, func(ctx context.Context, s *session.Session, in findArgs) (findResult, error) {
	found, err := session.AskWithin(ctx, s, protocol.OpFind, in.FindArgs, findTimeout)
	return findResult{found}, err
})
