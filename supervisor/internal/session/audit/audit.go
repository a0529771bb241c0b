// Package audit writes a line for each call of a session, with what was allowed and refused. A line has names,
// origins and codes, and must never have a value.
package audit

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
)

const (
	fileName = "audit.jsonl"
	// maxNotes bounds the decisions that one entry lists.
	maxNotes = 256
	// maxCodeBytes bounds an error code, which a worker may have made up.
	maxCodeBytes = 32
)

// Log is one session's. It is safe for concurrent use.
type Log struct {
	Folder *artifacts.Folder
	Filter release.Filter
	// Warn hears when the log stops being written.
	Warn func(string)
	// Failing is set while that has been told.
	Failing atomic.Bool

	mu    sync.Mutex
	notes []decision
}

// entry is one line.
type entry struct {
	Time      string         `json:"time"`
	Call      string         `json:"call"`
	Outcome   string         `json:"outcome"`
	MS        int64          `json:"ms"`
	Decisions []decision     `json:"decisions,omitempty"`
	Blocked   map[string]int `json:"blocked_origins,omitempty"`
}

// decision is a step's outcome, or something that the policy allowed or refused.
type decision struct {
	What    string `json:"what"`
	Outcome string `json:"outcome"`
	Detail  string `json:"detail,omitempty"`
}

// Outcome is "ok", or the code of err.
func Outcome(err error) string {
	if err == nil {
		return "ok"
	}
	code := string(fault.AsError(err, fault.ActionFailed).Code)
	if len(code) > maxCodeBytes || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return string(fault.ActionFailed)
	}
	return code
}

// Note adds a decision to the next entry.
func (l *Log) Note(what, outcome, detail string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.notes) < maxNotes {
		l.notes = append(l.notes, decision{what, outcome, detail})
	}
}

// Write adds an entry for a call, with the requests that were refused since the last.
func (l *Log) Write(call string, failure error, took time.Duration, blocked map[string]int) {
	e := entry{Call: call, Outcome: Outcome(failure), MS: took.Milliseconds(), Blocked: blocked}
	e.Time = time.Now().UTC().Format(time.RFC3339Nano)
	l.mu.Lock()
	e.Decisions, l.notes = l.notes, nil
	l.mu.Unlock()
	line, err := json.Marshal(e)
	if err == nil {
		err = l.Folder.Append(fileName, l.Filter.Stored(line).Bytes())
	}
	if told := l.Failing.Swap(err != nil); err != nil && !told {
		l.Warn(fmt.Sprintf("The audit log is not being written: %v.", err))
	}
}
