package tool

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Options say how a caller wants its reply.
type Options struct {
	Text, JSON bool
	// Progress, unless nil, hears of a batch's steps as they finish.
	Progress func(done, total int)
	// BeforeMutation, unless nil, must agree before a step of a batch sends input that may change
	// something, a dialog is accepted or a script runs in the page. Its error fails the step or call.
	// It may take its time, which no limit counts, but must not wait for a call of the same session.
	// A step calls it again if its input would now reach another control.
	BeforeMutation func(context.Context, protocol.Mutation) error
}

type (
	progressKey struct{}
	mutationKey struct{}
	inScriptKey struct{}
)

// beforeMutation returns the call's Options.BeforeMutation, or that of the call which made it.
func beforeMutation(ctx context.Context) func(context.Context, protocol.Mutation) error {
	hook, _ := ctx.Value(mutationKey{}).(func(context.Context, protocol.Mutation) error)
	return hook
}

// announce asks before a change that is no step of a batch.
func announce(ctx context.Context, s *session.Session, kind string) error {
	if hook := beforeMutation(ctx); hook != nil {
		return hook(ctx, s.Mutation(kind))
	}
	return nil
}

// Call is a call that has its place in its session's queue. It must be run, once.
type Call struct {
	catalog *Catalog
	spec    spec
	turns   []*session.Turn
	handle  handler
	err     error
}

// Admit decodes a call and queues it, without blocking. A session's calls run in the order admitted.
func (c *Catalog) Admit(name string, args []byte) *Call {
	call := &Call{catalog: c}
	call.err = guarded(func() error {
		d, err := c.lookUp(name)
		if err == nil {
			call.spec = d.spec
			call.turns, call.handle, err = d.admit(c, args)
		}
		return err
	})
	return call
}

// Run waits for the call's turn and runs it. A failure is a reply too.
func (c *Call) Run(ctx context.Context, o Options) (reply Reply) {
	if o.Progress != nil {
		ctx = context.WithValue(ctx, progressKey{}, o.Progress)
	}
	if hook := o.BeforeMutation; hook != nil {
		// A batch calls it from another goroutine.
		ctx = context.WithValue(ctx, mutationKey{}, func(ctx context.Context, m protocol.Mutation) error {
			return guarded(func() error { return hook(ctx, m) })
		})
	}
	vault := c.catalog.pool.Vault()
	_ = vault.HideConfigured() // A source may have changed. One that cannot be hidden fails when it is filled.
	if err := guarded(func() error {
		reply = release(vault, c.run(ctx), o)
		return nil
	}); err != nil {
		return release(vault, outcome{err: fault.AsError(err, fault.ActionFailed)}, o)
	}
	return reply
}

func (c *Call) run(ctx context.Context) (out outcome) {
	for _, turn := range c.turns {
		defer turn.Done()
	}
	err := c.err
	for _, turn := range c.turns {
		if err == nil {
			err = turn.Wait(ctx)
		}
	}
	began := time.Now()
	if err == nil {
		err = guarded(func() (err error) {
			out.result, err = c.handle(ctx)
			return err
		})
	}
	if err != nil {
		out.result, out.err = nil, fault.AsError(err, fault.ActionFailed)
	} else if r, ok := out.result.(fallible); ok && r.failure() != nil {
		out.err = r.failure()
		err = out.err
	}
	for _, turn := range c.turns {
		if c.spec.Evidence && deservesEvidence(err) && ctx.Err() == nil {
			if s, lost := turn.Session(); lost == nil {
				out.evidence = new(s.SaveEvidence(ctx, c.spec.Name+" failed", session.FailureEvidenceTimeout))
			}
		}
		turn.Audit(c.spec.Name, err, time.Since(began))
		out.events, out.origin = append(out.events, turn.Events()...), turn.Origin()
	}
	return out
}

// deservesEvidence leaves out failures that the page had no part in, and a page stalled by a dialog.
func deservesEvidence(err error) bool {
	return err != nil && !fault.HasCode(err, fault.InvalidArgument, fault.LimitExceeded, fault.Cancelled, fault.DialogOpen, fault.SessionClosed)
}

// guarded turns a panic into an error, so that one call cannot end every session.
func guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Errorf(fault.ActionFailed, "Tabrein failed in %s: %v.", panicSite(), cause).
				WithHint("This is a bug; please report it. Look at the page before you repeat the call.")
		}
	}()
	return run()
}

func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line)
		}
	}
}
