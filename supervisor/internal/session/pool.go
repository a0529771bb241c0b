// Package session runs named browser sessions: it orders their calls, shares a browser among them,
// and checks what a worker asks for and what it answers. It must never replace a lost session
// silently, give a worker a secret or an unchecked path, or release content of a forbidden origin.
package session

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/artifacts"
	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/secret"
)

// Pool holds the sessions of one client. It is safe for concurrent use.
type Pool struct {
	settings config.Settings
	vault    *secret.Vault
	store    *artifacts.Store
	worker   string
	// browserIdle is idleBrowserTimeout, but for tests.
	browserIdle time.Duration

	life  context.Context
	stop  context.CancelFunc
	work  sync.WaitGroup
	close func() error

	mu          sync.Mutex
	slots       map[string]*slot
	lost        []*slot // oldest first
	open        int     // sessions, counting those being opened
	scratch     *browser.Scratch
	shared      *shared
	confinement *ipc.Confinement // of the last worker
}

// NewPool starts nothing until the first session opens. An empty workerExecutable means this program.
func NewPool(settings config.Settings, workerExecutable string) (*Pool, error) {
	store, err := artifacts.Open(filepath.Join(settings.StateDir, "sessions"), artifacts.Limits{})
	if err != nil {
		return nil, ipc.Errorf(ipc.InvalidArgument, "The state folder cannot be used: %v.", err).WithHint("Give another with --state-dir.")
	}
	p := &Pool{
		settings: settings, vault: secret.NewVault(settings.Grants, os.LookupEnv), store: store,
		worker: workerExecutable, browserIdle: idleBrowserTimeout, slots: map[string]*slot{},
	}
	p.life, p.stop = context.WithCancel(context.Background())
	p.close = sync.OnceValue(p.shutDown)
	p.work.Go(browser.Sweep)
	return p, nil
}

// Fork returns a pool for another client.
func (p *Pool) Fork(settings config.Settings) (*Pool, error) { return NewPool(settings, p.worker) }

// Settings are what the operator decided. They must not be changed.
func (p *Pool) Settings() config.Settings { return p.settings }

// WorkerExecutable is the program that runs workers; empty means this one.
func (p *Pool) WorkerExecutable() string { return p.worker }

// Vault knows every secret that any session has resolved.
func (p *Pool) Vault() *secret.Vault { return p.vault }

// Close ends every session, worker and browser, with calls running or not. It may be called again.
func (p *Pool) Close() error { return p.close() }

func (p *Pool) shutDown() error {
	// Under the lock, so that whoever finds the pool alive has joined work before it is awaited.
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.work.Wait()
	if p.scratch == nil {
		return nil
	}
	return p.scratch.Close()
}

func errShutDown() *ipc.Error {
	return ipc.Errorf(ipc.SessionClosed, "Tabrein is shutting down.").WithHint("Start it again, and open a new session.")
}

func errCancelled() *ipc.Error {
	return ipc.Errorf(ipc.Cancelled, "The call was cancelled.").WithHint("Call again if it is still wanted.")
}
