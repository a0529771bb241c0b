package page

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
)

// Tab is one page of the session.
type Tab struct {
	browser *Browser
	id      string
	session cdp.Session
	main    *Frame
	opener  *Tab
	title   string
	// attached marks a tab of the user's. It does not change.
	attached bool

	ended   *fault.Error // it crashed or closed
	dialog  *dialog
	heldBy  string // the write that it waits for, and answers no call until
	armed   *armedAnswer
	waiting map[*context.CancelCauseFunc]bool
	leaving bool         // the caller asked to leave the page
	failure *fault.Error // of a navigation, until a call takes it

	alerts []Alert

	unclaimedPopup   bool
	popupAsked       time.Time
	downloadExpected time.Time
	chooser          *FileChooser
	awaitsChooser    bool
	drag             *input.DragData
}

// ID is the tab's id as users see it.
func (t *Tab) ID() string { return t.id }

// Session takes the tab's input, and its pictures.
func (t *Tab) Session() cdp.Session { return t.session }

// Main is the top frame.
func (t *Tab) Main() *Frame { return t.main }

// Browser is the session that the tab belongs to.
func (t *Tab) Browser() *Browser { return t.browser }

// NoteShown says that a reply shows the tab, so the caller knows which one is active.
func (t *Tab) NoteShown() { t.browser.update(func() { t.browser.vanished = "" }) }

// NoteTitle keeps the title that a snapshot saw, for listings.
func (t *Tab) NoteTitle(title string) { t.browser.update(func() { t.title = title }) }

func (t *Tab) shownURL() string {
	if t.main.url == "about:blank" && t.main.load.target != "" && t.browser.mayOpen(t.main.load.target) {
		return t.main.load.target
	}
	return t.main.shownURL()
}

// Watch returns a context that ends, with the reason as its cause, when the tab can no longer
// answer: it has crashed or closed, a dialog waits for the caller, or a write for a person.
func (t *Tab) Watch(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case t.ended != nil:
		cancel(t.ended)
	case t.dialog != nil:
		cancel(t.dialog.asError())
	case t.heldBy != "":
		cancel(t.heldError())
	}
	if t.waiting == nil {
		t.waiting = map[*context.CancelCauseFunc]bool{}
	}
	t.waiting[&cancel] = true
	return ctx, func() {
		cancel(nil)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(t.waiting, &cancel)
	}
}

// WithTimeout is Watch with a time limit, after which the page counts as unresponsive.
func (t *Tab) WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, stopTimer := context.WithTimeoutCause(ctx, limit, t.TimeoutCause(limit))
	ctx, stopWatch := t.Watch(ctx)
	return ctx, func() {
		stopWatch()
		stopTimer()
	}
}

// TimeoutCause is why the tab may give no answer within limit: a popup that shares its process stalls it with a dialog.
func (t *Tab) TimeoutCause(limit time.Duration) *fault.Error {
	return locked(t.browser, func() *fault.Error {
		for _, other := range t.browser.tabs {
			if other.dialog != nil && (other.opener == t || t.opener == other) {
				return other.dialog.asError()
			}
		}
		return Unresponsive(limit)
	})
}

// Unresponsive is the error for a page that gave no answer within limit.
func Unresponsive(limit time.Duration) *fault.Error {
	return fault.Errorf(fault.PageUnresponsive, "The page did not answer within %s; a script may be stuck, or its server silent.", limit).
		WithHint("tab_navigate loads it, or another page, afresh.")
}

// preferEnded gives the tab's crash or closing as the reason why a call failed, if there was one.
func (t *Tab) preferEnded(err error) error {
	if ended := locked(t.browser, func() *fault.Error { return t.ended }); err != nil && ended != nil {
		return ended
	}
	return err
}

func (t *Tab) interrupt(cause *fault.Error) {
	if cause.Code != fault.DialogOpen && cause.Code != fault.WriteHeld {
		t.ended = cause
	}
	for cancel := range t.waiting {
		(*cancel)(cause)
	}
}
