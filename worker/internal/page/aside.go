package page

import (
	"context"

	"github.com/tabrein/tabrein/worker/internal/inject"
)

type asideKey struct{}

// Aside returns a context for work that goes on beside the running call. What it calls in a document must give out
// no refs, and does not count as read.
func Aside(ctx context.Context) context.Context { return context.WithValue(ctx, asideKey{}, true) }

// asideEntry is entry without the refs.
const asideEntry = `(name, ...args) => globalThis.tabrein && tabrein.serveAside(name, ...args)`

func startIn[R any](ctx context.Context, d *Document, call inject.Call[R]) Running[R] {
	if ctx.Value(asideKey{}) == nil {
		return Start(d, call)
	}
	return start[R](d, asideEntry, append([]any{call.Name}, call.Args...))
}

// AdoptClosedRoots is the search of Prepare, for a context from Aside.
func (d *Document) AdoptClosedRoots(ctx context.Context) error {
	root, err := Call(ctx, d, inject.OwnDocument())
	if err != nil {
		return err
	}
	defer d.Release(root)
	_, err = d.startSearch(root).adopt(ctx)
	return err
}

// Adopt tells the parent's document which element holds the frame, for a context from Aside.
func (d *Document) Adopt(ctx context.Context, child *Frame) error { return d.adopt(ctx, child) }

// HasOthers reports whether the session has more tabs than this one.
func (t *Tab) HasOthers() bool {
	return locked(t.browser, func() bool { return len(t.browser.tabs) > 1 })
}
