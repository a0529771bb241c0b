package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxRunning bounds the requests that have not been answered.
	maxRunning = 1024
	// lastReplies is how long the replies to running requests are awaited once the input has ended,
	// for a client that writes its requests and closes at once.
	lastReplies = 250 * time.Millisecond
)

// connection is the SDK's transport. Unlike the SDK's own it survives a bad line, and it hands over
// no request until the call before it has its place in a session's queue.
type connection struct {
	incoming chan jsonrpc.Message
	outgoing chan outgoing
	ended    <-chan struct{}
	end      context.CancelCauseFunc
	cause    func() error

	takesBatches bool // belongs to the reader

	mu        sync.Mutex
	running   map[jsonrpc.ID]*owed // nil while its answer is being sent
	admitting jsonrpc.ID           // the call that the reader waits for
	changed   chan struct{}        // has a value after a change to the two above
}

// owed is how a running request is to be answered.
type owed struct {
	in        *batch
	cancelled bool
}

type outgoing struct {
	line    []byte
	written chan struct{}
}

// streamError is a failure to read or write, as opposed to an orderly end.
type streamError struct{ error }

func newConnection(ctx context.Context, in io.Reader, out io.Writer) *connection {
	ctx, end := context.WithCancelCause(ctx)
	c := &connection{
		incoming: make(chan jsonrpc.Message), outgoing: make(chan outgoing),
		ended: ctx.Done(), end: end, cause: func() error { return context.Cause(ctx) },
		running: map[jsonrpc.ID]*owed{}, changed: make(chan struct{}, 1),
	}
	// Standard streams cannot be interrupted, so each has a goroutine that nothing waits for.
	go c.read(in)
	go c.write(out)
	return c
}

func (c *connection) read(in io.Reader) {
	lines := newLineReader(in)
	for {
		line, err := lines.next()
		switch {
		case errors.Is(err, errTooLong):
			c.refuse(nil, salvageID(line), jsonrpc.CodeInvalidRequest, err.Error())
		case errors.Is(err, io.EOF):
			c.await(func() bool { return len(c.running) == 0 }, time.After(lastReplies))
			c.end(nil)
			return
		case err != nil:
			c.end(streamError{fmt.Errorf("reading from the client: %w", err)})
			return
		case !c.passLine(line):
			return
		}
	}
}

// pass gives a message to the SDK, or answers it. It returns false once the connection has ended.
func (c *connection) pass(line []byte, in *batch) bool {
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		code, why := diagnose(line)
		c.refuse(in, salvageID(line), code, why)
		return true
	}
	if req, ok := message.(*jsonrpc.Request); ok {
		if c.notice(req); req.IsCall() && !c.begin(req, in) {
			return true
		}
	}
	select {
	case c.incoming <- message:
	case <-c.ended:
		return false
	}
	// The SDK starts handlers in order, but then lets them race.
	return c.await(func() bool { return !c.admitting.IsValid() }, nil)
}

// notice heeds the requests that change how lines are read and answered. The SDK judges their form.
func (c *connection) notice(req *jsonrpc.Request) {
	var params struct {
		ProtocolVersion string
		RequestID       any
	}
	switch req.Method {
	case "initialize":
		_ = json.Unmarshal(req.Params, &params)
		c.takesBatches = params.ProtocolVersion == batchVersion
	case "notifications/cancelled":
		_ = json.Unmarshal(req.Params, &params)
		id, _ := jsonrpc.MakeID(params.RequestID)
		c.update(func() {
			if answer := c.running[id]; answer != nil {
				answer.cancelled = true
			}
		})
	}
}

func (c *connection) begin(req *jsonrpc.Request, in *batch) bool {
	c.mu.Lock()
	taken, full := c.running[req.ID] != nil, len(c.running) >= maxRunning
	if !taken && !full {
		in.expect()
		if c.running[req.ID] = (&owed{in: in}); req.Method == "tools/call" {
			c.admitting = req.ID
		}
	}
	c.mu.Unlock()
	switch {
	case taken:
		// Under its id, this would pass for the answer to the first.
		c.refuse(in, nil, jsonrpc.CodeInvalidRequest, "a running request has this id; give each its own")
	case full:
		c.refuse(in, req.ID.Raw(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("%d requests are running; wait for their replies", maxRunning))
	}
	return !taken && !full
}

// await reports whether the condition, which is tested under the lock, came true.
func (c *connection) await(condition func() bool, timeout <-chan time.Time) bool {
	for {
		c.mu.Lock()
		met := condition()
		c.mu.Unlock()
		if met {
			return true
		}
		select {
		case <-c.changed:
		case <-timeout:
			return false
		case <-c.ended:
			return false
		}
	}
}

func (c *connection) update(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// admitted lets the next request in. A tool's handler calls it once.
func (c *connection) admitted() { c.update(func() { c.admitting = jsonrpc.ID{} }) }

func (c *connection) write(out io.Writer) {
	for {
		select {
		case <-c.ended:
			return
		case message := <-c.outgoing:
			switch _, err := out.Write(message.line); {
			case errors.Is(err, syscall.EPIPE):
				c.end(nil) // The client has gone.
			case err != nil:
				c.end(streamError{fmt.Errorf("writing to the client: %w", err)})
			}
			close(message.written)
		}
	}
}

// send does nothing with a nil line.
func (c *connection) send(line []byte) error {
	if line == nil {
		return nil
	}
	message := outgoing{append(line, '\n'), make(chan struct{})}
	select {
	case c.outgoing <- message:
	case <-c.ended:
		return sdk.ErrConnectionClosed
	}
	select {
	case <-message.written:
		return nil
	case <-c.ended:
		return sdk.ErrConnectionClosed
	}
}

func (c *connection) refuse(in *batch, id any, code int, message string) {
	in.expect()
	_ = c.send(in.add(errorLine(id, code, message)))
}

// failure is nil unless a stream failed.
func (c *connection) failure() error {
	if failed, ok := errors.AsType[streamError](c.cause()); ok {
		return failed.error
	}
	return nil
}

// Connect makes the connection its own sdk.Transport.
func (c *connection) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.ended:
		return nil, io.EOF
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return c.send(line)
	}
	// The id is free before the client can see the answer, but the answer counts as running until sent.
	var answer owed
	c.update(func() {
		answer = *cmp.Or(c.running[response.ID], &answer)
		if c.running[response.ID] = nil; c.admitting == response.ID {
			c.admitting = jsonrpc.ID{} // It was refused before it reached a handler.
		}
	})
	defer c.update(func() {
		if c.running[response.ID] == nil {
			delete(c.running, response.ID)
		}
	})
	if answer.cancelled {
		line = nil // The SDK answers every request, and the protocol forbids it for these.
	}
	return c.send(answer.in.add(line))
}

func (c *connection) Close() error {
	c.end(nil)
	return nil
}

func (*connection) SessionID() string { return "" }
