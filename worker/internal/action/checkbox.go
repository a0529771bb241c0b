package action

import (
	"context"
	"strconv"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// checkbox is anything that can be checked. Its State is true, false or mixed.
type checkbox struct {
	Handle  int    `json:"handle"`
	Name    string `json:"name"`
	State   string `json:"state"`
	IsRadio bool   `json:"isRadio"`
}

func (s *step) check(ctx context.Context) error {
	want := strconv.FormatBool(s.Checked == nil || *s.Checked)
	// A box that is half checked may need two clicks.
	for first := true; ; first = false {
		var box checkbox
		acted, err := s.input(ctx, observe.UseCheck, editing, func(ctx context.Context, subject observe.Subject) (err error) {
			if box, err = page.Call[checkbox](ctx, subject.Doc, "prepareCheck", subject); err != nil || box.State == want {
				return err
			}
			if box.IsRadio && want == "false" {
				return ipc.Errorf(ipc.ActionFailed, "A radio button cannot be unchecked. Nothing was done.").WithHint("Check another of its group.")
			}
			s.sequel = page.NewSequel(subject.Doc, "readChecked")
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
			return ipc.Errorf(ipc.ActionFailed, "%s was clicked, but checked is still %s.", after.Name, after.State).WithHint("The page may refuse the change; look at it.")
		}
	}
}
