package session

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
)

const (
	// minTypedSecret is the length from which what a person typed is hidden in text. A stray key would spoil every page.
	minTypedSecret = 3
	// maxTypedSecretBytes is how much of a longer one is.
	maxTypedSecretBytes = 8 << 10
	// MaxNoteCharacters bounds a person's note, and maxNotes those that wait for the agent's next reply.
	MaxNoteCharacters = 1000
	maxNotes          = 10
)

// Person is what someone who watches a session may do in it. It needs no turn, and is safe for concurrent use.
// Its requests of the worker are never cancelled, since a worker that is slow to obey that is killed.
type Person struct {
	session *Session
	camera  camera

	mu       sync.Mutex // orders their input, between the take-over and the hand-back
	hasTyped bool
}

// Person returns the session's.
func (s *Session) Person() *Person { return &s.person }

func askForPerson[A, R any](s *Session, op protocol.Op[A, R], args A) (R, protocol.Response, error) {
	result, resp, err := protocol.Call(context.Background(), s.callWorker, op, args)
	if s.instance.Broken() {
		err = s.lose()
	}
	return result, resp, err
}

// AwaitView returns what a browser would show around the page, once that is not the view of the digest, or after a while.
func (p *Person) AwaitView(known uint64) (protocol.View, error) {
	view, _, err := askForPerson(p.session, protocol.OpView, known)
	if err == nil {
		p.camera.aim(view.Target)
	}
	return view, err
}

// TakeOver stops the agent's running call, and refuses its others until HandBack. It reports whether the agent had control.
func (p *Person) TakeOver() (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.session
	if s.control.isPersons() {
		return false, nil
	}
	s.stopAgent()
	s.hadInput.Store(true)
	args := protocol.TakeOverArgs{NoPasswords: s.exposure.MayTakeSecret() != nil}
	s.control.update(func() { s.control.NoPasswords = args.NoPasswords })
	// Their first input may be the session's first request.
	err := s.conn.SignIn()
	if err == nil {
		_, _, err = askForPerson(s, protocol.OpTakeOver, args)
	}
	if err != nil {
		s.control.update(func() { s.control.Person = false })
	}
	s.audit.Note("person", audit.Outcome(err), "took over")
	return err == nil, err
}

// Input passes on what they do, in order. It stops at the first failure.
func (p *Person) Input(inputs []protocol.Input) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.session
	if !s.control.isPersons() {
		return fault.Errorf(fault.InvalidArgument, "The agent has control.").WithHint("Take over first.")
	}
	for _, in := range inputs {
		switch {
		case len(in.Text) > protocol.MaxInputBytes:
			err = fault.Errorf(fault.LimitExceeded, "The text is over %d KiB. Nothing was entered.", protocol.MaxInputBytes>>10).
				WithHint("Paste it in parts.")
		case in.Type == protocol.InputGoTo:
			in.Text, err = s.Address(in.Text)
		}
		if err == nil && in.MayEndEntry() && p.hasTyped {
			err = p.endUnless(p.hideTyped(false))
		}
		if err != nil {
			return err
		}
		p.hasTyped = p.hasTyped || in.Text != ""
		if _, _, err := askForPerson(s, protocol.OpInput, in); err != nil {
			return err
		}
	}
	return nil
}

// hideTyped makes secrets of the passwords and codes that they have typed. It comes before a field is left or sent.
func (p *Person) hideTyped(areLast bool) error {
	s := p.session
	p.hasTyped = false
	typed, _, err := askForPerson(s, protocol.OpTyped, areLast)
	if len(typed) > 0 && s.exposure.MayTakeSecret() == nil {
		err = s.exposure.TakeSecret()
	}
	for _, entry := range typed {
		secret := redact.Secret{Name: "typed code", Value: entry.Value[:min(len(entry.Value), maxTypedSecretBytes)]}
		if entry.IsPassword {
			secret.Name = "typed password"
		}
		if utf8.RuneCountInString(secret.Value) >= minTypedSecret && !s.pool.vault.Add(secret) {
			err = fault.Errorf(fault.LimitExceeded, "Too many different secrets are being hidden.")
		}
	}
	return err
}

