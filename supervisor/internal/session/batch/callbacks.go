package batch

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
)

// Callbacks are all that a worker may ask of the supervisor.
func (r *Runner) Callbacks() protocol.Table {
	table := protocol.Table{}
	protocol.Handle(table, protocol.HostFillCredential, r.fillCredential)
	protocol.Handle(table, protocol.HostAnnounce, r.announce)
	protocol.Handle(table, protocol.HostCompose, r.compose)
	protocol.Handle(table, protocol.HostChoose, r.choose)
	protocol.Handle(table, protocol.HostProgress, r.reportProgress)
	protocol.Handle(table, protocol.HostScrub, func(ctx context.Context, texts []protocol.JournalText) ([]string, error) {
		return r.Screen.Journal(ctx, texts)
	})
	for op, serve := range table {
		table[op] = func(ctx context.Context, args []byte) (any, error) {
			return serve(ctx, r.Vault.FinishCutsInJSON(args))
		}
	}
	protocol.Handle(table, protocol.HostHoldsSecrets, func(context.Context, protocol.None) (bool, error) {
		return r.Vault.Active(), nil
	})
	protocol.Handle(table, protocol.HostLocateSecrets, func(_ context.Context, texts []string) ([][][2]int, error) {
		ranges := make([][][2]int, len(texts))
		for i, text := range texts {
			ranges[i] = r.Vault.Locate(text)
		}
		return ranges, nil
	})
	return table
}

func (r *Runner) reportProgress(_ context.Context, p protocol.Progress) (protocol.None, error) {
	r.mu.Lock()
	run := r.current
	advanced := run != nil && run.Progress != nil && p.Done > run.done && p.Done <= len(run.Args.Actions)
	if advanced {
		run.done = p.Done
	}
	r.mu.Unlock()
	if advanced {
		run.Progress(p.Done)
	}
	return protocol.None{}, nil
}

// enterStep admits a callback for a step of the running batch, unless a later step has begun. It
// returns the step as the caller gave it, and how often it has made this callback before.
func (r *Runner) enterStep(step int, op string) (run *running, action protocol.Action, asked int, err error) {
	r.mu.Lock()
	run = r.current
	if run == nil || step < max(run.step, run.done) || step >= len(run.Args.Actions) {
		r.mu.Unlock()
		return nil, action, 0, r.refuseCallback(op)
	}
	defer r.mu.Unlock()
	if step > run.step {
		run.step = step
		clear(run.asked)
	}
	run.asked[op]++
	return run, run.Args.Actions[step], run.asked[op] - 1, nil
}

func (r *Runner) refuseCallback(op string) error {
	r.Audit.Note(op, string(fault.PolicyDenied), "no such step")
	return fault.Errorf(fault.PolicyDenied, "No running step may ask to %s.", op).WithHint("Call tab_act again.")
}

// takeCredential hands out a step's credential, once.
func (r *Runner) takeCredential(step int) (*running, credential.Reference, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	run := r.current
	if run == nil || step < 0 || step >= len(run.steps) || !run.steps[step].mayFill {
		return nil, credential.Reference{}, false
	}
	run.steps[step].mayFill = false
	return run, run.steps[step].credential, true
}

func (r *Runner) fillCredential(_ context.Context, field protocol.CredentialField) (protocol.None, error) {
	run, ref, ok := r.takeCredential(field.Step)
	if !ok {
		r.Audit.Note("credential", string(fault.PolicyDenied), "no such step")
		return protocol.None{}, fault.Errorf(fault.PolicyDenied, "No running step has a credential left to fill.").WithHint("Call tab_act again.")
	}
	origin, err := r.Conn.Fill(run.ctx, field, ref, func() (string, error) {
		value, warning, err := r.Vault.Resolve(ref)
		if err == nil && ref.IsSecret() {
			err = r.Exposure.TakeSecret(ref.Source())
		} else if err == nil {
			r.mu.Lock()
			run.steps[field.Step].plainValue = value
			r.mu.Unlock()
		}
		if warning != "" {
			r.Warn(warning)
		}
		return value, err
	})
	r.Audit.Note("credential", audit.Outcome(err), ref.Name+" at "+origin)
	return protocol.None{}, err
}
