package catalog

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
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
	BeforeMutation tools.Approver
	// HoldWrite, unless nil, has the session hold these requests too, from this call on.
	HoldWrite writes.Selector
	// ApproveWrite, unless nil, is asked about each held write that the call causes, on the terms of BeforeMutation.
	// Its error refuses the write. Without a verdict the step fails, and the write stays held.
	ApproveWrite writes.Approver
}

// Call is a call that has its place in its session's queue. It must be run, once.
type Call struct {
	catalog *Catalog
	spec    tools.Spec
	job     tools.Job
	err     error
}

// Admit decodes a call and queues it, without blocking. A session's calls run in the order admitted.
func (c *Catalog) Admit(name string, args []byte) *Call {
	d, err := c.Find(name)
	if err != nil {
		return c.Refuse(err)
	}
	return c.AdmitTool(d, args)
}

// AdmitTool is Admit for a tool that need not be listed.
func (c *Catalog) AdmitTool(d tools.Definition, args []byte) *Call {
	call := &Call{catalog: c, spec: d.Spec}
	call.err = tools.Guarded(func() error {
		job, err := d.Admit(tools.Host{Pool: c.pool, Model: c.model, Via: c.via, ForScript: c.forScript}, args)
		if err == nil {
			call.job = job
		}
		return err
	})
	return call
}

// Refuse is Admit for a call that fails before it begins.
func (c *Catalog) Refuse(err error) *Call { return &Call{catalog: c, err: err} }

// Call admits a call and runs it. Its reply is JSON.
func (c *Catalog) Call(ctx context.Context, name string, args []byte) tools.Reply {
	return c.Admit(name, args).Run(ctx, Options{JSON: true})
}

// WithoutEvidence keeps a failure of the call from saving evidence, for a caller that decides that itself.
func (c *Call) WithoutEvidence() *Call {
	c.spec.Evidence = false
	return c
}

// WithoutHistory keeps a call out of the session's history, for a caller that only looks for its own ends.
func (c *Call) WithoutHistory() *Call {
	c.job.Steps = nil
	return c
}

// Run waits for the call's turn and runs it. A failure is a reply too.
func (c *Call) Run(ctx context.Context, o Options) (reply tools.Reply) {
	ctx = tools.WithHooks(ctx, o.Progress, o.BeforeMutation)
	ctx = session.WithWriteHooks(ctx, session.WriteHooks{Hold: o.HoldWrite, Approve: o.ApproveWrite})
	_ = c.catalog.HideCredentials() // A source may have changed. One that cannot be hidden fails when it is filled.
	filter, forms := c.catalog.Filter(), tools.Forms{Text: o.Text, JSON: o.JSON}
	if err := tools.Guarded(func() error {
		reply = c.run(ctx).Release(filter, forms)
		return nil
	}); err != nil {
		return tools.OutcomeOf(nil, err).Release(filter, forms)
	}
	return reply
}

func (c *Call) run(ctx context.Context) tools.Outcome {
	err := c.err
	for _, turn := range c.job.Turns {
		defer turn.Done()
		if err == nil {
			err = turn.Wait(ctx)
		}
		if err == nil {
			ctx, err = turn.UntilTakeOver(ctx)
		}
	}
	began := time.Now()
	var result tools.Result
	var entry tools.Entry
	if err == nil {
		err = tools.Guarded(func() (err error) {
			ctx, entry = c.job.Begin(ctx)
			result, err = c.job.Run(ctx)
			c.job.HoldForVideo(ctx)
			return err
		})
	}
	err = session.BlameTakeOver(ctx, err)
	out := tools.OutcomeOf(result, err).ForCaller(ctx)
	if err == nil && out.Err != nil {
		err = out.Err
	}
	c.catalog.pool.LogCall(c.spec.Name, c.job.Turns, err, time.Since(began))
	for _, turn := range c.job.Turns {
		if c.spec.Evidence && tools.DeservesEvidence(err) && ctx.Err() == nil {
			if s, lost := turn.Session(); lost == nil {
				out.Evidence = new(s.SaveEvidence(ctx, c.spec.Name+" failed", session.FailureEvidenceTimeout))
			}
		}
		turn.Audit(c.spec.Name, err, time.Since(began))
		events := turn.Events()
		entry.End(turn, out.Err, events)
		out.Events, out.Origin = append(out.Events, events...), turn.Origin()
	}
	return out
}
