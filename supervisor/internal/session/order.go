package session

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// spareDelay keeps the making of a spare from competing with the reply, and the call after it.
const spareDelay = 150 * time.Millisecond

// cellSpec is what must be known of a session before its cell is made.
type cellSpec struct {
	restricted bool
	upstream   *url.URL
	viewport   protocol.Viewport // only a first guess
	spare      bool
}

func (s cellSpec) fits(other cellSpec) bool {
	sameProxy := s.upstream == other.upstream || s.upstream != nil && other.upstream != nil && s.upstream.String() == other.upstream.String()
	return s.restricted == other.restricted && sameProxy
}

// order is a cell that is being made.
type order struct {
	browser *shared
	spec    cellSpec
	ready   chan struct{}
	cell    *cell
	err     error
	// leave is set once a session has taken the order.
	leave func()
}

// order makes a cell on the browser's time, so that a cancelled call leaves nothing half made.
func (b *shared) order(spec cellSpec) *order {
	o := &order{browser: b, spec: spec, ready: make(chan struct{})}
	b.host.work.Go(func() {
		defer close(o.ready)
		o.cell, o.err = newCell(b, spec)
	})
	return o
}

func (o *order) discard() {
	if o == nil {
		return
	}
	if <-o.ready; o.cell != nil {
		_ = o.cell.close()
	}
	if o.leave != nil {
		o.leave()
	}
}

// abandon does not wait for the order, unless it holds a profile that the next call may want.
func (o *order) abandon() {
	if b := o.browser; b.isExclusive() {
		b.retire()
		o.discard()
	} else {
		b.host.work.Go(o.discard)
	}
}

// takeCell returns the spare if it fits and is sound, and else a new cell.
func (p *Pool) takeCell(ctx context.Context, in browser.Options, spec cellSpec) (*cell, error) {
	for {
		o, wasSpare, err := p.host.nextOrder(in, spec)
		if err != nil {
			return nil, err
		}
		select {
		case <-o.ready:
		case <-ctx.Done():
			o.abandon()
			return nil, errCancelled()
		case <-p.life.Done():
			o.abandon()
			return nil, errShutDown()
		}
		if o.err == nil && (!wasSpare || !o.cell.broken()) {
			o.cell.leave = o.leave
			return o.cell, nil
		}
		if o.discard(); !wasSpare {
			return nil, o.err
		}
	}
}

func (h *host) nextOrder(in browser.Options, spec cellSpec) (o *order, wasSpare bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b, err := h.browser(in, spec)
	if err != nil {
		return nil, false, err
	}
	if wasSpare = b.spare != nil && b.spare.spec.fits(spec); wasSpare {
		o, b.spare = b.spare, nil
	} else {
		o = b.order(spec)
	}
	b.users++
	o.leave = sync.OnceFunc(b.leave)
	return o, wasSpare, nil
}

// scheduleSpare has none made where it would be a tab for the user to see.
func (b *shared) scheduleSpare(spec cellSpec) {
	if b.options.IsExternal() || b.isExclusive() || !b.options.Headless {
		return
	}
	b.host.mu.Lock()
	defer b.host.mu.Unlock()
	spec.spare = true
	b.wantSpare = spec
	b.spareTimer.Reset(spareDelay)
}

func (b *shared) renewSpare() {
	b.host.mu.Lock()
	defer b.host.mu.Unlock()
	if old := b.spare; old == nil || !old.spec.fits(b.wantSpare) {
		b.host.work.Go(old.discard)
		b.spare = b.order(b.wantSpare)
	}
}
