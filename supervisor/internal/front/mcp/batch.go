package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batchVersion is the only protocol version that has batches.
const batchVersion = "2025-03-26"

// batch gathers the answers to a line of several messages, which go out as one line. A nil one gathers nothing.
type batch struct {
	mu      sync.Mutex
	awaited int
	answers [][]byte
}

func (b *batch) expect() {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.awaited++
	}
}

// add takes an expected answer, or nil if there will be none. It returns the line to send, or nil.
func (b *batch) add(answer []byte) []byte {
	if b == nil {
		return answer
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if answer != nil {
		b.answers = append(b.answers, answer)
	}
	if b.awaited--; b.awaited > 0 || b.answers == nil {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(b.answers, []byte(",")), []byte("]"))
}

// passLine is pass for a line that may be a batch.
func (c *connection) passLine(line []byte) bool {
	var messages []json.RawMessage
	if !c.takesBatches || line[0] != '[' || json.Unmarshal(line, &messages) != nil {
		return c.pass(line, nil)
	}
	if len(messages) == 0 || len(messages) > maxRunning {
		c.refuse(nil, nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch has from 1 to %d messages", maxRunning))
		return true
	}
	// The reader counts as one, so that early answers wait for the last message.
	b := &batch{awaited: 1}
	for _, message := range messages {
		if !c.pass(message, b) {
			return false
		}
	}
	_ = c.send(b.add(nil))
	return true
}
