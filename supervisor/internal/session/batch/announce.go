package batch

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxAnnouncements bounds how often one step may ask, as its control is replaced or its keys move on.
	maxAnnouncements = 100
	// maxFormFields bounds those that are told of a form.
	maxFormFields = 50
)

// announce lets the batch's caller agree to an input before the worker sends it.
func (r *Runner) announce(_ context.Context, told protocol.Announcement) (protocol.None, error) {
	run, action, asked, err := r.enterStep(told.Step, protocol.HostAnnounce.Name)
	switch {
	case err != nil:
		return protocol.None{}, err
	case run.BeforeMutation == nil:
		return protocol.None{}, r.refuseCallback(protocol.HostAnnounce.Name)
	case asked >= maxAnnouncements:
		return protocol.None{}, fault.Errorf(fault.ActionFailed, "The control that would get the input has changed %d times.", asked).
			WithHint("Wait until the page is still, then try again.")
	}
	if err := r.Screen.Callback(told.URL, told.Frame); err != nil {
		return protocol.None{}, err
	}
	text := r.Screen.Text
	m := protocol.Mutation{
		Step: told.Step, Type: action.Type, Key: action.Key, Stakes: r.Screen.Stakes(told.Stakes),
		URL: text(told.URL), Role: text(told.Role), Name: text(told.Name),
	}
	// The keypad's Enter does what the other does.
	if at := strings.Index(strings.ToLower(m.Key), "numpadenter"); at >= 0 {
		m.Key = m.Key[:at] + "Enter"
	}
	if told.Enter && m.Key == "" {
		m.Key = "Enter"
	}
	if f := told.Form; f != nil {
		m.Form = &protocol.Form{Role: text(f.Role), Name: text(f.Name), Method: text(f.Method), Action: text(f.Action), Submit: text(f.Submit)}
		for _, field := range f.Fields[:min(len(f.Fields), maxFormFields)] {
			field = protocol.FormField{Type: text(field.Type), Name: text(field.Name), Autocomplete: text(field.Autocomplete)}
			m.Form.Fields = append(m.Form.Fields, field)
		}
	}
	// The caller may save the recording now, and this may be the last that is heard of the batch.
	r.record(run, slices.Repeat([]protocol.Step{{Status: protocol.StatusDone}}, told.Step), told.Earlier, false)
	defer run.watch.Stop()()
	return protocol.None{}, run.BeforeMutation(run.ctx, m)
}
