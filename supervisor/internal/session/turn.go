package session

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
)

// Turn is one call's place in a session's queue. One goroutine uses it, and must call Done.
type Turn struct {
	pool    *Pool
	slot    *slot
	intent  Intent
	first   chan struct{} // closed when it is at the head
	used    *Session
	dropped Loss
	// AwaitsPerson lets the call have its turn while a person has control.
	AwaitsPerson bool
	leave        func() // ends UntilTakeOver
}

// Name is the session's name.
func (t *Turn) Name() string { return t.slot.name }

// Wait returns when the calls before this one are done. The methods below need that.
func (t *Turn) Wait(ctx context.Context) error {
	// The call ahead may be waiting for that person.
	if err := t.yieldToPerson(); err != nil {
		return err
	}
	select {
	case <-t.first:
	case <-ctx.Done():
	case <-t.pool.life.Done():
	}
	switch {
	case t.pool.life.Err() != nil:
		return fault.ShuttingDown()
	case ctx.Err() != nil:
		return fault.CallCancelled()
	}
	return t.yieldToPerson()
}

// UntilTakeOver returns a context that ends if a person takes over, who then waits for Done.
func (t *Turn) UntilTakeOver(ctx context.Context) (_ context.Context, err error) {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	if s := t.slot.session; s != nil && !t.AwaitsPerson {
		ctx, t.leave, err = s.admitAgent(ctx)
	}
	return ctx, err
}

func (t *Turn) yieldToPerson() error {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	s := t.slot.session
	if s == nil || t.AwaitsPerson {
		return nil
	}
	if refused := s.refuseAgent(); refused != nil {
		t.use(s) // Its reply has the person's notes.
		return refused
	}
	return nil
}

// Session returns the open session, or says why there is none.
func (t *Turn) Session() (*Session, error) {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	switch s := t.slot; {
	case s.session != nil:
		t.use(s.session)
		return s.session, nil
	case s.lost != nil:
		return nil, s.lost
	}
	return nil, t.pool.notFound(t.slot.name)
}

// use keeps the session's folder open until Done, so that a call which ends it is still logged.
func (t *Turn) use(s *Session) {
	if t.used == nil {
		t.used = s
		s.holders.Add(1)
	}
}

// Used returns the session that the turn has had, even if that has ended since, or nil.
func (t *Turn) Used() *Session { return t.used }

// Close ends the session, or forgets a lost one.
func (t *Turn) Close() error {
	s, err := t.Session()
	if err == nil {
		err = s.Close()
		t.dropped = s.Loss()
	}
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	if t.slot.lost != nil && t.dropped.IsEmpty() {
		t.dropped = t.slot.dropped
	}
	if t.pool.forgetLoss(t.slot) != nil {
		return nil
	}
	return err
}

// Events returns what happened during the turn, as far as the worker has reported it.
func (t *Turn) Events() []protocol.Event {
	if t.used == nil {
		return nil
	}
	return t.used.takeEvents()
}

// Done gives the session to the next call.
func (t *Turn) Done() {
	if t.leave != nil {
		t.leave()
	}
	p, s := t.pool, t.slot
	p.mu.Lock()
	t.dequeue()
	s.lastUsed = time.Now()
	p.dropIfEmpty(s)
	p.mu.Unlock()
	if t.used != nil {
		t.used.letGo()
		t.used = nil
	}
}

// Origin is that of the page which the turn's session last showed, or "".
func (t *Turn) Origin() string {
	if t.used == nil {
		return ""
	}
	return screen.WebOrigin(t.used.URL())
}

// Audit logs the turn's call, if it reached a session.
func (t *Turn) Audit(tool string, err error, took time.Duration) {
	if s := t.used; s != nil {
		s.audit.Write(tool, err, took, s.conn.TakeBlocked())
	}
}

// Within returns a pool for the calls that this turn's call makes itself, one at a time, with the
// intent Use. It has only this session, and its turns come at once, since the session is held
// already. It needs no Close, and must be dropped before Done.
func (t *Turn) Within() (*Pool, error) {
	s, err := t.Session()
	if err != nil {
		return nil, err
	}
	only := map[string]*slot{t.slot.name: {name: t.slot.name, session: s, holder: t}}
	return &Pool{settings: t.pool.settings, vault: t.pool.vault, log: t.pool.log, audience: t.pool.audience, slots: only}, nil
}

// inner returns a turn that stands in no queue, so that its Done lets nobody else in.
func (t *Turn) inner() *Turn {
	return &Turn{pool: t.pool, slot: t.slot, intent: Use, first: t.first}
}
