package session

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	// modelTimeout bounds one request to compose or choose, with its retries.
	modelTimeout = time.Minute
	// maxComposedBytes is at most the characters that a fill may be given, and maxEchoedBytes what
	// its result repeats of them.
	maxComposedBytes = 100_000
	maxEchoedBytes   = 4000
)

// models are a session's clients, each made at its first use and then kept: a client remembers
// what Codex has to turn off, and which form of an API the service takes.
type models struct {
	composer func() (*provider.Client, error)
	chooser  func() (provider.Chooser, error)
}

func (p *Pool) newModels() models {
	return models{
		composer: sync.OnceValues(func() (*provider.Client, error) { return provider.New(*p.settings.Provider, p.vault) }),
		chooser: sync.OnceValues(func() (provider.Chooser, error) {
			return provider.NewChooser(*p.settings.Chooser, p.settings.Provider, p.vault)
		}),
	}
}

// composer returns the client that writes values, if it could be asked now.
func (s *Session) composer() (*provider.Client, error) {
	if s.pool.settings.Provider == nil {
		return nil, fault.Errorf(fault.InvalidArgument, "compose needs a model, and no provider is configured.").WithHint("Give a value; the operator can pass --provider and --model.")
	}
	client, err := s.models.composer()
	if err != nil {
		return nil, err
	}
	return client, client.Ready()
}

// mayChoose leaves out a credential's fill: only the caller's own words say where that goes.
func (s *Session) mayChoose(action protocol.Action) bool {
	return s.pool.settings.Chooser != nil && action.Target != "" && action.Credential == "" && !action.Is(protocol.OnlyWaits)
}

// enterModel admits a step's one callback of the kind, if the step may make it and its page may be read.
func (s *Session) enterModel(from protocol.Showing, op string, may func(protocol.Action) bool) (*running, protocol.Action, error) {
	run, action, asked, err := s.enterStep(from.Step, op)
	switch {
	case err != nil:
	case asked > 0 || !may(action) || len(from.Frames) == 0:
		err = s.refuseCallback(op)
	default:
		err = s.mayTell(from.URL, from.Frames...)
	}
	return run, action, err
}

// consult makes a request of a model, whose time no other limit counts.
func (s *Session) consult(run *running, op string, request func(context.Context) error) error {
	defer run.watch.Stop()()
	ctx, cancel := context.WithTimeout(run.ctx, modelTimeout)
	defer cancel()
	err := request(ctx)
	if err != nil && ctx.Err() != nil && run.ctx.Err() == nil {
		err = fault.Errorf(fault.ProviderFailed, "The model did not answer within %s.", modelTimeout).WithHint("Try again, or do this step without a model.")
	}
	s.note(op, outcome(err), "")
	return err
}

func (s *Session) compose(_ context.Context, field protocol.ComposeField) (value string, _ error) {
	run, action, err := s.enterModel(field.Showing, protocol.HostCompose.Name, func(a protocol.Action) bool { return a.Compose != "" })
	if err != nil {
		return "", err
	}
	err = s.consult(run, protocol.HostCompose.Name, func(ctx context.Context) (err error) {
		value, _, err = run.composer.Compose(ctx, provider.ComposeRequest{
			Instruction: s.pool.vault.Redact(action.Compose), Field: s.told(field.Field), PageText: s.toldWithin(field.PageText, 3*protocol.MaxPageText),
			MaxLength: field.MaxLength, Multiline: field.Multiline,
		})
		return err
	})
	if err == nil && len(value) > maxComposedBytes {
		err = fault.Errorf(fault.ProviderFailed, "The model wrote more than %d bytes.", maxComposedBytes).WithHint("Ask for something shorter.")
	}
	if err == nil && s.pool.vault.RefuseMarkers(value) != nil {
		err = fault.Errorf(fault.ProviderFailed, "The model wrote the marker of a hidden value.").WithHint("Tell it to leave that out, or give a value.")
	}
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	run.replays[field.Step].Compose, run.replays[field.Step].Value = "", &value
	return value, nil
}

func (s *Session) choose(_ context.Context, among protocol.Candidates) (protocol.Answer, error) {
	run, action, err := s.enterModel(among.Showing, protocol.HostChoose.Name, s.mayChoose)
	if err != nil {
		return protocol.Answer{}, err
	}
	// What follows an address's path may hold the values of a form.
	address := among.URL[:strings.IndexAny(among.URL+"?", "?#")]
	request := provider.ChooseRequest{Action: action.Type, Target: s.pool.vault.Redact(action.Target), Page: s.told(among.Title) + " | " + s.told(address)}
	for _, candidate := range among.Controls[:min(len(among.Controls), protocol.MaxCandidates)] {
		request.Candidates = append(request.Candidates, s.told(candidate.Control))
	}
	var picked provider.Choice
	err = s.consult(run, protocol.HostChoose.Name, func(ctx context.Context) error {
		chooser, err := s.models.chooser()
		if err == nil {
			picked, err = chooser.Choose(ctx, request)
		}
		return err
	})
	switch {
	case fault.HasCode(err, fault.Cancelled):
		return protocol.Answer{}, err
	case err != nil:
		return protocol.Answer{Doubt: "The chooser failed: " + fault.AsError(err, fault.ProviderFailed).Message}, nil
	case picked.Index < 0:
		return protocol.Answer{Doubt: "The chooser saw no control that fits."}, nil
	}
	choice := protocol.Choice{Candidate: protocol.Candidate{Ref: s.told(among.Controls[picked.Index].Ref), Control: request.Candidates[picked.Index]}, Confidence: picked.Confidence}
	if choice.Confidence < run.minConfidence {
		return protocol.Answer{Doubt: fmt.Sprintf("The chooser's best guess is %s, below min_confidence %g.", choice, run.minConfidence)}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	run.choices[among.Step] = &choice
	return protocol.Answer{Ref: choice.Ref}, nil
}

// tellModelsPart says in each step's result what a model wrote or chose for it, by our own account.
func (s *Session) tellModelsPart(run *running, steps []protocol.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range steps {
		steps[i].Chosen, steps[i].Composed = run.choices[i], ""
		if value := run.replays[i].Value; run.actions[i].Compose != "" && value != nil && steps[i].Mutation != protocol.MutationNone {
			steps[i].Composed = s.toldWithin(*value, maxEchoedBytes)
		}
	}
}
