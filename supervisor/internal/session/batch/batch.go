// Package batch checks the steps of a tab_act before any of them runs, and serves the worker's callbacks while they do.
// It must never give a worker a secret or an unchecked path, or serve a callback that the running step has no right to.
package batch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/exposure"
	"github.com/tabrein/tabrein/supervisor/internal/guard/gate"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/guard/upload"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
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
	// Composer returns what writes values, if that could be asked now.
	Composer func() (Compose, error)
	// Choose, unless nil, settles a target that plain matching cannot.
	Choose Choose
	// Record hears of each step once, in order. OnUnknown hears instead if the batch may have run, and nothing
	// is known of it. Neither may be nil.
	Record    func(Outcome)
	OnUnknown func()
}

// Outcome is what became of a step.
type Outcome struct {
	// Action is as a replay needs it: with the checked address, the caller's own files, and the value that was composed.
	Action     protocol.Action
	Credential credential.Reference
	// PlainValue is the credential's, if that is no secret.
	PlainValue string
	Result     protocol.Step
	Trace      protocol.Trace
	// IsLast says that no step of the batch came after it.
	IsLast bool
}

// Runner runs one session's batches, one at a time.
type Runner struct {
	Conn     *gate.WorkerConn
	Vault    *credential.Vault
	Screen   screen.Screen
	Exposure *exposure.Guard
	Staging  *upload.Staging
	Uploads  func() upload.Rules
	Audit    *audit.Log
	Warn     func(string)
	// Send has the worker run the steps, and returns beside its answer the reason if that must not be released.
	Send func(context.Context, protocol.ActArgs) (_ protocol.Batch, withheld *fault.Error, _ error)

	mu      sync.Mutex // guards current, and what callbacks change in it
	current *running
}

// running is what the worker's callbacks may use while a batch runs.
type running struct {
	Batch
	ctx     context.Context
	watch   *stopwatch.Watch
	steps   []preparedStep
	compose Compose

	done, recorded int
	step           int            // the latest that has called back
	asked          map[string]int // its calls, by operation
}

type preparedStep struct {
	replay     protocol.Action
	credential credential.Reference
	mayFill    bool // until the credential has been handed out
	plainValue string
	choice     *protocol.Choice
}

