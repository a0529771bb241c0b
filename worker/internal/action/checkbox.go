package action

import (
	"context"
	"strconv"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (s *step) check(ctx context.Context) error {
	want := strconv.FormatBool(s.Checked == nil || *s.Checked)
	// A box that is half checked may need two clicks.
	for first := true; ; first = false {
		var box inject.Checkbox
		acted, err := s.input(ctx, inject.UseCheck, inject.EffectEdit, func(ctx context.Context, subject locate.Subject) (err error) {
			box, err = page.Call(ctx, subject.Doc, inject.PrepareCheck(subject.ID, want))
			if err != nil || box.State == want {
				return err
			}
			s.earlyRead = page.NewReadAfterSettle(subject.Doc, inject.ReadChecked())
			if box.At != nil {
				return s.clickGuarded(ctx, subject.Doc, *box.At, 1)
			}
			return s.clickOn(ctx, locate.Held(subject.Doc, box.Handle), inject.GestureClick)
		})
		if err != nil || box.State == want {
			return err
		}
		after, err := readBack(ctx, s, acted.Doc, inject.ReadChecked())
		if err != nil || after.State == want || after.State == "" {
			return err
		}
		if !first || box.State != "mixed" || after.State == "mixed" {
			return errUnchanged(after)
		}
	}
}

// checkRadio is a select's part in a group of radio buttons.
func (s *step) checkRadio(ctx context.Context, radio locate.Subject) error {
	if err := s.part(ctx, radio.Doc, func(ctx context.Context) error {
		box, err := page.Call(ctx, radio.Doc, inject.PrepareCheck(radio.ID, "true"))
		if err != nil || box.State == "true" {
			return err
		}
		return s.clickPart(ctx, radio, inject.GestureClick)
	}); err != nil {
		return err
	}
	after, err := readBack(ctx, s, radio.Doc, inject.ReadChecked())
	if err == nil && after.State == "false" {
		return errUnchanged(after)
	}
	return err
}

func errUnchanged(box inject.Checkbox) error {
	return fault.Errorf(fault.ActionFailed, "%s was clicked, but checked is still %s.", box.Name, box.State).
		WithHint("The page may refuse the change; look at it.")
}
