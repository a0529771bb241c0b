package page

import (
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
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
	armed  bool // it was given beforehand
}

func (d *dialog) asError() *fault.Error {
	if d.kind == "beforeunload" {
		return fault.Errorf(fault.DialogOpen, "The page asks whether to leave it; changes may be lost.").
			WithHint("Answer with tab_dialog: accept leaves, dismiss stays.")
	}
	return fault.Errorf(fault.DialogOpen, "A %s dialog is open: %q.", d.kind, d.text).WithHint("Answer it with tab_dialog.")
}

func (t *Tab) dialogOpened(s cdp.Session, e cdppage.EventJavascriptDialogOpening) {
	b := t.browser
	d := &dialog{session: s, kind: string(e.Type), text: cut.Chars(e.Message, dialogTextLimit), defaultText: e.DefaultPrompt}
	if frame := b.frames[string(e.FrameID)]; frame != nil && frame.unreadable() != nil {
		d.text = "(from a frame that may not be read)"
	}
	switch {
	case b.person != nil && !t.leaving:
		t.keepOpen(d)
	case d.kind == "alert", d.kind == "beforeunload" && t.leaving:
		t.answer(d, answer{accept: true})
	case t.armed != nil:
		t.answer(d, t.armed.answer)
		t.armed = nil
	case b.scripted.isFor(t):
		t.answer(d, b.scripted.answer)
		b.scripted = nil
	case b.settings.Dialogs == "accept", b.settings.Dialogs == "dismiss":
		t.answer(d, answer{accept: b.settings.Dialogs == "accept"})
	default:
		t.keepOpen(d)
	}
}

func (t *Tab) keepOpen(d *dialog) {
	b := t.browser
	t.dialog = d
	b.report(d.opened(t))
	t.interrupt(d.asError())
	// A popup shares its opener's process, so the dialog stalls that too.
	if b.active != nil && b.active != t && t.opener == b.active {
		b.active.interrupt(d.asError())
	}
}

func (d *dialog) opened(in *Tab) protocol.Event {
	return protocol.Event{Kind: protocol.EventDialog, TabID: in.id, Type: d.kind, Text: d.text, State: "open"}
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
	t.browser.report(protocol.Event{Kind: protocol.EventDialog, TabID: t.id, Type: d.kind, Text: d.text, State: state, Armed: a.armed})
}

// AnswerDialog answers the open dialog, the active tab's first, and returns its tab. With none
// open it keeps the answer for the next, and returns nil.
func (b *Browser) AnswerDialog(accept bool, text *string, ofScenario bool) *Tab {
	var answered *Tab
	b.update(func() {
		if answered = b.answerOpen(accept, text); answered != nil {
			return
		}
		if given := (answer{accept, text, true}); ofScenario {
			b.scripted = &scriptedAnswer{answer: given}
		} else if b.active != nil {
			b.active.armed = &armedAnswer{answer: given}
		}
	})
	return answered
}

// AnswerOpenDialog is AnswerDialog that keeps no answer.
func (b *Browser) AnswerOpenDialog(accept bool, text *string) {
	b.update(func() { b.answerOpen(accept, text) })
}

func (b *Browser) answerOpen(accept bool, text *string) *Tab {
	for _, tab := range append([]*Tab{b.active}, b.tabs...) {
		if tab != nil && tab.dialog != nil {
			tab.answer(tab.dialog, answer{accept: accept, text: text})
			return tab
		}
	}
	return nil
}
