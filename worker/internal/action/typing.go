package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (s *step) typeText(ctx context.Context) error {
	if s.Credential != "" {
		return s.typeCredential(ctx)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*s.Value)
	if text == "" {
		return nil
	}
	s.isTyping = true
	if !s.Named() {
		return s.typeIntoFocus(ctx, text)
	}
	t := typist{step: s}
	code, isCode := firstRun(text), false
	acted, err := s.input(ctx, inject.UseFill, effectOfTyping(text), func(ctx context.Context, subject locate.Subject) error {
		ready, err := page.Call(ctx, subject.Doc, inject.PrepareTyping(subject.ID, code, s.hasClickedField))
		if err == nil && ready.ToClick != 0 {
			err = s.clickField(ctx, locate.Held(subject.Doc, ready.ToClick))
		}
		if isCode = ready.HasSections; err != nil || isCode {
			return err
		}
		return s.keysInto(ctx, subject, false, func(ctx context.Context) error { return t.send(ctx, text) })
	})
	if err != nil || !isCode {
		return t.finish(ctx, err)
	}
	s.isTyping = false
	if err := s.fillSections(ctx, acted.Doc); err != nil {
		return err
	}
	s.isTyping = true
	return s.typeIntoFocus(ctx, text[len(code):])
}

// typeIntoFocus types where the focus is. Tabs and newlines move it or operate what has it, so if input is announced, each
// is a piece of its own, and what follows is announced anew.
func (s *step) typeIntoFocus(ctx context.Context, text string) error {
	for text != "" {
		keys, t := text, typist{step: s}
		if s.announces {
			keys = firstRun(text)
		}
		if _, err := s.piece(func() error {
			return t.finish(ctx, s.sendUntargeted(ctx, nil, effectOfTyping(text), func(ctx context.Context) error { return t.send(ctx, keys) }))
		}); err != nil {
			s.isAtLastKey = s.isAtLastKey && keys == text
			return err
		}
		text = text[len(keys):]
	}
	return nil
}

// firstRun is the text up to its first tab or newline, or that alone.
func firstRun(text string) string {
	if end := strings.IndexAny(text, "\t\n"); end >= 0 {
		return text[:max(end, 1)]
	}
	return text
}

// typist types a text and reads back what the fields made of it.
type typist struct {
	*step
	note string
	// wrong says that a field has not taken what was typed.
	wrong error
}

// send stops before a tab or newline that would commit a wrong value.
func (t *typist) send(ctx context.Context, text string) error {
	doc := t.block.Doc
	// Keys would overtake a call that is not waited for.
	if err := page.Do(ctx, doc, inject.WatchTyping()); err != nil {
		return err
	}
	t.earlyRead = page.NewReadAfterSettle(doc, inject.ConcludeTyping())
	for left := text; left != "" && !t.block.HasStopped(); {
		run := firstRun(left)
		if left != text && (run == "\t" || run == "\n") {
			note, err := page.Call(ctx, doc, inject.CheckTyping())
			if t.note = cmp.Or(note, t.note); err != nil && !errors.Is(err, page.ErrDocumentGone) {
				t.wrong = err
				return context.Cause(ctx)
			}
		}
		left = left[len(run):]
		if err := t.typeRun(ctx, run, len([]rune(left))); err != nil {
			return err
		}
	}
	return nil
}

// finish follows the settling of the input, which ended in err.
func (t *typist) finish(ctx context.Context, err error) error {
	if err = cmp.Or(err, t.wrong); err != nil {
		if t.block != nil {
			page.Send(t.block.Doc, inject.StopWatchingTyping())
		}
		return err
	}
	note, err := readBack(ctx, t.step, t.block.Doc, inject.ConcludeTyping())
	page.Send(t.block.Doc, inject.StopWatchingTyping())
	t.result.Note = cmp.Or(note, t.note, t.result.Note)
	return err
}
