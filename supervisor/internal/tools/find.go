package tools

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// findTimeout bounds a search that scrolls.
const findTimeout = 35 * time.Second

type findArgs struct {
	onPage
	protocol.FindArgs
}

type findResult struct{ protocol.Found }

func (r findResult) Render(w *Writer) { w.block(r.Text) }

// Find is tab_find.
var Find = Define(Spec{
	Name: "tab_find", Effect: Reads, Core: true, Step: true,
	Summary:    "Find text in a long page or virtual list; returns its lines.",
	See:        []string{"snapshots.md#finding"},
	Positional: []string{"text..."},
	Shell:      Help{Usage: "TEXT", Examples: []string{"find ORD-2777", "find Total due"}},
}, func(ctx context.Context, s *session.Session, in findArgs) (findResult, error) {
	found, err := session.AskWithin(ctx, s, protocol.OpFind, in.FindArgs, findTimeout)
	if found.Found && found.Scrolls > 0 {
		// What comes next may need what was scrolled to.
		companionOf(s).Tool("find", map[string]string{"text": in.Text})
	}
	return findResult{found}, err
})
