package instance

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/debuglog"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// idleBrowserTimeout is how long a browser that we launched stays after its last session.
const idleBrowserTimeout = 5 * time.Minute

// SharedBrowser is a browser that sessions run in.
type SharedBrowser struct {
	set     *BrowserSet
	Options browser.Options
	Scratch string
	log     *debuglog.Log
	life    context.Context
	retire  context.CancelFunc
	ended   chan struct{}
	// unsaved says, once ended is closed, why its profile could not be written.
	unsaved *fault.Error
	// HadWindow is set once a session has found a window of an app.
	HadWindow atomic.Bool
	// supported is set once its version has passed.
	supported atomic.Bool

	// started is closed when these are set.
	started   chan struct{}
	Process   *browser.Process
	Gate      *gate.Gate
	route     *gate.Route     // of an exclusive browser, and so of its one session
	enclosure *gate.Enclosure // if its options ask for one
	err       error

	// These are guarded by the set's lock.
	users      int
	left       sync.Cond // tells that users has fallen
	opened     int       // sessions so far
	spare      *pendingInstance
	wantSpare  Spec
	spareTimer *time.Timer
	idleTimer  *time.Timer
}

func newSharedBrowser(set *BrowserSet, o browser.Options, log *debuglog.Log) *SharedBrowser {
	b := &SharedBrowser{
		set: set, Options: o, log: log, Scratch: set.scratch.Path(),
		started: make(chan struct{}), ended: make(chan struct{}),
		spareTimer: stoppedTimer(), idleTimer: stoppedTimer(),
	}
	b.left.L = &set.mu
	b.life, b.retire = context.WithCancel(set.Life)
	return b
}

func stoppedTimer() *time.Timer {
	t := time.NewTimer(time.Hour)
	t.Stop()
	return t
}

// IsExclusive reports whether the browser keeps a profile, and so serves one session and ends with it.
func (b *SharedBrowser) IsExclusive() bool { return b.Options.KeepsProfile() }

// UsesDefaultContext reports whether sessions run with the browser's own sign-ins.
func (b *SharedBrowser) UsesDefaultContext() bool {
	return b.IsExclusive() || b.Options.SharesUsersContext()
}

// EntersWindow reports whether a session starts in a window that is there already: an app can make no tab.
func (b *SharedBrowser) EntersWindow() bool {
	return b.Options.Mode == browser.ModeApp && !b.Options.Isolated
}

func (b *SharedBrowser) isUp() bool {
	select {
	case <-b.started:
		return b.err == nil
	default:
		return false
	}
}

func (b *SharedBrowser) kind() gate.Kind {
	switch {
	case b.Options.Mode == browser.ModeApp:
		return gate.App
	case b.Options.IsExternal():
		return gate.Attached
	case b.Options.Headless:
		return gate.Headless
	}
	return gate.Headed
}

// start runs on the browser's own time, so that a call which gives up does not withdraw a request
// that the user is still being asked to approve.
func (b *SharedBrowser) start(first Spec) (err error) {
	at := browser.Places{Scratch: b.Scratch, StateDir: b.set.StateDir}
	newGate := gate.New
	if b.Options.Enclosed {
		if b.enclosure, err = gate.NewEnclosure(b.Options.IgnoreHTTPSErrors); err != nil {
			return err
		}
		at.ProxyKey, newGate = b.enclosure.KeyHash(), b.enclosure.NewGate
	}
	if b.IsExclusive() {
		if b.route, err = b.newRoute(first); err != nil {
			return err
		}
		at.Proxy, at.ProxyLoopback = b.route.Server()
	}
	if b.Process, err = browser.Start(b.life, b.Options, at); err == nil {
		b.Gate = newGate(b.log.Tap(b.Process.Transport), b.kind())
	}
	return err
}

func (b *SharedBrowser) newRoute(spec Spec) (*gate.Route, error) {
	if b.enclosure != nil {
		return b.enclosure.NewRoute(spec.Upstream)
	}
	return gate.NewRoute(spec.Restricted, spec.Upstream)
}

// run is the browser's whole life.
func (b *SharedBrowser) run(first Spec) {
	defer close(b.ended)
	if b.err = b.start(first); b.err != nil {
		b.retire()
	}
	close(b.started)
	if b.route != nil {
		defer b.route.Close()
	}
	if b.err == nil {
		b.keepSpare()
	}
	b.set.mu.Lock()
	spare := b.spare
	b.spare = nil
	b.set.mu.Unlock()
	if b.err == nil {
		b.stop()
	}
	spare.discard()
}

// keepSpare keeps a spare ready, until the browser is idle, dead or no longer wanted.
func (b *SharedBrowser) keepSpare() {
	for b.life.Err() == nil {
		select {
		case <-b.life.Done():
		case <-b.Gate.Done():
			b.retire()
		case <-b.Process.Exited():
			b.retire()
		case <-b.spareTimer.C:
			b.renewSpare()
		case <-b.idleTimer.C:
			b.set.mu.Lock()
			if b.users == 0 {
				b.retire()
			}
			b.set.mu.Unlock()
		}
	}
}

func (b *SharedBrowser) stop() {
	if b.UsesDefaultContext() && b.set.Life.Err() != nil {
		// Every session is ending, and its tabs would outlast the connection.
		b.awaitNoUsers()
	}
	b.Gate.Close()
	// What it cannot remove goes with the scratch folder.
	if unsaved, ok := errors.AsType[*browser.UnsavedError](b.Process.Close()); ok {
		b.unsaved = fault.Errorf(fault.CleanupIncomplete, "%v.", unsaved).
			WithHint("Free some space, as with `tabrein prune`. You may have to sign in again.")
	}
}

func (b *SharedBrowser) awaitNoUsers() {
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	for b.users > 0 {
		b.left.Wait()
	}
}

// Users counts the instances that sessions hold or wait for.
func (b *SharedBrowser) Users() int {
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	return b.users
}

// leave takes one user off the count. A profile is free when it returns.
func (b *SharedBrowser) leave() {
	b.set.mu.Lock()
	// The user's browser stays connected, since the user may be asked about each new connection.
	if b.users--; b.users == 0 && !b.Options.IsExternal() {
		b.idleTimer.Reset(b.set.IdleTimeout)
	}
	b.set.mu.Unlock()
	b.left.Signal()
	if b.IsExclusive() {
		b.retire()
		<-b.ended
	}
}

// connect makes a session's context, or enters the default one.
func (b *SharedBrowser) connect(ctx context.Context, spec Spec) (*gate.WorkerConn, error) {
	if !b.supported.Load() {
		if _, err := browser.CheckVersion(ctx, b.Gate.Root(), b.Options); err != nil {
			return nil, err
		}
		b.supported.Store(true)
	}
	switch {
	case b.IsExclusive():
		return b.Gate.OpenDefault(b.route), nil
	case b.UsesDefaultContext():
		return b.Gate.OpenDefault(&gate.Route{}), nil
	}
	route, err := b.newRoute(spec)
	if err != nil {
		return nil, err
	}
	return b.Gate.Open(ctx, route)
}

// Unsaved says why the profile of a browser that has ended could not be written, or is nil.
func (b *SharedBrowser) Unsaved() *fault.Error {
	select {
	case <-b.ended:
		return b.unsaved
	default:
		return nil
	}
}

// ReportUnsaved has the set's Close return Unsaved, which no caller may be left to hear.
func (b *SharedBrowser) ReportUnsaved() {
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	b.set.unsaved = b.unsaved
}