// Run checks the whole batch and then runs it. With an error, the result has the steps if they ran.
func (r *Runner) Run(ctx context.Context, b Batch) (protocol.Batch, error) {
	whole := r.Conn.Policy()
	reach, err := screen.Narrow(whole, b.AllowedOrigins)
	if err != nil {
		return protocol.Batch{}, err
	}
	args := b.Args
	args.Actions, args.FileBytes = slices.Clone(args.Actions), map[string]int64{}
	args.Progress, args.Announce = b.Progress != nil, b.BeforeMutation != nil
	var grant gate.Grant
	if !reach.Allowed.Equal(whole.Allowed) {
		grant.Allowed, args.AllowedOrigins = &reach.Allowed, reach.Allowed.Strings()
	}
	ctx, watch := stopwatch.Attach(ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // ends a callback that has outlived its worker
	run := &running{Batch: b, ctx: ctx, watch: watch, steps: make([]preparedStep, len(args.Actions)), asked: map[string]int{}}
	unstage := r.Staging.Mark()
	for i := range args.Actions {
		if err := r.prepare(run, i, &args, reach); err != nil {
			unstage()
			return protocol.Batch{}, fault.AsError(err, fault.InvalidArgument).InStep(i)
		}
		grant.Files = append(grant.Files, args.Actions[i].Files...)
	}

	r.setCurrent(run, grant)
	defer r.setCurrent(nil, gate.Grant{})
	result, withheld, err := r.Send(ctx, args)
	if err == nil && !r.adoptSteps(result, args.Actions) {
		err = fault.Errorf(fault.ActionFailed, "The worker's answer does not match the batch.").
			WithHint("Look at the page before you repeat it.")
	}
	if err != nil && !fault.HasCode(err, fault.InvalidArgument, fault.StaleSnapshot) {
		b.OnUnknown()
	}
	switch {
	case err != nil && withheld != nil:
		return protocol.Batch{}, withheld
	case err != nil:
		return protocol.Batch{}, err
	case withheld != nil:
		result, err = screen.OutcomesOnly(result, withheld), withheld
	default:
		r.tellModelsPart(run, result.Steps)
	}
	r.record(run, result.Steps, result.Traces, true)
	return result, err
}

// prepare checks one step's address, credential or files, and puts in what the worker may see.
func (r *Runner) prepare(run *running, i int, args *protocol.ActArgs, reach policy.Policy) (err error) {
	action, step := &args.Actions[i], &run.steps[i]
	if err := r.Vault.RefuseMarkers(append([]string{*cmp.Or(action.Value, new(""))}, action.Values...)...); err != nil {
		return err
	}
	if run.mayChoose(*action) {
		args.ChooserSteps = append(args.ChooserSteps, i)
	}
	switch step.replay = *action; {
	case action.URL != "":
		action.URL, err = screen.Address(r.Vault, reach, action.URL)
		step.replay.URL = action.URL
	case len(action.Files) > 0:
		step.replay.Files, action.Files, err = r.stage(run.ctx, action.Files, args.FileBytes)
	case action.Compose != "":
		if run.compose == nil {
			run.compose, err = run.Composer()
		}
	case action.Credential != "":
		step.mayFill = true
		if step.credential, err = r.Vault.Bind(action.Credential, run.Credentials); err == nil && step.credential.IsSecret() {
			args.SecretSteps = append(args.SecretSteps, i)
			err = r.Exposure.MayTakeSecret()
		}
		if err == nil {
			step.credential, err = r.Vault.Run(run.ctx, step.credential)
		}
		if err == nil && step.credential.IsSecret() {
			_, _ = r.Vault.Hide(step.credential) // One that cannot be read fails at its step.
		}
	}
	return err
}

// stage returns where the named files were found and the paths of their copies, whose sizes it notes.
func (r *Runner) stage(ctx context.Context, names []string, sizes map[string]int64) (found, copies []string, _ error) {
	rules := r.Uploads()
	for _, name := range names {
		if ctx.Err() != nil {
			return nil, nil, fault.CallCancelled()
		}
		staged, err := r.Staging.Add(rules, name)
		r.Audit.Note("upload_file", audit.Outcome(err), "")
		if err != nil {
			return nil, nil, err
		}
		if len(staged.Hidden) > 0 {
			r.Warn(fmt.Sprintf("Hidden files and folders are never uploaded, so %d were left out, such as %.200q.",
				len(staged.Hidden), staged.Hidden[0]))
		}
		maps.Copy(sizes, staged.Sizes)
		found, copies = append(found, rules.Locate(name)), append(copies, staged.Path)
	}
	return found, copies, nil
}

func (r *Runner) setCurrent(run *running, grant gate.Grant) {
	r.Conn.SetGrant(grant)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current = run
}

// adoptSteps reports whether the worker told one known outcome for each action, and notes them.
func (r *Runner) adoptSteps(batch protocol.Batch, actions []protocol.Action) bool {
	steps := batch.Steps
	if len(steps) != len(actions) {
		return false
	}
	for i := range steps {
		step := &steps[i]
		step.Index, step.Type = i, actions[i].Type
		known := step.Status == protocol.StatusDone || step.Status == protocol.StatusSkipped ||
			step.Status == protocol.StatusFailed && step.Error != nil
		if !known {
			return false
		}
		if step.Mutation != protocol.MutationNone && step.Mutation != protocol.MutationDone {
			step.Mutation = protocol.MutationUnknown
		}
		if step.Error != nil {
			step.Error.Reason = batch.Reason
		}
		r.Audit.Note(step.Type, step.Status, "")
	}
	return true
}

// record tells of those of a batch's first steps that it has not yet. A trace that is missing names no element.
func (r *Runner) record(run *running, results []protocol.Step, traces []protocol.Trace, isEnd bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	begun := func(i int) bool { return i < len(results) && results[i].Status != protocol.StatusSkipped }
	for ; run.recorded < len(results); run.recorded++ {
		i := run.recorded
		o := Outcome{Action: run.steps[i].replay, Credential: run.steps[i].credential, PlainValue: run.steps[i].plainValue, Result: results[i]}
		if i < len(traces) {
			o.Trace = traces[i]
		}
		o.Trace.Acted = o.Trace.Acted || o.Result.Status == protocol.StatusDone
		o.IsLast = isEnd && begun(i) && !begun(i+1)
		run.Record(o)
	}
}
