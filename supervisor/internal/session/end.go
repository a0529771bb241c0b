package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// exitWait is how long a worker that has hung up gets to exit, so that its status can be told.
const exitWait = time.Second

// Close ends the session at the caller's wish, which frees its name.
func (s *Session) Close() error {
	s.dropped = s.prepareEnd(commitTimeout, false)
	s.end(func() *fault.Error { return nil })
	if unsaved := s.browser.Unsaved(); unsaved != nil {
		return unsaved.WithMessage("Session %s is closed. %s", s.Name(), unsaved.Message)
	}
	if s.closeErr != nil {
		return fault.Errorf(fault.CleanupIncomplete, "Session %s is closed, but its pages may still run: %v.", s.Name(), s.closeErr).
			WithHint("They end with the browser, when Tabrein stops.")
	}
	return nil
}

// EndApp ends the app of a session that is closed, or says why not.
func (s *Session) EndApp() (whyNot string) { return s.browser.End() }

// EndApps ends every app that it may. It reports whether there was one, and why another was left.
func (p *Pool) EndApps() (ended bool, whyNot string) {
	apps := p.browsers.Apps()
	if len(apps) == 0 {
		return false, "no app is running"
	}
	for _, app := range apps {
		why := app.End()
		ended, whyNot = ended || why == "", cmp.Or(whyNot, why)
	}
	return ended, whyNot
}

// lose ends a session that has broken, and says why.
func (s *Session) lose() *fault.Error {
	s.end(s.cause)
	if s.loss == nil {
		return s.endedBecause("it was closed")
	}
	return s.loss
}

func (s *Session) cause() *fault.Error {
	switch connErr := s.conn.Err(); {
	case s.pool.life.Err() != nil:
		return fault.ShuttingDown()
	case s.browser.Gate.Err() != nil:
		why := s.endedBecause("its browser was lost")
		why.Message += " " + s.browser.Process.Diagnose().Message
		return why
	case connErr != nil && !errors.Is(connErr, gate.ErrHungUp):
		return s.endedBecause("its worker %v", connErr)
	}
	select {
	case <-s.instance.Worker.Exited():
	case <-time.After(exitWait):
		return s.endedBecause("its worker %v", gate.ErrHungUp)
	}
	why := s.endedBecause("its worker %v", s.instance.Worker.Err())
	if words := s.instance.Worker.LastWords(); words != "" {
		// They may have been cut inside their last line, and so inside a secret.
		words = words[:strings.LastIndexByte(words, '\n')+1]
		if path, err := s.Save("worker-crash.txt", s.Filter().Text(s.Filter().Page(words))); err == nil {
			why.Message += " Its last words are in " + path + "."
		}
	}
	return why
}

func (s *Session) endedBecause(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.SessionClosed, "Session %s ended: %s.", s.Name(), fmt.Sprintf(format, args...)).
		WithHint("Its pages and cookies are gone, and a running action may have landed. Start a new session with tab_open.")
}

// end runs once. A nil cause means that the end was asked for.
func (s *Session) end(cause func() *fault.Error) {
	s.ending.Do(func() {
		s.loss = cause()
		if told := s.rescueVideo(); told != "" && s.loss == nil {
			s.events.warn(told)
		} else if told != "" {
			s.loss = s.loss.WithMessage("%s %s", s.loss.Message, told)
		}
		s.pool.mu.Lock()
		s.leaveSlot(s.loss)
		s.pool.mu.Unlock()
		s.closeErr = s.instance.Close()
		s.tellUnsavedProfile()
		s.pool.mu.Lock()
		s.pool.closing = slices.DeleteFunc(s.pool.closing, func(other *Session) bool { return other == s })
		s.pool.mu.Unlock()
		close(s.closed)
		s.staging.Remove()
		if s.loss != nil {
			s.audit.Note("session", "lost", s.loss.Message)
			s.audit.Write("end", s.loss, 0, s.conn.TakeBlocked())
		}
		s.observer.Ended(s.unaskedEnd())
		s.pool.audience.Ended(s)
		s.letGo()
	})
}

// unaskedEnd is the session's loss, unless it has only ended with its client or with Tabrein.
func (s *Session) unaskedEnd() *fault.Error {
	if s.pool.life.Err() != nil {
		return nil
	}
	return s.loss
}

// leaveSlot needs the pool's lock.
func (s *Session) leaveSlot(loss *fault.Error) {
	if s.slot.session != s {
		return
	}
	s.slot.session = nil
	s.pool.open--
	s.pool.closing = append(s.pool.closing, s)
	if loss != nil {
		s.pool.rememberLoss(s.slot, loss)
	}
}

func (s *Session) letGo() {
	if s.holders.Add(-1) == 0 {
		_ = s.folder.Close()
	}
}

// Err says why a call cannot go on, if its context or its session has ended.
func (s *Session) Err(ctx context.Context) error {
	switch {
	case s.instance.Broken():
		return s.lose()
	case ctx.Err() != nil:
		return BlameTakeOver(ctx, fault.CallCancelled())
	}
	return nil
}

// tellUnsavedProfile is for an end that nobody asked for. The session's next call hears of it, and
// since there may be none, so does whoever closes the pool.
func (s *Session) tellUnsavedProfile() {
	unsaved := s.browser.Unsaved()
	if unsaved == nil || s.loss == nil {
		return
	}
	told := s.loss
	s.loss = fault.Errorf(s.loss.Code, "%s %s", s.loss.Message, unsaved.Message).WithHint("%s", s.loss.Hint)
	s.browser.ReportUnsaved()
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	if s.slot.lost == told {
		s.slot.lost = s.loss
	}
}

// Gone is closed when the session has ended, or is about to.
func (s *Session) Gone() <-chan struct{} { return s.instance.Worker.Exited() }
