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
	at, err := s.aimOnce(ctx, subject, gesture, false)
	if subject.Doc.Frame.Parent() != nil {
		// Scrolling reaches a frame's parents late, and the browser routes input by the last frame drawn.
		if fault.HasCode(err, fault.NotVisible, fault.Obscured) {
			_, _ = s.aimOnce(ctx, subject, gesture, true)
		}
		_, _ = page.CallIn(ctx, s.tab.Main().Document, inject.WaitFrames(2))
		at, err = s.aimOnce(ctx, subject, gesture, false)
	}
	if err != nil {
		page.Send(subject.Doc, inject.DisarmGuard())
	}
	return at, err
}

func (s *step) aimOnce(ctx context.Context, subject locate.Subject, gesture inject.Gesture, scroll bool) (inject.Point, error) {
	aimed, err := page.Call(ctx, subject.Doc, inject.Aim(subject.ID, gesture, scroll))
	if s.restsFirst = aimed.Rests; err != nil {
		return aimed.At, err
	}
	return subject.Doc.Frame.PointInTab(ctx, aimed.At)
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

// clicks sends its events without waiting between them, which leaves the page no frame to change in, unless the press
// ends an edit. It runs under the step's input block.
func (s *step) clicks(ctx context.Context, at inject.Point, count int) error {
	p := &heldPointer{s: s, doc: s.block.Doc, at: at, isFinger: s.usesFinger()}
	if s.restsFirst && !p.isFinger {
		if err := p.arrive(ctx); err != nil {
			return err
		}
	}
	var events []*cdp.Pending[cdproto.Empty]
	for n := 1; n <= count; n++ {
		var err error
		switch {
		case s.holdTime() > 0:
			err = p.pressAndHold(ctx)
		case n == 1 && !p.isFinger && s.mayLeaveEdit():
			err = p.pressOutOfEdit(ctx)
		default:
			events = append(events, p.press(n)...)
		}
		if err != nil {
			p.cancel()
			return err
		}
		events = append(events, p.release(n))
	}
	if err := waitAll(ctx, events...); err != nil || !p.isFinger {
		return err
	}
	return s.awaitTap(ctx, p.doc)
}

func (s *step) holdTime() time.Duration {
	return time.Duration(*cmp.Or(s.HoldMS, new(0))) * time.Millisecond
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
	return s.clickGuarded(ctx, subject.Doc, at, count)
}

// clickGuarded clicks at a point for which the guard in doc is set.
func (s *step) clickGuarded(ctx context.Context, doc *page.Document, at inject.Point, count int) error {
	err := s.send(ctx, doc, inject.InputKindPointer, func(ctx context.Context) error { return s.clicks(ctx, at, count) })
	switch {
	case s.verdict.MayBeHover:
		if s.moveMouse(ctx, nowhere()) == nil {
			_ = page.Do(ctx, doc, inject.WaitFrames(2))
		}
	case s.verdict.Shifted != 0:
		if at, unreachable := s.aim(ctx, locate.Held(doc, s.verdict.Shifted), inject.GestureRelease); unreachable == nil {
			return s.releaseAt(ctx, doc, at)
		}
	}
	return err
}

// releaseAt ends a click where its element has gone. The browser makes a click only of a press and a
// release, so it gets both; the guard hides the press, as it hid the first release.
func (s *step) releaseAt(ctx context.Context, doc *page.Document, at inject.Point) error {
	return s.send(ctx, doc, inject.InputKindPointer, func(ctx context.Context) error {
		if !s.usesFinger() {
			return waitAll(ctx, s.mouse("mousePressed", at, true, 1), s.mouse("mouseReleased", at, false, 1))
		}
		return cmp.Or(waitAll(ctx, s.touch("touchStart", at), s.touch("touchEnd")), s.awaitTap(ctx, doc))
	})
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
		before := s.result.Mutation
		if err == nil {
			acted, since = subject, time.Now()
			err = attempt(ctx, subject)
		}
		if err != nil && s.result.Mutation == before {
			s.hoverToReveal(ctx, subject, err)
		}
		return err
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
	acted, err := s.input(ctx, use, inject.EffectClick, func(ctx context.Context, subject locate.Subject) error {
		err := s.clickOn(ctx, subject, inject.Gesture(s.Type))
		if s.verdict.Toggles {
			s.earlyRead = page.NewReadAfterSettle(subject.Doc, inject.ReadToggle())
		}
		return err
	})
	if err != nil || !s.verdict.Toggles {
		return err
	}
	note, err := readBack(ctx, s, acted.Doc, inject.ReadToggle())
	s.result.Note = cmp.Or(note, s.result.Note)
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
