// Package agent runs a task: a model plans, and this loop holds it to one session, its budgets and a
// person's approvals. It must never reach a browser but through the catalog, run a call twice, or take
// a model's or a page's word for a person's.
package agent

import (
	"context"
	"encoding/json"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// Model answers one request. A *provider.Client is one.
type Model interface {
	Complete(context.Context, provider.Request) (provider.Response, error)
}

// Options connect a run to its surroundings. Only Browser and Model are required.
type Options struct {
	Browser catalog.Pinned
	Model   Model
	// Earlier is the chat that the task continues.
	Earlier History
	// CurrentTab starts in the user's current tab of an attached browser.
	CurrentTab bool

	// Save is called before each mutation, which waits for it, and after each call. An error ends the run.
	Save func(*State) error
	// Checkpoint is the file that Save writes. With it the state follows the session's storage.
	Checkpoint string

	// Ask puts a question to the person. Without it, or if it fails, the run ends as NeedsInput.
	Ask func(ctx context.Context, question string) (string, error)
	// AskAboutWrite, unless nil, takes the place of Ask for a write that the operator's mode holds, because a model may be
	// the one who answers Ask. The context of either ends if that write is answered elsewhere, or dropped.
	AskAboutWrite func(ctx context.Context, question, writeID string) (string, error)
	// Steering returns what the person has said unasked since it was last called.
	Steering func() []string
	// Check must also agree before the run counts as a success. The model is told its error.
	Check func(ctx context.Context, answer json.RawMessage) error

	OnPlan func(plan string)
	OnStep func(Step)
}

// The statuses of a Result.
const (
	Done       = "done"
	Failed     = "failed"
	NeedsInput = "needs_input"
)

// Result is how a run ended, or why it paused. Its text is redacted.
type Result struct {
	Status   string          `json:"status"`
	Answer   json.RawMessage `json:"answer,omitempty"`
	Question string          `json:"question,omitempty"`
	// Reconcile says that the question is about a mutation of unknown outcome.
	Reconcile bool           `json:"reconcile,omitempty"`
	Error     *fault.Error   `json:"error,omitempty"`
	Steps     []Step         `json:"steps"`
	Usage     provider.Usage `json:"model_usage"`
}

// Step is one call that the model made, on one line and without the values that it typed.
type Step struct {
	// Step counts the model's turns. A turn may hold several calls.
	Step    int    `json:"step"`
	Tool    string `json:"tool"`
	Summary string `json:"summary,omitempty"`
	OK      bool   `json:"ok"`
	// Outcome is the error, if there was one.
	Outcome string `json:"outcome,omitempty"`
}

func (s Step) String() string {
	line := s.Tool
	if s.Summary != "" {
		line += ": " + s.Summary
	}
	if s.Outcome != "" {
		line += " → " + s.Outcome
	}
	return line
}

// AnswerText is an answer as a person reads it: a string bare, any other value as JSON.
func AnswerText(answer json.RawMessage) string {
	var text string
	if json.Unmarshal(answer, &text) != nil {
		return string(answer)
	}
	return text
}
