package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// verdictGrace is how long a guard may still report once its page has begun to leave.
const verdictGrace = 250 * time.Millisecond

// verdict is what a document's guard saw of an input.
type verdict struct {
	Landed  bool          `json:"landed"`
	Stopped *page.Problem `json:"stopped"`
	Note    string        `json:"note"`
	// These are of a press. See Verdict in guard.js.
	Toggles    bool `json:"toggles"`
	MayBeHover bool `json:"mayBeHover"`
	Shifted    int  `json:"shifted"`
}

// sendAnywhere runs input that names no element and starts in doc. It is kept out of the frames
// that may not be acted in, to which a Tab or the page may move the focus.
func (s *step) sendAnywhere(ctx context.Context, doc *page.Document, kind inject.InputKind, input func(context.Context) error) error {
	s.beginInput(doc, kind, true)
	err := s.block.Around(ctx, func() error {
		s.sending()
		return input(ctx)
	})
	if err == nil {
		s.sent()
	}
	return err
}

func (s *step) beginInput(doc *page.Document, kind inject.InputKind, roams bool) {
	s.block = doc.NewInputBlock(kind, roams)
	if kind == inject.InputKindKeys {
		s.edited = doc
	}
}

// send runs input under the guard that is set in doc, and judges where
// it went. An input that was swallowed whole has changed nothing, so its reason may be retryable.
func (s *step) send(ctx context.Context, doc *page.Document, kind inject.InputKind, input func(context.Context) error) error {
	doc.ForgetNotice()
	s.verdict = verdict{}
	s.beginInput(doc, kind, false)
	err := s.block.Extend(ctx, 0) // Nothing has been sent, so the retry loop does the waiting.
	before := s.result.Mutation
	if s.tab.IsLeaving(doc.Frame) || !doc.IsCurrent() {
		err = cmp.Or(context.Cause(ctx), page.ErrDocumentGone)
	} else if err == nil {
		s.sending()
		err = input(ctx)
	}
	s.block.Release()
	if err != nil {
		page.Send(doc, inject.ConcludeGuard())
		return err
	}
	v, err := s.verdictOf(ctx, doc)
	if err != nil {
		return err
	}
	s.verdict = v
	if v.Stopped == nil && (!v.Landed || s.isTyping) {
		v.Stopped = s.block.Swallowed(ctx)
	}
	switch {
	case v.Stopped == nil && v.Landed:
		s.sent()
		s.result.Note = v.Note
		return nil
	case v.Stopped == nil:
		return fault.Errorf(fault.ActionFailed, "The element saw no input; something that may not be read lies over it, or has the focus.").
			WithHint("Look at the page before you repeat this.")
	case v.Landed:
		return &v.Stopped.Error
	}
	s.result.Mutation = before
	return v.Stopped.Err()
}

// verdictOf takes down the guard in doc, and returns what it saw.
func (s *step) verdictOf(ctx context.Context, doc *page.Document) (verdict, error) {
	// A guard that saw its last event has taken itself down.
	if v, told := page.PeekNotice[verdict](doc); !told || v.Stopped != nil {
		page.Send(doc, inject.ConcludeGuard())
	}
	ctx, stop := s.tab.UntilLeaving(ctx, doc.Frame, verdictGrace)
	defer stop()
	err := doc.AwaitNotice(ctx)
	switch closed := context.Cause(ctx); {
	case err == nil:
		return page.AcceptNotice[verdict](doc)
	case fault.HasCode(closed, fault.TabNotFound):
		return verdict{}, closed
	case errors.Is(err, page.ErrDocumentGone) && (s.isTyping || s.holdTime() > 0):
		return verdict{Landed: true}, nil // Its last key sent the form, or the long press led on.
	case errors.Is(err, page.ErrDocumentGone):
		return verdict{}, errReplaced()
	}
	return verdict{}, err
}

func errReplaced() error {
	return fault.Errorf(fault.ActionFailed, "The page was replaced just as the input was sent.").
		WithHint("Look at the page before you repeat this.")
}
