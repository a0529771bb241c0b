// Package session runs named browser sessions: it opens them, orders their calls, and ends them. It must never
// replace a lost session silently, or pass on a worker's answer that has not been screened.
package session

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/debuglog"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
	"github.com/tabrein/tabrein/supervisor/internal/session/instance"
)

// Pool holds the sessions of one client. It is safe for concurrent use.
type Pool struct {
	settings config.Settings
	vault    *credential.Vault
	log      *debuglog.Log
	store    *artifacts.Store
	browsers *instance.BrowserSet
	audience Audience
	ownerTag string                   // starts the names of its state files
	roots    atomic.Pointer[[]string] // the upload folders, once the client has named its own

	life  context.Context
	stop  context.CancelFunc
	work  sync.WaitGroup
	close func() error
	// release lets go of the browsers, once the pool has closed.
	release func() error
	leaving sync.Once
	losses  []Loss

	mu    sync.Mutex
	slots map[string]*slot
	lost  []*slot // oldest first
	open  int     // sessions, counting those being opened
	// closing are the sessions that have given up their names, but not yet their browsers.
	closing []*Session
}

// NewPool starts nothing until the first session opens. An empty workerExecutable means this program.
func NewPool(settings config.Settings, workerExecutable string) (*Pool, error) {
	store, err := openStore(settings)
	if err != nil {
		return nil, err
	}
	p := newPoolWithin(context.Background(), settings, store)
	p.browsers = instance.NewBrowserSet(p.life, workerExecutable, settings.StateDir)
	p.release = p.browsers.Close
	return p.withLog()
}

// Fork returns a pool for another client, whose sessions run in the same browsers. It ends with the
// first pool, if not before.
func (p *Pool) Fork(settings config.Settings) (_ *Pool, err error) {
	store := p.store
	if settings.StateDir != p.settings.StateDir || settings.MaxDownloadBytes != p.settings.MaxDownloadBytes {
		if store, err = openStore(settings); err != nil {
			return nil, err
		}
	}
	leave, err := p.browsers.Join()
	if err != nil {
		return nil, err
	}
	fork := newPoolWithin(p.browsers.Life, settings, store)
	fork.audience = p.audience
	fork.browsers, fork.release = p.browsers, func() error { leave(); return nil }
	if fork, err = fork.withLog(); err == nil {
		context.AfterFunc(fork.life, func() { _ = fork.Close() })
	}
	return fork, err
}

func (p *Pool) withLog() (_ *Pool, err error) {
	if p.log, err = p.browsers.Log(p.settings.Log); err != nil {
		_ = p.Close()
		return nil, err
	}
	return p, nil
}

func openStore(settings config.Settings) (*artifacts.Store, error) {
	store, err := artifacts.OpenSessions(settings.StateDir, settings.MaxDownloadBytes)
	if err != nil {
		return nil, fault.Errorf(fault.InvalidArgument, "The state folder cannot be used: %v.", err).WithHint("Give another with --state-dir.")
	}
	return store, nil
}

func newPoolWithin(within context.Context, settings config.Settings, store *artifacts.Store) *Pool {
	p := &Pool{settings: settings, vault: credential.NewVault(settings.Grants, os.LookupEnv), store: store, slots: map[string]*slot{}}
	for _, key := range settings.Keys() {
		p.vault.Reserve(key.Source)
	}
	p.audience = noAudience{}
	p.life, p.stop = context.WithCancel(within)
	p.close = sync.OnceValue(func() error {
		p.Leave()
		// Under the lock, so that whoever finds the pool alive has joined work before it is awaited.
		p.mu.Lock()
		p.stop()
		p.mu.Unlock()
		p.work.Wait()
		defer p.log.Forget(p.vault.Redactor)
		return p.release()
	})
	return p
}

// Settings are what the operator decided. They must not be changed.
func (p *Pool) Settings() config.Settings { return p.settings }

// WorkerExecutable is the program that runs workers; empty means this one.
func (p *Pool) WorkerExecutable() string { return p.browsers.Worker }

// LogCall adds a call that has ended to the debug log, if there is one.
func (p *Pool) LogCall(tool string, turns []*Turn, err error, took time.Duration) {
	if p.log == nil {
		return
	}
	name := ""
	if len(turns) == 1 {
		name = p.vault.RedactStrong(turns[0].Name())
	}
	p.log.Call(tool, name, audit.Outcome(err), took)
}

// Vault knows every secret that any session has resolved.
func (p *Pool) Vault() *credential.Vault { return p.vault }

// Close ends every session and worker, with calls running or not, and the browsers too unless the
// pool is a fork. It may be called again.
func (p *Pool) Close() error { return p.close() }

// Under returns a pool for the same client under other settings. It hides p's secrets, and finds its files.
func (p *Pool) Under(settings config.Settings) (moved *Pool, err error) {
	store, err := openStore(settings)
	if err != nil {
		return nil, err
	}
	if settings.StateDir == p.settings.StateDir {
		moved, err = p.Fork(settings)
	} else {
		moved, err = NewPool(settings, p.browsers.Worker) // Browsers belong with their profiles.
	}
	if err != nil {
		return nil, err
	}
	moved.store, moved.ownerTag, moved.audience = store, p.ownerTag, p.audience
	moved.vault.Join(p.vault.Redactor)
	for _, key := range p.settings.Keys() {
		moved.vault.Reserve(key.Source)
	}
	return moved, nil
}

// CheckConfinement refuses a worker or script that is confined less than the operator requires.
func (p *Pool) CheckConfinement(whose string, c protocol.Confinement) error {
	if p.settings.RequireConfinement && c.Level != "full" {
		return fault.Errorf(fault.PolicyDenied, "The %s's confinement is %s, not full: %s.", whose, c.Level, c.Detail).
			WithHint("Run on a Linux kernel with Landlock and seccomp, or leave out --require-confinement.")
	}
	return nil
}
