package action

import (
	"context"
	"errors"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (s *step) hover(ctx context.Context) error {
	if !s.Named() {
		at := s.point()
		return s.sendUntargeted(ctx, &at, harmless, func(ctx context.Context) error {
			if err := page.Do(ctx, s.block.Doc, inject.BeginHover()); err != nil {
				return err
			}
			return s.moveMouse(ctx, at)
		})
	}
	_, err := s.input(ctx, inject.UseText, harmless, func(ctx context.Context, subject locate.Subject) error {
		at, err := s.aim(ctx, subject, inject.GestureHover)
		if err != nil {
			return err
		}
		return s.hoverAt(ctx, subject.Doc, at)
	})
	return err
}

func (s *step) moveMouse(ctx context.Context, at inject.Point) error {
	return waitAll(ctx, s.mouse("mouseMoved", at, false, 0))
}

func (s *step) hoverAt(ctx context.Context, doc *page.Document, at inject.Point) error {
	return s.sendAnywhere(ctx, doc, inject.InputKindPointer, func(ctx context.Context) error { return s.moveMouse(ctx, at) })
}

// hoverToReveal answers an attempt that failed before its input. Rows show their controls only under the
// pointer, so once a step it points at the row: that of the subject, or else the one that the target names.
func (s *step) hoverToReveal(ctx context.Context, subject locate.Subject, failure error) {
	if _, isRetryable := errors.AsType[page.RetryableError](failure); !isRetryable || s.hasHovered || s.hasTouchScreen() {
		return
	}
	var at *inject.Point
	var err error
	switch in := strings.LastIndex(s.Target, " in "); {
	case subject.Doc != nil && fault.HasCode(failure, fault.NotVisible, fault.Obscured, fault.Disabled):
		if at, err = page.Call(ctx, subject.Doc, inject.RevealingPoint(subject.ID)); at != nil {
			*at, err = subject.Doc.Frame.PointInTab(ctx, *at)
		}
	case subject.Doc == nil && in > 0 && fault.HasCode(failure, fault.NotFound):
		if subject, err = locate.One(ctx, s.tab.Main(), protocol.Element{Target: s.Target[in+len(" in "):]}, inject.UseText); err == nil {
			at = new(inject.Point)
			*at, err = s.aim(ctx, subject, inject.GestureHover)
		}
	}
	if at == nil || err != nil {
		return // The attempt's own failure stands.
	}
	before := s.result.Mutation
	s.hasHovered = s.hoverAt(ctx, subject.Doc, *at) == nil
	s.result.Mutation = before
}
