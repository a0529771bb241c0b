package batch

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session/audit"
)

const (
	// modelTimeout bounds one request to compose or choose, with its retries.
	modelTimeout = time.Minute
	// maxComposedBytes is at most the characters that a fill may be given, and maxEchoedBytes what
	// its result repeats of them.
	maxComposedBytes = 100_000
	maxEchoedBytes   = 4000
)

// Compose has a model write a value for a field. What it is given is fit to leave the session.
type Compose func(ctx context.Context, instruction string, field protocol.ComposeField) (string, error)

// Choose has a model pick a candidate. It returns an index, or -1 if none fits, and a confidence from 0 to 1.
type Choose func(context.Context, Question) (index int, confidence float64, err error)

// Question asks which candidate the target means, and holds no field's value.
type Question struct {
	Action, Target, Page string
	Candidates           []string
}

// mayChoose leaves out a credential's fill: only the caller's own words say where that goes.
func (run *running) mayChoose(action protocol.Action) bool {
	return run.Choose != nil && action.Target != "" && action.Credential == "" && !action.Is(protocol.OnlyWaits)
}

// enterModel admits a step's one callback of the kind, if the step may make it and its page may be read.
func (r *Runner) enterModel(
	from protocol.PageContext, op string, may func(*running, protocol.Action) bool,
) (*running, protocol.Action, error) {
	run, action, asked, err := r.enterStep(from.Step, op)
	switch {
	case err != nil:
	case asked > 0 || !may(run, action) || len(from.Frames) == 0:
		err = r.refuseCallback(op)
	default:
		err = r.Screen.Callback(from.URL, from.Frames...)
	}
	return run, action, err
}

// consult makes a request of a model, whose time no other limit counts.
func (r *Runner) consult(run *running, op string, request func(context.Context) error) error {
	defer run.watch.Stop()()
	ctx, cancel := context.WithTimeout(run.ctx, modelTimeout)
	defer cancel()
	err := request(ctx)
	if err != nil && ctx.Err() != nil && run.ctx.Err() == nil {
		err = fault.Errorf(fault.ProviderFailed, "The model did not answer within %s.", modelTimeout).
			WithHint("Try again, or do this step without a model.")
	}
	r.Audit.Note(op, audit.Outcome(err), "")
	return err
}

func (r *Runner) compose(_ context.Context, field protocol.ComposeField) (value string, _ error) {
	composes := func(_ *running, a protocol.Action) bool { return a.Compose != "" }
	run, action, err := r.enterModel(field.PageContext, protocol.HostCompose.Name, composes)
	if err != nil {
		return "", err
	}
	err = r.consult(run, protocol.HostCompose.Name, func(ctx context.Context) (err error) {
		value, err = run.compose(ctx, r.Vault.Redact(action.Compose), protocol.ComposeField{
			Field: r.Screen.Text(field.Field), PageText: r.Screen.TextWithin(field.PageText, 3*protocol.MaxPageText),
			MaxLength: field.MaxLength, Multiline: field.Multiline,
		})
		return err
	})
	if err == nil && len(value) > maxComposedBytes {
		err = fault.Errorf(fault.ProviderFailed, "The model wrote more than %d bytes.", maxComposedBytes).WithHint("Ask for something shorter.")
	}
	if err == nil && r.Vault.RefuseMarkers(value) != nil {
		err = fault.Errorf(fault.ProviderFailed, "The model wrote the marker of a hidden value.").
			WithHint("Tell it to leave that out, or give a value.")
	}
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	replay := &run.steps[field.Step].replay
	replay.Compose, replay.Value = "", &value
	return value, nil
}

func (r *Runner) choose(_ context.Context, among protocol.Candidates) (protocol.Answer, error) {
	run, action, err := r.enterModel(among.PageContext, protocol.HostChoose.Name, (*running).mayChoose)
	if err != nil {
		return protocol.Answer{}, err
	}
	// What follows an address's path may hold the values of a form.
	address := among.URL[:strings.IndexAny(among.URL+"?", "?#")]
	page := r.Screen.Text(among.Title) + " | " + r.Screen.Text(address)
	request := Question{Action: action.Type, Target: r.Vault.Redact(action.Target), Page: page}
	for _, candidate := range among.Controls[:min(len(among.Controls), protocol.MaxCandidates)] {
		request.Candidates = append(request.Candidates, r.Screen.Text(candidate.Control))
	}
	var index int
	var choice protocol.Choice
	err = r.consult(run, protocol.HostChoose.Name, func(ctx context.Context) (err error) {
		index, choice.Confidence, err = run.Choose(ctx, request)
		return err
	})
	switch {
	case fault.HasCode(err, fault.Cancelled):
		return protocol.Answer{}, err
	case err != nil:
		return protocol.Answer{Doubt: "The chooser failed: " + fault.AsError(err, fault.ProviderFailed).Message}, nil
	case index < 0:
		return protocol.Answer{Doubt: "The chooser saw no control that fits."}, nil
	}
	choice.Ref, choice.Control = r.Screen.Text(among.Controls[index].Ref), request.Candidates[index]
	if choice.Confidence < run.MinConfidence {
		return protocol.Answer{Doubt: fmt.Sprintf("The chooser's best guess is %s, below min_confidence %g.", choice, run.MinConfidence)}, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	run.steps[among.Step].choice = &choice
	return protocol.Answer{Ref: choice.Ref}, nil
}

// tellModelsPart says in each step's result what a model wrote or chose for it, by our own account.
func (r *Runner) tellModelsPart(run *running, steps []protocol.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range steps {
		steps[i].Chosen, steps[i].Composed = run.steps[i].choice, ""
		if value := run.steps[i].replay.Value; run.Args.Actions[i].Compose != "" && value != nil && steps[i].Mutation != protocol.MutationNone {
			steps[i].Composed = r.Screen.TextWithin(*value, maxEchoedBytes)
		}
	}
}
