package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	// maxRepeats identical fruitless steps end a run.
	maxRepeats = 3
	// The most that is kept of a plan, and of each half of a step's line.
	maxPlanBytes = 2000
	maxLineBytes = 240
)

// run is one process's part of a run.
type run struct {
	Options
	*State
	system string
	tools  []provider.Tool
	window window
	// since is when time was last added to Used.
	since  time.Time
	opened bool
	// dialog says that one is open.
	dialog bool
	// latestStakes are those of the latest input, which a dialog that it opened shares.
	latestStakes protocol.Stakes
	cause        cause
	// expected is nil once the run has ended.
	expected atomic.Pointer[expectation]
	// watch stands still while a call waits for the person.
	watch *stopwatch.Watch
	// finishing says that the model has claimed success while a request was held.
	finishing bool
	// pauses says that the person has been asked the open question, and has left it for later.
	pauses bool
	// unverified says that a success was claimed without a check.
	unverified bool
}

// Run goes on with s until it ends or needs a person who cannot be asked. It leaves the session open.
func Run(ctx context.Context, o Options, s *State) Result {
	o.Browser = o.Browser.For(s.Task)
	r := &run{Options: o, State: s, since: time.Now()}
	if !s.ApproveAll {
		r.Browser = r.Browser.Holding(r.holds)
	}
	r.expected.Store(&expectation{})
	defer r.expected.Store(nil)
	ctx, r.watch = stopwatch.Attach(ctx)
	err := r.loop(ctx)
	if s.Ending != nil {
		s.Storage = nil // Nothing will need its cookies again.
	}
	return r.result(cmp.Or(err, r.save()))
}

func (r *run) loop(ctx context.Context) error {
	for r.Ending == nil {
		if err := r.save(); err != nil {
			return err
		}
		if r.Question != nil {
			if !r.ask(ctx) {
				return nil
			}
			continue
		}
		if err := cmp.Or(r.stopped(ctx), r.spent()); err != nil {
			return err
		}
		next := r.step
		if !r.opened {
			next = r.open
		} else if id := r.unaskedWrite(ctx); id != "" {
			next = func(ctx context.Context) error { return r.askBetweenCalls(ctx, id) }
		}
		limited, cancel := stopwatch.WithTimeout(ctx, r.Budget.Time-r.Used.Time, context.DeadlineExceeded)
		err := next(limited)
		cancel()
		if err != nil {
			return cmp.Or(r.stopped(ctx), err)
		}
	}
	return nil
}

func (r *run) tick() {
	now := time.Now()
	r.Used.Time, r.since = r.Used.Time+now.Sub(r.since), now
}

func (r *run) save() error {
	if r.tick(); r.Save == nil {
		return nil
	}
	if r.opened && r.Checkpoint != "" {
		r.keepRecording(r.Browser)
	}
	return r.Save(r.State)
}

// ask reports whether the person answered.
func (r *run) ask(ctx context.Context) bool {
	if r.Ask == nil || r.pauses || ctx.Err() != nil {
		return false
	}
	text, err := r.Ask(ctx, r.Question.Text)
	r.since = time.Now()
	switch {
	case err != nil, CheckText("The answer", text) != nil:
		return false
	case len(r.Pending) > 0:
		r.Reconcile(text)
	default:
		r.Answer(text)
	}
	return true
}

// stopped says why nothing more may be started, if time is up or the run was cancelled.
func (r *run) stopped(ctx context.Context) error {
	if r.tick(); r.Used.Time >= r.Budget.Time {
		return r.over(r.Budget.Time.String(), "--max-time")
	}
	if ctx.Err() != nil {
		return fault.Errorf(fault.Cancelled, "The run was stopped.").WithHint("Its steps say what was done.")
	}
	return nil
}

// spent says why the model gets no further turn, if it does not.
func (r *run) spent() error {
	switch {
	case r.Repeats >= maxRepeats && r.unverified:
		return fault.Errorf(fault.CheckFailed, "The model claimed success, but gave no check that passed after its last change.").
			WithHint("Look at the site before you run the task again.")
	case r.Repeats >= maxRepeats:
		return fault.Errorf(fault.LimitExceeded, "The model took the same fruitless step %d times.", maxRepeats).
			WithHint("Give the task more detail, or use another model.")
	case r.Used.Steps >= r.Budget.Steps:
		return r.over(plural(r.Budget.Steps, "step"), "--max-steps")
	case r.Used.Calls >= r.Budget.Calls:
		return r.over(plural(r.Budget.Calls, "call"), "--max-calls")
	}
	return nil
}

func (r *run) over(budget, flag string) error {
	err := fault.Errorf(fault.LimitExceeded, "The run used up its budget of %s.", budget)
	if r.unverified {
		err.Message += " The model claimed success, but gave no check that passed after its last change."
	}
	return err.WithHint("Split the task, or give `tabrein run` a higher %s.", flag)
}

