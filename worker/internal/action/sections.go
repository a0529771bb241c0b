package action

import (
	"context"

	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// fillSections types into each section that PrepareFill has found, and clicks those to which the page does not hand the focus.
func (s *step) fillSections(ctx context.Context, doc *page.Document) error {
	defer page.Send(doc, inject.EndSections())
	for {
		next, err := readBack(ctx, s, doc, inject.NextSection())
		if err != nil {
			return err
		}
		if next.Handle == 0 {
			_, err := readBack(ctx, s, doc, inject.ReadSections())
			return err
		}
		section := locate.Held(doc, next.Handle)
		if !next.HasFocus {
			if err := s.part(ctx, doc, func(ctx context.Context) error { return s.clickPart(ctx, section, inject.GestureOpen) }); err != nil {
				return err
			}
		}
		err = s.part(ctx, doc, func(ctx context.Context) error { return s.typeInPart(ctx, section, next.Text, next.SelectsAll) })
		if err != nil {
			return err
		}
	}
}

func (s *step) typeInPart(ctx context.Context, part locate.Subject, text string, selectsAll bool) error {
	do := protocol.InputType
	if selectsAll {
		do = protocol.InputReplace
	}
	return s.tracedOn(ctx, part, do, text, func() error {
		return s.keysInto(ctx, part, false, func(ctx context.Context) error { return s.typeOver(ctx, text, selectsAll) })
	})
}

// typeOver replaces what the focused field holds, by keys alone.
func (s *step) typeOver(ctx context.Context, text string, selectsAll bool) error {
	if selectsAll {
		if err := s.pressNamed(ctx, keyboard.ShortcutModifier()+"+a"); err != nil {
			return err
		}
	}
	if text == "" {
		return s.pressNamed(ctx, "Delete")
	}
	return s.typeKeys(ctx, text)
}
