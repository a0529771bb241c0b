package session

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxAnnouncements bounds how often one step may ask, as its control is replaced or its keys move on.
	maxAnnouncements = 100
	// maxToldBytes bounds each of a page's words in a callback, and maxToldFields a form's fields.
	maxToldBytes  = 500
	maxToldFields = 50
)

// announce lets the batch's caller agree to an input before the worker sends it.
func (s *Session) announce(_ context.Context, told protocol.Announcement) (protocol.None, error) {
	run, action, asked, err := s.enterStep(told.Step, protocol.HostAnnounce.Name)
	switch {
	case err != nil:
		return protocol.None{}, err
	case run.beforeMutation == nil:
		return protocol.None{}, s.refuseCallback(protocol.HostAnnounce.Name)
	case asked >= maxAnnouncements:
		return protocol.None{}, fault.Errorf(fault.ActionFailed, "The control that would get the input has changed %d times.", asked).WithHint("Wait until the page is still, then try again.")
	}
	if err := s.mayTell(told.URL, told.Frame); err != nil {
		return protocol.None{}, err
	}
	m := protocol.Mutation{Step: told.Step, Type: action.Type, Key: action.Key, URL: s.told(told.URL), Role: s.told(told.Role), Name: s.told(told.Name)}
	m.Stakes = s.toldStakes(told.Stakes)
	if told.Enter && m.Key == "" {
		m.Key = "Enter"
	}
	if f := told.Form; f != nil {
		m.Form = &protocol.Form{Role: s.told(f.Role), Name: s.told(f.Name), Method: s.told(f.Method), Action: s.told(f.Action), Submit: s.told(f.Submit)}
		for _, field := range f.Fields[:min(len(f.Fields), maxToldFields)] {
			m.Form.Fields = append(m.Form.Fields, protocol.FormField{Type: s.told(field.Type), Name: s.told(field.Name), Autocomplete: s.told(field.Autocomplete)})
		}
	}
	// The caller may save the recording now, and this may be the last that is heard of the batch.
	s.recordSteps(run, slices.Repeat([]protocol.Step{{Status: protocol.StatusDone}}, told.Step), told.Earlier, false)
	s.record.Begin(action.Type)
	defer run.watch.Stop()()
	return protocol.None{}, run.beforeMutation(run.ctx, m)
}

// told makes a page's words fit to leave the session.
func (s *Session) told(text string) string { return s.toldWithin(text, maxToldBytes) }

func (s *Session) toldWithin(text string, limit int) string {
	return clip.Bytes(s.pool.vault.Redact(text), limit)
}

// Mutation describes a change that is no step of a batch: a script, or a dialog's acceptance.
func (s *Session) Mutation(kind string) protocol.Mutation {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := protocol.Mutation{Type: kind, URL: s.told(s.lastURL)}
	if kind == protocol.MutationOfDialog {
		m.Name = s.told(s.record.OpenDialog())
	}
	return m
}
