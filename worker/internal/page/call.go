package page

import (
	"context"
	"errors"
	"strings"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// RetryableError marks a failure that changed nothing, and that waiting may cure.
type RetryableError struct{ Reason *fault.Error }

func (e RetryableError) Error() string { return e.Reason.Error() }
func (e RetryableError) Unwrap() error { return e.Reason }

// Retryable marks the failure.
func Retryable(reason *fault.Error) error { return RetryableError{reason} }

// entry runs one function of the bundle. Its name and argument travel as data.
const entry = `(...call) => globalThis.tabrein?.serve(...call)`

// callFunction stands in for cdproto's command, whose arguments lose an empty string or list.
var callFunction = cdproto.Command[callParams, runtime.CallFunctionOnResult]{Method: runtime.CommandCallFunctionOn}

type callParams struct {
	Function     string         `json:"functionDeclaration"`
	Arguments    []callArgument `json:"arguments"`
	Context      string         `json:"uniqueContextId"`
	AwaitPromise bool           `json:"awaitPromise"`
	ObjectGroup  string         `json:"objectGroup"`
}

type callArgument struct {
	Value    jsonv2.Value           `json:"value,omitzero"`
	ObjectID runtime.RemoteObjectID `json:"objectId,omitzero"`
}

// Problem is a failure as a page script reports it.
type Problem struct {
	fault.Error `json:",inline"`
	Retryable   bool `json:"retryable"`
}

// Err returns the problem as an error.
func (p *Problem) Err() error {
	if p.Retryable {
		return Retryable(&p.Error)
	}
	return &p.Error
}

// Running is a call whose answer has not been read.
type Running[R any] struct {
	doc     *Document
	pending *cdp.Pending[runtime.CallFunctionOnResult]
	err     error
}

// Start sends a call. Calls that may give out refs must not overlap.
func Start[R any](d *Document, call inject.Call[R]) Running[R] {
	b := d.Frame.tab.browser
	next := locked(b, func() int {
		b.read[d.Frame.id] = true
		return b.refs.next
	})
	return start[R](d, entry, append([]any{call.Name, next, d.lastRef}, call.Args...))
}

func start[R any](d *Document, function string, args []any) Running[R] {
	var arguments []callArgument
	for _, arg := range args {
		if node, ok := arg.(inject.Node); ok {
			arguments = append(arguments, callArgument{ObjectID: node.ID}) // With no ID it is undefined.
			continue
		}
		raw, err := cdp.Marshal(arg)
		if err != nil {
			return Running[R]{err: err}
		}
		arguments = append(arguments, callArgument{Value: raw})
	}
	return Running[R]{doc: d, pending: cdp.Start(d.Session, callFunction, callParams{
		Function: function, Arguments: arguments, Context: d.unique, AwaitPromise: true, ObjectGroup: world,
	})}
}

// Pending is a call whose answer is not read.
type Pending struct{ running Running[any] }

// Send sends one. It reads nothing from the document, and leaves its refs alone.
func Send[R any](d *Document, call inject.Call[R]) Pending {
	return Pending{start[any](d, "(name, ...args) => { tabrein[name](...args) }", append([]any{call.Name}, call.Args...))}
}

// Succeeded waits for the function to have run, and reports whether it has.
func (p Pending) Succeeded(ctx context.Context) bool {
	if p.running.err != nil {
		return false
	}
	reply, err := p.running.pending.Wait(ctx)
	return err == nil && reply.ExceptionDetails == nil
}

var errNoBundle = errors.New("the page scripts are not loaded")

// Wait returns the function's result.
func (r Running[R]) Wait(ctx context.Context) (R, error) {
	var result R
	if r.err != nil {
		return result, r.err
	}
	reply, err := r.pending.Wait(ctx)
	switch {
	case err != nil:
		return result, asGone(err)
	case reply.ExceptionDetails != nil:
		return result, scriptFault(reply.ExceptionDetails)
	case reply.Result.Subtype == "node":
		if object, ok := any(&result).(*inject.Node); ok {
			object.ID = reply.Result.ObjectID
		}
		return result, nil
	case reply.Result.Type != "string":
		return result, errNoBundle
	}
	var text string
	if err := cdp.Unmarshal(reply.Result.Value, &text); err != nil {
		return result, err
	}
	return decodeAnswer[R](r.doc, text)
}

// envelope is an answer or a notice. Next is the first ref that is free.
type envelope[R any] struct {
	Value   R        `json:"value"`
	Problem *Problem `json:"problem"`
	Next    int      `json:"next"`
}

func decodeAnswer[R any](d *Document, text string) (R, error) {
	var answer envelope[R]
	if err := cdp.Unmarshal(jsonv2.Value(text), &answer); err != nil {
		return answer.Value, err
	}
	d.gaveRefsUpTo(answer.Next)
	if answer.Problem != nil {
		return answer.Value, answer.Problem.Err()
	}
	return answer.Value, nil
}

// Call runs a function of the bundle in the document, and returns its result.
func Call[R any](ctx context.Context, d *Document, call inject.Call[R]) (R, error) {
	if ctx.Err() != nil {
		return *new(R), context.Cause(ctx)
	}
	result, err := startIn(ctx, d, call).Wait(ctx)
	if !errors.Is(err, errNoBundle) {
		return result, err
	}
	load := runtime.EvaluateParams{Expression: inject.Bundle, UniqueContextID: d.unique}
	if _, err := cdp.Call(ctx, d.Session, runtime.Evaluate, load); err != nil {
		return result, asGone(err)
	}
	return startIn(ctx, d, call).Wait(ctx)
}

// Do is Call for a function whose result is not needed.
func Do[R any](ctx context.Context, d *Document, call inject.Call[R]) error {
	_, err := Call(ctx, d, call)
	return err
}

// CallIn is Call in the document that find returns, as a frame's Document or Prepared does.
func CallIn[R any](ctx context.Context, find func(context.Context) (*Document, error), call inject.Call[R]) (R, error) {
	d, err := find(ctx)
	if err != nil {
		return *new(R), err
	}
	return Call(ctx, d, call)
}

// asGone recognises the browser's many ways to say that a document has gone.
func asGone(err error) error {
	if refused, ok := errors.AsType[*cdp.Error](err); ok {
		for _, sign := range []string{
			"ontext", "navigated or closed", "Promise was collected", "ession with given id",
			"not find object", "Not attached", "detached", "crashed", "closed",
		} {
			if strings.Contains(refused.Message, sign) {
				return ErrDocumentGone
			}
		}
	}
	return err
}

func scriptFault(details *runtime.ExceptionDetails) error {
	text := details.Text
	if details.Exception != nil {
		text = strings.Join(strings.Fields(details.Exception.Description), " ")
	}
	return fault.Errorf(fault.ActionFailed, "Tabrein's script failed on this page: %q.", cut.Chars(text, 200)).
		WithHint("Try a narrower scope or another way to name the element.")
}
