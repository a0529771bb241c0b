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
	p := &pendingInstance{browser: b, spec: spec, ready: make(chan struct{})}
	b.set.work.Go(func() {
		defer close(p.ready)
		p.instance, p.err = newInstance(b, spec)
	})
	return p
}

func (p *pendingInstance) discard() {
	if p == nil {
		return
	}
	if <-p.ready; p.instance != nil {
		_ = p.instance.Close()
	}
	if p.leave != nil {
		p.leave()
	}
}

// abandon does not wait for the instance, unless it holds a profile that the next call may want.
func (p *pendingInstance) abandon() {
	if b := p.browser; b.IsExclusive() {
		b.retire()
		p.discard()
	} else {
		b.set.work.Go(p.discard)
	}
}

// Take returns the spare if it fits and is sound, and else a new instance. It gives up when the
// call's ctx or its pool's life ends.
func (set *BrowserSet) Take(ctx, life context.Context, o browser.Options, spec Spec) (*Instance, error) {
	for {
		p, wasSpare, err := set.nextPending(o, spec)
		if err != nil {
			return nil, err
		}
		select {
		case <-p.ready:
		case <-ctx.Done():
			p.abandon()
			return nil, fault.CallCancelled()
		case <-life.Done():
			p.abandon()
			return nil, fault.ShuttingDown()
		}
		if p.err == nil && (!wasSpare || !p.instance.Broken()) {
			p.instance.Leave = p.leave
			return p.instance, nil
		}
		if p.discard(); !wasSpare {
			return nil, p.err
		}
	}
}

func (set *BrowserSet) nextPending(o browser.Options, spec Spec) (p *pendingInstance, wasSpare bool, err error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	b, err := set.browser(o, spec)
	if err != nil {
		return nil, false, err
	}
	if wasSpare = b.spare != nil && b.spare.spec.fits(spec); wasSpare {
		p, b.spare = b.spare, nil
	} else {
		p = b.prepare(spec)
	}
	b.users++
	p.leave = sync.OnceFunc(b.leave)
	return p, wasSpare, nil
}

// ScheduleSpare is called as a session opens. It has no spare made for the first, which is most users' only one,
// nor where that would be a tab for the user to see.
func (b *SharedBrowser) ScheduleSpare(spec Spec) {
	if b.Options.IsExternal() || b.IsExclusive() || !b.Options.Headless {
		return
	}
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	if b.opened++; b.opened == 1 {
		return
	}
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
