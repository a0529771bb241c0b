package extract

import (
	"context"

	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// gathering is one extraction's way through a page's frames.
type gathering struct {
	root   *page.Frame
	scope  inject.Subject // in root
	room   int            // characters; below 0 once something is left out
	unread []string       // frames that are shown but could not be read
}

// reader is one of the page's content functions.
type reader[T any] func(inject.Reading) inject.Call[inject.Content[T]]

// gather reads the frame and those that it shows, and hands on the parts in order.
func gather[T any](ctx context.Context, g *gathering, frame *page.Frame, read reader[T], take func(*page.Document, T)) error {
	own, reading := ctx, inject.Reading{Scope: g.scope, Limit: g.room}
	if frame != g.root {
		var cancel context.CancelFunc
		own, cancel = locate.WithFrameWait(ctx)
		defer cancel()
		reading.Scope = inject.Subject{}
	}
	doc, err := frame.Prepared(own)
	if err != nil {
		return err
	}
	found, err := page.Call(own, doc, read(reading))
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
		if err == nil && gather(ctx, g, inner, read, take) != nil {
			g.unread = append(g.unread, inner.Name())
		}
	}
	return context.Cause(ctx)
}
