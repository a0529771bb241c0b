package action

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// sendUntargeted sends an input that names no element: to a point, or with none to the focus. One that is
// announced gets a guard, for the control that was announced.
func (s *step) sendUntargeted(ctx context.Context, at *inject.Point, what inject.Effect, input func(context.Context) error) error {
	var since time.Time
	var to inputTarget
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		since = time.Now()
		if to, err = s.receiver(ctx, at); err != nil {
			return err
		}
		if at == nil && what != harmless {
			s.noteFocus(ctx, to)
		}
		kind := inject.InputKindKeys
		if at != nil {
			kind = inject.InputKindPointer
		}
		if !s.announces || what == harmless {
			return s.sendAnywhere(ctx, to.doc, kind, input)
		}
		subject, err := s.announceUntargeted(ctx, to, what)
		if err != nil {
			return err
		}
		since = time.Now()
		if err := page.Do(ctx, to.doc, inject.GuardRecipient(subject.ID, kind)); err != nil {
			return err
		}
		return s.send(ctx, to.doc, kind, input)
	})
	if err != nil {
		return err
	}
	return s.settle(ctx, to.doc.Frame, since, 0)
}

// inputTarget is where such an input arrives.
type inputTarget struct {
	doc *page.Document
	at  *inject.Point
	// password says how keys would change a password there, and handle is then its field.
	password string
	handle   int
}

// noteFocus names a password field that has the focus, which a replay has to fill.
func (s *step) noteFocus(ctx context.Context, to inputTarget) {
	if s.isPart {
		// The keys may have moved on to such a field.
		if s.trace.Password == "" && to.handle != 0 {
			s.noteField(to.doc, protocol.PasswordPossibly)
		}
		return
	}
	s.noteField(to.doc, to.password)
	if to.handle != 0 && s.isTyping {
		s.naming.element = locate.StartNaming(ctx, locate.Held(to.doc, to.handle), inject.UseFill, inject.NeedAny, protocol.Element{})
	}
}

// receiver finds the document that such an input goes to, which must be one that may be acted in.
func (s *step) receiver(ctx context.Context, at *inject.Point) (inputTarget, error) {
	for frame := s.tab.Main(); ; {
		doc, err := frame.Prepared(ctx)
		if err != nil {
			return inputTarget{}, err
		}
		inner, err := page.Call(ctx, doc, inject.BeginUntargetedInput(at))
		if err != nil || inner.Frame == "" {
			return inputTarget{doc: doc, at: at, password: inner.Password, handle: inner.Handle}, err
		}
		if frame, err = s.tab.Frame(inner.Frame); err != nil {
			return inputTarget{}, page.ErrDocumentGone
		}
		at = inner.At
	}
}

func (s *step) clickAt(ctx context.Context) error {
	at := s.point()
	return s.sendUntargeted(ctx, &at, inject.EffectClick, func(ctx context.Context) error { return s.clicks(ctx, at, 1) })
}

func (s *step) point() inject.Point { return inject.Point{X: *s.X, Y: *s.Y} }
