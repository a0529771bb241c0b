package instance

import (
	"context"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/debuglog"
)

// spareDelay keeps the making of a spare from competing with the reply, and the call after it.
const spareDelay = 150 * time.Millisecond

// Spec is what must be known of a session before its instance is made.
type Spec struct {
	Restricted bool
	Upstream   *url.URL
	Viewport   protocol.Viewport // only a first guess
	// Log, unless nil, gets the browser's traffic, so only sessions of one log share a browser.
	Log   *debuglog.Log
	spare bool
}

func (s Spec) fits(other Spec) bool {
	return s.Restricted == other.Restricted && fmt.Sprint(s.Upstream) == fmt.Sprint(other.Upstream)
}

// pendingInstance is an instance that is being made.
type pendingInstance struct {
	browser  *SharedBrowser
	spec     Spec
	ready    chan struct{}
	instance *Instance
	err      error
	// leave is set once a session has taken it.
	leave func()
}

// prepare makes an instance on the browser's time, so that a cancelled call leaves nothing half made.
func (b *SharedBrowser) prepare(spec Spec) *pendingInstance {
	o := &pendingInstance{browser: b, spec: spec, ready: make(chan struct{})}
	b.set.work.Go(func() {
		defer close(o.ready)
		o.instance, o.err = newInstance(b, spec)
	})
	return o
}

func (o *pendingInstance) discard() {
	if o == nil {
		return
	}
	if <-o.ready; o.instance != nil {
		_ = o.instance.Close()
	}
	if o.leave != nil {
		o.leave()
	}
}

// abandon does not wait for the instance, unless it holds a profile that the next call may want.
func (o *pendingInstance) abandon() {
	if b := o.browser; b.IsExclusive() {
		b.retire()
		o.discard()
	} else {
		b.set.work.Go(o.discard)
	}
}

// Take returns the spare if it fits and is sound, and else a new instance. It gives up when the
// call's ctx or its pool's life ends.
func (set *BrowserSet) Take(ctx, life context.Context, in browser.Options, spec Spec) (*Instance, error) {
	for {
		o, wasSpare, err := set.nextPending(in, spec)
		if err != nil {
			return nil, err
		}
		select {
		case <-o.ready:
		case <-ctx.Done():
			o.abandon()
			return nil, fault.CallCancelled()
		case <-life.Done():
			o.abandon()
			return nil, fault.ShuttingDown()
		}
		if o.err == nil && (!wasSpare || !o.instance.Broken()) {
			o.instance.Leave = o.leave
			return o.instance, nil
		}
		if o.discard(); !wasSpare {
			return nil, o.err
		}
	}
}

func (set *BrowserSet) nextPending(in browser.Options, spec Spec) (o *pendingInstance, wasSpare bool, err error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	b, err := set.browser(in, spec)
	if err != nil {
		return nil, false, err
	}
	if wasSpare = b.spare != nil && b.spare.spec.fits(spec); wasSpare {
		o, b.spare = b.spare, nil
	} else {
		o = b.prepare(spec)
	}
	b.users++
	o.leave = sync.OnceFunc(b.leave)
	return o, wasSpare, nil
}

// ScheduleSpare has none made where it would be a tab for the user to see.
func (b *SharedBrowser) ScheduleSpare(spec Spec) {
	if b.Options.IsExternal() || b.IsExclusive() || !b.Options.Headless {
		return
	}
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	spec.spare = true
	b.wantSpare = spec
	b.spareTimer.Reset(spareDelay)
}

func (b *SharedBrowser) renewSpare() {
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	if old := b.spare; old == nil || !old.spec.fits(b.wantSpare) {
		b.set.work.Go(old.discard)
		b.spare = b.prepare(b.wantSpare)
	}
}
