package session

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// idleBrowserTimeout is how long a browser that we launched stays after its last session.
const idleBrowserTimeout = 5 * time.Minute

// shared is a browser that sessions run in.
type shared struct {
	host    *host
	options browser.Options
	scratch string
	life    context.Context
	retire  context.CancelFunc
	ended   chan struct{}
	// unsaved says, once ended is closed, why its profile could not be written.
	unsaved *fault.Error
	// hadWindow is set once a session has found a window of an app.
	hadWindow atomic.Bool

	// started is closed when these are set.
	started chan struct{}
	process *browser.Process
	gate    *gate.Gate
	route   *gate.Route // of an exclusive browser, and so of its one session
	err     error

	// These are guarded by the host's lock.
	users      int       // the cells that sessions hold or wait for
	left       sync.Cond // tells that users has fallen
	spare      *order
	wantSpare  cellSpec
	spareTimer *time.Timer
	idleTimer  *time.Timer
}

func newShared(h *host, o browser.Options) *shared {
	b := &shared{
		host: h, options: o, scratch: h.scratch.Path(), started: make(chan struct{}), ended: make(chan struct{}),
		spareTimer: stoppedTimer(), idleTimer: stoppedTimer(),
	}
	b.left.L = &h.mu
	b.life, b.retire = context.WithCancel(h.life)
	return b
}

func stoppedTimer() *time.Timer {
	t := time.NewTimer(time.Hour)
	t.Stop()
	return t
}

// isExclusive reports whether the browser keeps a profile, and so serves one session and ends with it.
func (b *shared) isExclusive() bool { return b.options.KeepsProfile() }

// lendsDefaultContext reports whether sessions run with the browser's own sign-ins.
func (b *shared) lendsDefaultContext() bool {
	return b.isExclusive() || b.options.SharesUsersContext()
}

// entersWindow reports whether a session starts in a window that is there already: an app can make no tab.
func (b *shared) entersWindow() bool { return b.options.Mode == browser.ModeApp && !b.options.Isolated }

func (b *shared) isUp() bool {
	select {
	case <-b.started:
		return b.err == nil
	default:
		return false
	}
}

func (b *shared) kind() gate.Kind {
	switch {
	case b.options.Mode == browser.ModeApp:
		return gate.App
	case b.options.IsExternal():
		return gate.Attached
	case b.options.Headless:
		return gate.Headless
	}
	return gate.Headed
}

// start runs on the browser's own time, so that a call which gives up does not withdraw a request
// that the user is still being asked to approve.
func (b *shared) start(first cellSpec) (err error) {
	at := browser.Places{Scratch: b.scratch, StateDir: b.host.stateDir}
	if b.isExclusive() {
		if b.route, err = gate.NewRoute(first.restricted, first.upstream); err != nil {
			return err
		}
		at.Proxy, at.ProxyLoopback = b.route.Server()
	}
	if b.process, err = browser.Start(b.life, b.options, at); err == nil {
		b.gate = gate.New(b.process.Transport, b.kind())
	}
	return err
}

// run is the browser's whole life.
func (b *shared) run(first cellSpec) {
	defer close(b.ended)
	if b.err = b.start(first); b.err != nil {
		b.retire()
	}
	close(b.started)
	if b.route != nil {
		defer b.route.Close()
	}
	if b.err == nil {
		b.tend()
	}
	b.host.mu.Lock()
	spare := b.spare
	b.spare = nil
	b.host.mu.Unlock()
	if b.err == nil {
		b.stop()
	}
	spare.discard()
}

// tend keeps a spare ready, until the browser is idle, dead or no longer wanted.
func (b *shared) tend() {
	for b.life.Err() == nil {
		select {
		case <-b.life.Done():
		case <-b.gate.Done():
			b.retire()
		case <-b.process.Exited():
			b.retire()
		case <-b.spareTimer.C:
			b.renewSpare()
		case <-b.idleTimer.C:
			b.host.mu.Lock()
			if b.users == 0 {
				b.retire()
			}
			b.host.mu.Unlock()
		}
	}
}

func (b *shared) stop() {
	if b.lendsDefaultContext() && b.host.life.Err() != nil {
		// Every session is ending, and its tabs would outlast the connection.
		b.awaitNoUsers()
	}
	b.gate.Close()
	// What it cannot remove goes with the scratch folder.
	if unsaved, ok := errors.AsType[*browser.UnsavedError](b.process.Close()); ok {
		b.unsaved = fault.Errorf(fault.CleanupIncomplete, "%v.", unsaved).
			WithHint("Free some space, as with `tabrein prune`. You may have to sign in again.")
	}
}

func (b *shared) awaitNoUsers() {
	b.host.mu.Lock()
	defer b.host.mu.Unlock()
	for b.users > 0 {
		b.left.Wait()
	}
}

func (b *shared) userCount() int {
	b.host.mu.Lock()
	defer b.host.mu.Unlock()
	return b.users
}

// leave takes one user off the count. A profile is free when it returns.
func (b *shared) leave() {
	b.host.mu.Lock()
	// A guest stays connected, since the user may be asked about each new connection.
	if b.users--; b.users == 0 && !b.options.IsExternal() {
		b.idleTimer.Reset(b.host.browserIdle)
	}
	b.host.mu.Unlock()
	b.left.Signal()
	if b.isExclusive() {
		b.retire()
		<-b.ended
	}
}

// openPort makes a session's context, or enters the default one.
func (b *shared) openPort(ctx context.Context, spec cellSpec) (*gate.WorkerConn, error) {
	switch {
	case b.isExclusive():
		return b.gate.OpenDefault(b.route), nil
	case b.lendsDefaultContext():
		return b.gate.OpenDefault(&gate.Route{}), nil
	}
	route, err := gate.NewRoute(spec.restricted, spec.upstream)
	if err != nil {
		return nil, err
	}
	return b.gate.Open(ctx, route)
}
