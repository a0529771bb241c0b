package tools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type evaluateArgs struct {
	onPage
	protocol.EvaluateArgs
}

// Evaluate is tab_evaluate.
var Evaluate = Define(Spec{
	Name: "tab_evaluate", Effect: Mutates, Announces: true, RunsJavaScript: true,
	Summary:    "Run JavaScript in the page; awaits promises. With ref, give a function: el => el.value.",
	See:        []string{"#debugging"},
	Positional: []string{"expression..."},
	Shell:      Help{Usage: "[@REF] JAVASCRIPT|-", Examples: []string{"evaluate document.title", "evaluate @12 'el => el.value'"}},
}, func(ctx context.Context, s *session.Session, in evaluateArgs) (evaluateResult, error) {
	if err := s.Vault().RefuseMarkers(in.Expression); err != nil {
		return evaluateResult{}, err
	}
	if beforeMutation(ctx) != nil {
		if err := s.Exposure().MayRunScript(ctx); err != nil {
			return evaluateResult{}, err
		}
		if err := announce(ctx, s, protocol.MutationOfEvaluate); err != nil {
			return evaluateResult{}, err
		}
	}
	// Only now: a script that was declined has not run, and an answer may have taken long.
	if err := s.Exposure().BeginScript(ctx); err != nil {
		return evaluateResult{}, err
	}
	got, failure := session.AskWithin(ctx, s, protocol.OpEvaluate, in.EvaluateArgs, timeout(in.TimeoutMS, s.Timeout()))
	companionOf(s).Script(in.EvaluateArgs, failure != nil)
	if failure != nil && !fault.HasCode(failure, fault.ScriptFailed) {
		return evaluateResult{}, failure
	}
	scrub, err := scrubberFor(ctx, s)
	if err != nil {
		return evaluateResult{}, fault.AsError(err, fault.ActionFailed).WithHint("The script has run. Look at the page before you repeat it.")
	}
	if thrown := fault.AsError(failure, fault.ScriptFailed); thrown != nil {
		message := (&Writer{filter: s.Filter()}).clip(scrub.text(thrown.Message), maxMessageBytes)
		return evaluateResult{}, &fault.Error{Code: thrown.Code, Message: message, Hint: thrown.Hint}
	}
	if got.Value == "" {
		return evaluateResult{Value: jsontext.Value("null"), Undefined: true}, nil
	}
	return evaluateResult{Value: scrub.json([]byte(got.Value)), Truncated: got.Truncated}, nil
})

type evaluateResult struct {
	Value     jsontext.Value `json:"value"`
	Undefined bool           `json:"undefined,omitempty"`
	Truncated bool           `json:"truncated"`
}

func (r evaluateResult) Render(w *Writer) {
	if r.Undefined {
		w.Line("undefined")
		return
	}
	w.Line("%s", clip.Bytes(escapeLookalikes(w.filter.Own(string(r.Value))), maxDebugBytes))
	if r.Truncated {
		w.Line("… the value was cut; return less of it")
	}
}
