package action

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/worker/internal/page"
)

// blind sends an input that names no element: to a point, or with none to the focus.
func (s *step) blind(ctx context.Context, at *point, input func(context.Context) error) error {
	var since time.Time
	var frame *page.Frame
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		since = time.Now()
		if frame, err = s.receiver(ctx, at); err != nil {
			return err
		}
		return s.unguarded(func() error { return input(ctx) })
	})
	if err != nil {
		return err
	}
	return s.settle(ctx, frame, since, 0)
}

// receiver finds the frame that such an input goes to, which must be one that may be acted in.
func (s *step) receiver(ctx context.Context, at *point) (*page.Frame, error) {
	for frame := s.tab.Main(); ; {
		doc, err := frame.Document(ctx)
		if err == nil {
			err = doc.Reveal(ctx)
		}
		if err != nil {
			return nil, err
		}
		inner, err := page.Call[struct {
			Frame string `json:"frame"`
			At    *point `json:"at"`
		}](ctx, doc, "beginBlindInput", at)
		if err != nil || inner.Frame == "" {
			return frame, err
		}
		if frame, err = s.tab.Frame(inner.Frame); err != nil {
			return nil, page.ErrDocumentGone
		}
		at = inner.At
	}
}

func (s *step) clickAt(ctx context.Context) error {
	at := point{*s.X, *s.Y}
	return s.blind(ctx, &at, func(ctx context.Context) error { return s.clicks(ctx, at, 1) })
}
