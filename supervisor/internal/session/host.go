package session

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

// host holds the browsers of a pool and of its forks.
type host struct {
	worker   string
	stateDir string // where the profiles are
	// browserIdle is idleBrowserTimeout, but for tests.
	browserIdle time.Duration

	life context.Context
	work sync.WaitGroup

	mu          sync.Mutex
	scratch     *tempdir.Dir
	browsers    []*shared
	confinement *protocol.Confinement // of the last worker
	unsaved     error                 // of the last profile that was not saved, with no caller to hear of it
}

// join counts one more piece of work, unless the host has ended.
func (h *host) join() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return false
	}
	h.work.Add(1)
	return true
}

// close waits for all work. The host's life has ended.
func (h *host) close() error {
	// Whoever found the host alive has joined its work once the lock is free.
	h.mu.Lock()
	scratch := h.scratch
	h.mu.Unlock()
	h.work.Wait()
	if scratch == nil {
		return nil
	}
	return errors.Join(h.unsaved, scratch.Close())
}

// owns reports whether path is among the profiles and temporary files.
func (h *host) owns(path string) bool {
	h.mu.Lock()
	scratch := h.scratch
	h.mu.Unlock()
	return userfile.Within(path, h.stateDir) || scratch != nil && userfile.Within(path, scratch.Path())
}

// running returns the browser of those options that is starting or running, if any. The lock is held.
func (h *host) running(o browser.Options) *shared {
	for _, b := range h.browsers {
		if b.options.Serves(o) && b.life.Err() == nil && (!b.isUp() || b.gate.Err() == nil) {
			return b
		}
	}
	return nil
}

// browser returns a browser for one more cell, and starts it if need be. The lock is held.
func (h *host) browser(o browser.Options, spec cellSpec) (b *shared, err error) {
	if h.life.Err() != nil {
		return nil, errShutDown()
	}
	if b = h.running(o); b != nil && !b.isExclusive() {
		return b, nil
	}
	if h.scratch == nil {
		if h.scratch, err = tempdir.New(); err != nil {
			return nil, err
		}
	}
	b = newShared(h, o)
	h.browsers = append(h.browsers, b)
	h.work.Go(func() {
		b.run(spec)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.browsers = slices.DeleteFunc(h.browsers, func(other *shared) bool { return other == b })
	})
	return b, nil
}
