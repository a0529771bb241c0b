// Package agent runs a task: a model plans, and this loop holds it to one session, its budgets and a
// person's approvals. It must never reach a browser but through the catalog, run a call twice, or take
// a model's or a page's word for a person's.
package agent

import (
	"context"
	"encoding/json"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// Browser is the catalog, pinned to one session. The catalog implements it, and imports this package.
type Browser interface {
	// Tools are what a model may call, which is less after a secret. None of them takes a session.
	Tools(afterSecret bool) []provider.Tool
	// Call runs one of Tools. before must agree to each input that may change something.
	Call(ctx context.Context, name string, args []byte, before func(context.Context, protocol.Mutation) error) Reply
	// Open starts the session, or goes on in it.
	Open(ctx context.Context, o Opening) Reply
	Close()
	// Actions reads the arguments of tab_act as Call will. It returns nil for ones that Call refuses.
	Actions(args []byte) []protocol.Action
	// Learn hides from now on the secrets that these arguments of tab_act hold or fill, and reports whether they fill any.
	Learn(args []byte) bool
	// Stakes are those of a click on the target, or with none those of the whole page. It sends nothing.
	Stakes(ctx context.Context, target string) (protocol.Stakes, error)
	// Storage and Recording are the session, less its tabs, in the catalog's own formats.
	Storage(ctx context.Context) (json.RawMessage, error)
	Recording() json.RawMessage
	RestoreRecording(json.RawMessage) error
	// Reach tells a model of the operator's origins and credentials.
	Reach() string
	// Redact and RedactJSON hide secrets and strip control characters.
	Redact(text string) string
	RedactError(err error) *fault.Error
	RedactJSON(raw []byte) []byte
	// HideSecrets changes nothing else in JSON that is to be stored.
	HideSecrets(raw []byte) []byte
}

// Opening says how a session begins. An empty URL keeps an open session's page.
type Opening struct {
	URL        string
	CurrentTab bool
	Storage    json.RawMessage
}

// Reply is a tool's released answer, in both of its forms.
type Reply struct {
	Text   string
	JSON   []byte
	Images []provider.Image
}

// Model answers one request. A *provider.Client is one.
type Model interface {
	Complete(context.Context, provider.Request) (provider.Response, error)
}

// Options connect a run to its surroundings. Only Browser and Model are required.
type Options struct {
	Browser Browser
	Model   Model
	// Earlier is the chat that the task continues.
	Earlier []provider.Message
	// CurrentTab starts in the user's current tab of an attached browser.
	CurrentTab bool

	// Save is called before each mutation, which waits for it, and after each call. An error ends the run.
	Save func(*State) error
	// Checkpoint is the file that Save writes. With it the state follows the session's storage.
	Checkpoint string

	// Ask puts a question to the person. Without it, or if it fails, the run ends as NeedsInput.
	Ask func(ctx context.Context, question string) (string, error)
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
