package session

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
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// cellTimeout bounds the making of a cell, the browser's launch included.
const cellTimeout = 30 * time.Second

// cell is a browser context with its worker and a blank tab: a session that has no name yet.
type cell struct {
	browser     *shared
	port        *gate.WorkerConn
	worker      *ipc.Worker
	confinement protocol.Confinement
	// callbacks serves the worker once a session owns the cell.
	callbacks atomic.Pointer[protocol.Table]
	// leave tells the browser that the cell's session has ended.
	leave func()
}

func newCell(b *shared, spec cellSpec) (*cell, error) {
	ours, theirs, err := ipc.GatePair()
	if err != nil {
		return nil, workerUnavailable(err)
	}
	c := &cell{browser: b}
	var starting sync.WaitGroup
	var workerErr error
	starting.Go(func() {
		defer theirs.Close()
		c.worker, workerErr = ipc.Start(b.host.worker, theirs, b.scratch, c.serve)
	})
	<-b.started
	ctx, cancel := context.WithTimeout(b.life, cellTimeout)
	defer cancel()
	if err = b.err; err == nil {
		c.port, err = b.openPort(ctx, spec)
	}
	if err == nil {
		c.port.Serve(ours)
	} else {
		defer ours.Close() // Not before the worker has started, or it would seem to have failed.
	}
	starting.Wait()
	if err == nil && workerErr == nil {
		args := protocol.StartArgs{Viewport: spec.viewport, NoTab: b.entersWindow(), Spare: spec.spare}
		c.confinement, _, err = protocol.Call(ctx, c.worker.Call, protocol.OpStart, args)
	}
	if err = c.explainStart(ctx, err, workerErr); err != nil {
		_ = c.close()
		return nil, err
	}
	b.host.mu.Lock()
	defer b.host.mu.Unlock()
	b.host.confinement = &c.confinement
	return c, nil
}

// explainStart names the first cause of a failed start.
func (c *cell) explainStart(ctx context.Context, err, workerErr error) error {
	b := c.browser
	switch {
	case b.host.life.Err() != nil:
		return errShutDown()
	case b.err != nil:
		return b.err
	case err != nil && (b.gate.Err() != nil || b.life.Err() != nil || c.port == nil && ctx.Err() != nil):
		// A browser that makes no context serves nobody, so the next call gets a new one.
		defer b.retire()
		return b.process.Diagnose()
	case workerErr != nil:
		return workerUnavailable(workerErr)
	case err != nil && c.port != nil && c.port.Err() != nil && !errors.Is(c.port.Err(), gate.ErrHungUp):
		return workerUnavailable(fmt.Errorf("it %w", c.port.Err()))
	case err != nil && c.port != nil && c.workerExited():
		return workerUnavailable(fmt.Errorf("it %w", c.worker.Err()))
	case err != nil:
		return fault.Errorf(fault.BrowserUnavailable, "The session could not start: %s", fault.AsError(err, fault.BrowserUnavailable).Message).
			WithHint("Try again. If it keeps failing, `tabrein setup` checks the browser.")
	}
	return nil
}

// CheckConfinement refuses a worker or script that is confined less than the operator requires.
func (p *Pool) CheckConfinement(whose string, c protocol.Confinement) error {
	if p.settings.RequireConfinement && c.Level != "full" {
		return fault.Errorf(fault.PolicyDenied, "The %s's confinement is %s, not full: %s.", whose, c.Level, c.Detail).
			WithHint("Run on a Linux kernel with Landlock and seccomp, or leave out --require-confinement.")
	}
	return nil
}

func workerUnavailable(err error) error {
	return fault.Errorf(fault.BrowserUnavailable, "The session's worker could not start: %v.", err).
		WithHint("Check the limits on processes and open files, and that the worker's executable is tabrein.")
}

func (c *cell) serve(ctx context.Context, req protocol.Request) (resp protocol.Response) {
	defer func() {
		// net/rpc would let a panic end the supervisor. Its value might hold a secret.
		if recover() != nil {
			resp = protocol.Response{Error: fault.Errorf(fault.ActionFailed, "Tabrein failed while serving %.40q.", req.Op).WithHint("Please report this.")}
		}
	}()
	var table protocol.Table
	if t := c.callbacks.Load(); t != nil {
		table = *t
	}
	return table.Serve(ctx, req)
}

func (c *cell) broken() bool {
	return c.workerExited() || c.port.Err() != nil || c.browser.gate.Err() != nil
}

func (c *cell) workerExited() bool {
	select {
	case <-c.worker.Exited():
		return true
	default:
		return false
	}
}

// close ends the port first, which fails any fill that the worker's callback is waiting for.
func (c *cell) close() (err error) {
	if c.port != nil {
		err = c.port.Close()
	}
	if c.worker != nil {
		c.worker.Close()
	}
	if c.leave != nil {
		c.leave()
	}
	return err
}
