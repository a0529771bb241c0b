package instance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/debuglog"
)

// BrowserSet holds the browsers of a pool and of its forks.
type BrowserSet struct {
	Worker   string
	StateDir string // where the profiles are
	// IdleTimeout is idleBrowserTimeout, but for tests.
	IdleTimeout time.Duration

	Life context.Context
	work sync.WaitGroup

	mu          sync.Mutex
	scratch     *tempdir.Dir
	logs        map[string]*debuglog.Log // by path
	browsers    []*SharedBrowser
	confinement protocol.Confinement // of the last worker
	unsaved     error                // of the last profile that was not saved, with no caller to hear of it
}

// NewBrowserSet starts nothing until the first instance is taken. An empty worker means this program.
func NewBrowserSet(life context.Context, worker, stateDir string) *BrowserSet {
	set := &BrowserSet{Worker: worker, StateDir: stateDir, IdleTimeout: idleBrowserTimeout, Life: life, logs: map[string]*debuglog.Log{}}
	set.work.Go(func() { tempdir.Sweep(life) })
	return set
}

// Join makes Close wait until leave is called.
func (set *BrowserSet) Join() (leave func(), err error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.Life.Err() != nil {
		return nil, fault.ShuttingDown()
	}
	set.work.Add(1)
	return set.work.Done, nil
}

// Close waits for all work, once Life has ended.
func (set *BrowserSet) Close() error {
	// Whoever found the set alive has joined its work once the lock is free.
	set.mu.Lock()
	scratch := set.scratch
	set.mu.Unlock()
	set.work.Wait()
	for _, log := range set.logs {
		log.Close()
	}
	if scratch == nil {
		return nil
	}
	return errors.Join(set.unsaved, scratch.Close())
}

// Log returns the debug log at path, or nil for "". The set keeps it open, since a browser may outlast a pool.
func (set *BrowserSet) Log(path string) (*debuglog.Log, error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	if path != "" && set.logs[path] == nil {
		log, err := debuglog.Open(path)
		if err != nil {
			return nil, err
		}
		set.logs[path] = log
	}
	return set.logs[path], nil
}

// Owns reports whether path is among the profiles and temporary files.
func (set *BrowserSet) Owns(path string) bool {
	set.mu.Lock()
	scratch := set.scratch
	set.mu.Unlock()
	return userfile.Within(path, set.StateDir) || scratch != nil && userfile.Within(path, scratch.Path())
}

// running returns the browser of those options that is starting or running, if any. The lock is held.
func (set *BrowserSet) running(o browser.Options, log *debuglog.Log) *SharedBrowser {
	for _, b := range set.browsers {
		if b.Options.Serves(o) && b.log == log && b.life.Err() == nil && (!b.isUp() || b.Gate.Err() == nil) {
			return b
		}
	}
	return nil
}

// browser returns a browser for one more instance, and starts it if need be. The lock is held.
func (set *BrowserSet) browser(o browser.Options, spec Spec) (b *SharedBrowser, err error) {
	if set.Life.Err() != nil {
		return nil, fault.ShuttingDown()
	}
	if b = set.running(o, spec.Log); b != nil && !b.IsExclusive() {
		return b, nil
	}
	if set.scratch == nil {
		if set.scratch, err = tempdir.New(); err != nil {
			return nil, err
		}
	}
	b = newSharedBrowser(set, o, spec.Log)
	set.browsers = append(set.browsers, b)
	set.work.Go(func() {
		b.run(spec)
		set.mu.Lock()
		defer set.mu.Unlock()
		set.browsers = slices.DeleteFunc(set.browsers, func(other *SharedBrowser) bool { return other == b })
	})
	return b, nil
}

// Confinement is that of the last worker, with the level "unknown" before the first.
func (set *BrowserSet) Confinement() protocol.Confinement {
	set.mu.Lock()
	defer set.mu.Unlock()
	return cmp.Or(set.confinement, protocol.Confinement{Level: "unknown", Detail: "no worker has started yet"})
}

// BrowserStatus describes the browser that a session gets unless it names another.
type BrowserStatus struct {
	Mode    string `json:"mode"`
	Profile string `json:"profile,omitempty"`
	Path    string `json:"path,omitempty"`
	Running bool   `json:"running"`
	// PID and Sandbox are set while it runs, if they are known.
	PID     int          `json:"pid,omitempty"`
	Sandbox *bool        `json:"sandbox,omitempty"`
	Error   *fault.Error `json:"error,omitempty"`
}

// Status starts nothing.
func (set *BrowserSet) Status(o browser.Options, log *debuglog.Log) BrowserStatus {
	set.mu.Lock()
	b := set.running(o, log)
	set.mu.Unlock()
	status := BrowserStatus{Mode: cmp.Or(o.Mode, "launch"), Profile: o.Profile, Running: b != nil && b.isUp()}
	switch {
	case status.Running:
		status.Path, status.PID = b.Process.Path, b.Process.Pid()
		if !o.IsExternal() {
			status.Sandbox = &b.Process.Sandboxed
		}
	case o.Mode != browser.ModeAttach:
		var err error
		status.Path, err = browser.Find(o)
		status.Error = fault.AsError(err, fault.BrowserUnavailable)
	}
	return status
}
