package page

import (
	"context"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/internal/protocol"
)

// FileChooser is a file input whose chooser a click has opened.
type FileChooser struct {
	Frame *Frame
	Node  cdproto.BackendNodeID
}

func (t *Tab) chooserOpened(e cdppage.EventFileChooserOpened) {
	if !t.awaitsChooser {
		event := protocol.Event{Kind: protocol.EventFileChooser, TabID: t.id}
		if e.BackendNodeID == 0 {
			event.Type = protocol.ScriptPicker
		}
		t.browser.report(event)
		return
	}
	t.chooser = &FileChooser{t.browser.frames[string(e.FrameID)], e.BackendNodeID}
}

// CatchChooser runs open, and waits up to limit for the file chooser that it opens; nil if none does.
func (t *Tab) CatchChooser(ctx context.Context, limit time.Duration, open func() error) (*FileChooser, error) {
	b := t.browser
	b.update(func() { t.awaitsChooser, t.chooser = true, nil })
	defer b.update(func() { t.awaitsChooser = false })
	if err := open(); err != nil {
		return nil, err
	}
	var chooser *FileChooser
	_, err := b.awaitFor(ctx, limit, func() bool {
		chooser = t.chooser
		return chooser != nil
	})
	return chooser, err
}

func (t *Tab) dragStarted(e input.EventDragIntercepted) { t.drag = e.Data }

// TakeDrag returns the data of an HTML drag that has begun, waiting up to limit; else nil.
func (t *Tab) TakeDrag(ctx context.Context, limit time.Duration) (*input.DragData, error) {
	var data *input.DragData
	_, err := t.browser.awaitFor(ctx, limit, func() bool {
		data, t.drag = t.drag, nil
		return data != nil
	})
	return data, err
}