// endUnless ends a session in which hideTyped has failed, or the agent could read the secrets there.
func (p *Person) endUnless(err error) error {
	if err == nil {
		return nil
	}
	s := p.session
	why := s.endedBecause("what a person typed could not be hidden")
	why.Message += " " + fault.AsError(err, fault.ActionFailed).Message
	s.end(func() *fault.Error { return why })
	return why
}

// HandBack gives the session to the agent, and answers its request for a person, also without a take-over.
// state is PersonHandedBack or PersonLeft. It reports whether there was anything to hand back.
func (p *Person) HandBack(state string) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.session
	now, _ := s.Control()
	if !now.Person && (now.Asked.IsZero() || state == protocol.PersonLeft) {
		return false, nil
	}
	told := protocol.Event{Kind: protocol.EventPerson, State: state}
	if now.Person {
		if err := p.hideTyped(true); fault.HasCode(err, fault.PageUnresponsive) && state == protocol.PersonHandedBack {
			return false, err // They can try again.
		} else if err != nil {
			return false, p.endUnless(err)
		}
		url, resp, err := askForPerson(s, protocol.OpHandBack, protocol.None{})
		if err != nil {
			return false, err
		}
		if s.screen.Callback(url) == nil {
			told.URL = url
		}
		s.addEvents(context.Background(), resp.Events)
		s.observer.Notice([]protocol.Event{told})
		s.audit.Note("person", audit.Outcome(nil), strings.ReplaceAll(state, "_", " "))
	}
	s.events.push(told, false)
	s.pool.touch(s.slot)
	s.control.releaseAgent()
	return true, nil
}

// Point finds the element at a spot of the active tab, and gives it a ref. It waits for the agent's running call.
func (p *Person) Point(at protocol.Spot) (protocol.Pointed, error) {
	s := p.session
	pointed, resp, err := askForPerson(s, protocol.OpPoint, at)
	if withheld := s.screen.Answer(nil, &resp); withheld != nil {
		return protocol.Pointed{}, withheld
	}
	return pointed, err
}

// Tell puts a note, about an element that Point gave unless that is zero, into the agent's next reply.
func (p *Person) Tell(note string, about protocol.Pointed) (err error) {
	s := p.session
	told := protocol.Event{Kind: protocol.EventPerson, State: protocol.PersonNote, Text: strings.TrimSpace(note), Element: about.Element}
	if about.Ref != 0 {
		told.Ref = strconv.Itoa(about.Ref)
	}
	s.control.update(func() {
		switch {
		case cmp.Or(told.Text, told.Ref) == "":
			err = fault.Errorf(fault.InvalidArgument, "The note is empty.").WithHint("Write something, or point at an element.")
		case utf8.RuneCountInString(told.Text) > MaxNoteCharacters:
			err = fault.Errorf(fault.LimitExceeded, "The note is over %d characters.", MaxNoteCharacters).WithHint("Send it in parts.")
		case s.control.Notes >= maxNotes:
			err = fault.Errorf(fault.LimitExceeded, "%d notes are waiting for the agent's next call.", maxNotes).
				WithHint("Send this one after that.")
		default:
			s.control.Notes++
			s.events.push(told, false)
		}
	})
	return err
}

// takeEvents gives a reply the session's events. While a person has control it gives only their notes, since
// the others may hold a secret that is not known yet.
func (s *Session) takeEvents() (events []protocol.Event) {
	c := &s.control
	if !c.isPersons() {
		events = s.writes.takeEvents()
	}
	c.mu.Lock()
	for _, e := range s.events.take() {
		if c.Person && e.Kind != protocol.EventPerson {
			s.events.push(e, false)
		} else {
			events = append(events, e)
		}
	}
	hadNotes := c.Notes > 0
	c.Notes = 0
	c.mu.Unlock()
	if hadNotes {
		c.update(func() {})
	}
	return events
}
