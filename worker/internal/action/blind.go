package action

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// blind sends an input that names no element: to a point, or with none to the focus. One that is
// announced gets a guard, for the control that was announced.
func (s *step) blind(ctx context.Context, at *point, what effect, input func(context.Context) error) error {
	var since time.Time
	var to landing
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		since = time.Now()
		if to, err = s.receiver(ctx, at); err != nil {
			return err
		}
		if at == nil && what != harmless {
			s.noteFocus(ctx, to)
		}
		kind := "keys"
		if at != nil {
			kind = "pointer"
		}
		if !s.announces || what == harmless {
			return s.sendAnywhere(ctx, to.doc, kind, input)
		}
		subject, err := s.announce(ctx, to.doc, what, "untargetedRecipient", map[string]any{"at": to.at})
		if err != nil {
			return err
		}
		since = time.Now()
		if err := page.Do(ctx, to.doc, "guardRecipient", map[string]any{"subject": subject, "input": kind}); err != nil {
			return err
		}
		return s.send(ctx, to.doc, kind, input)
	})
	if err != nil {
		return err
	}
	return s.settle(ctx, to.doc.Frame, since, 0)
}

// landing is where such an input arrives.
type landing struct {
	doc *page.Document
	at  *point
	// password says how keys would change a password there, and handle is then its field.
	password string
	handle   int
}

// noteFocus names a password field that has the focus, which a replay has to fill.
func (s *step) noteFocus(ctx context.Context, to landing) {
	if s.isPart {
		// The keys may have moved on to such a field.
		if s.trace.Password == "" && to.handle != 0 {
			s.noteField(to.doc, protocol.PasswordPossibly)
		}
		return
	}
	s.noteField(to.doc, to.password)
	if to.handle != 0 && s.isTyping {
		s.naming.element = observe.StartNaming(ctx, observe.Subject{Doc: to.doc, Handle: to.handle}, observe.UseFill, observe.AnyName)
	}
}

// receiver finds the document that such an input goes to, which must be one that may be acted in.
func (s *step) receiver(ctx context.Context, at *point) (landing, error) {
	for frame := s.tab.Main(); ; {
		doc, err := frame.Revealed(ctx)
		if err != nil {
			return landing{}, err
		}
		inner, err := page.Call[struct {
			Frame    string `json:"frame"`
			At       *point `json:"at"`
			Password string `json:"password"`
			Handle   int    `json:"handle"`
		}](ctx, doc, "beginUntargetedInput", at)
		if err != nil || inner.Frame == "" {
			return landing{doc: doc, at: at, password: inner.Password, handle: inner.Handle}, err
		}
		if frame, err = s.tab.Frame(inner.Frame); err != nil {
			return landing{}, page.ErrDocumentGone
		}
		at = inner.At
	}
}

func (s *step) clickAt(ctx context.Context) error {
	at := point{*s.X, *s.Y}
	return s.blind(ctx, &at, clicking, func(ctx context.Context) error { return s.clicks(ctx, at, 1) })
}
