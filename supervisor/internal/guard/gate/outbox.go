package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxJournalBacklog is how many bytes of console and network events may wait. More are dropped.
	maxJournalBacklog = 16 << 20
	// maxBacklog is how many bytes of any kind may wait. More end the WorkerConn.
	maxBacklog = 2 * cdp.MaxMessage
)

var errBehind = fmt.Errorf("fell more than %d MiB behind the browser", maxBacklog>>20)

// outbox queues a worker's messages, so that the browser's reader never waits for it.
type outbox struct {
	overflow func(error)
	wake     chan struct{}

	mu             sync.Mutex
	to             cdp.Transport // nil until drain has begun
	queue          []outgoing
	bytes, journal int
	dropped        protocol.Dropped
}

// outgoing is one message in two parts, so that a reply gets a new id without being copied.
type outgoing struct {
	head, tail []byte
	journal    bool
}

func (m outgoing) size() int { return len(m.head) + len(m.tail) }

func newOutbox(overflow func(error)) *outbox {
	return &outbox{overflow: overflow, wake: make(chan struct{}, 1)}
}

func (o *outbox) event(e cdp.Event) {
	var count *int
	switch {
	case strings.HasPrefix(e.Method, "Network."):
		count = &o.dropped.Network
	case e.Method == "Runtime.consoleAPICalled", e.Method == "Runtime.exceptionThrown", e.Method == "Log.entryAdded":
		count = &o.dropped.Console
	}
	o.push(outgoing{head: e.Raw, journal: count != nil}, count)
}

// notify queues an event of the gate's own.
func (o *outbox) notify(method string, params any) {
	var count *int
	if method == protocol.GateProxyFailure || method == protocol.GateMocked {
		count = &o.dropped.Network
	}
	o.push(outgoing{head: ownEvent(method, params), journal: count != nil}, count)
}

func ownEvent(method string, params any) []byte {
	raw, _ := cdp.Marshal(params) // They are plain structs.
	return slices.Concat([]byte(`{"method":"`+method+`","params":`), raw, []byte(`}`))
}

// push writes m at once if it can, and else queues it. It adds one to dropped if m is of the journal and that is too far behind.
func (o *outbox) push(m outgoing, dropped *int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case m.journal && o.journal+m.size() > maxJournalBacklog:
		*dropped++
	case o.bytes+m.size() > maxBacklog:
		o.overflow(errBehind)
	case o.idle() && o.to.TryWrite(m.head, m.tail):
		return
	default:
		o.queue = append(o.queue, m)
		o.account(m, +1)
	}
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// idle reports whether a message written now would overtake none.
func (o *outbox) idle() bool { return o.to != nil && o.bytes == 0 && o.dropped == protocol.Dropped{} }

func (o *outbox) account(m outgoing, sign int) {
	o.bytes += sign * m.size()
	if m.journal {
		o.journal += sign * m.size()
	}
}

// take returns what is queued, followed by the count of what was dropped.
func (o *outbox) take() []outgoing {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch := o.queue
	if o.dropped != (protocol.Dropped{}) {
		notice := outgoing{head: ownEvent(protocol.GateDropped, o.dropped)}
		o.account(notice, +1)
		batch = append(batch, notice)
	}
	o.queue, o.dropped = nil, protocol.Dropped{}
	return batch
}

// drain writes to the worker until ctx ends or a write fails.
func (o *outbox) drain(ctx context.Context, to cdp.Transport) {
	o.mu.Lock()
	o.to = to
	o.mu.Unlock()
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.wake:
		}
		batch := o.take()
		messages := make([][][]byte, len(batch))
		for i, m := range batch {
			messages[i] = [][]byte{m.head, m.tail}
		}
		if to.WriteAll(messages) != nil {
			return // The reader fails too, and ends the WorkerConn.
		}
		o.mu.Lock()
		for _, m := range batch {
			o.account(m, -1)
		}
		o.mu.Unlock()
	}
}
