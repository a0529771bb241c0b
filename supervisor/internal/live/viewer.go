package live

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// maxCalls bounds the unanswered calls of one page.
const maxCalls = 1024

// subject is something that pages show: a session, say.
type subject struct {
	id, kind string
	attend   func(*Viewing)
	life     context.Context
}

// Show has every page, open now or later, show a subject until end is called. attend is called once for each
// page, to say what that follows and may call. It must not block. The kind picks the page's code for the subject.
func (s *Server) Show(kind string, attend func(*Viewing)) (end func()) {
	if s.open(); s.listener == nil {
		return func() {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastSubject++
	number := s.lastSubject
	life, stop := context.WithCancel(s.life)
	shown := &subject{id: fmt.Sprintf("%s/%d", s.listener.Address, number), kind: kind, attend: attend, life: life}
	s.subjects[number] = shown
	for v := range s.viewers {
		v.show(shown)
	}
	return func() {
		stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.subjects, number)
	}
}

// viewer is one open page. Whoever sends it something waits until it has room, and then reads the latest value,
// so a slow page misses states, and nothing piles up.
type viewer struct {
	life context.Context
	work sync.WaitGroup

	sending sync.Mutex
	out     *json.Encoder

	mu       sync.Mutex
	viewings map[string]*Viewing
}

func (s *Server) serveViewer(conn net.Conn, lines *bufio.Scanner) {
	v := &viewer{out: json.NewEncoder(conn), viewings: map[string]*Viewing{}}
	var leave context.CancelFunc
	v.life, leave = context.WithCancel(s.life)
	s.mu.Lock()
	s.viewers[v] = true
	s.awaitReturn()
	for _, number := range slices.Sorted(maps.Keys(s.subjects)) {
		v.show(s.subjects[number])
	}
	s.mu.Unlock()

	for room := make(chan struct{}, maxCalls); lines.Scan(); {
		var c Call
		if json.Unmarshal(lines.Bytes(), &c) != nil {
			break
		}
		room <- struct{}{}
		v.work.Go(func() {
			v.send(v.answer(c))
			<-room
		})
	}

	leave()
	_ = conn.Close()
	s.mu.Lock()
	delete(s.viewers, v)
	s.awaitReturn()
	s.mu.Unlock()
	v.work.Wait()
}

func (v *viewer) send(m Message) {
	v.sending.Lock()
	defer v.sending.Unlock()
	_ = v.out.Encode(m) // The reader finds a page gone.
}

func (v *viewer) show(shown *subject) {
	viewing := &Viewing{viewer: v, subject: shown, calls: map[string]func(json.RawMessage) (any, error){}}
	var stop context.CancelFunc
	viewing.life, stop = context.WithCancel(v.life)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.viewings[shown.id] = viewing
	shown.attend(viewing)
	v.work.Go(func() {
		select {
		case <-shown.life.Done():
		case <-v.life.Done():
		}
		stop()
		v.mu.Lock()
		delete(v.viewings, shown.id)
		v.mu.Unlock()
		viewing.work.Wait()
		v.send(Message{Subject: shown.id, Kind: shown.kind, Topic: Ended})
	})
}

func (v *viewer) answer(c Call) Message {
	v.mu.Lock()
	viewing := v.viewings[c.Subject]
	v.mu.Unlock()
	if viewing == nil {
		return Gone(c)
	}
	var value any
	err := tools.Guarded(func() (err error) {
		if viewing.calls[c.Do] == nil {
			return fault.Errorf(fault.InvalidArgument, "This session's Tabrein cannot %.40q.", c.Do).WithHint("It may be of another version.")
		}
		value, err = viewing.calls[c.Do](c.Args)
		return err
	})
	if err != nil {
		return Message{Call: c.ID, Error: fault.AsError(err, fault.ActionFailed)}
	}
	return Message{Call: c.ID, Value: value}
}

// Viewing is one page's of one subject. Whatever it sends or answers must have been redacted.
type Viewing struct {
	viewer  *viewer
	subject *subject
	life    context.Context
	work    sync.WaitGroup
	calls   map[string]func(json.RawMessage) (any, error)
}

// Follow runs follow, which sends each new value of the topic until ctx ends.
func (v *Viewing) Follow(topic string, follow func(ctx context.Context, send func(value any))) {
	v.work.Go(func() {
		follow(v.life, func(value any) {
			v.viewer.send(Message{Subject: v.subject.id, Kind: v.subject.kind, Topic: topic, Value: value})
		})
	})
}

// Track is Follow for a value that is read whole. read also returns what is closed when that is outdated, or nil.
func (v *Viewing) Track(topic string, read func(ctx context.Context) (value any, changed <-chan struct{})) {
	v.Follow(topic, func(ctx context.Context, send func(any)) {
		for ctx.Err() == nil {
			value, changed := read(ctx)
			send(value)
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	})
}

// Handle lets the page make a call. Calls run side by side, and their ctx ends with the viewing.
func Handle[A, R any](v *Viewing, name string, serve func(context.Context, A) (R, error)) {
	v.calls[name] = func(raw json.RawMessage) (any, error) {
		var args A
		if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
			return nil, fault.Errorf(fault.InvalidArgument, "The arguments of %s are malformed.", name).WithHint("Reload the page.")
		}
		return serve(v.life, args)
	}
}
