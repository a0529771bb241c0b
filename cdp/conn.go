package cdp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"
)

const (
	// maxBacklog bounds the bytes of calls that wait for a peer which is not reading.
	maxBacklog = 128 << 20
	// flushTimeout bounds how long Close waits for queued calls to be written.
	flushTimeout = 250 * time.Millisecond
	// maxID is the largest id that Chromium accepts.
	maxID = 1<<31 - 1
)

var (
	errBacklog = errors.New("the browser is not reading its calls")
	errName    = errors.New("a method or session id must be printable ASCII without quotes or backslashes")
	errParams  = errors.New("the parameters of a call must be one JSON value")
)

// Conn matches replies to calls on one transport. It is safe for concurrent use.
type Conn struct {
	transport Transport
	onEvent   func(Event)
	written   chan struct{} // closed when the writer has returned
	done      chan struct{}

	mu      sync.Mutex
	wake    sync.Cond // tells the writer that queue or err has changed
	lastID  int64
	pending map[int64]call
	queue   [][][]byte // messages, of one part each
	backlog int        // bytes that are queued or being written
	err     error
}

type call struct {
	sessionID string
	done      func(Reply)
}

// NewConn takes over t. One goroutine delivers events and replies in the order they arrive, so
// onEvent and the callbacks of Send must not block or call Close; they may call Send. A nil
// onEvent drops events.
func NewConn(t Transport, onEvent func(Event)) *Conn {
	c := &Conn{
		transport: t,
		onEvent:   onEvent,
		written:   make(chan struct{}),
		done:      make(chan struct{}),
		pending:   map[int64]call{},
	}
	c.wake.L = &c.mu
	go c.write()
	go c.read()
	return c
}

// Send queues a call and returns; it never blocks and does not keep params. Calls are written in
// the order they were sent. Unless it is nil, done is called exactly once, and never from inside
// Send: with the reply, with ErrClosed, or with the error given to FailSession.
func (c *Conn) Send(sessionID, method string, params []byte, done func(Reply)) {
	// Spliced in unchecked, params could close their object and name another method or session.
	if len(params) > 0 && !jsonv2.Value(params).IsValid(jsonv2.AllowInvalidUTF8(true)) {
		refuse(done, errParams)
	} else if _, err := c.enqueue(sessionID, method, params, done, false); err != nil {
		refuse(done, err)
	}
}

// Forward is Send for a relay, whose params have come out of a JSON decoder or encoder and are not
// checked again. A relay's calls come one by one, so each is written at once if it can be.
func (c *Conn) Forward(sessionID, method string, params jsonv2.Value, done func(Reply)) {
	if _, err := c.enqueue(sessionID, method, params, done, true); err != nil {
		refuse(done, err)
	}
}

// refuse answers from another goroutine, since the sender may hold a lock that done takes.
func refuse(done func(Reply), err error) {
	if done != nil {
		go done(Reply{Err: err})
	}
}

// enqueue does not call done if it returns an error.
func (c *Conn) enqueue(sessionID, method string, params []byte, done func(Reply), atOnce bool) (int64, error) {
	if !isPlain(method) || !isPlain(sessionID) {
		return 0, errName
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return 0, c.err
	}
	if c.backlog+len(params) > maxBacklog {
		return 0, errBacklog
	}
	id := c.nextID()
	if done != nil {
		c.pending[id] = call{sessionID, done}
	}
	message := request(id, sessionID, method, params)
	if atOnce && c.backlog == 0 && c.transport.TryWrite(message) {
		return id, nil
	}
	c.queue = append(c.queue, [][]byte{message})
	c.backlog += len(message)
	c.wake.Signal()
	return id, nil
}

func (c *Conn) nextID() int64 {
	for {
		c.lastID = c.lastID%maxID + 1
		if _, taken := c.pending[c.lastID]; !taken {
			return c.lastID
		}
	}
}

func (c *Conn) forget(id int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.pending, id)
}

// FailSession fails the session's pending calls with err before it returns: a crashed or detached
// target never answers. Later calls are sent as usual, since a crashed page can be reloaded.
func (c *Conn) FailSession(sessionID string, err error) {
	c.fail(err, func(p call) bool { return p.sessionID == sessionID })
}

func (c *Conn) fail(err error, match func(call) bool) {
	failed := map[int64]call{}
	c.mu.Lock()
	for id, p := range c.pending {
		if match(p) {
			failed[id] = p
			delete(c.pending, id)
		}
	}
	c.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(failed)) {
		failed[id].done(Reply{Err: err})
	}
}

// Done is closed when the connection has ended and its pending calls have been failed.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Err is nil while the connection lasts. After that it is ErrClosed, wrapped with any cause.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Close writes what is queued if the peer takes it promptly, closes the transport and waits for
// the last callback.
func (c *Conn) Close() error {
	_ = c.end(ErrClosed)
	select {
	case <-c.written:
	case <-time.After(flushTimeout):
	}
	err := c.transport.Close()
	<-c.done
	return err
}

// end refuses further calls, and returns the first reason given.
func (c *Conn) end(reason error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = reason
		c.wake.Signal()
	}
	return c.err
}

// write has a goroutine to itself so that a stalled peer holds up neither the reader, whose
// callbacks send, nor a caller whose context has ended.
func (c *Conn) write() {
	defer close(c.written)
	for size := 0; ; {
		batch := c.nextBatch(size)
		if len(batch) == 0 {
			return
		}
		size = 0
		for _, message := range batch {
			size += totalSize(message)
		}
		if err := c.transport.WriteAll(batch); err != nil {
			_ = c.end(fmt.Errorf("%w: %w", ErrClosed, err))
			_ = c.transport.Close()
			return
		}
	}
}

// nextBatch takes the bytes just written off the backlog and waits for more. It returns nothing
// once the connection has ended and the queue is empty.
func (c *Conn) nextBatch(written int) [][][]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.backlog -= written
	for len(c.queue) == 0 && c.err == nil {
		c.wake.Wait()
	}
	batch := c.queue
	c.queue = nil
	return batch
}

func (c *Conn) read() {
	defer close(c.done)
	for {
		raw, err := c.transport.Read()
		if err != nil {
			reason := c.end(fmt.Errorf("%w: %w", ErrClosed, err))
			_ = c.transport.Close()
			<-c.written
			c.fail(reason, func(call) bool { return true })
			return
		}
		c.deliver(raw)
	}
}

func (c *Conn) deliver(raw []byte) {
	m, ok := slice(raw)
	if !ok {
		m, ok = parse(raw)
	}
	switch {
	case !ok:
	case m.method == "":
		if done := c.claim(m.id, m.sessionID); done != nil {
			done(m.reply)
		}
	case c.onEvent != nil:
		c.onEvent(Event{SessionID: m.sessionID, Method: m.method, Params: m.params, Raw: raw})
	}
}

// claim takes the callback that a reply is for. A renderer writes the id of its replies and the
// browser adds the session, so a reply from one session never answers another's call.
func (c *Conn) claim(id int64, sessionID string) func(Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.pending[id]
	if sessionID != "" && sessionID != p.sessionID {
		return nil
	}
	delete(c.pending, id)
	return p.done
}
