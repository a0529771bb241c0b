// Package heaptrim gives memory back to the system when a process has fallen idle. Go alone would
// keep it for minutes, once in every worker. It must never run inside another's program.
package heaptrim

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// idleAfter is long enough not to compete with the calls of a burst.
	idleAfter = 250 * time.Millisecond
	// worthBytes is how much must have been allocated for a collection to pay.
	worthBytes = 256 << 10
)

// Trimmer counts running work. It is safe for concurrent use, and the zero value is ready.
type Trimmer struct {
	mu        sync.Mutex
	running   int
	timer     *time.Timer
	allocated uint64 // at the last trim
}

// Busy holds trimming off until done is called.
func (t *Trimmer) Busy() (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.running--; t.timer == nil {
			t.timer = time.AfterFunc(idleAfter, t.trim)
		} else {
			t.timer.Reset(idleAfter)
		}
	}
}

func (t *Trimmer) trim() {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	t.mu.Lock()
	due := t.running == 0 && sample[0].Value.Uint64() >= t.allocated+worthBytes
	if due {
		t.allocated = sample[0].Value.Uint64()
	}
	t.mu.Unlock()
	if due {
		debug.FreeOSMemory()
	}
}
