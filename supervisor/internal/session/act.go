package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/recorder"
)

// Batch is a call of tab_act whose actions are each well formed.
type Batch struct {
	Args           protocol.ActArgs
	AllowedOrigins *policy.Origins
	Credentials    map[string]credential.Binding
	// MinConfidence is the least at which a chooser's pick is used.
	MinConfidence float64
	// Progress, unless nil, hears how many steps are done.
	Progress func(done int)
	// BeforeMutation, unless nil, must agree before a step sends input that may change something.
	BeforeMutation func(context.Context, protocol.Mutation) error
}

// running is what the worker's callbacks may use while a batch runs.
type running struct {
	ctx            context.Context
	credentials    map[int]credential.Reference // by step; each is removed as it is used
	progress       func(int)
	done           int
	actions        []protocol.Action // as the caller gave them
	watch          *stopwatch.Watch
	beforeMutation func(context.Context, protocol.Mutation) error
	step           int            // the latest that has called back
	asked          map[string]int // its calls, by operation

	composer      *provider.Client
	minConfidence float64
	choices       map[int]*protocol.Choice

	replays  []protocol.Action // as a scenario has them, but for their refs
	sources  map[int]recorder.Source
	recorded int
}

// Act checks the whole batch and then runs it. With an error, the result has the steps if they ran.
func (s *Session) Act(ctx context.Context, b Batch) (protocol.Batch, error) {
	reach, err := narrow(s.options.policy, b.AllowedOrigins)
	if err != nil {
		return protocol.Batch{}, err
	}
	args := b.Args
	args.Actions, args.FileBytes = slices.Clone(args.Actions), map[string]int64{}
	args.Progress, args.Announce = b.Progress != nil, b.BeforeMutation != nil
	var grant gate.Grant
	if !reach.Allowed.Equal(s.options.policy.Allowed) {
		grant.Allowed, args.AllowedOrigins = &reach.Allowed, reach.Allowed.Strings()
	}
	ctx, watch := stopwatch.Attach(ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // ends a callback that has outlived its worker
	run := &running{
		ctx: ctx, credentials: map[int]credential.Reference{}, progress: b.Progress, actions: b.Args.Actions,
		watch: watch, beforeMutation: b.BeforeMutation, asked: map[string]int{}, sources: map[int]recorder.Source{},
		minConfidence: b.MinConfidence, choices: map[int]*protocol.Choice{},
	}
	staged := s.staging.mark()
	for i := range args.Actions {
		if err := s.prepare(ctx, i, &args, reach, b.Credentials, run); err != nil {
			s.staging.undo(staged)
			return protocol.Batch{}, fault.AsError(err, fault.InvalidArgument).InStep(i)
		}
		grant.Files = append(grant.Files, args.Actions[i].Files...)
		run.replays = append(run.replays, s.forReplay(run.actions[i], args.Actions[i]))
	}

	s.hadInput.Store(true)
	s.setBatch(run, grant)
	defer s.setBatch(nil, gate.Grant{})
	result, withheld, err := ask(ctx, s, protocol.OpAct, args, time.Duration(args.TimeoutMS)*time.Millisecond)
	if err == nil && !s.adoptSteps(result, args.Actions) {
		err = fault.Errorf(fault.ActionFailed, "The worker's answer does not match the batch.").WithHint("Look at the page before you repeat it.")
	}
	if err != nil && !fault.HasCode(err, fault.InvalidArgument, fault.StaleSnapshot) {
		s.record.LeaveOut("a batch whose outcome is not known")
	}
	switch {
	case err != nil && withheld != nil:
		return protocol.Batch{}, withheld
	case err != nil:
		return protocol.Batch{}, err
	case withheld != nil:
		result, err = outcomesOnly(result, withheld), withheld
	default:
		s.tellModelsPart(run, result.Steps)
	}
	s.recordSteps(run, result.Steps, result.Traces, true)
	return result, err
}

// prepare checks one step's address, credential or files, and puts in what the worker may see.
func (s *Session) prepare(ctx context.Context, i int, args *protocol.ActArgs, reach policy.Policy, bindings map[string]credential.Binding, run *running) (err error) {
	action := &args.Actions[i]
	if err := s.pool.vault.RefuseMarkers(append([]string{*cmp.Or(action.Value, new(""))}, action.Values...)...); err != nil {
		return err
	}
	if s.mayChoose(*action) {
		args.ChooserSteps = append(args.ChooserSteps, i)
	}
	switch {
	case action.URL != "":
		action.URL, err = s.pool.address(reach, action.URL)
	case len(action.Files) > 0:
		action.Files, err = s.stage(ctx, action.Files, args.FileBytes)
	case action.Compose != "":
		if run.composer == nil {
			run.composer, err = s.composer()
		}
	case action.Credential != "":
		var ref credential.Reference
		if ref, err = s.pool.vault.Bind(action.Credential, bindings); err == nil && ref.IsSecret() {
			args.SecretSteps = append(args.SecretSteps, i)
			err = s.mayTakeSecret()
			_, _ = s.pool.vault.Hide(ref) // One that cannot be read fails at its step.
		}
		declared, isBound := ref.Declaration()
		run.credentials[i], run.sources[i] = ref, recorder.Source{Declaration: declared}
		if !isBound {
			run.sources[i] = recorder.Source{Configured: ref.Literal() == nil, Literal: ref.Literal() != nil, Value: ref.Literal()}
		}
	}
	return err
}

func (s *Session) setBatch(run *running, grant gate.Grant) {
	s.port.SetGrant(grant)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batch = run
}

// adoptSteps reports whether the worker told one known outcome for each action, and notes them.
func (s *Session) adoptSteps(batch protocol.Batch, actions []protocol.Action) bool {
	steps := batch.Steps
	if len(steps) != len(actions) {
		return false
	}
	for i := range steps {
		step := &steps[i]
		step.Index, step.Type = i, actions[i].Type
		known := step.Status == protocol.StatusDone || step.Status == protocol.StatusSkipped || step.Status == protocol.StatusFailed && step.Error != nil
		if !known {
			return false
		}
		if step.Mutation != protocol.MutationNone && step.Mutation != protocol.MutationDone {
			step.Mutation = protocol.MutationUnknown
		}
		if step.Error != nil {
			step.Error.Reason = batch.Reason
		}
		s.note(step.Type, step.Status, "")
	}
	return true
}

// outcomesOnly keeps what was done, and nothing that was read.
func outcomesOnly(result protocol.Batch, withheld *fault.Error) protocol.Batch {
	for i, step := range result.Steps {
		result.Steps[i] = protocol.Step{Index: i, Type: step.Type, Status: step.Status, Mutation: step.Mutation}
		if step.Error != nil {
			result.Steps[i].Error = withheld
		}
	}
	for i, trace := range result.Traces {
		result.Traces[i] = protocol.Trace{Acted: trace.Acted, Chosen: trace.Chosen, Password: trace.Password}
	}
	return protocol.Batch{Steps: result.Steps, Traces: result.Traces, Replan: result.Replan}
}
