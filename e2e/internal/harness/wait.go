package harness

import (
	"strings"
	"testing"
	"time"
)

// Patience bounds a wait in these tests. It detects a hang; it measures nothing.
const Patience = 90 * time.Second

// Briefly shortens the wait of an action that is expected to fail.
func Briefly(action Obj) Obj { return With(action, "timeout_ms", 300) }

// Eventually polls until holds is true.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for tick := time.Tick(10 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// Impatient keeps the waits for pages that hang short, with room for a sound page on a busy machine.
const Impatient = "--timeout-ms=5000"

// Unhurried is for pages so big that a busy machine takes seconds over them.
const Unhurried = "--timeout-ms=60000"

// IdleMS is short, and yet lets a loaded machine make a session's second call.
const IdleMS = "3000"

// OutliveTheIdle returns once a session that was opened after all others has expired.
func OutliveTheIdle(c *Client) {
	c.Must("tab_open", Obj{"session_id": "control"})
	Eventually(c.T, "the control has expired", func() bool { return strings.Contains(c.Must("tab_list", nil).Text, "Session control ended") })
	c.Must("tab_close", Obj{"session_id": "control"})
}
