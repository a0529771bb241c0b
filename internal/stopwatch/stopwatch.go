// Package stopwatch gives time limits that stand still while a batch waits for a person or a model.
// It must never let a limit stand still for longer than the wait that stopped it.
package stopwatch

import (
	"context"
	"math"
	"sync"
	"time"
)

// shortestNap keeps a stopped limit that has nearly run out from spinning.
const shortestNap = 5 * time.Millisecond

// Watch is a clock that can be stopped. It is safe for concurrent use.
type Watch struct {
	mu        sync.Mutex
	stops     int
	stoppedAt time.Time
	behind    time.Duration
}

type key struct{}

// Attach returns a context in which WithTimeout goes by the new watch.
func Attach(ctx context.Context) (context.Context, *Watch) {
	w := &Watch{}
	return context.WithValue(ctx, key{}, w), w
}

// Ensure is Attach, unless the context has a watch.
func Ensure(ctx context.Context) context.Context {
	if ctx.Value(key{}) == nil {
		ctx, _ = Attach(ctx)
	}
	return ctx
}

// Stop stops the context's watch, if it has one, until resume is called.
func Stop(ctx context.Context) (resume func()) {
	if w, ok := ctx.Value(key{}).(*Watch); ok {
		return w.Stop()
	}
	return func() {}
}

// Now is the time, less all that passed while the watch was stopped.
func (w *Watch) Now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stops > 0 {
		return w.stoppedAt.Add(-w.behind)
	}
	return time.Now().Add(-w.behind)
}

// Since is how long the watch has run since it showed t.
func (w *Watch) Since(t time.Time) time.Duration { return w.Now().Sub(t) }

// Stop stops the watch until resume is called.
func (w *Watch) Stop() (resume func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stops++; w.stops == 1 {
		w.stoppedAt = time.Now()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.stops--; w.stops == 0 {
			w.behind += time.Since(w.stoppedAt)
		}
	}
}

// WithTimeout is context.WithTimeoutCause by the context's watch, if it has one.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	w, ok := ctx.Value(key{}).(*Watch)
	if !ok {
		return context.WithTimeoutCause(ctx, limit, cause)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	start := w.Now()
	var timer *time.Timer
	timer = time.AfterFunc(math.MaxInt64, func() {
		if left := limit - w.Since(start); left <= 0 {
			cancel(cause)
		} else if ctx.Err() == nil {
			timer.Reset(max(left, shortestNap))
		}
	})
	timer.Reset(limit) // Only now, since its function reads the variable.
	return ctx, func() {
		cancel(nil)
		timer.Stop()
	}
}
