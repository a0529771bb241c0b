package extract

import (
	"context"

	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// reading is what the page's content functions take.
type reading struct {
	Scope *observe.Subject `json:"scope,omitzero"`
	Limit int              `json:"limit"`
}

// gathering is one extraction's way through a page's frames.
type gathering struct {
	root   *page.Frame
	room   int      // characters; below 0 once something is left out
	unread []string // frames that are shown but could not be read
}

// gather runs a content function in the frame and in those that it shows, and hands on the parts in order.
func gather[T any](ctx context.Context, g *gathering, frame *page.Frame, scope *observe.Subject, function string, take func(*page.Document, T)) error {
	own := ctx
	if frame != g.root {
		var cancel context.CancelFunc
		own, cancel = observe.WithFrameWait(ctx)
		defer cancel()
	}
	doc, err := frame.Revealed(own)
	if err != nil {
		return err
	}
	found, err := page.Call[struct {
		Parts  []T      `json:"parts"`
		Frames []string `json:"frames"`
		Size   int      `json:"size"`
	}](own, doc, function, reading{scope, g.room})
	if err != nil {
		return err
	}
	if doc.RootsUnread {
		g.unread = append(g.unread, frame.Name())
	}
	g.room -= found.Size
	for i := range max(len(found.Parts), len(found.Frames)) {
		if i < len(found.Parts) {
			take(doc, found.Parts[i])
		}
		if i >= len(found.Frames) || g.room < 0 {
			continue
		}
		inner, err := frame.Tab().Frame(found.Frames[i])
		if err == nil && gather(ctx, g, inner, nil, function, take) != nil {
			g.unread = append(g.unread, inner.Name())
		}
	}
	return context.Cause(ctx)
}
