package action

import (
	"context"
	"strconv"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// checkbox is anything that can be checked. Its State is true, false or mixed.
type checkbox struct {
	Handle int    `json:"handle"`
	Name   string `json:"name"`
	State  string `json:"state"`
	// At is where to click, if that is known and guarded already.
	At *point `json:"at"`
}

func (s *step) check(ctx context.Context) error {
	want := strconv.FormatBool(s.Checked == nil || *s.Checked)
	// A box that is half checked may need two clicks.
	for first := true; ; first = false {
		var box checkbox
		acted, err := s.input(ctx, observe.UseCheck, editing, func(ctx context.Context, subject observe.Subject) (err error) {
			if box, err = page.Call[checkbox](ctx, subject.Doc, "prepareCheck", map[string]any{"subject": subject, "want": want}); err != nil || box.State == want {
				return err
			}
			s.sequel = page.NewSequel(subject.Doc, "readChecked")
			if box.At != nil {
				return s.send(ctx, subject.Doc, "pointer", func(ctx context.Context) error { return s.clicks(ctx, *box.At, 1) })
			}
			return s.clickOn(ctx, observe.Subject{Doc: subject.Doc, Handle: box.Handle}, "click")
		})
		if err != nil || box.State == want {
			return err
		}
		after, err := readBack[checkbox](ctx, s, acted.Doc, "readChecked")
		if err != nil || after.State == want || after.State == "" {
			return err
		}
		if !first || box.State != "mixed" || after.State == "mixed" {
			return fault.Errorf(fault.ActionFailed, "%s was clicked, but checked is still %s.", after.Name, after.State).WithHint("The page may refuse the change; look at it.")
		}
	}
}
