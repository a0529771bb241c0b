package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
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
	var state string
	acted, err := s.input(ctx, inject.UseFill, inject.EffectEdit, func(ctx context.Context, subject locate.Subject) (err error) {
		state, err = s.fillWith(ctx, subject, value)
		return err
	})
	switch {
	case err != nil:
		return err
	case state == "slider":
		return s.fillSlider(ctx, acted.Doc, value)
	case state == "sections":
		return s.fillSections(ctx, acted.Doc)
	}
	s.result.Note, err = readBack(ctx, s, acted.Doc, inject.ReadBack(value))
	return err
}

// fillWith is one attempt at replacing a field's content. It returns PrepareFill's state: a slider and sections are left to do.
func (s *step) fillWith(ctx context.Context, subject locate.Subject, value string) (string, error) {
	if err := s.requireFrameUncovered(ctx, subject); err != nil {
		return "", err
	}
	s.filled[subject.Doc] = true
	ready, err := mutating(ctx, s, subject.Doc, inject.PrepareFill(subject.ID, value, s.Compose != "", s.hasClickedField))
	if ready.State != "unclicked" {
		s.edited = subject.Doc
	}
	if err != nil || ready.State == "slider" || ready.State == "sections" {
		return ready.State, err
	}
	if ready.State == "unclicked" {
		if err := s.clickField(ctx, locate.Held(subject.Doc, ready.Handle)); err != nil {
			return "", err
		}
		return s.fillWith(ctx, subject, value)
	}
	s.earlyRead = page.NewReadAfterSettle(subject.Doc, inject.ReadBack(value))
	s.noteField(subject.Doc, ready.Password)
	if ready.State == "assigned" {
		s.sent()
		return ready.State, nil
	}
	return ready.State, s.send(ctx, subject.Doc, inject.InputKindKeys, func(ctx context.Context) error {
		if ready.State == "editor" {
			// An editor keeps its own selection, which only its own shortcut reaches.
			if err := s.pressNamed(ctx, keyboard.ShortcutModifier()+"+a"); err != nil {
				return err
			}
		}
		if value == "" {
			return s.pressNamed(ctx, "Backspace")
		}
		if ready.State != "editor" {
			return s.insertWithinKey(ctx, value)
		}
		if pasted, err := page.Call(ctx, subject.Doc, inject.PasteIntoEditor(value)); pasted || err != nil {
			return err
		}
		if err := s.insertText(ctx, value); err != nil {
			return err
		}
		// A plain editor may copy its text to its form on keyup. A rich one would take a key with no name for a screen keyboard's.
		return s.pressNamed(ctx, "Shift")
	})
}

// clickField is the click with which a person begins to write in a field. It changes no value, so what follows may
// still wait for the field, or find the one that the page has put in its place.
func (s *step) clickField(ctx context.Context, field locate.Subject) error {
	before := s.result.Mutation
	err := s.clickOn(ctx, field, inject.GestureOpen)
	// A field may well move, or change its label, as it takes the focus.
	if err != nil && (s.result.Mutation == before || !fault.HasCode(err, fault.ActionFailed, fault.StaleReference)) {
		return err
	}
	s.result.Mutation, s.result.Note, s.hasClickedField = before, "", true
	return nil
}

func (s *step) insertText(ctx context.Context, text string) error {
	_, err := cdp.Call(ctx, s.tab.Session(), input.InsertText, input.InsertTextParams{Text: text})
	return err
}

// insertWithinKey enters a whole text as a screen keyboard does: within one key that has no name. Many pages look at a field on keyup.
func (s *step) insertWithinKey(ctx context.Context, text string) error {
	const composing = 229
	key := input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Unidentified", WindowsVirtualKeyCode: composing}
	if _, err := cdp.Call(ctx, s.tab.Session(), input.DispatchKeyEvent, key); err != nil {
		return err
	}
	if err := s.insertText(ctx, text); err != nil {
		return err
	}
	key.Type = "keyUp"
	_, err := cdp.Call(ctx, s.tab.Session(), input.DispatchKeyEvent, key)
	return err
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
