package session

import (
	"github.com/tabrein/tabrein/internal/fault"
)

// unsavedProfile says why the profile of a session that has closed could not be written, or is nil.
func (s *Session) unsavedProfile() *fault.Error {
	select {
	case <-s.browser.ended:
		return s.browser.unsaved
	default:
		return nil
	}
}

// tellUnsavedProfile is for an end that nobody asked for. The session's next call hears of it, and
// since there may be none, so does whoever closes the pool.
func (s *Session) tellUnsavedProfile() {
	unsaved := s.unsavedProfile()
	if unsaved == nil || s.loss == nil {
		return
	}
	told := s.loss
	s.loss = fault.Errorf(s.loss.Code, "%s %s", s.loss.Message, unsaved.Message).WithHint("%s", s.loss.Hint)
	p := s.pool
	p.host.mu.Lock()
	p.host.unsaved = unsaved
	p.host.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.slot.lost == told {
		s.slot.lost = s.loss
	}
}
