package session

import (
	"github.com/tabrein/tabrein/internal/protocol"
)

// Within returns a pool for the calls that this turn's call makes itself, one at a time, with the
// intent Use. It has only this session, and its turns come at once, since the session is held
// already. It needs no Close, and must be dropped before Done.
func (t *Turn) Within() (*Pool, error) {
	s, err := t.Session()
	if err != nil {
		return nil, err
	}
	only := map[string]*slot{t.slot.name: {name: t.slot.name, session: s, holder: t}}
	return &Pool{settings: t.pool.settings, vault: t.pool.vault, slots: only}, nil
}

// inner returns a turn that stands in no queue, so that its Done lets nobody else in.
func (t *Turn) inner() *Turn {
	return &Turn{pool: t.pool, slot: t.slot, intent: Use, first: t.first}
}

// Retell gives the running call the events that calls within it have taken.
func (s *Session) Retell(events []protocol.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, events...)
}

// Gone is closed when the session has ended, or is about to.
func (s *Session) Gone() <-chan struct{} { return s.worker.Exited() }
