package action

import (
	"context"
	"slices"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// pressChord presses and releases a chord.
func (s *step) pressChord(ctx context.Context, c keyboard.Chord) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var events []*cdp.Pending[cdproto.Empty]
	var held int64
	send := func(kind input.DispatchKeyEventType, k keyboard.Key) {
		event := input.DispatchKeyEventParams{Type: kind, Key: k.Name, Code: k.Code, WindowsVirtualKeyCode: k.Number, Modifiers: held}
		if k.Shifted {
			event.Modifiers |= keyboard.ModifierBit("Shift")
		}
		if kind == "rawKeyDown" && k.Text != "" && held&^keyboard.ModifierBit("Shift") == 0 {
			event.Type, event.Text, event.UnmodifiedText = "keyDown", k.Text, k.Text
		}
		// On macOS the browser leaves editing shortcuts to the system's menus.
		if kind == "rawKeyDown" && k.Name == "a" && held == keyboard.ModifierBit(keyboard.ShortcutModifier()) {
			event.Commands = []string{"selectAll"}
		}
		events = append(events, cdp.Start(s.tab.Session(), input.DispatchKeyEvent, event))
	}
	for _, modifier := range c.Modifiers {
		held |= keyboard.ModifierBit(modifier.Name)
		send("rawKeyDown", modifier)
	}
	send("rawKeyDown", c.Key)
	send("keyUp", c.Key)
	for _, modifier := range slices.Backward(c.Modifiers) {
		held &^= keyboard.ModifierBit(modifier.Name)
		send("keyUp", modifier)
	}
	return waitAll(ctx, events...)
}

// pressNamed presses a chord that the code, not the caller, has named.
func (s *step) pressNamed(ctx context.Context, name string) error {
	c, err := keyboard.ParseChord(name)
	if err != nil {
		return err
	}
	return s.pressChord(ctx, c)
}

// typeKeys runs under the step's frameInputBlock, and stops where the keys would go elsewhere.
func (s *step) typeKeys(ctx context.Context, text string) error {
	doc, chars := s.block.doc, []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	for sent, char := range chars {
		if s.tab.IsLeaving(doc.Frame) {
			// It may yet stay, as after a download.
			wait := page.SettleOptions{Since: time.Now(), Frame: doc.Frame, Limit: s.limit, Until: "commit"}
			if err := s.tab.Settle(ctx, wait); err != nil {
				return err
			}
		}
		if !doc.IsCurrent() {
			return fault.Errorf(fault.ActionFailed, "The page was replaced with %d keys left, which were not typed.", len(chars)-sent).
				WithHint("Look at the page, and type the rest in a step of its own.")
		}
		if err := s.block.extend(ctx, s.limit); err != nil {
			return err
		}
		if s.block.hasStopped() {
			return nil // The verdict says why.
		}
		if err := s.pressChord(ctx, keyboard.Chord{Key: keyboard.KeyFor(char)}); err != nil {
			return err
		}
	}
	return nil
}

// keysInto is one attempt at sending keys to the subject, and to it alone.
func (s *step) keysInto(ctx context.Context, subject locate.Subject, onePress bool, keys func(context.Context) error) error {
	if err := s.requireFrameUncovered(ctx, subject); err != nil {
		return err
	}
	s.filled[subject.Doc] = true
	password, err := page.Call(ctx, subject.Doc, inject.PrepareKeys(subject.ID, onePress))
	if err != nil {
		return err
	}
	s.noteField(subject.Doc, password)
	return s.send(ctx, subject.Doc, inject.InputKindKeys, keys)
}

// requireFrameUncovered fails if the frame that holds the subject is hidden or covered there.
func (s *step) requireFrameUncovered(ctx context.Context, subject locate.Subject) error {
	if subject.Doc.Frame.Parent() == nil {
		return nil
	}
	_, err := s.aim(ctx, subject, inject.GestureLook)
	return err
}

func (s *step) typeText(ctx context.Context) error {
	keys := func(ctx context.Context) error { return s.typeKeys(ctx, *s.Value) }
	if *s.Value == "" {
		return nil
	}
	s.isTyping = true
	switch {
	case !s.Named() && s.announces:
		return s.typeInPieces(ctx, strings.ReplaceAll(*s.Value, "\r\n", "\n"))
	case !s.Named():
		return s.sendUntargeted(ctx, nil, inject.EffectEdit, keys)
	}
	_, err := s.input(ctx, inject.UseFill, effectOfTyping(*s.Value), func(ctx context.Context, subject locate.Subject) error {
		return s.keysInto(ctx, subject, false, keys)
	})
	return err
}

// typeInPieces types into the focus. Tabs and newlines move it or operate what has it, so each is
// a piece of its own, and what follows is announced anew.
func (s *step) typeInPieces(ctx context.Context, text string) error {
	for text != "" {
		end := strings.IndexAny(text, "\t\r\n")
		if end < 0 {
			end = len(text)
		}
		keys := text[:max(end, 1)]
		if _, err := s.piece(func() error {
			return s.sendUntargeted(ctx, nil, effectOfTyping(text), func(ctx context.Context) error { return s.typeKeys(ctx, keys) })
		}); err != nil {
			return err
		}
		text = text[len(keys):]
	}
	return nil
}

func (s *step) press(ctx context.Context) error {
	s.snapshotOptions.Focus, s.snapshotOptions.Scrolled = true, true
	pressed, invalid := keyboard.ParseChord(s.Key)
	if invalid != nil {
		return invalid
	}
	keys := func(ctx context.Context) error { return s.pressChord(ctx, pressed) }
	if !s.Named() {
		return s.sendUntargeted(ctx, nil, effectOfPress(pressed), keys)
	}
	_, err := s.input(ctx, inject.UseAny, effectOfPress(pressed), func(ctx context.Context, subject locate.Subject) error {
		return s.keysInto(ctx, subject, true, keys)
	})
	return err
}
