// Package capture makes pictures and PDFs of a tab. It never releases one that may show a secret,
// or a frame that may not be read, and it leaves the page as it found it.
package capture

import (
	"context"
	"errors"
	"math"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	maxPixels = 32_000_000
	// leastDrawTime keeps a short timeout_ms from cutting off a big picture.
	leastDrawTime = 5 * time.Second
)

// Camera captures a session's active tab. It asks Host where secrets show.
type Camera struct {
	Browser *page.Browser
	Host    protocol.Peer
}

// shot is a picture that is yet to be taken.
type shot struct {
	tab    *page.Tab
	area   box // in the top document's viewport, which it may exceed
	params cdppage.CaptureScreenshotParams
	labels []label
}

// Screenshot serves tab_capture.
func (c Camera) Screenshot(ctx context.Context, args protocol.CaptureArgs) (protocol.Picture, error) {
	return c.Picture(ctx, args, protocol.Element{Ref: args.Ref})
}

// Picture is Screenshot of an element that is named in any way, or not at all.
func (c Camera) Picture(ctx context.Context, args protocol.CaptureArgs, el protocol.Element) (protocol.Picture, error) {
	return again(func(restless frameSet) (protocol.Picture, error) {
		s, err := observe.Read(ctx, c.Browser, func(ctx context.Context, tab *page.Tab) (*shot, error) { return compose(ctx, tab, args, el) })
		if err != nil {
			return protocol.Picture{}, err
		}
		ctx, cancel := s.tab.Use(ctx, max(protocol.CaptureTimeouts*c.Browser.Settings().Timeout, leastDrawTime))
		defer cancel()
		v := veil{host: c.Host, tab: s.tab, restless: restless}
		png, err := v.during(ctx, func() ([]byte, error) {
			taken, err := cdp.Call(ctx, s.tab.Session(), cdppage.CaptureScreenshot, s.params)
			return taken.Data, refused(err, "picture")
		})
		if err != nil {
			return protocol.Picture{}, err
		}
		picture, err := develop(png, s.area, s.labels)
		picture.BlankFrames = v.blanked
		return picture, err
	})
}

// refused explains the browser's refusal to draw.
func refused(err error, what string) error {
	if refusal, ok := errors.AsType[*cdp.Error](err); ok {
		return fault.Errorf(fault.ActionFailed, "The browser made no %s: %.200s.", what, refusal.Message).WithHint("Let the page finish loading, then try again.")
	}
	return err
}

// compose settles what the picture covers. It runs before the veil, under which refs would go stale.
func compose(ctx context.Context, tab *page.Tab, args protocol.CaptureArgs, el protocol.Element) (*shot, error) {
	frame, err := tab.Frame(args.FrameID)
	if err != nil {
		return nil, err
	}
	if _, err := frame.Revealed(ctx); err != nil {
		return nil, err
	}
	s := &shot{tab: tab, params: cdppage.CaptureScreenshotParams{Format: "png", OptimizeForSpeed: new(true)}}
	isPart := el.Named() || frame != tab.Main()
	if isPart {
		if s.area, err = partBox(ctx, frame, el); err != nil {
			return nil, err
		}
	}
	metrics, err := cdp.Call(ctx, tab.Session(), cdppage.GetLayoutMetrics, cdproto.Empty{})
	if err != nil {
		return nil, refused(err, "picture")
	}
	emulation, err := tab.Screen(ctx)
	if err != nil {
		return nil, err
	}
	visual, content := metrics.CSSVisualViewport, metrics.CSSContentSize
	view := sized(visual.OffsetX, visual.OffsetY, float64(emulation.Viewport.Width)/visual.Scale, float64(emulation.Viewport.Height)/visual.Scale)
	scrollX, scrollY := visual.PageX-visual.OffsetX, visual.PageY-visual.OffsetY
	whole := sized(content.X-scrollX, content.Y-scrollY, content.Width, content.Height)
	density := max(emulation.Scale, 1)
	switch {
	case isPart:
		s.area = s.area.intersect(whole)
	case args.FullPage:
		s.area = whole
	default:
		s.area, density = view, density*visual.Scale
	}
	if s.area.isEmpty() {
		return nil, page.Passing{Reason: fault.Errorf(fault.NotVisible, "What was to be captured lies outside the page.").WithHint("Open what holds it, or capture the page.")}
	}
	if width, height := s.area.width()*density, s.area.height()*density; width*height > maxPixels {
		return nil, fault.Errorf(fault.CaptureTooLarge, "The picture would be %.0f×%.0f pixels, over the limit of %d million.", width, height, maxPixels/1_000_000).
			WithHint("Capture the viewport or one element, or use tab_pdf.")
	}
	if isPart || args.FullPage {
		x, y := math.Floor(s.area.Left+scrollX), math.Floor(s.area.Top+scrollY)
		clip := cdppage.Viewport{X: x, Y: y, Width: math.Ceil(s.area.Right+scrollX) - x, Height: math.Ceil(s.area.Bottom+scrollY) - y, Scale: 1}
		s.params.Clip, s.params.CaptureBeyondViewport = &clip, new(s.area.intersect(view) != s.area)
		s.area = sized(x-scrollX, y-scrollY, clip.Width, clip.Height)
	}
	if args.Annotate {
		s.labels, err = labelsIn(ctx, tab, s.area)
	}
	return s, err
}
