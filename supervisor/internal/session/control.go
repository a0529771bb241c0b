package session

import (
	"context"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

// Control says who drives a session, and whether the agent has asked for a person.
type Control struct {
	// Person is set from a take-over until the hand-back.
	Person bool `json:"person"`
	// NoPasswords says that the person may type none, because the session has run the agent's script.
	NoPasswords bool `json:"no_passwords"`
	// Reason is why the agent has been waiting for a person since Asked.
	Reason string    `json:"reason"`
	Asked  time.Time `json:"asked,omitzero"`
	// Notes counts those of the person's that no reply has taken yet.
	Notes int `json:"notes"`
}

// control keeps the agent out while a person drives. Its zero value is the agent's.
type control struct {
	mu sync.Mutex
	Control
	running map[*context.CancelCauseFunc]bool // the agent's calls
	changed chan struct{}                     // nil while nobody waits
	// refused says that the agent knows of the take-over. answer is a hand-back that it has yet to ask about.
	refused bool
	answer  answer
}

type answer int

const (
	noAnswer answer = iota
	// answersRefusal lasts until the agent's next look at the page, and answersRequest until it acts there.
	answersRefusal
	answersRequest
)

func (c *control) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

// read calls look under the lock, and returns what is closed at the next change.
func (c *control) read(look func()) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	look()
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.changed
}

// Control needs no turn. The channel is closed at the next change.
func (s *Session) Control() (now Control, changed <-chan struct{}) {
	changed = s.control.read(func() { now = s.control.Control })
	return now, changed
}

func (c *control) isPersons() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Person
}

// refuseAgent fails while a person has control.
func (s *Session) refuseAgent() *fault.Error {
	c := &s.control
	c.mu.Lock()
	defer c.mu.Unlock()
	return s.refusal()
}

// refusal needs the control's lock.
func (s *Session) refusal() *fault.Error {
	if !s.control.Person {
		return nil
	}
	s.control.refused = true
	return fault.Errorf(fault.HumanInControl, "A person has taken over session %s.", s.Name()).
		WithHint("Call again when they have handed it back; tab_handoff waits for that.")
}

// admitAgent lets a call of the agent's begin, or a part of one. A take-over ends its context, and waits for done.
func (s *Session) admitAgent(ctx context.Context) (_ context.Context, done func(), _ error) {
	c := &s.control
	c.mu.Lock()
	defer c.mu.Unlock()
	if refused := s.refusal(); refused != nil {
		return ctx, nil, refused
	}
	if c.running == nil {
		c.running = map[*context.CancelCauseFunc]bool{}
	}
	if c.answer == answersRefusal {
		c.answer = noAnswer
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c.running[&cancel] = true
	return ctx, func() {
		cancel(nil)
		c.mu.Lock()
		delete(c.running, &cancel)
		isAwaited := c.Person
		c.mu.Unlock()
		if isAwaited {
			c.update(func() {})
		}
	}, nil
}

// BlameTakeOver returns the take-over in place of the cancellation that it has caused, and any other err as it is.
func BlameTakeOver(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); fault.HasCode(err, fault.Cancelled) && fault.HasCode(cause, fault.HumanInControl) {
		return cause
	}
	return err
}

// stopAgent returns when none of the agent's calls runs, and none can begin.
func (s *Session) stopAgent() {
	c := &s.control
	c.update(func() {
		c.Person, c.refused, c.answer = true, false, noAnswer
		for cancel := range c.running {
			cause := s.refusal()
			(*cancel)(cause.WithMessage("%s This call was stopped, and may have had its effect.", cause.Message))
		}
	})
	for {
		running := 0
		changed := c.read(func() { running = len(c.running) })
		if running == 0 {
			return
		}
		<-changed
	}
}

func (c *control) releaseAgent() {
	c.update(func() {
		switch {
		case !c.Asked.IsZero():
			c.answer = answersRequest
		case c.refused:
			c.answer = answersRefusal
		}
		c.Control, c.refused = Control{Notes: c.Notes}, false
	})
}

// withdraw ends a request for a person, since the agent has gone on without.
func (c *control) withdraw() {
	c.mu.Lock()
	isOpen := !c.Person && (!c.Asked.IsZero() || c.answer != noAnswer)
	c.mu.Unlock()
	if isOpen {
		c.update(func() { c.Reason, c.Asked, c.answer = "", time.Time{}, noAnswer })
	}
}

// AskPerson shows the reason to whoever watches, unless the last request has been answered. It reports whether the request is new.
func (s *Session) AskPerson(reason string) (isNew bool) {
	c := &s.control
	c.update(func() {
		if c.answer != noAnswer {
			return
		}
		if isNew = c.Asked.IsZero(); isNew {
			c.Asked = time.Now()
		}
		if reason != "" {
			c.Reason = reason
		}
	})
	return isNew
}

// AwaitPerson reports whether the session has been handed back. It gives up when ctx or the session ends, or a note comes.
func (s *Session) AwaitPerson(ctx context.Context) (handedBack bool) {
	for c := &s.control; ; {
		hasNote := false
		changed := c.read(func() {
			handedBack, hasNote = c.answer != noAnswer, c.Notes > 0
			c.answer = noAnswer
		})
		if handedBack || hasNote {
			return handedBack
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		case <-s.Gone():
			return false
		}
	}
}
