package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (s *step) scroll(ctx context.Context) error {
	s.snapshotOptions.Scrolled = true
	var region locate.Subject
	var isShown bool
	before, since := s.result.Mutation, time.Now()
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		var at *inject.Point
		switch {
		case s.Named():
			if region, err = s.locate(ctx, inject.UseText); err == nil && s.Direction == "" && s.Pixels == nil {
				isShown, err = page.Call(ctx, region.Doc, inject.BringIntoView(region.ID))
			}
		case s.X != nil:
			var to inputTarget
			to, err = s.receiver(ctx, new(s.point()))
			region.Doc, at = to.doc, to.at
		default:
			region.Doc, err = s.tab.Main().Document(ctx)
		}
		if err != nil || isShown {
			return err
		}
		return s.turnWheel(ctx, region, at)
	})
	if err != nil {
		return err
	}
	s.sent()
	if isShown {
		return s.settle(ctx, region.Doc.Frame, since, 2)
	}
	s.earlyRead = page.NewReadAfterSettle(region.Doc, inject.ReadScroll())
	if err := s.settle(ctx, region.Doc.Frame, since, 2); err != nil {
		return err
	}
	scrolled, err := readBack(ctx, s, region.Doc, inject.ReadScroll())
	if s.result.Note = scrolled.Note; scrolled.IsIdle {
		s.result.Mutation = before
	}
	return err
}

// turnWheel is one attempt at scrolling the region, or what lies at a point of its document.
func (s *step) turnWheel(ctx context.Context, region locate.Subject, at *inject.Point) error {
	doc := region.Doc
	aim := inject.AimWheel(region.ID, at, inject.Direction(cmp.Or(s.Direction, "down")), *cmp.Or(s.Pixels, new(0)))
	turn, err := page.Call(ctx, doc, aim)
	if err != nil || turn.At == nil {
		return err
	}
	var inTab inject.Point
	if at != nil {
		inTab = s.point()
	} else if inTab, err = doc.Frame.PointInTab(ctx, *turn.At); fault.HasCode(err, fault.NotVisible, fault.Obscured) {
		// The frame itself may have to be brought into view.
		if _, err := s.aim(ctx, region, inject.GestureLook); err != nil {
			return err
		}
		if turn, err = page.Call(ctx, doc, aim); err != nil || turn.At == nil {
			return err
		}
		inTab, err = doc.Frame.PointInTab(ctx, *turn.At)
	}
	if err != nil {
		return err
	}
	return s.sendAnywhere(ctx, doc, inject.InputKindPointer, func(ctx context.Context) error {
		if err := doc.TurnWheel(ctx, inTab, turn); !errors.Is(err, page.ErrDocumentGone) {
			return err
		}
		return nil // The wheel has turned the page.
	})
}
