package action

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxUnwanted bounds how many options and chips of an ARIA list one select clicks off.
const maxUnwanted = 100

func (s *step) choose(ctx context.Context) error {
	var how inject.BeginChoiceResult
	var begun *page.Document
	defer func() {
		if begun != nil {
			page.Send(begun, inject.EndChoice())
		}
	}()
	acted, err := s.input(ctx, inject.UseSelect, inject.EffectEdit, func(ctx context.Context, subject locate.Subject) (err error) {
		if err := s.requireFrameUncovered(ctx, subject); err != nil {
			return err
		}
		begun = subject.Doc
		how, err = mutating(ctx, s, subject.Doc, inject.BeginChoice(subject.ID, s.Values))
		switch {
		case err != nil:
		case how.Native:
			s.result.Note, s.earlyRead = how.Note, page.NewReadAfterSettle(subject.Doc, inject.ReadChoice())
			s.sent()
		case how.Text != nil:
			err = s.fillWith(ctx, subject, *how.Text)
		}
		return err
	})
	if err != nil {
		return err
	}
	if how.Text != nil {
		_, err = readBack(ctx, s, acted.Doc, inject.ReadBack(*how.Text))
		s.result.Note = cmp.Or(how.Note, s.result.Note)
		return err
	}
	if !how.Native {
		if err := s.chooseByPointer(ctx, acted.Doc, how.Editable); err != nil {
			return s.withChosen(ctx, acted.Doc, err)
		}
	}
	note, err := readBack(ctx, s, acted.Doc, inject.ReadChoice())
	s.result.Note = cmp.Or(s.result.Note, note)
	return s.withChosen(ctx, acted.Doc, err)
}

// chooseByPointer works an ARIA list as a person would: open it, then click each option.
func (s *step) chooseByPointer(ctx context.Context, doc *page.Document, isEditable bool) error {
	var note string
	defer func() { s.result.Note = note }()
	for _, value := range s.Values {
		if err := s.openList(ctx, doc); err != nil {
			return err
		}
		if has, err := readBack(ctx, s, doc, inject.HasOption(value)); err != nil {
			return err
		} else if !has && isEditable {
			// A list that filters or loads as one types shows its options only then.
			if err := s.part(ctx, doc, func(ctx context.Context) error {
				field, err := page.Call(ctx, doc, inject.ListField())
				if err != nil {
					return err
				}
				return s.keysInto(ctx, locate.Held(doc, field.Handle), false, func(ctx context.Context) error {
					return cmp.Or(s.pressNamed(ctx, keyboard.ShortcutModifier()+"+a"), s.typeKeys(ctx, value))
				})
			}); err != nil {
				return err
			}
		}
		if err := s.part(ctx, doc, func(ctx context.Context) error {
			found, err := page.Call(ctx, doc, inject.FindOption(value, s.announces))
			note = cmp.Or(note, found.Note)
			return s.clickIf(ctx, doc, found, inject.GestureClick, err)
		}); err != nil || !doc.IsCurrent() {
			return err
		}
	}
	return s.closeList(ctx, doc)
}

func (s *step) openList(ctx context.Context, doc *page.Document) error {
	if err := s.part(ctx, doc, func(ctx context.Context) error {
		list, err := page.Call(ctx, doc, inject.ListToOpen())
		return s.clickIf(ctx, doc, list, inject.GestureOpen, err)
	}); err != nil {
		return err
	}
	return s.part(ctx, doc, func(ctx context.Context) error {
		field, err := page.Call(ctx, doc, inject.ListToOpenByKey())
		if err != nil || field.Handle == 0 {
			return err
		}
		down := func(ctx context.Context) error { return s.pressNamed(ctx, "ArrowDown") }
		return s.keysInto(ctx, locate.Held(doc, field.Handle), true, down)
	})
}

// undoUnwanted clicks off what is chosen and was not asked for. The read-back fails for what stays.
func (s *step) undoUnwanted(ctx context.Context, doc *page.Document) error {
	for range maxUnwanted {
		unwanted, err := readBack(ctx, s, doc, inject.FindUnwanted())
		if err != nil || unwanted.Handle == 0 {
			return err
		}
		gesture := inject.GestureClick
		if unwanted.Opens {
			gesture = inject.GestureOpen
		}
		if err := s.part(ctx, doc, func(ctx context.Context) error { return s.clickIf(ctx, doc, unwanted, gesture, nil) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) clickIf(ctx context.Context, doc *page.Document, found inject.ListPart, gesture inject.Gesture, err error) error {
	if err != nil || found.Handle == 0 {
		return err
	}
	return s.clickOn(ctx, locate.Held(doc, found.Handle), gesture)
}

// closeList leaves only the wanted options chosen, and shuts a list that would cover the next step's element.
// Keys come last: Tab may take the highlighted option, and Escape undo the choice or close a dialog.
func (s *step) closeList(ctx context.Context, doc *page.Document) error {
	for _, key := range []string{"", "Tab", "Escape"} {
		if err := s.undoUnwanted(ctx, doc); err != nil {
			return err
		}
		open, err := readBack(ctx, s, doc, inject.ListStaysOpen())
		if !open || err != nil {
			return err
		}
		err = s.part(ctx, doc, func(ctx context.Context) error {
			moved, err := mutating(ctx, s, doc, inject.LeaveList(key == ""))
			if moved {
				s.sent()
			}
			return err
		})
		if err == nil && key != "" {
			err = s.sendUntargeted(ctx, nil, harmless, func(ctx context.Context) error { return s.pressNamed(ctx, key) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withChosen adds to the failure of a step that has sent input what the list is left with.
func (s *step) withChosen(ctx context.Context, doc *page.Document, err error) error {
	isOfTheList := fault.HasCode(err,
		fault.ActionFailed, fault.NotFound, fault.AmbiguousTarget, fault.Disabled, fault.Obscured, fault.NotVisible)
	if s.result.Mutation == protocol.MutationNone || !isOfTheList {
		return err
	}
	chosen, _ := readBack(ctx, s, doc, inject.DescribeChosen())
	failure := Explain(err)
	return failure.WithMessage("%s", strings.TrimSpace(failure.Message+" "+chosen))
}

// part runs one of the several inputs of a step, and waits for what it started.
func (s *step) part(ctx context.Context, doc *page.Document, attempt func(context.Context) error) error {
	since := time.Now()
	if wasSent, err := s.piece(func() error { return s.retry(ctx, attempt) }); err != nil || !wasSent {
		return err
	}
	s.result.Note = "" // A list may well remove an option as it is pressed.
	return s.settle(ctx, doc.Frame, since, 0)
}
