package page

import (
	"context"
	"errors"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// ErrDocumentGone says that a document was replaced or closed while it was being used.
var ErrDocumentGone = errors.New("the page changed while it was being read")

// Document is what a frame shows, with our isolated world in it.
type Document struct {
	Frame   *Frame
	Session cdp.Session

	context runtime.ExecutionContextID
	unique  string
	notice  string
	early   earlyCall

	// These belong to the running call.
	lastRef  int
	adopted  map[*Frame]bool
	searched bool // for closed shadow roots
	// node is the document's own, which a top frame is asked for while it loads.
	node *Running[inject.Node]
	// RootsUnread says that the search for closed shadow roots failed, so some may be hidden.
	RootsUnread bool
	// Shown says that a snapshot of the document exists, to compare with.
	Shown bool
}

// worldGrace is how long a new document may take to announce our world, before we make it ourselves.
const worldGrace = 50 * time.Millisecond

// Document returns the frame's current document, if it may be read.
func (f *Frame) Document(ctx context.Context) (*Document, error) {
	b := f.tab.browser
	var doc *Document
	var refused *fault.Error
	has := func() bool {
		doc, refused = f.doc, f.unreadable()
		return doc != nil || refused != nil || f.gone
	}
	ok, err := b.awaitFor(ctx, worldGrace, has)
	if err == nil && !ok {
		// Scripts for new documents do not run in an untouched blank frame.
		// In one that is sandboxed against scripts ours do run, but their timers never fire.
		params := cdppage.CreateIsolatedWorldParams{FrameID: cdproto.FrameID(f.id), WorldName: world}
		_, err = cdp.Call(ctx, locked(b, f.session), cdppage.CreateIsolatedWorld, params)
		locked(b, has)
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case refused != nil:
		return nil, refused
	case err != nil || doc == nil:
		return nil, ErrDocumentGone
	}
	return doc, nil
}

// IsCurrent reports whether the frame still shows the document.
func (d *Document) IsCurrent() bool {
	return locked(d.Frame.tab.browser, func() bool { return d.Frame.doc == d })
}

// MainWorld is the unique id of the context in which the page's own scripts run.
func (d *Document) MainWorld() string {
	return locked(d.Frame.tab.browser, func() string { return d.Frame.mainWorld })
}
