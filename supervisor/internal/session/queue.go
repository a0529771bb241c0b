package session

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const (
	// maxQueued bounds the calls that wait for one session.
	maxQueued = 128
	// maxLost is how many lost sessions are remembered.
	maxLost = 256
	// maxNameBytes bounds a session's name.
	maxNameBytes = 64
)

// slot is a session's name and its queue, which outlast any one session of that name.
type slot struct {
	name     string
	queue    []*Turn
	session  *Session
	lost     *fault.Error // why the session ended, unless it was asked to
	lastUsed time.Time
	// dropped is what that end took with it.
	dropped   Loss
	droppedAt time.Time
	// holder is set in the pool that Within makes: the turn whose time this slot's calls use.
	holder *Turn
}

// expected reports whether the slot has a session, or will once its queue has run.
func (s *slot) expected() bool {
	expected := s.session != nil
	for _, t := range s.queue {
		if t.intent != Use {
			expected = t.intent == Open
		}
	}
	return expected
}

// Intent is what a call will do with its session.
type Intent int

// The intents.
const (
	Use Intent = iota
	Open
	Close
)

// Queue takes the next turn of the named session, and never blocks. Without a name, Open gets a new
// one and the other intents get the only session.
func (p *Pool) Queue(name string, intent Intent) (*Turn, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if name == "" {
		var err error
		if name, err = p.defaultName(intent); err != nil {
			return nil, err
		}
	}
	s := p.slots[name]
	switch {
	case s == nil && intent != Open:
		return nil, p.notFound(name)
	case s == nil:
		s = &slot{name: name}
		p.slots[name] = s
	case s.holder != nil:
		return s.holder.inner(), nil
	case len(s.queue) >= maxQueued:
		return nil, fault.Errorf(fault.LimitExceeded, "%d calls are waiting for session %s.", maxQueued, name).WithHint("Wait for their replies.")
	}
	return p.enqueue(s, intent), nil
}

// QueueCloseAll takes a turn to close each session.
func (p *Pool) QueueCloseAll() []*Turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	var turns []*Turn
	for _, name := range slices.Sorted(maps.Keys(p.slots)) {
		if s := p.slots[name]; s.expected() || s.lost != nil {
			turns = append(turns, p.enqueue(s, Close))
		}
	}
	return turns
}

func (p *Pool) enqueue(s *slot, intent Intent) *Turn {
	t := &Turn{pool: p, slot: s, intent: intent, first: make(chan struct{})}
	if s.queue = append(s.queue, t); len(s.queue) == 1 {
		close(t.first)
	}
	return t
}

func checkName(name string) error {
	if len(name) > maxNameBytes {
		return fault.Errorf(fault.LimitExceeded, "session_id is over %d bytes.", maxNameBytes).WithHint("Use a shorter name.")
	}
	if strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("_-.", r)
	}) {
		return fault.Errorf(fault.InvalidArgument, "session_id is not a valid name.").
			WithHint("Use up to %d letters, digits, dots, dashes or underscores.", maxNameBytes)
	}
	return nil
}

func (p *Pool) defaultName(intent Intent) (string, error) {
	if intent == Open {
		name := "main"
		for n := 2; p.slots[name] != nil && (p.slots[name].expected() || p.slots[name].lost != nil); n++ {
			name = "s" + strconv.Itoa(n)
		}
		return name, nil
	}
	switch names := p.names(); {
	case len(names) == 1:
		return names[0], nil
	case len(names) > 1:
		return "", fault.Errorf(fault.InvalidArgument, "%d sessions are open: %s.", len(names), strings.Join(names, ", ")).
			WithHint("Say which with session_id.")
	case len(p.lost) > 0:
		return p.lost[len(p.lost)-1].name, nil
	}
	return "", fault.Errorf(fault.SessionNotFound, "No session is open.").WithHint("Start one with tab_open.")
}

// Peek returns the named session, or the only one, without a turn, so one of its calls may be running.
func (p *Pool) Peek(name string) (_ *Session, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if name == "" {
		if name, err = p.defaultName(Use); err != nil {
			return nil, err
		}
	}
	switch slot := p.slots[name]; {
	case slot != nil && slot.session != nil:
		return slot.session, nil
	case slot != nil && slot.lost != nil:
		return nil, slot.lost
	}
	return nil, p.notFound(name)
}

func (p *Pool) names() []string {
	var names []string
	for name, s := range p.slots {
		if s.expected() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *Pool) notFound(name string) error {
	hint := "Start one with tab_open."
	if names := slices.DeleteFunc(p.names(), func(other string) bool { return other == name }); len(names) > 0 {
		hint = schema.Suggest(name, names)
	}
	return fault.Errorf(fault.SessionNotFound, "No session is named %s.", name).WithHint("%s", hint)
}

// dequeue needs the pool's lock.
func (t *Turn) dequeue() {
	s := t.slot
	if i := slices.Index(s.queue, t); i >= 0 {
		if s.queue = slices.Delete(s.queue, i, i+1); i == 0 && len(s.queue) > 0 {
			close(s.queue[0].first)
		}
	}
}

func (p *Pool) dropIfEmpty(s *slot) {
	if len(s.queue) == 0 && s.session == nil && s.lost == nil && p.slots[s.name] == s {
		delete(p.slots, s.name)
	}
}

func (p *Pool) rememberLoss(s *slot, why *fault.Error) {
	s.lost = why
	if p.lost = append(p.lost, s); len(p.lost) > maxLost {
		_ = p.forgetLoss(p.lost[0])
	}
}

// forgetLoss frees a lost session's name, and returns why it had ended.
func (p *Pool) forgetLoss(s *slot) *fault.Error {
	why := s.lost
	s.lost, s.dropped = nil, Loss{}
	p.lost = slices.DeleteFunc(p.lost, func(other *slot) bool { return other == s })
	p.dropIfEmpty(s)
	return why
}
