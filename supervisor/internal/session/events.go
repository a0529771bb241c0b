package session

import (
	"context"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/protocol"
)

// eventQueue holds what has happened in a session until a reply takes it.
type eventQueue struct {
	mu     sync.Mutex
	events []protocol.Event
}

// add tells once of a download that began and ended in one call.
func (q *eventQueue) add(e protocol.Event) { q.push(e, e.Kind == protocol.EventDownload) }

func (q *eventQueue) warn(text string) {
	q.push(protocol.Event{Kind: protocol.EventWarning, Text: text}, true)
}

func (q *eventQueue) push(e protocol.Event, once bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !once || !slices.Contains(q.events, e) {
		q.events = append(q.events, e)
	}
}

func (q *eventQueue) take() []protocol.Event {
	q.mu.Lock()
	defer q.mu.Unlock()
	events := q.events
	q.events = nil
	return events
}

// addEvents keeps for the reply what may leave of a worker's events.
func (s *Session) addEvents(ctx context.Context, events []protocol.Event) {
	events = s.screen.Events(ctx, events)
	events = slices.DeleteFunc(events, func(e protocol.Event) bool {
		if e.Kind == protocol.EventChallenge {
			s.signIns.Challenged(e.Origin, e.Type)
		}
		return e.Kind == protocol.EventChallenge
	})
	for i := range events {
		if events[i].Kind == protocol.EventDownload {
			describeDownload(s.conn, &events[i])
		}
		s.events.add(events[i])
	}
	s.observer.Notice(events)
}

// Retell gives the running call the events that calls within it have taken.
func (s *Session) Retell(events []protocol.Event) {
	for _, e := range events {
		s.events.push(e, false)
	}
}
