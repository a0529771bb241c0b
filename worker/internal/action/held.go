package action

import (
	"context"
	"math"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// A glide has a move for each glideStride pixels, and at most glideMoves.
	glideStride = 10
	glideMoves  = 6
	// dragThreshold is past the distance at which browsers and libraries begin a drag.
	dragThreshold = 12
	// dragStartWait is how long the browser may take to hand over an HTML drag that the page has begun.
	dragStartWait = time.Second
)

// heldPointer is a mouse button or a finger that is down.
type heldPointer struct {
	s          *step
	doc        *page.Document // where it went down
	from, at   inject.Point   // in the tab
	isFinger   bool
	hasArrived bool            // the mouse has been moved there
	hasLeft    bool            // it is past dragThreshold, so it is known whether it carries data
	data       *input.DragData // of an HTML drag
}

// carry moves a held pointer. It is released where that leaves it.
type carry func(context.Context, *heldPointer) error

// dragging is one attempt at a press on the subject, under its guard, and a release after move.
func (s *step) dragging(ctx context.Context, subject locate.Subject, move carry) error {
	defer page.Send(subject.Doc, inject.EndDrag())
	from, err := s.aim(ctx, subject, inject.GestureGrab)
	if err != nil {
		return err
	}
	return s.dragFrom(ctx, subject.Doc, from, s.send, move)
}

// sender is send or sendAnywhere.
type sender func(context.Context, *page.Document, inject.InputKind, func(context.Context) error) error

func (s *step) dragFrom(ctx context.Context, doc *page.Document, from inject.Point, sendPress sender, move carry) error {
	p := &heldPointer{s: s, doc: doc, from: from, at: from, isFinger: s.usesFinger()}
	if p.isFinger {
		// An emulated touch screen starts no HTML drag.
		isNative, err := page.Call(ctx, doc, inject.IsNativelyDraggable())
		if err != nil {
			return err
		}
		p.isFinger = !isNative
	}
	cdp.Post(s.tab.Session(), input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer cdp.Post(s.tab.Session(), input.SetInterceptDrags, input.SetInterceptDragsParams{})
	_, _ = s.tab.TakeDrag(ctx, 0)
	err := sendPress(ctx, doc, inject.InputKindPointer, p.pressAndWait)
	if err == nil {
		s.result.Mutation = protocol.MutationUnknown
		err = s.sendAnywhere(ctx, doc, inject.InputKindPointer, func(ctx context.Context) error { return p.carryBy(ctx, move) })
	}
	if err != nil {
		p.cancel()
	}
	return err
}

func (p *heldPointer) carryBy(ctx context.Context, move carry) error {
	err := page.Pause(ctx, p.s.holdTime())
	if err == nil {
		err = move(ctx, p)
	}
	if err == nil && !p.hasLeft {
		err = p.takeData(ctx)
	}
	if err == nil {
		err = p.s.block.Extend(ctx, 0) // Frames may have come on the way.
	}
	if err == nil && p.s.announces && p.s.Is(protocol.NeverActivates) {
		err = page.Do(ctx, p.doc, inject.WithholdClick())
	}
	if err == nil {
		err = waitAll(ctx, p.release(1))
	}
	if err == nil && p.isFinger {
		err = p.s.awaitTap(ctx, p.doc)
	}
	return err
}

// press sends the nth press of a click, or the one of a drag.
func (p *heldPointer) press(n int) []*cdp.Pending[cdproto.Empty] {
	switch {
	case p.isFinger:
		return []*cdp.Pending[cdproto.Empty]{p.s.touch("touchStart", p.at)}
	case n > 1 || p.hasArrived:
		return []*cdp.Pending[cdproto.Empty]{p.s.mouse("mousePressed", p.at, true, n)}
	}
	return []*cdp.Pending[cdproto.Empty]{p.s.mouse("mouseMoved", p.at, false, 0), p.s.mouse("mousePressed", p.at, true, n)}
}

// pressAndWait returns once the page has had the press.
func (p *heldPointer) pressAndWait(ctx context.Context) error {
	if err := waitAll(ctx, p.press(1)...); err != nil || !p.isFinger {
		return err
	}
	return p.s.awaitInPage(ctx, p.doc, inject.AwaitTouch())
}

func (p *heldPointer) pressAndHold(ctx context.Context) error {
	if err := p.pressAndWait(ctx); err != nil || p.s.block.HasStopped() {
		return err
	}
	if err := page.Pause(ctx, p.s.holdTime()); err != nil {
		return err
	}
	return p.s.block.Extend(ctx, 0) // Frames may have come meanwhile.
}

func (p *heldPointer) release(n int) *cdp.Pending[cdproto.Empty] {
	switch {
	case p.isFinger:
		return p.s.touch("touchEnd")
	case p.data != nil:
		return p.dragEvent("drop")
	}
	return p.s.mouse("mouseReleased", p.at, false, n)
}

// cancel lets go away from every element, so that no click or drop comes of it.
func (p *heldPointer) cancel() {
	if p.isFinger {
		p.s.touch("touchCancel")
		return
	}
	// Until the page hears that its HTML drag has ended, it takes no other input.
	if p.data != nil {
		p.dragEvent("dragCancel")
	}
	cdp.Post(p.s.tab.Session(), input.CancelDragging, cdproto.Empty{})
	p.s.mouse("mouseReleased", nowhere(), false, 1)
}

func nowhere() inject.Point { return inject.Point{X: -1, Y: -1} }

func (p *heldPointer) dragEvent(kind input.DispatchDragEventType) *cdp.Pending[cdproto.Empty] {
	return cdp.Start(p.s.tab.Session(), input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: p.at.X, Y: p.at.Y, Data: p.data})
}

