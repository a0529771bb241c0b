package session

import (
	"context"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
)

// callbackTable is all that a worker may ask of the supervisor.
func (s *Session) callbackTable() protocol.Table {
	table := protocol.Table{}
	protocol.Handle(table, protocol.HostFillCredential, s.fillCredential)
	protocol.Handle(table, protocol.HostAnnounce, s.announce)
	protocol.Handle(table, protocol.HostCompose, s.compose)
	protocol.Handle(table, protocol.HostChoose, s.choose)
	protocol.Handle(table, protocol.HostProgress, s.reportProgress)
	for op, serve := range table {
		table[op] = func(ctx context.Context, args []byte) (any, error) {
			return serve(ctx, s.pool.vault.FinishCutsInJSON(args))
		}
	}
	protocol.Handle(table, protocol.HostHoldsSecrets, func(context.Context, protocol.None) (bool, error) {
		return s.pool.vault.Active(), nil
	})
	protocol.Handle(table, protocol.HostLocateSecrets, func(_ context.Context, texts []string) ([][][2]int, error) {
		ranges := make([][][2]int, len(texts))
		for i, text := range texts {
			ranges[i] = s.pool.vault.Locate(text)
		}
		return ranges, nil
	})
	return table
}

func (s *Session) reportProgress(_ context.Context, p protocol.Progress) (protocol.None, error) {
	s.mu.Lock()
	run := s.batch
	advanced := run != nil && run.progress != nil && p.Done > run.done && p.Done <= len(run.actions)
	if advanced {
		run.done = p.Done
	}
	s.mu.Unlock()
	if advanced {
		run.progress(p.Done)
	}
	return protocol.None{}, nil
}

// enterStep admits a callback for a step of the running batch, unless a later step has begun. It
// returns the step as the caller gave it, and how often it has made this callback before.
func (s *Session) enterStep(step int, op string) (run *running, action protocol.Action, asked int, err error) {
	s.mu.Lock()
	run = s.batch
	if run == nil || step < max(run.step, run.done) || step >= len(run.actions) {
		s.mu.Unlock()
		return nil, action, 0, s.refuseCallback(op)
	}
	defer s.mu.Unlock()
	if step > run.step {
		run.step = step
		clear(run.asked)
	}
	run.asked[op]++
	return run, run.actions[step], run.asked[op] - 1, nil
}

func (s *Session) refuseCallback(op string) error {
	s.note(op, string(fault.PolicyDenied), "no such step")
	return fault.Errorf(fault.PolicyDenied, "No running step may ask to %s.", op).WithHint("Call tab_act again.")
}

// mayTell holds what a callback carries from a page to the rule for replies.
func (s *Session) mayTell(url string, frames ...string) error {
	reach := s.port.Policy()
	decision := s.port.MayRead(frames)
	if decision.Allow {
		decision = gate.MayShow(reach, url)
	}
	if decision.Allow {
		return nil
	}
	return s.withhold(decision, reach)
}

// claimCredential hands out a step's credential, once.
func (s *Session) claimCredential(step int) (*running, credential.Reference, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batch == nil {
		return nil, credential.Reference{}, false
	}
	ref, ok := s.batch.credentials[step]
	delete(s.batch.credentials, step)
	return s.batch, ref, ok
}

func (s *Session) fillCredential(_ context.Context, field protocol.CredentialField) (protocol.None, error) {
	run, ref, ok := s.claimCredential(field.Step)
	if !ok {
		s.note("credential", string(fault.PolicyDenied), "no such step")
		return protocol.None{}, fault.Errorf(fault.PolicyDenied, "No running step has a credential left to fill.").WithHint("Call tab_act again.")
	}
	origin, err := s.port.Fill(run.ctx, field, ref, func() (string, error) {
		value, warning, err := s.pool.vault.Resolve(ref)
		if err == nil && ref.IsSecret() {
			err = s.takeSecret(ref.Source())
		}
		if warning != "" {
			s.warn(warning)
		}
		return value, err
	})
	s.note("credential", outcome(err), ref.Name+" at "+origin)
	return protocol.None{}, err
}