// step is one turn of the model, and the calls that it makes.
func (r *run) step(ctx context.Context) error {
	r.hear(r.steering())
	response, err := r.complete(ctx)
	if err != nil {
		return fault.AsError(err, fault.ProviderFailed)
	}
	r.Used.Steps++
	said := response.Message
	switch {
	case response.Stop == provider.StopRefused:
		return fault.Errorf(fault.ProviderFailed, "%s", strings.TrimSpace("The model refused the task. "+r.line(said.Text))).
			WithHint("Reword it, or use another model.")
	case response.Stop == provider.StopCutOff:
		// Even a call that looks whole may have lost the calls that belonged with it.
		r.History.tell(asideStart + "your reply was cut off at the output limit, and nothing in it was run. Reply with less.)")
		if r.repeat("cut off"); r.Repeats >= maxRepeats {
			r.Repeats = 0 // A resume with a higher limit must get its turn.
			return fault.Errorf(fault.ProviderFailed, "The model's reply was cut off %d times in a row.", maxRepeats).
				WithHint("Raise --max-output-tokens.")
		}
		return nil
	case len(said.Calls) > 0 || strings.TrimSpace(said.Text) != "":
		r.History = append(r.History, Entry{Message: said})
	}
	if len(said.Calls) == 0 {
		r.History.tell(asideStart + "nobody reads plain text. Call a tool: finish to end, or ask_user to ask.)")
		r.repeat("no call")
		return nil
	}
	r.notePlan(said.Text)
	return r.runCalls(ctx, said.Calls)
}

// outcome is what came of a call.
type outcome struct {
	// fingerprint is equal for a call that was repeated to no effect, and empty for one that had an effect.
	fingerprint string
	failed      bool
}

// runCalls stops at the first call that fails, asks or ends, and when the person has something to say.
func (r *run) runCalls(ctx context.Context, calls []provider.Call) (err error) {
	var fingerprints, heard []string
	why := "an earlier call failed, asked or finished."
	for _, call := range calls {
		if heard = r.steering(); len(heard) > 0 {
			why = "the person has sent a message."
			break
		}
		if ctx.Err() != nil || r.Used.Calls >= r.Budget.Calls {
			why = "the run was stopped, or its budget is used up."
			break
		}
		r.Used.Calls++
		var out outcome
		if out, err = r.call(ctx, call); err == nil {
			err = r.save()
		}
		fingerprints = append(fingerprints, out.fingerprint)
		if err != nil || out.failed || r.Question != nil || r.Ending != nil {
			break
		}
	}
	r.History = r.History.closed(notRun+why, notRun+why)
	if len(fingerprints) == 0 || slices.Contains(fingerprints, "") {
		r.Last, r.Repeats = "", 0
	} else if r.repeat(digest(fingerprints)); r.Repeats == maxRepeats-1 && r.Question == nil && r.Ending == nil {
		r.History.tell(asideStart + "that step had the same result as before. Try another way; the same once more ends the run.)")
	}
	r.hear(heard)
	return err
}

func (r *run) call(ctx context.Context, call provider.Call) (outcome, error) {
	switch call.Name {
	case askTool:
		return r.askUser(ctx, call), nil
	case finishTool:
		return r.finish(ctx, call), nil
	}
	return r.browse(ctx, call)
}

func (r *run) repeat(fingerprint string) {
	if fingerprint != r.Last {
		r.Last, r.Repeats = fingerprint, 0
	}
	r.Repeats++
}

func (r *run) steering() []string {
	if r.Steering == nil {
		return nil
	}
	return r.Steering()
}

func (r *run) hear(texts []string) {
	for _, text := range texts {
		r.steer(text)
	}
}

// notePlan keeps the model's first words, and later ones that it marks as a plan.
func (r *run) notePlan(text string) {
	text = strings.TrimSpace(r.Browser.Page(text))
	if marked := strings.HasPrefix(strings.ToLower(text), "plan:"); marked {
		text = strings.TrimSpace(text[len("plan:"):])
	} else if r.Plan != "" {
		return
	}
	if text = clip.Fit(text, maxPlanBytes); text != "" && text != r.Plan {
		if r.Plan = text; r.OnPlan != nil {
			r.OnPlan(text)
		}
	}
}

// record adds a call to the steps.
func (r *run) record(tool, summary string, failure *fault.Error) {
	step := Step{Step: r.Used.Steps, Tool: r.line(tool), Summary: r.line(summary), OK: failure == nil}
	if failure != nil {
		step.Outcome = r.line(string(failure.Code) + ": " + failure.Message)
	}
	if r.Steps = append(r.Steps, step); r.OnStep != nil {
		r.OnStep(step)
	}
}

// refuse answers a call with an error of the loop's own.
func (r *run) refuse(call provider.Call, err error) outcome {
	failure := fault.AsError(err, fault.InvalidArgument)
	r.History.answer(call, r.Browser.Error(failure).Error(), true)
	r.record(call.Name, "", failure)
	return outcome{fingerprint: digest(call.Name, failure.Message), failed: true}
}

// line redacts before it cuts, so that no secret is cut out of recognition.
func (r *run) line(text string) string { return Line(r.Browser.Page(text), maxLineBytes) }

func (r *run) result(err error) Result {
	result := Result{Status: Failed, Steps: append([]Step{}, r.Steps...), Usage: r.Usage}
	if r.Ending != nil {
		result.Answer = r.Ending.Answer
	}
	if failure := fault.AsError(err, fault.ActionFailed); failure != nil {
		result.Error = r.Browser.Error(failure)
	}
	switch {
	case err != nil:
	case r.Question != nil:
		result.Status, result.Question, result.Reconcile = NeedsInput, r.Question.Text, len(r.Pending) > 0
	case r.Ending.Success:
		result.Status = Done
	default:
		result.Error = fault.Errorf(fault.ActionFailed, "The model gave up on the task.").WithHint("Its answer says why.")
	}
	return result
}

// canonical makes arguments that differ only in spacing and order equal.
func canonical(arguments string) any {
	var value any
	if json.Unmarshal([]byte(arguments), &value) == nil {
		return value
	}
	return arguments
}