// moveTo sends one move.
func (p *heldPointer) moveTo(ctx context.Context, to inject.Point) error {
	p.at = to
	switch {
	case p.isFinger:
		return waitAll(ctx, p.s.touch("touchMove", to))
	case p.data != nil:
		// Each process must be told that the drag has entered it. One that knows takes that for a move.
		if err := waitAll(ctx, p.dragEvent("dragEnter")); err != nil {
			return err
		}
		return waitAll(ctx, p.dragEvent("dragOver"))
	}
	return waitAll(ctx, p.s.mouse("mouseMoved", to, true, 0))
}

// leave makes the first small moves towards a point, by which a page knows a drag from a click.
func (p *heldPointer) leave(ctx context.Context, towards inject.Point) error {
	for !p.hasLeft && p.at != towards {
		if err := p.moveTo(ctx, p.at.Towards(towards, dragThreshold/2)); err != nil {
			return err
		}
		if math.Round(p.from.Distance(p.at)) >= dragThreshold {
			return p.takeData(ctx)
		}
	}
	return nil
}

// takeData turns the gesture into an HTML drag, if the page has begun one.
func (p *heldPointer) takeData(ctx context.Context) error {
	p.hasLeft = true
	isNative, err := page.Call(ctx, p.doc, inject.HasNativeDrag())
	if err != nil || !isNative {
		return err
	}
	if p.data, err = p.s.tab.TakeDrag(ctx, dragStartWait); p.data == nil {
		return err
	}
	p.data.Files = nil
	return p.moveTo(ctx, p.at)
}

// glideTo moves to a point of the tab in several steps, as a hand does.
func (p *heldPointer) glideTo(ctx context.Context, to inject.Point) error {
	if err := p.leave(ctx, to); err != nil || p.at == to {
		return err
	}
	// An HTML drag goes straight there, since lists would sort it in on its way.
	start, far := p.at, p.at.Distance(to)
	for n, moves := 1.0, min(glideMoves, math.Ceil(far/glideStride)); n < moves && p.data == nil; n++ {
		if err := p.moveTo(ctx, start.Towards(to, far*n/moves)); err != nil {
			return err
		}
	}
	return p.moveTo(ctx, to)
}
