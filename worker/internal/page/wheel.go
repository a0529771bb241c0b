package page

import (
	"context"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// dispatchWheel stands in for cdproto's command, which leaves out a delta of zero although the browser requires both.
var dispatchWheel = cdproto.Command[wheelParams, cdproto.Empty]{Method: input.CommandDispatchMouseEvent}

type wheelParams struct {
	Type   string  `json:"type"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	DeltaX float64 `json:"deltaX"`
	DeltaY float64 `json:"deltaY"`
}

// Wheel scrolls the region that is or holds an element, or with none the page, by a real turn of the mouse wheel.
// Without pixels it goes most of the region's size. It reports whether the region has scrolled, or shows something else.
func (d *Document) Wheel(ctx context.Context, region inject.Subject, direction inject.Direction, pixels int) (moved bool, err error) {
	turn, err := Call(ctx, d, inject.AimWheel(region, nil, direction, pixels))
	if err == nil && turn.At != nil {
		var at inject.Point
		if at, err = d.Frame.PointInTab(ctx, *turn.At); err == nil {
			err = d.NewInputBlock(inject.InputKindPointer, true).Around(ctx, func() error { return d.TurnWheel(ctx, at, turn) })
		}
	}
	if err != nil {
		return false, err
	}
	scrolled, err := Call(ctx, d, inject.ReadScroll())
	return scrolled.Moved, err
}

// TurnWheel moves the mouse to a point of the tab, turns the wheel as the document has aimed it, and waits for the scroll.
// It must run under an InputBlock.
func (d *Document) TurnWheel(ctx context.Context, at inject.Point, turn inject.AimWheelResult) error {
	tab := d.Frame.tab
	cdp.Post(tab.session, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: at.X, Y: at.Y})
	if err := tab.SendWheel(ctx, at, turn.DeltaX, turn.DeltaY); err != nil {
		return err
	}
	return Do(ctx, d, inject.AwaitWheel())
}

// SendWheel turns the wheel at a point of the tab, wherever that scrolls.
func (t *Tab) SendWheel(ctx context.Context, at inject.Point, deltaX, deltaY float64) error {
	_, err := cdp.Call(ctx, t.session, dispatchWheel, wheelParams{"mouseWheel", at.X, at.Y, deltaX, deltaY})
	return err
}
