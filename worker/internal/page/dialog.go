package page

import (
	"context"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/internal/cdp"
	"github.com/tabrein/tabrein/internal/ipc"
)

const dialogTextLimit = 500

// dialog is a confirm, prompt or beforeunload that waits for the caller.
type dialog struct {
	session     cdp.Session
	kind, text  string
	defaultText string
}

type answer struct {
	accept bool
	text   *string
}

func (d *dialog) asError() *ipc.Error {
	if d.kind == "beforeunload" {
		return ipc.Errorf(ipc.DialogOpen, "The page asks whether to leave it; changes may be lost.").WithHint("Answer with tab_dialog: accept leaves, dismiss stays.")
	}
	return ipc.Errorf(ipc.DialogOpen, "A %s dialog is open: %q.", d.kind, d.text).WithHint("Answer it with tab_dialog.")
}

func (t *Tab) dialogOpened(s cdp.Session, e cdppage.EventJavascriptDialogOpening) {
	b := t.browser
	d := &dialog{session: s, kind: string(e.Type), text: Clip(e.Message, dialogTextLimit), defaultText: e.DefaultPrompt}
	if frame := b.frames[string(e.FrameID)]; frame != nil && frame.unreadable() != nil {
		d.text = "(from a frame that may not be read)"
	}
	switch {
	case d.kind == "alert", d.kind == "beforeunload" && t.leaving:
		t.answer(d, answer{accept: true})
	case b.armed != nil:
		t.answer(d, *b.armed)
		b.armed = nil
	case b.settings.Dialogs == "accept", b.settings.Dialogs == "dismiss":
		t.answer(d, answer{accept: b.settings.Dialogs == "accept"})
	default:
		t.dialog = d
		b.report(ipc.Event{Kind: ipc.EventDialog, TabID: t.id, Type: d.kind, Text: d.text, State: "open"})
		t.interrupt(d.asError())
		// A popup shares its opener's process, so the dialog stalls that too.
		if b.active != nil && b.active != t && t.opener == b.active {
			b.active.interrupt(d.asError())
		}
	}
}

func (t *Tab) answer(d *dialog, a answer) {
	params := cdppage.HandleJavaScriptDialogParams{Accept: a.accept, PromptText: d.defaultText}
	if a.text != nil {
		params.PromptText = *a.text
	}
	cdp.Post(d.session, cdppage.HandleJavaScriptDialog, params)
	state := "accepted"
	if !a.accept {
		state = "dismissed"
		if d.kind == "beforeunload" {
			t.main.load.asked, t.main.load.loader = time.Time{}, ""
		}
	}
	t.dialog = nil
	t.browser.report(ipc.Event{Kind: ipc.EventDialog, TabID: t.id, Type: d.kind, Text: d.text, State: state})
}

// AnswerDialog answers the open dialog, the active tab's first, and returns its tab. With none
// open it keeps the answer for the next, and returns nil.
func (b *Browser) AnswerDialog(accept bool, text *string) *Tab {
	var answered *Tab
	b.update(func() {
		for _, tab := range append([]*Tab{b.active}, b.tabs...) {
			if tab != nil && tab.dialog != nil {
				tab.answer(tab.dialog, answer{accept, text})
				answered = tab
				return
			}
		}
		b.armed = &answer{accept, text}
	})
	return answered
}

// FileChooser is a file input whose chooser a click has opened.
type FileChooser struct {
	Frame    *Frame
	Node     cdproto.BackendNodeID
	Multiple bool
}

func (t *Tab) chooserOpened(e cdppage.EventFileChooserOpened) {
	if !t.awaitsChooser {
		t.browser.report(ipc.Event{Kind: ipc.EventFileChooser, TabID: t.id})
		return
	}
	t.chooser = &FileChooser{t.browser.frames[string(e.FrameID)], e.BackendNodeID, e.Mode == "selectMultiple"}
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
