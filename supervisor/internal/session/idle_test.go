package session

import (
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

func TestUnsavedInputIsKeptForADayAndThenNamed(t *testing.T) {
	p := newPool(t, nil)
	s := open(t, p, "", "")
	_, err := s.Act(t.Context(), batchOf(protocol.Action{Type: "type"}))
	wantNoError(t, err)
	expiresAfter := func(idle time.Duration) bool {
		p.mu.Lock()
		s.slot.lastUsed = time.Now().Add(-idle)
		p.mu.Unlock()
		return s.expireIfIdle(time.Time{}) <= 0
	}
	if expiresAfter(23*time.Hour) || !expiresAfter(24*time.Hour) {
		t.Fatal("it did not end after a day")
	}
	wantError(t, look(t, p, ""), fault.SessionClosed, "idle for 24h0m0s. Unsaved input was lost: Note.")
	if !p.InUse() {
		t.Error("the pool may end before the loss is told")
	}
	if s.slot.droppedAt = time.Now().Add(-unsavedIdleTimeout); p.InUse() {
		t.Error("the pool is kept for good")
	}
}
