package session

import (
	"time"

	"github.com/tabrein/tabrein/policy"
)

// Audience is whoever may come to watch the sessions of a pool and its forks. It is safe for concurrent use.
type Audience interface {
	// ClosedPorts are those of loopback on which it watches. It is asked before each session opens.
	ClosedPorts() []int
	// Opened must pass the ports to the session's ClosePorts, then and at each change.
	Opened(*Session)
	Ended(*Session)
	Attendance() Attendance
}

// Attendance says how near a person is.
type Attendance struct {
	// Served says that `tabrein watch` runs, and Open that its page is open too.
	Served, Open bool
	// Err says why the session cannot be watched at all.
	Err error
}

type noAudience struct{}

func (noAudience) ClosedPorts() []int     { return nil }
func (noAudience) Opened(*Session)        {}
func (noAudience) Ended(*Session)         {}
func (noAudience) Attendance() Attendance { return Attendance{} }

// SetAudience must come before any other use of the pool.
func (p *Pool) SetAudience(a Audience) { p.audience = a }

// Attendance needs no turn.
func (s *Session) Attendance() Attendance { return s.pool.audience.Attendance() }

// ClosePorts keeps the session from those ports of loopback, whatever its policy allows. It needs no turn.
func (s *Session) ClosePorts(ports []int) { s.conn.ClosePorts(ports) }

// WorkDir is the working folder of the session's client.
func (s *Session) WorkDir() string { return s.pool.settings.WorkDir }

func (p *Pool) withClosedPorts(reach policy.Policy) policy.Policy {
	reach.Closed = p.audience.ClosedPorts()
	return reach
}

// touch starts a session's idle time anew.
func (p *Pool) touch(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.lastUsed = time.Now()
}
