package action

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/keyboard"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxUnwanted bounds how many options and chips of an ARIA list one select clicks off.
const maxUnwanted = 100

// choice is how a list takes its options.
type choice struct {
	Native   bool    `json:"native"`
	Text     *string `json:"text"` // a datalist's option is typed
	Note     string  `json:"note"`
	Editable bool    `json:"editable"`
}

type option struct {
	Handle int    `json:"handle"`
	Note   string `json:"note"`
	Opens  bool   `json:"opens"` // it is the list's field
}

func (s *step) choose(ctx context.Context) error {
	var how choice
	var begun *page.Document
	defer func() {
		if begun != nil {
			page.Tell(begun, "endChoice")
		}
	}()
	acted, err := s.input(ctx, observe.UseSelect, editing, func(ctx context.Context, subject observe.Subject) (err error) {
		if err := s.requireFrameUncovered(ctx, subject); err != nil {
			return err
		}
		begun = subject.Doc
		how, err = mutating[choice](ctx, s, subject.Doc, "beginChoice", map[string]any{"subject": subject, "values": s.Values})
		switch {
		case err != nil:
		case how.Native:
			s.result.Note, s.sequel = how.Note, page.NewSequel(subject.Doc, "readChoice")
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
		_, err = readBack[string](ctx, s, acted.Doc, "readBack", *how.Text)
		s.result.Note = cmp.Or(how.Note, s.result.Note)
		return err
	}
	if !how.Native {
		if err := s.chooseByPointer(ctx, acted, how); err != nil {
			return s.withChosen(ctx, acted.Doc, err)
		}
	}
	note, err := readBack[string](ctx, s, acted.Doc, "readChoice")
	s.result.Note = cmp.Or(s.result.Note, note)
	return s.withChosen(ctx, acted.Doc, err)
}

// chooseByPointer works an ARIA list as a person would: open it, then click each option.
func (s *step) chooseByPointer(ctx context.Context, acted observe.Subject, how choice) error {
	doc := acted.Doc
	var note string
	defer func() { s.result.Note = note }()
	for _, value := range s.Values {
		if err := s.openList(ctx, doc); err != nil {
			return err
		}
		if has, err := readBack[bool](ctx, s, doc, "hasOption", value); err != nil {
			return err
		} else if !has && how.Editable {
			// A list that filters or loads as one types shows its options only then.
			if err := s.part(ctx, doc, func(ctx context.Context) error {
				field, err := page.Call[option](ctx, doc, "listField")
				if err != nil {
					return err
				}
				return s.keysInto(ctx, observe.Subject{Doc: doc, Handle: field.Handle}, false, func(ctx context.Context) error {
					return cmp.Or(s.strikeNamed(ctx, keyboard.ShortcutModifier()+"+a"), s.typeKeys(ctx, value))
				})
			}); err != nil {
				return err
			}
		}
		if err := s.part(ctx, doc, func(ctx context.Context) error {
			found, err := page.Call[option](ctx, doc, "findOption", map[string]any{"value": value, "announced": s.announces})
			note = cmp.Or(note, found.Note)
			return s.clickIf(ctx, doc, found, "click", err)
		}); err != nil || !doc.IsCurrent() {
			return err
		}
	}
	return s.closeList(ctx, doc)
}

func (s *step) openList(ctx context.Context, doc *page.Document) error {
	if err := s.part(ctx, doc, func(ctx context.Context) error {
		list, err := page.Call[option](ctx, doc, "listToOpen")
		return s.clickIf(ctx, doc, list, "open", err)
	}); err != nil {
		return err
	}
	return s.part(ctx, doc, func(ctx context.Context) error {
		field, err := page.Call[option](ctx, doc, "listToOpenByKey")
		if err != nil || field.Handle == 0 {
			return err
		}
		down := func(ctx context.Context) error { return s.strikeNamed(ctx, "ArrowDown") }
		return s.keysInto(ctx, observe.Subject{Doc: doc, Handle: field.Handle}, true, down)
	})
}

// undoUnwanted clicks off what is chosen and was not asked for. The read-back fails for what stays.
func (s *step) undoUnwanted(ctx context.Context, doc *page.Document) error {
	for range maxUnwanted {
		unwanted, err := readBack[option](ctx, s, doc, "findUnwanted")
		if err != nil || unwanted.Handle == 0 {
			return err
		}
		gesture := map[bool]string{true: "open", false: "click"}[unwanted.Opens]
		if err := s.part(ctx, doc, func(ctx context.Context) error { return s.clickIf(ctx, doc, unwanted, gesture, nil) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) clickIf(ctx context.Context, doc *page.Document, found option, gesture string, err error) error {
	if err != nil || found.Handle == 0 {
		return err
	}
	return s.clickOn(ctx, observe.Subject{Doc: doc, Handle: found.Handle}, gesture)
}

// closeList leaves only the wanted options chosen, and shuts a list that would cover the next step's element.
// Keys come last: Tab may take the highlighted option, and Escape undo the choice or close a dialog.
func (s *step) closeList(ctx context.Context, doc *page.Document) error {
	for _, key := range []string{"", "Tab", "Escape"} {
		if err := s.undoUnwanted(ctx, doc); err != nil {
			return err
		}
		open, err := readBack[bool](ctx, s, doc, "listStaysOpen")
		if !open || err != nil {
			return err
		}
		err = s.part(ctx, doc, func(ctx context.Context) error {
			moved, err := mutating[bool](ctx, s, doc, "leaveList", key == "")
			if moved {
				s.sent()
			}
			return err
		})
		if err == nil && key != "" {
			err = s.blind(ctx, nil, harmless, func(ctx context.Context) error { return s.strikeNamed(ctx, key) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withChosen adds to the failure of a step that has sent input what the list is left with.
func (s *step) withChosen(ctx context.Context, doc *page.Document, err error) error {
	isOfTheList := fault.HasCode(err, fault.ActionFailed, fault.NotFound, fault.AmbiguousTarget, fault.Disabled, fault.Obscured, fault.NotVisible)
	if s.result.Mutation == protocol.MutationNone || !isOfTheList {
		return err
	}
	chosen, _ := readBack[string](ctx, s, doc, "describeChosen")
	failure := Explain(err)
	return fault.Errorf(failure.Code, "%s", strings.TrimSpace(failure.Message+" "+chosen)).WithHint("%s", failure.Hint)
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
