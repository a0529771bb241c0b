package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (s *step) fill(ctx context.Context) error {
	if s.Credential != "" {
		_, err := s.input(ctx, inject.UseFill, inject.EffectEdit, s.fillCredential)
		return err
	}
	if s.Compose != "" {
		composed, err := s.compose(ctx)
		if err != nil {
			return err
		}
		s.Value = &composed
	}
	value := strings.ReplaceAll(*s.Value, "\r\n", "\n")
	acted, err := s.input(ctx, inject.UseFill, inject.EffectEdit, func(ctx context.Context, subject locate.Subject) error {
		return s.fillWith(ctx, subject, value)
	})
	if err != nil {
		return err
	}
	s.result.Note, err = readBack(ctx, s, acted.Doc, inject.ReadBack(value))
	return err
}

// fillWith is one attempt at replacing a field's content.
func (s *step) fillWith(ctx context.Context, subject locate.Subject, value string) error {
	if err := s.requireFrameUncovered(ctx, subject); err != nil {
		return err
	}
	s.filled[subject.Doc], s.earlyRead = true, page.NewReadAfterSettle(subject.Doc, inject.ReadBack(value))
	ready, err := mutating(ctx, s, subject.Doc, inject.PrepareFill(subject.ID, value, s.Compose != ""))
	if err != nil {
		return err
	}
	s.noteField(subject.Doc, ready.Password)
	if ready.State == "assigned" {
		s.sent()
		return nil
	}
	return s.send(ctx, subject.Doc, inject.InputKindKeys, func(ctx context.Context) error {
		if ready.State == "editor" {
			// An editor keeps its own selection, which only its own shortcut reaches.
			if err := s.pressNamed(ctx, keyboard.ShortcutModifier()+"+a"); err != nil {
				return err
			}
		}
		if value == "" {
			return s.pressNamed(ctx, "Backspace")
		}
		if ready.State == "editor" {
			if pasted, err := page.Call(ctx, subject.Doc, inject.PasteIntoEditor(value)); pasted || err != nil {
				return err
			}
		}
		_, err := cdp.Call(ctx, s.tab.Session(), input.InsertText, input.InsertTextParams{Text: value})
		return err
	})
}

// mutating calls a page function that may change the control itself. If its answer is lost, so is
// the knowledge of whether it did.
func mutating[R any](ctx context.Context, s *step, doc *page.Document, call inject.Call[R]) (R, error) {
	if ctx.Err() != nil || !doc.IsCurrent() {
		return *new(R), cmp.Or(context.Cause(ctx), page.ErrDocumentGone)
	}
	result, err := page.Call(ctx, doc, call)
	if errors.Is(err, page.ErrDocumentGone) {
		s.sending()
		return result, errReplaced()
	}
	if err != nil && ctx.Err() != nil {
		s.sending()
	}
	return result, err
}
