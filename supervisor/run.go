package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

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
}

// Result is how a run ended.
type Result struct {
	// Status is done, failed or needs_input.
	Status string
	// Answer is a JSON string, or a value that fits Task.OutputSchema.
	Answer   json.RawMessage
	Question string
	// JSON is what `tabrein run --format json` prints, with the steps and the model's usage.
	JSON json.RawMessage
}

// Run has the provider's model carry out a task, in a session that ends with it. If the status is
// failed, the error is an *Error that says why.
func (s *Supervisor) Run(ctx context.Context, t Task) (Result, error) {
	state, err := agent.NewState(agent.Goal{
		Task: t.Goal, StartURL: t.StartURL, OutputSchema: t.OutputSchema, ApproveAll: t.ApproveAll,
		Budget: agent.Budget{Steps: t.MaxSteps, Calls: t.MaxCalls, Time: t.MaxTime},
	})
	session := "run-" + strings.ToLower(rand.Text()[:8])
	o := agent.Options{Browser: s.catalog.Pin(session), Ask: t.Ask}
	if err == nil {
		o.Model, err = s.catalog.Model()
	}
	if err != nil {
		return Result{Status: agent.Failed}, public(err)
	}
	if t.Check != nil {
		o.Check = func(ctx context.Context, answer json.RawMessage) error { return t.Check(ctx, session, answer) }
	}
	defer o.Browser.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.catalog.Life(), cancel)()

	ended := agent.Run(ctx, o, state)
	result := Result{Status: ended.Status, Answer: ended.Answer, Question: ended.Question}
	if result.JSON, err = json.Marshal(ended); ended.Error != nil {
		return result, public(ended.Error)
	}
	return result, err
}
