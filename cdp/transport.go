// Package cdp carries the Chrome DevTools Protocol: a pipe transport, a WebSocket transport and
// a multiplexer of calls and events. It never decides what a call may do, never retries one, and
// never parses or re-encodes a large message.
//
// It is no public API: its names may change.
package cdp

import (
	"errors"
	"fmt"
)

// MaxMessage is the size in bytes of the largest message that is read from a browser.
const MaxMessage = 128 << 20

// CodeTooLarge is the code of the Error that stands in for a reply over MaxMessage.
const CodeTooLarge = -32099

// readBuffer matches the capacity of a Linux pipe, so one read can drain it.
const readBuffer = 64 << 10

// ErrClosed is in the chain of every error that means the connection has ended.
var ErrClosed = errors.New("the connection to the browser is closed")

// Transport moves whole messages.
type Transport interface {
	// Read returns the next message, which the caller owns. One goroutine reads at a time.
	Read() ([]byte, error)
	// Write sends the parts, joined, as one message. It is safe for concurrent use, and neither
	// changes nor keeps the parts.
	Write(parts ...[]byte) error
	// WriteAll is Write for several messages, in as few system calls as it can.
	WriteAll(messages [][][]byte) error
	// TryWrite is Write if that takes no waiting, which spares the caller a goroutine's wake-up.
	// Otherwise it sends nothing, and returns false.
	TryWrite(parts ...[]byte) bool
	// Close releases the transport and unblocks Read and Write. It may be called again.
	Close() error
}

// tooLarge returns the error reply that stands in for a discarded message beginning with head,
// or nil if that message was not a reply.
func tooLarge(head []byte, limit int) []byte {
	id, _, ok := cutID(head)
	if !ok {
		return nil
	}
	return fmt.Appendf(nil, `{"id":%d,"error":{"code":%d,"message":"the browser's reply is over the limit of %d bytes"}}`,
		id, CodeTooLarge, limit)
}

func totalSize(parts [][]byte) int {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	return size
}
