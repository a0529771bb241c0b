// Package instance gives each session a browser context with a worker, in browsers that it starts, shares and ends.
// It must never share a profile, give one context to two sessions, or leave a process behind.
package instance

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// StartTimeout bounds the making of an instance, the browser's launch included.
const StartTimeout = 30 * time.Second

// Instance is a browser context with its worker and a blank tab: a session that has no name yet.
type Instance struct {
	Browser     *SharedBrowser
	Conn        *gate.WorkerConn
	Worker      *ipc.Worker
	Confinement protocol.Confinement
	// Callbacks serves the worker once a session owns the instance.
	Callbacks atomic.Pointer[protocol.Table]
	// Leave tells the browser that the instance's session has ended.
	Leave func()
}

func newInstance(b *SharedBrowser, spec Spec) (*Instance, error) {
	ours, theirs, err := ipc.GatePair()
	if err != nil {
		return nil, workerUnavailable(err)
	}
	inst := &Instance{Browser: b}
	var starting sync.WaitGroup
	var workerErr error
	starting.Go(func() {
		defer theirs.Close()
		inst.Worker, workerErr = ipc.Start(b.set.Worker, theirs, b.Scratch, inst.serve)
	})
	<-b.started
	ctx, cancel := context.WithTimeout(b.life, StartTimeout)
	defer cancel()
	if err = b.err; err == nil {
		inst.Conn, err = b.connect(ctx, spec)
	}
	if err == nil {
		inst.Conn.Serve(ours)
	} else {
		defer ours.Close() // Not before the worker has started, or it would seem to have failed.
	}
	starting.Wait()
	if err == nil && workerErr == nil {
		args := protocol.StartArgs{Viewport: spec.Viewport, NoTab: b.EntersWindow(), Spare: spec.spare}
		inst.Confinement, _, err = protocol.Call(ctx, inst.Worker.Call, protocol.OpStart, args)
	}
	if err = inst.explainStart(ctx, err, workerErr); err != nil {
		_ = inst.Close()
		return nil, err
	}
	b.set.mu.Lock()
	defer b.set.mu.Unlock()
	b.set.confinement = inst.Confinement
	return inst, nil
}

// explainStart names the first cause of a failed start.
func (inst *Instance) explainStart(ctx context.Context, err, workerErr error) error {
	b := inst.Browser
	switch {
	case b.set.Life.Err() != nil:
		return fault.ShuttingDown()
	case b.err != nil:
		return b.err
	case browser.IsTooOld(err):
		b.retire() // The next call may find an updated one.
		return err
	case err != nil && (b.Gate.Err() != nil || b.life.Err() != nil || inst.Conn == nil && ctx.Err() != nil):
		// A browser that makes no context serves nobody, so the next call gets a new one.
		defer b.retire()
		return b.Process.Diagnose()
	case workerErr != nil:
		return workerUnavailable(workerErr)
	case err != nil && inst.Conn != nil && inst.Conn.Err() != nil && !errors.Is(inst.Conn.Err(), gate.ErrHungUp):
		return workerUnavailable(fmt.Errorf("it %w", inst.Conn.Err()))
	case err != nil && inst.Conn != nil && inst.workerExited():
		return workerUnavailable(fmt.Errorf("it %w", inst.Worker.Err()))
	case err != nil && ctx.Err() != nil:
		return fault.Errorf(fault.BrowserUnavailable, "The session did not start within %s.", StartTimeout).
			WithHint("The machine may be overloaded. Try again.")
	case err != nil:
		return fault.Errorf(fault.BrowserUnavailable, "The session could not start: %s", fault.AsError(err, fault.BrowserUnavailable).Message).
			WithHint("Try again. If it keeps failing, `tabrein setup` checks the browser.")
	}
	return nil
}

func workerUnavailable(err error) error {
	return fault.Errorf(fault.BrowserUnavailable, "The session's worker could not start: %v.", err).
		WithHint("Check the limits on processes and open files, and that the worker's executable is tabrein.")
}

func (inst *Instance) serve(ctx context.Context, req protocol.Request) (resp protocol.Response) {
	defer func() {
		// net/rpc would let a panic end the supervisor. Its value might hold a secret.
		if recover() != nil {
			resp = protocol.Response{Error: fault.Errorf(fault.ActionFailed, "Tabrein failed while serving %.40q.", req.Op).
				WithHint("Please report this.")}
		}
	}()
	var table protocol.Table
	if t := inst.Callbacks.Load(); t != nil {
		table = *t
	}
	return table.Serve(ctx, req)
}

// Broken reports whether the worker, its connection or the browser has ended.
func (inst *Instance) Broken() bool {
	return inst.workerExited() || inst.Conn.Err() != nil || inst.Browser.Gate.Err() != nil
}

func (inst *Instance) workerExited() bool {
	select {
	case <-inst.Worker.Exited():
		return true
	default:
		return false
	}
}

// Close ends the connection first, which fails any fill that the worker's callback is waiting for.
func (inst *Instance) Close() (err error) {
	if inst.Conn != nil {
		err = inst.Conn.Close()
	}
	if inst.Worker != nil {
		inst.Worker.Close()
	}
	if inst.Leave != nil {
		inst.Leave()
	}
	return err
}
