package session

import (
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// unsavedIdleTimeout is how long a session may be idle whose end would lose something, and then how
	// long that loss waits to be told.
	unsavedIdleTimeout = 24 * time.Hour
	// minIdleLook keeps a short idle timeout from questioning such a session's pages without pause.
	minIdleLook = time.Second
)

// activity is what a session does by itself.
type activity struct {
	at         time.Time
	downloaded int64
}

// watch ends the session when it breaks or has been idle for too long.
func (s *Session) watch() {
	idle := time.NewTimer(s.pool.settings.IdleTimeout)
	defer idle.Stop()
	var own activity
	_, _, downloads := s.conn.Downloads()
	for {
		select {
		case <-downloads:
			_, _, downloads = s.conn.Downloads()
			own.at = time.Now()
			continue
		case <-idle.C:
			if _, bytes := runningDownloads(s.conn); bytes != own.downloaded {
				own = activity{time.Now(), bytes}
			}
			if left := s.expireIfIdle(own.at); left > 0 {
				idle.Reset(left)
				continue
			}
		case <-s.instance.Worker.Exited():
		case <-s.conn.Done():
		case <-s.pool.life.Done():
		}
		_ = s.lose()
		return
	}
}

// expireIfIdle ends the session, or returns when to look again.
func (s *Session) expireIfIdle(active time.Time) time.Duration {
	p, limit := s.pool, s.pool.settings.IdleTimeout
	p.mu.Lock()
	idle := min(time.Since(s.slot.lastUsed), time.Since(active))
	if len(s.slot.queue) > 0 || s.control.isPersons() {
		idle = 0
	}
	if idle < limit {
		p.mu.Unlock()
		return limit - idle
	}
	turn := p.enqueue(s.slot, Use)
	p.mu.Unlock()

	loss := s.prepareEnd(commitTimeout, true)
	why := s.endedBecause("it was idle for %s (--idle-timeout-ms)", limit)
	var left time.Duration
	if !loss.IsEmpty() {
		left = min(unsavedIdleTimeout-idle, max(limit, minIdleLook))
		why = s.endedBecause("it was idle for %s", max(limit, unsavedIdleTimeout))
		why.Message += " " + loss.String()
	}

	p.mu.Lock()
	if turn.dequeue(); len(s.slot.queue) > 0 || s.control.isPersons() {
		left = limit
	}
	if left <= 0 && s.slot.session == s {
		// Here, so that no call can start between the check and the end.
		s.leaveSlot(why)
		s.slot.dropped, s.slot.droppedAt = loss, time.Now()
	}
	p.mu.Unlock()
	if left <= 0 {
		s.end(func() *fault.Error { return why })
	}
	return left
}

// InUse reports whether a session is open, or has ended with a loss that is still to be told. Sessions
// end by themselves when they are idle, so whoever ends an idle pool waits until this is false.
func (p *Pool) InUse() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if s.expected() || !s.dropped.IsEmpty() && time.Since(s.droppedAt) < unsavedIdleTimeout {
			return true
		}
	}
	return false
}
