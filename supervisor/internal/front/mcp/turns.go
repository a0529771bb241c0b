package mcp

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

// turns keeps a client's requests in order on their way to the catalog, while one of them waits for the roots.
type turns struct {
	mu   sync.Mutex
	last chan struct{} // is closed when the latest turn ends
	// kept ends the turn of the call that was sent back to its client, and comes again with keptFor.
	kept    func()
	keptFor string
	lapse   *time.Timer
}

// take waits for a request's turn. It calls queued, unless nil, once the request has its place.
func (t *turns) take(ctx context.Context, state string, queued func()) (done func(), err error) {
	t.mu.Lock()
	var before chan struct{}
	if state != "" && state == t.keptFor && t.lapse.Stop() {
		done = t.kept
	} else {
		mine := make(chan struct{})
		before, t.last, done = t.last, mine, func() { close(mine) }
	}
	t.mu.Unlock()
	if queued != nil {
		queued()
	}
	if before == nil {
		return done, nil
	}
	select {
	case <-before:
		return done, nil
	case <-ctx.Done():
		go func() {
			<-before
			done()
		}()
		return nil, fault.CallCancelled()
	}
}

// keep holds the turn for a stateless call, so that none overtakes it while it fetches the roots.
func (t *turns) keep(done func()) (state string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept, t.keptFor, t.lapse = done, rand.Text(), time.AfterFunc(rootsTimeout, done)
	return t.keptFor
}
