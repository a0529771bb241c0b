package action

import (
	"cmp"
	"context"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// aim returns the point in the tab at which the gesture reaches the subject, whose guard is then set.
func (s *step) aim(ctx context.Context, subject locate.Subject, gesture inject.Gesture) (inject.Point, error) {
	at, err := aimOnce(ctx, subject, gesture, false)
	if subject.Doc.Frame.Parent() != nil {
		// Scrolling reaches a frame's parents late, and the browser routes input by the last frame drawn.
		if fault.HasCode(err, fault.NotVisible, fault.Obscured) {
			_, _ = aimOnce(ctx, subject, gesture, true)
		}
		_, _ = page.CallIn(ctx, s.tab.Main().Document, inject.WaitFrames(2))
		at, err = aimOnce(ctx, subject, gesture, false)
	}
	if err != nil {
		page.Send(subject.Doc, inject.DisarmGuard())
	}
	return at, err
}

func aimOnce(ctx context.Context, subject locate.Subject, gesture inject.Gesture, scroll bool) (inject.Point, error) {
	at, err := page.Call(ctx, subject.Doc, inject.Aim(subject.ID, gesture, scroll))
	if err != nil {
		return at, err
	}
	return subject.Doc.Frame.PointInTab(ctx, at)
}

func (s *step) mouse(kind input.DispatchMouseEventType, at inject.Point, held bool, clicks int) *cdp.Pending[cdproto.Empty] {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: "none", ClickCount: int64(clicks)}
	if held || clicks > 0 {
		event.Button = input.MouseButton(cmp.Or(s.Button, "left"))
	}
	if held {
		event.Buttons, event.Force = map[input.MouseButton]int64{"left": 1, "right": 2, "middle": 4}[event.Button], 0.5
	}
	for _, name := range s.Modifiers {
		event.Modifiers |= keyboard.ModifierBit(name)
	}
	return cdp.Start(s.tab.Session(), input.DispatchMouseEvent, event)
}

// clicks sends its events without waiting between them, which leaves the page no frame to change in.
func (s *step) clicks(ctx context.Context, at inject.Point, count int) error {
	events := []*cdp.Pending[cdproto.Empty]{s.mouse("mouseMoved", at, false, 0)}
	for n := 1; n <= count; n++ {
		events = append(events, s.mouse("mousePressed", at, true, n), s.mouse("mouseReleased", at, false, n))
	}
	return waitAll(ctx, events...)
}

func waitAll(ctx context.Context, events ...*cdp.Pending[cdproto.Empty]) error {
	var first error
	for _, event := range events {
		_, err := event.Wait(ctx)
		first = cmp.Or(first, err)
	}
	return first
}

// clickOn is one attempt at a guarded click.
func (s *step) clickOn(ctx context.Context, subject locate.Subject, gesture inject.Gesture) error {
	at, err := s.aim(ctx, subject, gesture)
	if err != nil {
		return err
	}
	count := 1
	if gesture == inject.GestureDoubleClick {
		count = 2
	}
	return s.send(ctx, subject.Doc, inject.InputKindPointer, func(ctx context.Context) error { return s.clicks(ctx, at, count) })
}

// attemptOn is one try at acting on an element.
type attemptOn func(context.Context, locate.Subject) error

// input runs attempt on the step's element until it succeeds or fails for good, and waits for what
// its input started.
func (s *step) input(ctx context.Context, use inject.Use, what inject.Effect, attempt attemptOn) (locate.Subject, error) {
	var acted locate.Subject
	var since time.Time
	err := s.retry(ctx, func(ctx context.Context) error {
		subject, err := s.locate(ctx, use)
		if err == nil && s.announces && what != harmless {
			err = s.announceOn(ctx, subject, use, what)
		}
		if err != nil {
			return err
		}
		acted, since = subject, time.Now()
		return attempt(ctx, subject)
	})
	if err != nil {
		return acted, err
	}
	return acted, s.settle(ctx, acted.Doc.Frame, since, 0)
}

func (s *step) click(ctx context.Context) error {
	use := inject.UseAny
	if s.Type == "double_click" || s.Button == "right" {
		use = inject.UseText // Cells and labels answer these without being controls.
	}
	_, err := s.input(ctx, use, inject.EffectClick, func(ctx context.Context, subject locate.Subject) error {
		return s.clickOn(ctx, subject, inject.Gesture(s.Type))
	})
	return err
}

func (s *step) hover(ctx context.Context) error {
	_, err := s.input(ctx, inject.UseText, harmless, func(ctx context.Context, subject locate.Subject) error {
		at, err := s.aim(ctx, subject, inject.GestureHover)
		if err != nil {
			return err
		}
		return s.unguarded(func() error { return s.clicks(ctx, at, 0) })
	})
	return err
}

// unguarded sends an input that has no element to be checked against.
func (s *step) unguarded(input func() error) error {
	s.sending()
	if err := input(); err != nil {
		return err
	}
	s.sent()
	return nil
}
