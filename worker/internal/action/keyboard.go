package action

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// keyEvents returns the events that press a chord, and those that release it.
func keyEvents(c keyboard.Chord) (down, up []input.DispatchKeyEventParams) {
	keys := append(slices.Clone(c.Modifiers), c.Key)
	if c.Key.Shifted && c.Bits()&keyboard.ModifierBit("Shift") == 0 {
		keys = slices.Insert(keys, len(keys)-1, keyboard.Shift())
	}
	var held int64
	for _, k := range keys {
		event := input.DispatchKeyEventParams{Type: "keyUp", Key: k.Name, Code: k.Code, WindowsVirtualKeyCode: k.Number, Modifiers: held}
		if k.Location == keyboard.Keypad {
			event.IsKeypad = new(true)
		} else {
			event.Location = k.Location
		}
		up = append(up, event)
		held |= keyboard.ModifierBit(k.Name)
		event.Type, event.Modifiers = "rawKeyDown", held
		down = append(down, event)
	}
	slices.Reverse(up)
	last := &down[len(down)-1]
	switch command := keyboard.ClipboardCommand(c.Key.Number, held); {
	case c.Types():
		last.Type, last.Text, last.UnmodifiedText = "keyDown", c.Key.Text, c.Key.Text
	case command == keyboard.Paste:
		last.WindowsVirtualKeyCode = 0 // By that number the browser, or a plug-in, would paste from the shared clipboard.
	case command != "":
		last.Commands = []string{keyboard.NoCommand}
	case c.Key.Name == "a" && held == keyboard.ModifierBit(keyboard.ShortcutModifier()):
		last.Commands = []string{"selectAll"} // On macOS the browser leaves editing shortcuts to the system's menus.
	}
	return down, up
}

func (s *step) sendKeys(ctx context.Context, events []input.DispatchKeyEventParams) error {
	var sent []*cdp.Pending[cdproto.Empty]
	for _, event := range events {
		sent = append(sent, cdp.Start(s.tab.Session(), input.DispatchKeyEvent, event))
	}
	return waitAll(ctx, sent...)
}

// pressChord presses and releases a chord.
func (s *step) pressChord(ctx context.Context, c keyboard.Chord) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	down, up := keyEvents(c)
	return s.sendKeys(ctx, append(down, up...))
}

// pressNamed presses a chord that the code, not the caller, has named.
func (s *step) pressNamed(ctx context.Context, name string) error {
	c, err := keyboard.ParseChord(name)
	if err != nil {
		return err
	}
	return s.pressChord(ctx, c)
}

// typeKeys runs under the step's input block, and stops where the keys would go elsewhere.
func (s *step) typeKeys(ctx context.Context, text string) error { return s.typeRun(ctx, text, 0) }

// typeRun is typeKeys for a text that more keys are to follow.
func (s *step) typeRun(ctx context.Context, text string, more int) error {
	doc, chars := s.block.Doc, []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	for sent, char := range chars {
		if s.tab.IsLeaving(doc.Frame) {
			// It may yet stay, as after a download.
			wait := page.SettleOptions{Since: time.Now(), Frame: doc.Frame, Limit: s.limit, Until: "commit"}
			if err := s.tab.Settle(ctx, wait); err != nil {
				return err
			}
		}
		if !doc.IsCurrent() {
			return fault.Errorf(fault.ActionFailed, "The page was replaced with %d keys left, which were not typed.", len(chars)-sent+more).
				WithHint("Look at the page, and type the rest in a step of its own.")
		}
		if err := s.block.Extend(ctx, s.limit); err != nil {
			return err
		}
		if s.block.HasStopped() {
			return nil // The verdict says why.
		}
		s.isAtLastKey = sent == len(chars)-1 && more == 0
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

func (s *step) press(ctx context.Context) error {
	s.snapshotOptions.Focus, s.snapshotOptions.Scrolled = true, true
	pressed, invalid := keyboard.ParseChord(s.Key)
	if invalid != nil {
		return invalid
	}
	// Each further press goes where the focus then is, and is announced by itself.
	times, docs := *cmp.Or(s.Repeat, new(1)), s.tab.AllDocuments()
	for done := range times {
		if done > 0 && len(docs) > 0 && !docs[0].IsCurrent() {
			return fault.Errorf(fault.ActionFailed, "The page was replaced after %d of %d presses, so the rest were not sent.", done, times).
				WithHint("Look at the page, and go on in a step of its own.")
		}
		_, err := s.piece(func() error { return s.pressOnce(ctx, pressed, s.Named() && done == 0, done == times-1) })
		if err != nil && done > 0 {
			failure := Explain(err)
			return failure.WithMessage("After %d of %d presses: %s", done, times, failure.Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *step) pressOnce(ctx context.Context, c keyboard.Chord, isNamed, isFinal bool) (err error) {
	defer func(was bool) { s.isLast = was }(s.isLast)
	s.isLast = s.isLast && isFinal
	note := ""
	keys := func(ctx context.Context) error { return s.pressChord(ctx, c) }
	if command := keyboard.ClipboardCommand(c.Key.Number, c.Bits()); command != "" {
		if command == keyboard.Paste {
			if err := s.requirePasteable(ctx); err != nil {
				return err
			}
		}
		keys = func(ctx context.Context) (err error) {
			if command != keyboard.Paste {
				if err := s.requireCopyable(ctx, s.block.Doc); err != nil {
					s.result.Mutation = protocol.MutationNone
					return err
				}
			}
			note, err = s.pressShortcut(ctx, c, command)
			return err
		}
	}
	if isNamed {
		_, err = s.input(ctx, inject.UseAny, effectOfPress(c), func(ctx context.Context, subject locate.Subject) error {
			return s.keysInto(ctx, subject, true, keys)
		})
	} else {
		err = s.sendUntargeted(ctx, nil, effectOfPress(c), keys)
	}
	s.result.Note = cmp.Or(note, s.result.Note)
	return err
}
