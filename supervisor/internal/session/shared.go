package session

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/gate"
)

const (
	// idleBrowserTimeout is how long a browser stays after its last session.
	idleBrowserTimeout = 5 * time.Minute
	// spareDelay keeps the making of a spare from competing with the reply, and the call after it.
	spareDelay = 150 * time.Millisecond
)

// shared is the browser that a pool's sessions run in.
type shared struct {
	process *browser.Process
	gate    *gate.Gate
	scratch string
	life    context.Context
	retire  context.CancelFunc

	// These are guarded by the pool's lock.
	spare      *order
	wantSpare  bool // restricted or not
	spareTimer *time.Timer
	idleTimer  *time.Timer
}

func (p *Pool) browserOptions() browser.Options { return p.settings.Browser }

// browser returns the running browser, and launches one if need be. The pool's lock is held.
func (p *Pool) browser() (b *shared, err error) {
	if b := p.shared; b != nil && b.life.Err() == nil && b.gate.Err() == nil {
		return b, nil
	}
	if p.scratch == nil {
		if p.scratch, err = browser.NewScratch(); err != nil {
			return nil, err
		}
	}
	process, err := browser.Launch(p.life, p.browserOptions(), p.scratch.Dir())
	if err != nil {
		return nil, err
	}
	b = &shared{process: process, gate: gate.New(process.Transport, p.settings.Browser.Headless), scratch: p.scratch.Dir()}
	b.life, b.retire = context.WithCancel(p.life)
	b.spareTimer, b.idleTimer = stoppedTimer(), stoppedTimer()
	p.shared = b
	p.work.Go(func() { p.tend(b) })
	return b, nil
}

func stoppedTimer() *time.Timer {
	t := time.NewTimer(time.Hour)
	t.Stop()
	return t
}

// tend keeps a spare ready, and cleans up when the browser is idle, dead or no longer wanted.
func (p *Pool) tend(b *shared) {
	for b.life.Err() == nil {
		select {
		case <-b.life.Done():
		case <-b.gate.Done():
			b.retire()
		case <-b.process.Exited():
			b.retire()
		case <-b.spareTimer.C:
			p.renewSpare(b)
		case <-b.idleTimer.C:
			p.mu.Lock()
			if p.open == 0 {
				b.retire()
			}
			p.mu.Unlock()
		}
	}
	b.gate.Close()
	_ = b.process.Close() // What it cannot remove goes with the scratch folder.
	p.mu.Lock()
	spare := b.spare
	b.spare = nil
	p.mu.Unlock()
	spare.discard()
}

func (p *Pool) renewSpare(b *shared) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if old := b.spare; old == nil || old.restricted != b.wantSpare {
		p.work.Go(old.discard)
		b.spare = p.order(b, b.wantSpare)
	}
}

// order is a cell that is being made.
type order struct {
	restricted bool
	ready      chan struct{}
	cell       *cell
	err        error
}

// order makes a cell on the browser's time, so that a cancelled call leaves nothing half made.
func (p *Pool) order(b *shared, restricted bool) *order {
	o := &order{restricted: restricted, ready: make(chan struct{})}
	p.work.Go(func() {
		defer close(o.ready)
		o.cell, o.err = p.newCell(b, restricted)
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
}

// takeCell returns the spare if it fits and is sound, and else a new cell.
func (p *Pool) takeCell(ctx context.Context, restricted bool) (*cell, error) {
	for {
		o, wasSpare, err := p.nextOrder(restricted)
		if err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			p.work.Go(o.discard)
			return nil, errCancelled()
		case <-o.ready:
		}
		if !wasSpare || o.err == nil && !o.cell.broken() {
			return o.cell, o.err
		}
		o.discard()
	}
}

func (p *Pool) nextOrder(restricted bool) (o *order, wasSpare bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return nil, false, errShutDown()
	}
	b, err := p.browser()
	if err != nil {
		return nil, false, err
	}
	if o = b.spare; o != nil && o.restricted == restricted {
		b.spare = nil
		return o, true, nil
	}
	return p.order(b, restricted), false, nil
}

func (p *Pool) scheduleSpare(b *shared, restricted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b.wantSpare = restricted
	b.spareTimer.Reset(spareDelay)
}

// countOut takes one session off the count. The pool's lock is held.
func (p *Pool) countOut() {
	if p.open--; p.open == 0 && p.shared != nil {
		p.shared.idleTimer.Reset(p.browserIdle)
	}
}
