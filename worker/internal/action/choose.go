package action

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// maxUnwanted bounds how many options and chips of a list one select clicks off.
	maxUnwanted = 100
	// maxListTurns bounds the turns of the wheel, each way, in search of one option.
	maxListTurns = 300
)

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
			for _, label := range how.Labels {
				s.traceInput(protocol.InputOption, nil, label)
			}
		case how.Text != nil:
			if _, err = s.fillWith(ctx, subject, *how.Text); err == nil {
				s.traceInput(protocol.InputFill, nil, *how.Text)
			}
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
	if how.Radio != 0 {
		err = s.checkRadio(ctx, locate.Held(acted.Doc, how.Radio))
		s.result.Note = how.Note
		return err
	}
	if !how.Native {
		if err := s.chooseByPointer(ctx, acted.Doc, how.Labels); err != nil {
			return s.withChosen(ctx, acted.Doc, err)
		}
	}
	note, err := readBack(ctx, s, acted.Doc, inject.ReadChoice())
	s.result.Note = cmp.Or(s.result.Note, note)
	return s.withChosen(ctx, acted.Doc, err)
}

// chooseByPointer works a list as a person would: open it, click each option, and close it.
func (s *step) chooseByPointer(ctx context.Context, doc *page.Document, values []string) error {
	var note string
	defer func() { s.result.Note = note }()
	for _, value := range values {
		said, err := s.chooseValue(ctx, doc, value)
		if fault.HasCode(err, fault.NotFound, fault.Disabled) && s.result.Mutation != protocol.MutationNone {
			// What could not be chosen matters more than a list that does not close.
			if s.undoSearch(ctx, doc) == nil {
				_ = s.closeList(ctx, doc, nil)
			}
		}
		if note = cmp.Or(note, said); err != nil || !doc.IsCurrent() {
			return err
		}
	}
	return s.closeList(ctx, doc, s.undoUnwanted)
}

// chooseValue clicks one option. A list may show it only once it is typed, or scrolled to.
func (s *step) chooseValue(ctx context.Context, doc *page.Document, value string) (note string, err error) {
	page.Send(doc, inject.BeginValue())
	if err := s.openList(ctx, doc); err != nil {
		return "", err
	}
	look, err := readBack(ctx, s, doc, inject.LookForOption(value))
	if err != nil {
		return "", err
	}
	if look.CanSearch {
		if err := s.search(ctx, doc, value); err != nil {
			return "", err
		}
		// A list may be searched by other words than those that it shows.
		if note, err := s.clickOption(ctx, doc, value); !look.CanScroll || !fault.HasCode(err, fault.NotFound) {
			return note, err
		}
		if err := s.undoSearch(ctx, doc); err != nil {
			return "", err
		}
	}
	if look.CanScroll {
		if err := s.scrollToOption(ctx, doc, value); err != nil {
			return "", err
		}
		s.traceInput(protocol.InputScroll, nil, value)
	}
	return s.clickOption(ctx, doc, value)
}

func (s *step) clickOption(ctx context.Context, doc *page.Document, value string) (note string, err error) {
	err = s.part(ctx, doc, func(ctx context.Context) error {
		found, err := page.Call(ctx, doc, inject.FindOption(value, s.announces))
		note = found.Note
		return s.clickIf(ctx, doc, found, inject.GestureClick, err)
	})
	return note, err
}

func (s *step) search(ctx context.Context, doc *page.Document, value string) error {
	return s.part(ctx, doc, func(ctx context.Context) error {
		box, err := page.Call(ctx, doc, inject.BeginSearch(value))
		if err != nil || box.Handle == 0 {
			return err
		}
		return s.typeInPart(ctx, locate.Held(doc, box.Handle), value, true)
	})
}

// undoSearch puts back what the search box held, because a list may take words that are left there for a new value.
func (s *step) undoSearch(ctx context.Context, doc *page.Document) error {
	box, err := readBack(ctx, s, doc, inject.SearchToUndo())
	if err != nil || box.Handle == 0 {
		return err
	}
	return s.part(ctx, doc, func(ctx context.Context) error {
		return s.typeInPart(ctx, locate.Held(doc, box.Handle), box.Text, true)
	})
}

// scrollToOption turns the wheel to the list's end and then to its start, until the option is drawn.
func (s *step) scrollToOption(ctx context.Context, doc *page.Document, value string) error {
	for _, direction := range []inject.Direction{inject.DirectionDown, inject.DirectionUp} {
		for turns, moved := 0, true; moved; turns++ {
			if turns == maxListTurns {
				return fault.Errorf(fault.NotFound, "The option did not show within %d turns of the wheel, and the list goes on.", turns).
					WithHint("Open the list, scroll near the option, and select again.")
			}
			if err := s.part(ctx, doc, func(ctx context.Context) error {
				list, err := page.Call(ctx, doc, inject.ListToScroll(value, direction == inject.DirectionUp))
				if moved = false; err != nil || list.Handle == 0 {
					return err
				}
				if moved, err = doc.Wheel(ctx, locate.Held(doc, list.Handle).ID, direction, list.Pixels); moved {
					s.sent()
				}
				return err
			}); err != nil {
				return err
			}
		}
	}
	return nil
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
		part := locate.Held(doc, field.Handle)
		return s.tracedOn(ctx, part, protocol.InputPress, "ArrowDown", func() error { return s.keysInto(ctx, part, true, down) })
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
	return s.clickPart(ctx, locate.Held(doc, found.Handle), gesture)
}

func (s *step) clickPart(ctx context.Context, part locate.Subject, gesture inject.Gesture) error {
	return s.tracedOn(ctx, part, protocol.InputClick, "", func() error { return s.clickOn(ctx, part, gesture) })
}

// The ways to shut a list that are no key.
const (
	byBlur   = "blur"
	byToggle = "toggle"
)

// closeList shuts a list that would cover the next step's element. Any way of closing may change the choice, so tidy runs before each.
// Keys come last: Tab may take the highlighted option, and Escape close the dialog around the list.
func (s *step) closeList(ctx context.Context, doc *page.Document, tidy func(context.Context, *page.Document) error) error {
	for try := 0; ; try++ {
		if tidy != nil {
			if err := tidy(ctx, doc); err != nil {
				return err
			}
		}
		list, err := readBack(ctx, s, doc, inject.ListToClose())
		ways := []string{byBlur, byToggle, "Escape", "Tab"}
		if list.IsInDialog {
			ways = []string{byBlur, byToggle, "Tab", "Escape"}
		}
		if err != nil || !list.IsOpen || try == len(ways) {
			return err
		}
		if ways[try] == byToggle {
			toggle := inject.ListPart{Handle: list.Toggle}
			err = s.part(ctx, doc, func(ctx context.Context) error { return s.clickIf(ctx, doc, toggle, inject.GestureOpen, nil) })
		} else {
			err = s.leaveList(ctx, doc, ways[try])
		}
		if err != nil {
			return err
		}
	}
}

// leaveList takes the focus from the list's field, or gives it back and presses a key.
func (s *step) leaveList(ctx context.Context, doc *page.Document, way string) error {
	err := s.part(ctx, doc, func(ctx context.Context) error {
		moved, err := mutating(ctx, s, doc, inject.LeaveList(way == byBlur))
		if moved {
			s.sent()
		}
		if moved && way == byBlur {
			s.traceInput(protocol.InputBlur, nil, "")
		}
		return err
	})
	if err != nil || way == byBlur {
		return err
	}
	s.traceInput(protocol.InputPress, nil, way)
	return s.sendUntargeted(ctx, nil, harmless, func(ctx context.Context) error { return s.pressNamed(ctx, way) })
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
