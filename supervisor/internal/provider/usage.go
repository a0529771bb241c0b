package provider

import (
	"context"
	"sync"
)

// Usage is what a provider counted. A nil count was not reported, which is not zero.
type Usage struct {
	InputTokens     *int64 `json:"input_tokens,omitempty"` // the cached ones too
	CachedTokens    *int64 `json:"cached_input_tokens,omitempty"`
	OutputTokens    *int64 `json:"output_tokens,omitempty"`
	ReasoningTokens *int64 `json:"reasoning_tokens,omitempty"` // a part of the output
	// Process is how the latest Codex process ended.
	Process *Process `json:"process,omitempty"`
}

// Process is how a process ended: by itself with a code, or by a signal.
type Process struct {
	ExitCode *int   `json:"exit_code,omitempty"`
	Signal   string `json:"signal,omitempty"`
	// TerminalEvent is turn.completed or turn.failed, or empty if Codex wrote neither.
	TerminalEvent string `json:"terminal_event,omitempty"`
	// ErrorNotices counts its events of the type error. Their words may hold a token, and are not kept.
	ErrorNotices int   `json:"error_notices"`
	LatencyMS    int64 `json:"latency_ms"`
}

// Add counts later into u. Earlier copies of u stay as they were.
func (u *Usage) Add(later Usage) {
	u.InputTokens = sum(u.InputTokens, later.InputTokens)
	u.CachedTokens = sum(u.CachedTokens, later.CachedTokens)
	u.OutputTokens = sum(u.OutputTokens, later.OutputTokens)
	u.ReasoningTokens = sum(u.ReasoningTokens, later.ReasoningTokens)
	if later.Process != nil {
		u.Process = later.Process
	}
}

func sum(a, b *int64) *int64 {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// tally adds up the usage of requests that other packages make on a caller's behalf.
type tally struct {
	mu    sync.Mutex
	usage Usage
}

type tallyKey struct{}

// Counting returns a context, and a function that gives the usage of all requests made under it so far.
func Counting(ctx context.Context) (context.Context, func() Usage) {
	t := &tally{}
	return context.WithValue(ctx, tallyKey{}, t), func() Usage {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.usage
	}
}

func count(ctx context.Context, usage Usage) {
	if t, ok := ctx.Value(tallyKey{}).(*tally); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.usage.Add(usage)
	}
}

// tokenCounts is how most services name their totals.
type tokenCounts struct {
	Input  *int64 `json:"input_tokens"`
	Output *int64 `json:"output_tokens"`
}

// tokenDetails is how they name the parts of a total.
type tokenDetails struct {
	Cached    *int64 `json:"cached_tokens"`
	Reasoning *int64 `json:"reasoning_tokens"`
	Thinking  *int64 `json:"thinking_tokens"`
}
