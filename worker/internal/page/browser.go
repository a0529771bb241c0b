// Package page keeps a worker's picture of its session: tabs, frames, documents, navigations and
// dialogs, from the browser's events. It runs our scripts in pages, and never sends input.
package page

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/journal"
)

// Settings are a session's choices.
type Settings struct {
	Allowed      policy.Origins
	App          bool
	Emulation    protocol.Emulation
	Dialogs      string
	FollowPopups bool
	Timeout      time.Duration
}

// Browser is the session's part of the browser. One call at a time uses it, beside the goroutine
// that delivers events.
type Browser struct {
	Journal *journal.Journal
	// LastInput is when the latest action or navigation began. It belongs to the running call.
	LastInput time.Time

	conn *cdp.Conn

	// mu guards what follows, and every field of the tabs, frames and documents.
	mu            sync.Mutex
	changed       chan struct{} // closed and replaced at each change
	settings      Settings
	emulated      protocol.EmulateArgs
	narrowed      *policy.Origins
	targets       map[string]*target // by CDP session
	frames        map[string]*Frame  // by the browser's frame id
	tabs          []*Tab
	active        *Tab
	tally         protocol.Effects // of the whole session
	vanished      string           // the active tab that closed by itself, until a reply has told
	arrivals      map[string]*Tab  // tabs by target id, until whoever created them claims them
	creating      int
	pendingAttach pendingAttach
	lastTab       int
	lastPopup     time.Time
	lastFrame     int
	scripted      *scriptedAnswer
	clipboard     clipboard
	downloads     map[string]time.Time // in progress, with their start
	events        []protocol.Event
	caveats       []protocol.Event
	sheets        Sheets // while they are being listed
	read          map[string]bool
	refs          refTable
	person        *person // while one has control
	seed          maphash.Seed
	writes        writeLog
}

// Connect starts to follow the session behind the transport.
func Connect(transport cdp.Transport, viewport protocol.Viewport) *Browser {
	b := &Browser{
		changed:   make(chan struct{}),
		settings:  Settings{Emulation: protocol.Emulation{Viewport: viewport}, Timeout: 10 * time.Second},
		targets:   map[string]*target{},
		frames:    map[string]*Frame{},
		arrivals:  map[string]*Tab{},
		downloads: map[string]time.Time{},
		read:      map[string]bool{},
		refs:      refTable{next: 1},
		seed:      maphash.MakeSeed(),
	}
	b.Journal = journal.New(b.Report, func() { b.update(func() {}) })
	// The first event waits here until conn is set.
	b.mu.Lock()
	defer b.mu.Unlock()
	b.conn = cdp.NewConn(transport, b.onEvent)
	return b
}

// Done is closed when the gate has gone.
func (b *Browser) Done() <-chan struct{} { return b.conn.Done() }

// Configure applies a session's settings to its first tab and all later ones.
func (b *Browser) Configure(settings Settings) {
	b.update(func() {
		b.settings = settings
		b.emulateAll()
	})
}

// Settings returns what Configure was given.
func (b *Browser) Settings() Settings {
	return locked(b, func() Settings { return b.settings })
}

// Timeout is the call's own limit in milliseconds, if it gives one, or else the session's.
func (b *Browser) Timeout(ms *int) time.Duration {
	if ms != nil {
		return time.Duration(*ms) * time.Millisecond
	}
	return b.Settings().Timeout
}

// Narrow limits what may be read and acted on, until the returned function is called.
func (b *Browser) Narrow(to policy.Origins) (restore func()) {
	b.update(func() { b.narrowed = &to })
	return func() { b.update(func() { b.narrowed = nil }) }
}

func (b *Browser) readPolicy() policy.Policy {
	allowed := b.settings.Allowed
	if b.narrowed != nil {
		allowed = *b.narrowed
	}
	return policy.Policy{Allowed: allowed, App: b.settings.App}
}

func (b *Browser) mayOpen(url string) bool { return b.readPolicy().MayRead(url).Allow }

func locked[T any](b *Browser, read func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return read()
}

// update changes the state, and wakes whoever waits on it.
func (b *Browser) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	close(b.changed)
	b.changed = make(chan struct{})
}

// await returns once holds, which runs under the lock, is true; else the cause of ctx's end.
func (b *Browser) await(ctx context.Context, holds func() bool) error {
	for {
		b.mu.Lock()
		ok, changed := holds(), b.changed
		b.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// awaitFor is await that gives up after limit, and tells whether holds came true.
func (b *Browser) awaitFor(ctx context.Context, limit time.Duration, holds func() bool) (bool, error) {
	if locked(b, holds) {
		return true, nil
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if b.await(limited, holds) == nil {
		return true, nil
	}
	return false, context.Cause(ctx)
}

// Pause waits for d, or returns the cause of ctx's end.
func Pause(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
