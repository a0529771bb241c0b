// Package writes decides which of a session's requests may change something, and whether they leave the browser.
// It must never send a held write but on a verdict, send one twice, or take a worker's word for anything but which step caused it.
package writes

import (
	"context"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

// holdTime is how long a write waits for its verdict.
const holdTime = 5 * time.Minute

// State is what has become of a write.
type State string

// The states. Only Held changes, and Sent if the page turns out to have given up.
const (
	Blocked State = "blocked"
	Held    State = "held"
	Sent    State = "sent"
	Refused State = "refused"
	Dropped State = "dropped" // unanswered, or given up by its page
)

// Verdict is a person's answer to a held write.
type Verdict int

// The verdicts.
const (
	Undecided Verdict = iota // it stays held
	Refuse
	Once
	Endpoint // also every other of its method, origin and path, for the session
)

// Selector picks writes to hold that the mode would allow. It runs under a lock, and must not block.
type Selector func(Write) bool

// Approver asks a person about a held write. Its context ends if the write no longer waits.
type Approver func(context.Context, Write) (Verdict, error)

// Release sends a held write, or fails it. It is called once, and under no lock that Judge's caller may hold.
type Release func(id string, send bool)

// Barrier judges one session's requests. It is safe for concurrent use.
type Barrier struct {
	mode  Mode
	rules []Rule
	// answering keeps a socket's messages in order.
	answering sync.Mutex

	mu       sync.Mutex
	selector Selector
	allowed  map[endpoint]bool
	ledger
}

// New returns a barrier that lets the rules' writes pass in any mode.
func New(mode Mode, rules []Rule) *Barrier {
	return &Barrier{mode: mode, rules: rules, allowed: map[endpoint]bool{}, ledger: ledger{changed: make(chan struct{})}}
}

// Mode never changes.
func (b *Barrier) Mode() Mode { return b.mode }

// Select replaces the selector.
func (b *Barrier) Select(selector Selector) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.selector = selector
}

// IsActive reports whether it may stop anything, and so must be shown requests. That never turns false again.
func (b *Barrier) IsActive() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.mode != Allow || b.selector != nil
}

// Judge returns Sent for a request that may go now, and else the id of a write that is Blocked or Held.
// Without a release, one that would be held is blocked.
func (b *Barrier) Judge(r Request, release Release) (id string, _ State) {
	if r.IsRead() {
		return "", Sent
	}
	method := r.effectiveMethod()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isAllowed(method, r.URL) {
		return "", Sent
	}
	e := &entry{Write: Write{State: Blocked, Method: method, URL: r.URL, RawURL: r.URL, From: r.from()}}
	if e.Raw, e.ContentType = r.keptBody(); b.mode == Allow && (b.selector == nil || !b.selector(e.Write)) {
		return "", Sent
	}
	if b.mode != Deny && release != nil {
		e.State, e.release = Held, release
		e.expiry = time.AfterFunc(holdTime, func() { b.end(e, Dropped) })
	}
	b.add(e)
	return e.ID, e.State
}

// Stops reports whether the mode keeps a write to this address from leaving at once.
func (b *Barrier) Stops(method, url string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.mode != Allow && !b.isAllowed(method, url)
}

func (b *Barrier) isAllowed(method, url string) bool {
	for _, rule := range b.rules {
		if rule.allows(method, url) {
			return true
		}
	}
	return b.allowed[endpointOf(method, url)]
}

// Answer gives a person's verdict. Nothing that a model can call may lead here.
func (b *Barrier) Answer(id string, verdict Verdict) error {
	b.answering.Lock()
	defer b.answering.Unlock()
	b.mu.Lock()
	e := b.find(id)
	isHeld := e != nil && e.State == Held
	b.mu.Unlock()
	switch {
	case !isHeld:
	case verdict == Refuse:
		isHeld = b.end(e, Refused)
	case verdict == Once:
		isHeld = b.end(e, Sent)
	case verdict == Endpoint:
		for next := b.nextOrAllow(e.endpoint()); next != nil; next = b.nextOrAllow(e.endpoint()) {
			b.end(next, Sent)
		}
	}
	if !isHeld {
		return fault.Errorf(fault.NotFound, "No write %.20q is held.", id).WithHint("It has been answered or dropped.")
	}
	return nil
}

// nextOrAllow returns an endpoint's oldest held write. Only when there is none may new ones pass, or they would overtake.
func (b *Barrier) nextOrAllow(at endpoint) *entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		if e.State == Held && e.endpoint() == at {
			return e
		}
	}
	b.allowed[at] = true
	return nil
}

// end releases a write, if it is still held.
func (b *Barrier) end(e *entry, state State) (wasHeld bool) {
	b.mu.Lock()
	release := e.release
	if release != nil {
		b.settle(e, state)
	}
	b.mu.Unlock()
	if release != nil {
		release(e.ID, state == Sent)
	}
	return release != nil
}

// Drop notes that a write which was held, or was about to be sent, no longer can be. It is not released.
func (b *Barrier) Drop(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.find(id); e != nil && (e.State == Held || e.State == Sent) {
		b.settle(e, Dropped)
	}
}
