// Package history keeps what each session was for and what it did, for a person to follow or to look back on.
// It must never hold a secret, a typed value or an address's query, or hold up a call for whoever reads it.
//
// The recorder keeps only what a replay needs, values included, and the audit log only decisions of trust.
package history

import (
	"strconv"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

// The states of a Session.
const (
	Open   = "open"
	Closed = "closed"
	Lost   = "lost"   // it ended unasked, for a Reason
	Killed = "killed" // its process ended without a word
)

// The outcomes of a Step.
const (
	Waiting = "waiting"
	Running = "running"
	Done    = "done"
	Failed  = "failed"
	Skipped = "skipped"
	Unknown = "unknown" // it may have been done
)

// Session is a session's history.
type Session struct {
	// ID is that of its folder. Only a stored history has it.
	ID   string `json:"id,omitempty"`
	Name string `json:"session_id"`
	// Via is the way by which it came in, such as mcp, shell, run or test.
	Via  string `json:"via,omitempty"`
	Goal string `json:"goal,omitempty"`
	// URL is where it is, or ended.
	URL     string    `json:"url,omitempty"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	State   string    `json:"state"`
	Reason  string    `json:"reason,omitempty"`
	// Count and Failed are of all its steps, also those that are not in Steps.
	Count  int    `json:"step_count"`
	Failed int    `json:"failed_count"`
	Steps  []Step `json:"steps,omitempty"`
}

// Dropped is how many steps came before the first of Steps.
func (s Session) Dropped() int {
	if len(s.Steps) == 0 {
		return 0
	}
	return s.Steps[0].N - 1
}

// Step is one action of a batch, or any other call.
type Step struct {
	N int `json:"n"`
	// Time is when its call began.
	Time    time.Time    `json:"time"`
	Action  string       `json:"action"`
	Target  string       `json:"target,omitempty"`
	Detail  string       `json:"detail,omitempty"`
	Outcome string       `json:"outcome"`
	Error   *fault.Error `json:"error,omitempty"`
	// The last step that a call began has the page's address after the call, its time and its events.
	URL    string  `json:"url,omitempty"`
	MS     int64   `json:"ms,omitempty"`
	Events []Event `json:"events,omitempty"`
}

// String says what was asked for, as in: press "Search" Enter.
func (s Step) String() string {
	if s.Target == "" {
		return joined(s.Action, s.Detail)
	}
	return joined(s.Action, strconv.Quote(s.Target), s.Detail)
}

func (s Step) isUnfinished() bool { return s.Outcome == Waiting || s.Outcome == Running }

// Event is something that happened beside a step's own outcome. Its Kind is that of a reply's event.
type Event struct {
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	URL  string `json:"url,omitempty"`
}

func (e Event) String() string {
	return joined(strings.ReplaceAll(e.Kind, "_", " ")+":", e.URL, e.Text)
}

// Chat is what a client's tasks have said.
type Chat struct {
	ID      string    `json:"id"`
	Updated time.Time `json:"updated"`
	// InUse says that a running server has it.
	InUse bool   `json:"in_use"`
	Count int    `json:"task_count"`
	Last  string `json:"last_task"`
	Tasks []Task `json:"tasks,omitempty"`
}

// Task is one task of a Chat.
type Task struct {
	Task     string    `json:"task"`
	Messages []Message `json:"messages,omitempty"`
	Outcome  string    `json:"outcome"`
}

// Message is what the person or the model said during a Task, or the tool that the model called.
type Message struct {
	From string `json:"from"` // person, model or tool
	Text string `json:"text"`
}

// joined puts the parts on one line.
func joined(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
