package action

import (
	"context"
	"math"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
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
	_, err := s.input(ctx, observe.UseText, editing, func(ctx context.Context, subject observe.Subject) error {
		// The destination is looked at first, so that a missing one fails before anything is picked up.
		destination, to, err := s.destination(ctx)
		if err != nil {
			return err
		}
		defer page.Tell(subject.Doc, "endDrag")
		from, err := s.aim(ctx, subject, "grab")
		if err != nil {
			return err
		}
		err = s.send(ctx, subject.Doc, "pointer", func(ctx context.Context) error {
			return waitAll(ctx, []*cdp.Pending[cdproto.Empty]{s.mouse("mouseMoved", from, false, 0), s.mouse("mousePressed", from, true, 1)})
		})
		if err == nil {
			s.result.Mutation = protocol.MutationUnknown
			err = s.carry(ctx, from, to, destination)
		}
		if err != nil {
			// Let go away from every element, so that no click or drop comes of it.
			cdp.Post(s.tab.Session(), input.CancelDragging, cdproto.Empty{})
			s.mouse("mouseReleased", point{-1, -1}, false, 1)
			return err
		}
		s.sent()
		return nil
	})
	return err
}

func (s *step) destination(ctx context.Context) (*observe.Subject, point, error) {
	if s.X != nil {
		to := point{*s.X, *s.Y}
		_, err := s.receiver(ctx, &to)
		return nil, to, err
	}
	subject, err := observe.Locate(ctx, s.tab.Main(), protocol.Element{Ref: s.TargetRef, Target: s.To}, observe.UseText)
	if err != nil {
		return nil, point{}, err
	}
	s.naming.onto = observe.StartRenaming(ctx, subject, observe.UseText, observe.InWords, protocol.Element{Target: s.To})
	to, err := s.aim(ctx, subject, "drop")
	return &subject, to, err
}

// carry moves the pressed pointer to the destination and lets go, as a pointer or an HTML drag.
func (s *step) carry(ctx context.Context, from, to point, destination *observe.Subject) error {
	_, _ = s.tab.TakeDrag(ctx, 0)
	at := from
	for range 2 {
		at = from.towards(to, at.distance(from)+dragThreshold/2)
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
		if to, err = s.aim(ctx, *destination, "drop"); err != nil {
			return fault.AsError(err, fault.ActionFailed)
		}
	}
	if data != nil {
		data.Files = nil
		for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "dragOver", "drop"} {
			if _, err := cdp.Call(ctx, s.tab.Session(), input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: to.X, Y: to.Y, Data: data}); err != nil {
				return err
			}
		}
	} else {
		// The last move is repeated, for libraries that find their drop zone one event late.
		for n := 1; n <= dragMoves+1; n++ {
			if _, err := s.mouse("mouseMoved", at.towards(to, at.distance(to)*float64(n)/dragMoves), true, 0).Wait(ctx); err != nil {
				return err
			}
		}
	}
	_, err = s.mouse("mouseReleased", to, false, 1).Wait(ctx)
	return err
}

func (p point) distance(to point) float64 { return math.Hypot(to.X-p.X, to.Y-p.Y) }

// towards is the point that far along the way, or its end.
func (p point) towards(to point, far float64) point {
	whole := p.distance(to)
	if far >= whole {
		return to
	}
	return point{p.X + (to.X-p.X)*far/whole, p.Y + (to.Y-p.Y)*far/whole}
}
