// Package session runs named browser sessions: it orders their calls, shares browsers among them,
// and checks what a worker asks for and what it answers. It must never replace a lost session
// silently, give a worker a secret or an unchecked path, or release content of a forbidden origin.
package session

import (
	"context"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// Pool holds the sessions of one client. It is safe for concurrent use.
type Pool struct {
	settings config.Settings
	vault    *credential.Vault
	store    *artifacts.Store
	host     *host
	ownerTag string                   // starts the names of its state files
	roots    atomic.Pointer[[]string] // the upload folders, once the client has named its own

	life    context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
	close   func() error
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
	h := &host{worker: workerExecutable, stateDir: settings.StateDir, browserIdle: idleBrowserTimeout}
	p := poolOn(context.Background(), h, settings, store, h.close)
	h.life = p.life
	h.work.Go(func() { tempdir.Sweep(h.life) })
	return p, nil
}

// Fork returns a pool for another client, whose sessions run in the same browsers. It ends with the
// first pool, if not before.
func (p *Pool) Fork(settings config.Settings) (_ *Pool, err error) {
	h, store := p.host, p.store
	if settings.StateDir != p.settings.StateDir || settings.MaxDownloadBytes != p.settings.MaxDownloadBytes {
		if store, err = openStore(settings); err != nil {
			return nil, err
		}
	}
	if !h.join() {
		return nil, errShutDown()
	}
	fork := poolOn(h.life, h, settings, store, func() error { h.work.Done(); return nil })
	context.AfterFunc(fork.life, func() { _ = fork.Close() })
	return fork, nil
}

func openStore(settings config.Settings) (*artifacts.Store, error) {
	store, err := artifacts.OpenSessions(settings.StateDir, settings.MaxDownloadBytes)
	if err != nil {
		return nil, fault.Errorf(fault.InvalidArgument, "The state folder cannot be used: %v.", err).WithHint("Give another with --state-dir.")
	}
	return store, nil
}

// poolOn's last runs when the pool has closed.
func poolOn(within context.Context, h *host, settings config.Settings, store *artifacts.Store, last func() error) *Pool {
	p := &Pool{settings: settings, vault: credential.NewVault(settings.Grants, os.LookupEnv), store: store, host: h, slots: map[string]*slot{}}
	for _, key := range settings.Keys() {
		p.vault.Reserve(key.Source)
	}
	p.life, p.stop = context.WithCancel(within)
	p.close = sync.OnceValue(func() error {
		p.Leave()
		// Under the lock, so that whoever finds the pool alive has joined work before it is awaited.
		p.mu.Lock()
		p.stop()
		p.mu.Unlock()
		p.work.Wait()
		return last()
	})
	return p
}

// Settings are what the operator decided. They must not be changed.
func (p *Pool) Settings() config.Settings { return p.settings }

// WorkerExecutable is the program that runs workers; empty means this one.
func (p *Pool) WorkerExecutable() string { return p.host.worker }

// Vault knows every secret that any session has resolved.
func (p *Pool) Vault() *credential.Vault { return p.vault }

// Close ends every session and worker, with calls running or not, and the browsers too unless the
// pool is a fork. It may be called again.
func (p *Pool) Close() error { return p.close() }

func errShutDown() *fault.Error {
	return fault.Errorf(fault.SessionClosed, "Tabrein is shutting down.").WithHint("Start it again, and open a new session.")
}

func errCancelled() *fault.Error {
	return fault.Errorf(fault.Cancelled, "The call was cancelled.").WithHint("Call again if it is still wanted.")
}
