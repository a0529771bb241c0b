package action

import (
	"context"
	"errors"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// doubleTapWindow is how long after a tap Chromium takes the next one nearby for its second half.
const doubleTapWindow = 400 * time.Millisecond

func (s *step) hasTouchScreen() bool { return s.tab.Emulation().Mobile }

// usesFinger reports whether the step's presses are touches. A finger has no other buttons and no keys
// beside it, and two taps would zoom.
func (s *step) usesFinger() bool {
	return s.hasTouchScreen() && s.Type != "double_click" && (s.Button == "" || s.Button == "left") && len(s.Modifiers) == 0
}

// touch sends an event of one finger, which has a point for as long as it is down.
func (s *step) touch(kind input.DispatchTouchEventType, at ...inject.Point) *cdp.Pending[cdproto.Empty] {
	points := []*input.TouchPoint{}
	for _, p := range at {
		points = append(points, &input.TouchPoint{X: p.X, Y: p.Y})
	}
	return cdp.Start(s.tab.Session(), input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
}

// awaitTap keeps the guards up until the click that a lifted finger may bring has come.
func (s *step) awaitTap(ctx context.Context, doc *page.Document) error {
	s.tapped = time.Now()
	return s.awaitInPage(ctx, doc, inject.AwaitTap())
}

// outwaitDoubleTap keeps two steps two taps.
func (s *step) outwaitDoubleTap(ctx context.Context) error {
	if left := doubleTapWindow - time.Since(s.tapped); left > 0 && !s.Is(protocol.SendsNoInput) {
		return page.Pause(ctx, left)
	}
	return nil
}

// awaitInPage makes a call that only waits, and that is needless once the page leaves.
func (s *step) awaitInPage(ctx context.Context, doc *page.Document, wait inject.Call[any]) error {
	ctx, stop := s.tab.UntilLeaving(ctx, doc.Frame, 0)
	defer stop()
	if err := page.Do(ctx, doc, wait); !errors.Is(err, page.ErrDocumentGone) {
		return err
	}
	return nil
}
