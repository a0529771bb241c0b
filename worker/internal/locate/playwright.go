package locate

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// ForPlaywright adds to what a document says of its element the frames that lead to it.
func ForPlaywright(ctx context.Context, doc *page.Document, found inject.Located) *protocol.Located {
	located := &protocol.Located{
		Queries: queriesOf(found.Queries), Widget: found.Widget, Covered: found.Covered, Unfocused: found.Unfocused,
		Fragile: found.Fragile, Closed: found.Closed, Spread: found.Spread, Recased: found.Recased,
	}
	for frame := doc.Frame; frame.Parent() != nil; frame = frame.Parent() {
		owner, _ := page.CallIn(ctx, frame.Parent().Prepared, inject.LocateFrame(frame.Name()))
		if len(owner) == 0 {
			return nil
		}
		located.Frames = slices.Insert(located.Frames, 0, queriesOf(owner))
	}
	return located
}

func queriesOf(found []inject.Query) (queries []protocol.Query) {
	for _, q := range found {
		queries = append(queries, protocol.Query(q))
	}
	return queries
}

// StartLocating begins to locate a part of a widget, without waiting for the page. The function returns the answer.
func StartLocating(ctx context.Context, part Subject) func() *protocol.Located {
	running := page.Start(part.Doc, inject.LocatePart(part.ID))
	return func() *protocol.Located {
		found, err := running.Wait(ctx)
		if err != nil {
			return nil
		}
		return ForPlaywright(ctx, part.Doc, found)
	}
}
