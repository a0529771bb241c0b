package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// Provider is a model service. Its other settings can be given in Options.ConfigFile instead.
type Provider struct {
	// Kind is openai-compatible, which is the default, anthropic, ollama or codex.
	Kind, Model, Endpoint string
	// APIKeyEnv is the variable that holds the key. Empty means TABREIN_API_KEY.
	APIKeyEnv string
}

func (p Provider) settings() (*config.Provider, error) {
	settings := &config.Provider{Kind: cmp.Or(p.Kind, provider.OpenAICompatible), Model: p.Model, Endpoint: p.Endpoint}
	if p.APIKeyEnv == "" {
		return settings, nil
	}
	settings.APIKey = &credential.Credential{Env: p.APIKeyEnv, Secret: true}
	return settings, credential.CheckVariable(p.APIKeyEnv)
}

// Task is a goal for Run. Its fields mean what the flags of `tabrein run` mean.
type Task struct {
	Goal, StartURL string
	OutputSchema   json.RawMessage
	// Zero budgets are 30 steps, 100 calls and 5 minutes.
	MaxSteps, MaxCalls int
	MaxTime            time.Duration
	// ApproveAll lets actions that are hard to undo through without a question.
	ApproveAll bool
	// Ask puts a question to a person. Without it, or if it fails, Run ends with the status needs_input.
	Ask func(ctx context.Context, question string) (answer string, err error)
	// Check must agree too before the run is done. It may Call tools on the run's session. The model
	// is told its error, and may try again.
	Check func(ctx context.Context, sessionID string, answer json.RawMessage) error

	// Checkpoint is a file to keep the run in. It holds the session's cookies.
	Checkpoint string
	// Resume goes on with the run in Checkpoint, within both its settings and the supervisor's. A zero field
	// keeps what the run had, but ApproveAll, Ask and Check must be given again.
	Resume bool
	// Answer is for a resumed run: the answer to its question, or else a further instruction.
	Answer string
	// Reconciled is for a resumed run: what a person found out about an action of unknown outcome.
	Reconciled string
}

// Result is how a run ended.
type Result struct {
	// Status is done, failed or needs_input.
	Status string
	// Answer is a JSON string, or a value that fits Task.OutputSchema.
	Answer   json.RawMessage
	Question string
	// Reconcile says that the question is about an action of unknown outcome, and needs Task.Reconciled.
	Reconcile bool
	// JSON is what `tabrein run --format json` prints, with the steps and the model's usage.
	JSON json.RawMessage
}

// Run has the provider's model carry out a task, in a session that ends with it. If the status is
// failed, the error is an *Error that says why.
func (s *Supervisor) Run(ctx context.Context, t Task) (Result, error) {
	r := &run{Task: t, catalog: s.catalog}
	defer r.close()
	if err := r.prepare(); err != nil {
		return Result{Status: agent.Failed}, public(err)
	}
	model, err := r.catalog.Model()
	if err != nil {
		return Result{Status: agent.Failed}, public(err)
	}
	session := "run-" + strings.ToLower(rand.Text()[:8])
	o := agent.Options{Browser: r.catalog.Pin(session), Model: model, Ask: t.Ask}
	if t.Check != nil {
		o.Check = func(ctx context.Context, answer json.RawMessage) error { return t.Check(ctx, session, answer) }
	}
	if r.file != nil {
		terms := agent.TermsOf(r.catalog.Settings())
		o.Checkpoint, o.Save = r.file.Path, func(state *agent.State) error { return r.file.Save(state, terms, r.catalog.Filter()) }
	}
	if r.forked {
		s.resumed.Store(session, r.catalog)
		defer s.resumed.Delete(session)
	}
	defer o.Browser.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.catalog.Life(), cancel)()

	ended := agent.Run(ctx, o, r.state)
	result := Result{Status: ended.Status, Answer: ended.Answer, Question: ended.Question, Reconcile: ended.Reconcile}
	if result.JSON, err = json.Marshal(ended); ended.Error != nil {
		return result, public(ended.Error)
	}
	return result, err
}

// run is one call of Run.
type run struct {
	Task
	catalog *catalog.Catalog
	forked  bool
	file    *agent.Checkpoint // nil without one
	state   *agent.State
}

func (r *run) close() {
	if r.forked {
		_ = r.catalog.Close() // Its one session has been closed.
	}
	if r.file != nil {
		r.file.Close()
	}
}

// prepare takes the checkpoint, if there is one, and finds the state to begin or go on with.
func (r *run) prepare() (err error) {
	goal := agent.Goal{
		Task: r.Goal, StartURL: r.StartURL, OutputSchema: r.OutputSchema, ApproveAll: r.ApproveAll, HasCheck: r.Check != nil,
		Budget: agent.Budget{Steps: r.MaxSteps, Calls: r.MaxCalls, Time: r.MaxTime},
	}
	switch {
	case r.Resume && r.Checkpoint == "":
		return fault.Errorf(fault.InvalidArgument, "There is nothing to resume.").WithHint("Set Task.Checkpoint.")
	case r.Resume:
		return r.resume(goal)
	case r.Answer+r.Reconciled != "":
		return fault.Errorf(fault.InvalidArgument, "Answer and Reconciled are for a run that has begun.").WithHint("Set Task.Resume too.")
	}
	if r.state, err = agent.NewState(goal); err != nil || r.Checkpoint == "" {
		return err
	}
	if r.file, err = agent.OpenCheckpoint(r.Checkpoint); err != nil {
		return err
	}
	return r.file.Vacant()
}

func (r *run) resume(asked agent.Goal) (err error) {
	for name, text := range map[string]string{"Answer": r.Answer, "Reconciled": r.Reconciled} {
		if err := agent.CheckText(name, text); text != "" && err != nil {
			return err
		}
	}
	if r.file, err = agent.OpenCheckpoint(r.Checkpoint); err != nil {
		return err
	}
	var terms agent.Terms
	if r.state, terms, err = r.file.Load(); err != nil {
		return err
	}
	// A supervisor serves many runs, so what it allows beyond this one's terms is left out, and not refused.
	settings := r.catalog.Settings()
	set := map[string]bool{
		"provider": settings.Provider != nil, "approve": true, "start-url": r.StartURL != "", "output-schema": r.OutputSchema != nil,
		"max-steps": r.MaxSteps != 0, "max-calls": r.MaxCalls != 0, "max-time": r.MaxTime != 0,
	}
	given := func(flag string) bool { return set[flag] }
	if settings, err = terms.Bind(settings, given); err != nil {
		return err
	}
	if err := r.state.Amend(asked, given, r.Answer, r.Reconciled); err != nil {
		return err
	}
	own, err := r.catalog.Fork(settings)
	if err == nil {
		r.catalog, r.forked = own, true
	}
	return err
}
