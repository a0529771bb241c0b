package action

import (
	"context"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	dragMoves = 6
	// dragThreshold is past the distance at which browsers and libraries begin a drag.
	dragThreshold = 12
	// dragStartWait is how long the browser may take to say that an HTML drag has begun.
	dragStartWait = 100 * time.Millisecond
)

func (s *step) drag(ctx context.Context) error {
	cdp.Post(s.tab.Session(), input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer cdp.Post(s.tab.Session(), input.SetInterceptDrags, input.SetInterceptDragsParams{})
	_, err := s.input(ctx, inject.UseText, inject.EffectEdit, func(ctx context.Context, subject locate.Subject) error {
		// The destination is looked at first, so that a missing one fails before anything is picked up.
		destination, to, err := s.destination(ctx)
		if err != nil {
			return err
		}
		defer page.Send(subject.Doc, inject.EndDrag())
		from, err := s.aim(ctx, subject, inject.GestureGrab)
		if err != nil {
			return err
		}
		err = s.send(ctx, subject.Doc, inject.InputKindPointer, func(ctx context.Context) error {
			return waitAll(ctx, s.mouse("mouseMoved", from, false, 0), s.mouse("mousePressed", from, true, 1))
		})
		if err == nil {
			s.result.Mutation = protocol.MutationUnknown
			err = s.carry(ctx, from, to, destination)
		}
		if err != nil {
			// Let go away from every element, so that no click or drop comes of it.
			cdp.Post(s.tab.Session(), input.CancelDragging, cdproto.Empty{})
			s.mouse("mouseReleased", inject.Point{X: -1, Y: -1}, false, 1)
			return err
		}
		s.sent()
		return nil
	})
	return err
}

func (s *step) destination(ctx context.Context) (*locate.Subject, inject.Point, error) {
	if s.X != nil {
		to := s.point()
		_, err := s.receiver(ctx, &to)
		return nil, to, err
	}
	subject, err := locate.One(ctx, s.tab.Main(), protocol.Element{Ref: s.TargetRef, Target: s.To}, inject.UseText)
	if err != nil {
		return nil, inject.Point{}, err
	}
	s.naming.onto = locate.StartNaming(ctx, subject, inject.UseText, inject.NeedWords, protocol.Element{Target: s.To})
	to, err := s.aim(ctx, subject, inject.GestureDrop)
	return &subject, to, err
}

// carry moves the pressed pointer to the destination and lets go, as a pointer or an HTML drag.
func (s *step) carry(ctx context.Context, from, to inject.Point, destination *locate.Subject) error {
	_, _ = s.tab.TakeDrag(ctx, 0)
	at := from
	for range 2 {
		at = from.Towards(to, at.Distance(from)+dragThreshold/2)
		if _, err := s.mouse("mouseMoved", at, true, 0).Wait(ctx); err != nil {
			return err
		}
	}
	data, err := s.tab.TakeDrag(ctx, dragStartWait)
	if err != nil {
		return err
	}
	if destination != nil {
		// Aiming at the source may have scrolled, and the page may have changed as the drag began.
		if to, err = s.aim(ctx, *destination, inject.GestureDrop); err != nil {
			return fault.AsError(err, fault.ActionFailed)
		}
	}
	if data != nil {
		data.Files = nil
		for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "dragOver", "drop"} {
			event := input.DispatchDragEventParams{Type: kind, X: to.X, Y: to.Y, Data: data}
			if _, err := cdp.Call(ctx, s.tab.Session(), input.DispatchDragEvent, event); err != nil {
				return err
			}
		}
	} else {
		// The last move is repeated, for libraries that find their drop zone one event late.
		for n := 1; n <= dragMoves+1; n++ {
			if _, err := s.mouse("mouseMoved", at.Towards(to, at.Distance(to)*float64(n)/dragMoves), true, 0).Wait(ctx); err != nil {
				return err
			}
		}
	}
	_, err = s.mouse("mouseReleased", to, false, 1).Wait(ctx)
	return err
}
