package writes

import (
	"slices"
	"strconv"
	"time"
)

const (
	// maxHeld bounds a session's held writes. One more drops the oldest, and first one of the background.
	maxHeld = 50
	// maxEntries bounds all that are remembered.
	maxEntries = 200
)

// Write is a request that the barrier has stopped. Its texts are the page's.
type Write struct {
	ID    string `json:"id"`
	State State  `json:"state"`
	// Method is Socket for a message, and an override where the request has one.
	Method string `json:"method"`
	URL    string `json:"url"`
	// Body is set by whoever redacts Raw.
	Body string `json:"body,omitempty"`
	// Background says that no step has been found to cause it. Count is set if it stands for several to one endpoint.
	Background bool `json:"background,omitempty"`
	Count      int  `json:"count,omitempty"`

	// Raw is the body with its secrets, and must never be shown or stored. A multipart one is an encoded form here.
	Raw         []byte `json:"-"`
	ContentType string `json:"-"`
	// RawURL stays as it is when URL is redacted.
	RawURL string `json:"-"`
	// From is the origin that sent it, or "null".
	From string `json:"-"`
}

type entry struct {
	Write
	release Release // while it is held
	expiry  *time.Timer
	told    State
}

func (e *entry) endpoint() endpoint { return endpointOf(e.Method, e.URL) }

// ledger remembers stopped writes. The barrier's lock guards it.
type ledger struct {
	entries []*entry // oldest first
	lastID  int
	changed chan struct{}
}

func (l *ledger) find(id string) *entry {
	if at := slices.IndexFunc(l.entries, func(e *entry) bool { return e.ID == id }); at >= 0 {
		return l.entries[at]
	}
	return nil
}

func (l *ledger) add(e *entry) {
	l.makeRoom(e.State == Held)
	l.lastID++
	e.ID, e.Background = "w"+strconv.Itoa(l.lastID), true
	l.entries = append(l.entries, e)
	l.announce()
}

func (l *ledger) makeRoom(toHold bool) {
	held := slices.DeleteFunc(slices.Clone(l.entries), func(e *entry) bool { return e.State != Held || e.expiry == nil })
	if toHold && len(held) >= maxHeld {
		oldest := held[max(0, slices.IndexFunc(held, func(e *entry) bool { return e.Background }))]
		oldest.expiry.Reset(0) // It cannot be released under the lock.
		oldest.expiry = nil
	}
	if len(l.entries) >= maxEntries {
		l.fold(maxEntries / 2) // A running step may yet claim the newer ones.
	}
	if at := slices.IndexFunc(l.entries, func(e *entry) bool { return e.State != Held }); len(l.entries) >= maxEntries && at >= 0 {
		l.entries = slices.Delete(l.entries, at, at+1)
	}
}

// fold counts the background writes among the oldest n that came to one end at one endpoint as one.
func (l *ledger) fold(n int) {
	type kind struct {
		endpoint
		State
	}
	first := map[kind]*entry{}
	l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool {
		like := first[kind{e.endpoint(), e.State}]
		switch n--; {
		case n < 0 || !e.Background || e.State == Held:
		case like == nil:
			first[kind{e.endpoint(), e.State}] = e
		default:
			like.Count = max(like.Count, 1) + max(e.Count, 1)
			return true
		}
		return false
	})
}

func (l *ledger) settle(e *entry, state State) {
	if e.expiry != nil {
		e.expiry.Stop()
	}
	e.State, e.release = state, nil
	l.announce()
}

func (l *ledger) announce() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// Changed is closed when a write is next stopped, claimed or answered.
func (b *Barrier) Changed() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.changed
}

// List returns the writes that are remembered, oldest first.
func (b *Barrier) List() (all []Write) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		all = append(all, e.Write)
	}
	return all
}

// Claim notes that a step has caused these writes.
func (b *Barrier) Claim(ids []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		e.Background = e.Background && !slices.Contains(ids, e.ID)
	}
	b.announce()
}

// TakeNews returns the writes that have come or changed since it was last called, which must be between steps.
// Of an endpoint's background writes, only the first in each state is news.
func (b *Barrier) TakeNews() (news []Write) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fold(len(b.entries))
	waiting := map[endpoint]bool{}
	for _, e := range b.entries {
		isRepeat := false
		if e.Background && e.State == Held {
			isRepeat, waiting[e.endpoint()] = waiting[e.endpoint()], true
		}
		if e.told != e.State && !isRepeat {
			news = append(news, e.Write)
		}
		e.told = e.State
	}
	return news
}

// FirstOfEachEndpoint thins out a list.
func FirstOfEachEndpoint(all []Write) []Write {
	seen := map[endpoint]bool{}
	return slices.DeleteFunc(all, func(w Write) (isRepeat bool) {
		at := endpointOf(w.Method, w.URL)
		isRepeat, seen[at] = seen[at], true
		return isRepeat
	})
}
