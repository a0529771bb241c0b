package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
	"github.com/tabrein/tabrein/supervisor/internal/structured"
)

// The loop's own tools.
const (
	askTool    = "ask_user"
	finishTool = "finish"
)

const (
	maxQuestionBytes = 4000
	maxAnswerBytes   = 256 << 10
)

type askArgs struct {
	Question string `json:"question" required:"true" min:"1"`
	Target   string `json:"target" max:"200" doc:"The control that a yes lets you click, once"`
}

type finishArgs struct {
	Success bool     `json:"success" required:"true"`
	Answer  anyValue `json:"answer" required:"true"`
}

// anyValue is advertised as a string, which every provider takes, and accepts any JSON value.
type anyValue struct{ raw json.RawMessage }

func (anyValue) SchemaType() string { return "string" }

func (v *anyValue) UnmarshalJSON(raw []byte) error {
	if len(raw) > maxAnswerBytes {
		return fault.Errorf(fault.LimitExceeded, "It is over %d KiB.", maxAnswerBytes>>10).WithHint("Shorten it.")
	}
	v.raw = raw
	return nil
}

func ownTools() []provider.Tool {
	return []provider.Tool{
		{Name: askTool, Description: "Ask the person, and wait for the answer.", Schema: schema.Of(reflect.TypeFor[askArgs]())},
		{Name: finishTool, Description: "End the task with its answer, or with why it cannot be done.",
			Schema: schema.Of(reflect.TypeFor[finishArgs]())},
	}
}

func (r *run) askUser(ctx context.Context, call provider.Call) outcome {
	var in askArgs
	if err := schema.Decode([]byte(call.Arguments), &in); err != nil {
		return r.refuse(call, err)
	}
	r.Question = &question{Text: Line(r.Browser.Page(in.Question), maxQuestionBytes)}
	if in.Target != "" {
		r.offer(ctx, in.Target)
	}
	r.History.answer(call, "The person was asked. The answer follows.", false)
	r.record(askTool, in.Question, nil)
	return outcome{}
}

// offer lets a yes to the model's question approve a click on the target, if the page has that control now.
func (r *run) offer(ctx context.Context, target string) {
	stakes, err := r.Browser.Stakes(ctx, target)
	if err != nil {
		return
	}
	target, url := r.Browser.Page(target), r.activeTab().URL
	r.Question.Grants = &approval{Key: targetKey(target, url), Name: target, Early: true, Stakes: stakes}
	// The question is the model's, so what a yes would mean is said in our own words.
	r.Question.Text += fmt.Sprintf("\nA yes lets it click %q on %s, once.%s", target, r.line(url), shown(stakes))
}

func (r *run) finish(ctx context.Context, call provider.Call) outcome {
	var in finishArgs
	if err := schema.Decode([]byte(call.Arguments), &in); err != nil {
		return r.refuse(call, err)
	}
	if r.finishing = in.Success; r.unaskedWrite(ctx) != "" {
		return r.refuse(call, fault.Errorf(fault.WriteHeld, "The page has made a request that the person must be asked about first.").
			WithHint("They are asked now. Then check the result, and finish again."))
	}
	answer := r.Browser.Answer(in.Answer.raw)
	if in.Success {
		if r.unverified = !r.Checked; r.unverified {
			return r.refuse(call, fault.Errorf(fault.CheckFailed, "Success needs a check that passed after the last change to the page.").
				WithHint("Call tab_verify on the result that the task asked for, then finish again."))
		}
		var err error
		if answer, err = fitted(r.OutputSchema, answer); err != nil {
			return r.refuse(call, err)
		}
		// A string may have hidden a secret or a control character behind a second layer of escapes.
		if answer = r.Browser.Answer(answer); r.Check != nil {
			if err := r.Check(ctx, answer); err != nil {
				return r.refuse(call, fault.Errorf(fault.CheckFailed, "The caller's own check failed: %s", r.line(err.Error())).
					WithHint("Put that right and finish again, or finish with success false."))
			}
		}
	}
	r.Ending = &ending{Success: in.Success, Answer: answer}
	r.History.answer(call, "Finished.", false)
	r.record(finishTool, "", nil)
	return outcome{}
}

// compileSchema returns nil for no schema.
func compileSchema(raw json.RawMessage) (*structured.Schema, error) {
	if raw == nil {
		return nil, nil
	}
	compiled, err := structured.Compile(raw)
	if failure := fault.AsError(err, fault.InvalidArgument); failure != nil {
		return nil, failure.WithMessage("The output %s", failure.Message)
	}
	return compiled, nil
}

// fitted returns the answer as a value that fits the schema: the JSON in a string, or else itself.
func fitted(outputSchema, answer json.RawMessage) (json.RawMessage, error) {
	compiled, err := compileSchema(outputSchema)
	if compiled == nil {
		return answer, err
	}
	var inner error
	if text := []byte(AnswerText(answer)); json.Valid(text) {
		if inner = compiled.Check(text); inner == nil {
			return text, nil
		}
	}
	if err = compiled.Check(answer); err != nil {
		return nil, fault.AsError(cmp.Or(inner, err), fault.SchemaMismatch).WithHint("Finish again, with an answer that is JSON and fits.")
	}
	return answer, nil
}
