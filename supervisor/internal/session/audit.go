package session

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	auditName = "audit.jsonl"
	// maxNotes bounds the decisions that one entry lists.
	maxNotes = 256
	// maxCodeBytes bounds an error code, which a worker may have made up.
	maxCodeBytes = 32
)

// entry is one line of the audit log. It has names, origins and codes, and never a value.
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

func outcome(err error) string {
	if err == nil {
		return "ok"
	}
	code := string(fault.AsError(err, fault.ActionFailed).Code)
	if len(code) > maxCodeBytes || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return string(fault.ActionFailed)
	}
	return code
}

func (s *Session) note(what, outcome, detail string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.notes) < maxNotes {
		s.notes = append(s.notes, decision{what, outcome, detail})
	}
}

// Audit logs the turn's call, if it reached a session.
func (t *Turn) Audit(tool string, err error, took time.Duration) {
	if t.used != nil {
		t.used.audit(entry{Call: tool, Outcome: outcome(err), MS: took.Milliseconds()})
	}
}

func (s *Session) auditEnd() {
	if s.loss != nil {
		s.note("session", "lost", s.loss.Message)
		s.audit(entry{Call: "end", Outcome: outcome(s.loss)})
	}
}

func (s *Session) audit(e entry) {
	e.Time, e.Blocked = time.Now().UTC().Format(time.RFC3339Nano), s.port.TakeBlocked()
	s.mu.Lock()
	e.Decisions, s.notes = s.notes, nil
	s.mu.Unlock()
	line, err := json.Marshal(e)
	if err == nil {
		err = s.folder.Append(auditName, s.pool.vault.RedactFields(line))
	}
	s.mu.Lock()
	firstFailure := err != nil && !s.auditFailed
	s.auditFailed = err != nil
	s.mu.Unlock()
	if firstFailure {
		s.warn(fmt.Sprintf("The audit log is not being written: %v.", err))
	}
}
