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
	"github.com/tabrein/tabrein/worker/internal/inject"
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

// shot is the plan of a picture, and then what the browser drew.
type shot struct {
	tab    *page.Tab
	area   inject.Box // in the top document's viewport, which it may exceed
	params cdppage.CaptureScreenshotParams
	labels []inject.Label

	png     []byte
	blanked []string
}

// Screenshot serves tab_capture.
func (c Camera) Screenshot(ctx context.Context, args protocol.CaptureArgs) (protocol.Picture, error) {
	return c.Picture(ctx, args, protocol.Element{Ref: args.Ref})
}

// Picture is Screenshot of an element that is named in any way, or not at all.
func (c Camera) Picture(ctx context.Context, args protocol.CaptureArgs, el protocol.Element) (protocol.Picture, error) {
	s, err := c.take(ctx, args, el)
	if err != nil {
		return protocol.Picture{}, err
	}
	return s.picture()
}

// take draws a masked picture.
func (c Camera) take(ctx context.Context, args protocol.CaptureArgs, el protocol.Element) (*shot, error) {
	return retrySpoiled(func(unstable frameSet) (*shot, error) {
		s, err := page.Read(ctx, c.Browser, func(ctx context.Context, tab *page.Tab) (*shot, error) {
			return planShot(ctx, tab, args, el)
		})
		if err != nil {
			return nil, err
		}
		ctx, cancel := s.tab.WithTimeout(ctx, max(protocol.CaptureTimeouts*c.Browser.Settings().Timeout, leastDrawTime))
		defer cancel()
		m := mask{host: c.Host, tab: s.tab, unstable: unstable}
		s.png, err = m.during(ctx, func() ([]byte, error) {
			taken, err := cdp.Call(ctx, s.tab.Session(), cdppage.CaptureScreenshot, s.params)
			if s.params.Clip != nil {
				s.tab.RestoreTouch()
			}
			return taken.Data, refused(err, "picture")
		})
		s.blanked = m.blanked
		return s, err
	})
}

func (s *shot) picture() (protocol.Picture, error) {
	picture, err := renderPicture(s.png, s.area, s.labels)
	picture.BlankFrames = s.blanked
	return picture, err
}

// refused explains the browser's refusal to draw.
func refused(err error, what string) error {
	if refusal, ok := errors.AsType[*cdp.Error](err); ok {
		return fault.Errorf(fault.ActionFailed, "The browser made no %s: %.200s.", what, refusal.Message).
			WithHint("Let the page finish loading, then try again.")
	}
	return err
}

// planShot settles what the picture covers. It runs before the mask, under which refs would go stale.
func planShot(ctx context.Context, tab *page.Tab, args protocol.CaptureArgs, el protocol.Element) (*shot, error) {
	frame, err := tab.Frame(args.FrameID)
	if err != nil {
		return nil, err
	}
	if _, err := frame.Prepared(ctx); err != nil {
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
	screen := emulation.Viewport
	view := inject.Sized(visual.OffsetX, visual.OffsetY, float64(screen.Width)/visual.Scale, float64(screen.Height)/visual.Scale)
	scrollX, scrollY := visual.PageX-visual.OffsetX, visual.PageY-visual.OffsetY
	whole := inject.Sized(content.X-scrollX, content.Y-scrollY, content.Width, content.Height)
	density := max(emulation.Scale, 1)
	switch {
	case isPart:
		s.area = s.area.Intersect(whole)
	case args.FullPage:
		s.area = whole
	default:
		s.area, density = view, density*visual.Scale
	}
	if s.area.IsEmpty() {
		return nil, page.Retryable(fault.Errorf(fault.NotVisible, "What was to be captured lies outside the page.").
			WithHint("Open what holds it, or capture the page."))
	}
	if width, height := s.area.Width()*density, s.area.Height()*density; width*height > maxPixels {
		return nil, fault.Errorf(fault.CaptureTooLarge,
			"The picture would be %.0f×%.0f pixels, over the limit of %d million.", width, height, maxPixels/1_000_000).
			WithHint("Capture the viewport or one element, or use tab_pdf.")
	}
	if isPart || args.FullPage {
		x, y := math.Floor(s.area.Left+scrollX), math.Floor(s.area.Top+scrollY)
		clip := cdppage.Viewport{X: x, Y: y, Width: math.Ceil(s.area.Right+scrollX) - x, Height: math.Ceil(s.area.Bottom+scrollY) - y, Scale: 1}
		s.params.Clip, s.params.CaptureBeyondViewport = &clip, new(s.area.Intersect(view) != s.area)
		s.area = inject.Sized(x-scrollX, y-scrollY, clip.Width, clip.Height)
	}
	if args.Annotate {
		s.labels, err = labelsIn(ctx, tab, s.area)
	}
	return s, err
}
