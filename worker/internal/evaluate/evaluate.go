// Package evaluate runs a caller's script in the page's own world, for tab_evaluate. It never runs one twice.
package evaluate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

const (
	// maxValueBytes bounds the JSON of a script's value, but for the marks of its cuts.
	maxValueBytes = 5500
	// maxThrown bounds what a script threw, in characters.
	maxThrown = 2000
	// idlePatience is how long a page may take to answer before its script counts as a loop.
	idlePatience = 500 * time.Millisecond
	// scriptName is the file name of the caller's script in stack traces, and its objects' group.
	scriptName = "tab_evaluate"
)

var errScriptTime = errors.New("the script's time is up")

// Run runs the caller's script once, in the page's own world, and describes its value.
func Run(ctx context.Context, tab *page.Tab, in protocol.EvaluateArgs) (protocol.Evaluation, error) {
	run, err := prepareScript(ctx, tab, in)
	if err != nil {
		return protocol.Evaluation{}, err
	}
	defer cdp.Post(run.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: scriptName})

	limit := tab.Browser().Timeout(in.TimeoutMS)
	limited, stopTimer := stopwatch.WithTimeout(ctx, limit, errScriptTime)
	defer stopTimer()
	limited, stopWatch := tab.Watch(limited)
	defer stopWatch()

	value, err := run.value(limited)
	refusal, refused := errors.AsType[*cdp.Error](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		run.stopLoop(ctx)
	case errors.Is(err, errScriptTime) && run.stopLoop(ctx):
		err = fault.Errorf(fault.ScriptFailed, "The script was still running after %s, and was terminated.", limit).
			WithHint("Look for an endless loop. What it did until then stays done.")
	case errors.Is(err, errScriptTime):
		err = fault.Errorf(fault.ScriptFailed, "The script's promise did not settle within %s.", limit).
			WithHint("It may still be waiting in the page. Give timeout_ms to wait longer.")
	case refused && refusal.Code == cdp.CodeTooLarge:
		err = fault.Errorf(fault.LimitExceeded, "The script ran, but its value is over %d MiB.", cdp.MaxMessage>>20).
			WithHint("Return less of it.")
	case refused, errors.Is(err, page.ErrDocumentGone):
		err = fault.Errorf(fault.ScriptFailed, "The script began, but its value was lost: the page navigated or closed, or dropped its promise.").
			WithHint("Look at the page before you repeat it.")
	}
	return value, err
}

// scriptRun is a script that is ready to run.
type scriptRun struct {
	session cdp.Session
	sources sourcemap.Mapper
	world   string
	source  string
	// wrapped says that the source is one expression, and goes in parentheses: else {a: 1} would be a block.
	wrapped bool
	// returns says that the source is a function's body.
	returns bool
	element runtime.RemoteObjectID
}

func prepareScript(ctx context.Context, tab *page.Tab, in protocol.EvaluateArgs) (*scriptRun, error) {
	ctx, stop := tab.WithTimeout(ctx, tab.Browser().Settings().Timeout)
	defer stop()
	ref, _ := strconv.Atoi(in.Ref)
	doc, err := scriptDocument(ctx, tab, in, ref)
	if err != nil {
		return nil, err
	}
	node, err := page.Call(ctx, doc, inject.NodeForScript(ref))
	if err != nil {
		return nil, err
	}
	defer doc.Release(node)
	run := &scriptRun{session: doc.Session, sources: doc.Sources(), source: in.Expression}
	if in.Ref != "" {
		if run.element, err = inPageWorld(ctx, doc, node); err != nil {
			return nil, err
		}
	}
	if run.world = doc.MainWorld(); run.world == "" {
		return nil, fault.Errorf(fault.ScriptFailed, "This frame runs no scripts.").WithHint("Read it with tab_snapshot.")
	}
	return run, run.chooseForm(ctx)
}

func scriptDocument(ctx context.Context, tab *page.Tab, in protocol.EvaluateArgs, ref int) (*page.Document, error) {
	frame, err := tab.Frame(in.FrameID)
	if err != nil {
		return nil, err
	}
	if in.Ref == "" {
		return frame.Document(ctx)
	}
	doc, err := tab.DocumentOf(ref)
	if err == nil && in.FrameID != "" && doc.Frame != frame {
		return nil, fault.Errorf(fault.InvalidArgument, "Ref %d is in frame %s, not %s.", ref, doc.Frame.Name(), frame.Name()).
			WithHint("Leave out frame_id.")
	}
	return doc, err
}

func inPageWorld(ctx context.Context, doc *page.Document, node inject.Node) (runtime.RemoteObjectID, error) {
	id, err := doc.NodeID(ctx, node)
	if err != nil {
		return "", err
	}
	resolved, err := cdp.Call(ctx, doc.Session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: id, ObjectGroup: scriptName})
	if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}

// evaluate takes await at the top level, and lets a later script declare a name again.
func (r *scriptRun) evaluate(source string) *cdp.Pending[runtime.EvaluateResult] {
	return cdp.Start(r.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: source, UniqueContextID: r.world, ObjectGroup: scriptName, ReplMode: new(true), AwaitPromise: new(true),
	})
}

// chooseForm has the browser parse the source in three ways, and run none of it.
func (r *scriptRun) chooseForm(ctx context.Context) error {
	var parses []*cdp.Pending[runtime.EvaluateResult]
	for _, form := range []string{"throw 0; (%s\n)", "throw 0; {%s\n}", "throw 0; async () => {%s\n}"} {
		parses = append(parses, r.evaluate(fmt.Sprintf(form, r.source)))
	}
	for i, parse := range parses {
		reply, err := parse.Wait(ctx)
		if err != nil {
			return err
		}
		if d := reply.ExceptionDetails; d != nil && d.Exception != nil && d.Exception.Type == "number" {
			r.wrapped, r.returns = i == 0, i == 2
			return nil
		}
	}
	return nil // As statements it fails with the plainest message.
}

func (r *scriptRun) wrapping() (before, after string) {
	switch {
	case r.wrapped:
		// Awaited here, a rejection is ours, and does not also show in the console.
		return "await (", "\n)"
	case r.returns:
		return "await (async () => {", "\n})()"
	}
	return "", ""
}

func (r *scriptRun) value(ctx context.Context) (protocol.Evaluation, error) {
	before, after := r.wrapping()
	reply, err := r.evaluate(before + r.source + after + "\n//# sourceURL=" + scriptName).Wait(ctx)
	if err != nil {
		return protocol.Evaluation{}, err
	}
	if reply.ExceptionDetails != nil {
		return protocol.Evaluation{}, r.thrown(ctx, reply.ExceptionDetails, true)
	}
	result := reply.Result
	call := result.Type == "function" && (r.element != "" || isFunctionLiteral(r.source, result.Description))
	switch {
	case r.element != "" && !call:
		return protocol.Evaluation{}, fault.Errorf(fault.InvalidArgument,
			"The expression ran, but it is no function, so it did not get the element.").
			WithHint(refHint)
	case result.ObjectID == "":
		// Asking the page again would fail if the script has begun a navigation.
		return primitiveValue(result)
	}
	value, failure, err := r.describe(ctx, result.ObjectID, call)
	if failure != nil {
		return value, r.thrown(ctx, failure, false)
	}
	return value, err
}

const refHint = "With ref, give a function such as el => el.value."

// isFunctionLiteral tells `() => f()`, which is meant to be called, from `window.f = () => {}`.
func isFunctionLiteral(source, function string) bool {
	before, after, found := strings.Cut(source, function)
	return found && !strings.HasPrefix(function, "class") && isOnlyTrivia(before) && isOnlyTrivia(after)
}

func isOnlyTrivia(code string) bool {
	for {
		switch code = strings.TrimLeft(code, "(); \t\r\n\ufeff"); {
		case strings.HasPrefix(code, "//"):
			_, code, _ = strings.Cut(code, "\n")
		case strings.HasPrefix(code, "/*"):
			_, code, _ = strings.Cut(code, "*/")
		default:
			return code == ""
		}
	}
}

func primitiveValue(result *runtime.RemoteObject) (out protocol.Evaluation, err error) {
	text := string(result.UnserializableValue)
	switch {
	case result.Type == "undefined":
		return out, nil
	case result.Subtype == "null":
		return protocol.Evaluation{Value: "null"}, nil
	case result.Type == "string":
		if err := cdp.Unmarshal(result.Value, &text); err != nil {
			return out, err
		}
	case text == "":
		return protocol.Evaluation{Value: string(result.Value)}, nil
	}
	for keep := maxValueBytes; ; keep = keep * 9 / 10 {
		raw, err := cdp.Marshal(cut.Bytes(text, keep))
		if err != nil || cut.Len(string(raw)) <= maxValueBytes {
			return protocol.Evaluation{Value: string(raw), Truncated: len(text) > keep}, err
		}
	}
}

func (r *scriptRun) describe(
	ctx context.Context, result runtime.RemoteObjectID, call bool,
) (protocol.Evaluation, *runtime.ExceptionDetails, error) {
	args := []*runtime.CallArgument{{ObjectID: result}, {Value: strconv.AppendBool(nil, call)}, {Value: []byte(strconv.Itoa(maxValueBytes))}}
	if r.element != "" {
		args = append(args, &runtime.CallArgument{ObjectID: r.element})
	}
	reply, err := cdp.Call(ctx, r.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: inject.Describe, Arguments: args, UniqueContextID: r.world, ObjectGroup: scriptName, AwaitPromise: new(true),
	})
	if err != nil || reply.ExceptionDetails != nil {
		return protocol.Evaluation{}, reply.ExceptionDetails, err
	}
	// The answer is a digit that says whether the value was cut, then its JSON.
	var answer string
	sound := cdp.Unmarshal(reply.Result.Value, &answer) == nil && answer != "" && cut.Len(answer) <= 2*maxValueBytes
	if !sound || len(answer) > 1 && !json.Valid([]byte(answer[1:])) {
		return protocol.Evaluation{}, nil, fault.Errorf(fault.ScriptFailed,
			"The script ran, but the page has replaced built-in functions that describe its value.").
			WithHint("Return a string or a number.")
	}
	return protocol.Evaluation{Value: answer[1:], Truncated: answer[0] == '1'}, nil, nil
}

// thrown says what the script threw, and where in its own text.
func (r *scriptRun) thrown(ctx context.Context, d *runtime.ExceptionDetails, direct bool) error {
	text := d.Text
	if e := d.Exception; e != nil {
		if text = e.Description; text == "" {
			text = string(e.Value)
		}
		if e.ClassName == "Object" {
			// Its description is only "Object".
			if value, failure, err := r.describe(ctx, e.ObjectID, false); err == nil && failure == nil {
				text = value.Value
			}
		}
	}
	message, stack, hasStack := strings.Cut(text, "\n    at ")
	var line, column int64
	if _, at, ok := strings.Cut(stack, scriptName+":"); ok {
		_, _ = fmt.Sscanf(at, "%d:%d", &line, &column) // Without both there is no position.
	} else if direct && !hasStack && strings.HasPrefix(message, "SyntaxError") {
		line, column = d.LineNumber+1, d.ColumnNumber+1
	}
	if before, _ := r.wrapping(); line == 1 {
		column -= int64(len(before))
	}
	message = cut.Chars(strings.TrimSuffix(message, "."), maxThrown)
	if message == "" {
		message = "undefined"
	}
	if inner, _, _ := strings.Cut(stack, "\n"); strings.Contains(inner, "://") {
		if own := r.sources.Own(ctx, sourcemap.ParseStack(text), 1); own != nil && own[0].Mapped {
			inner = own[0].String()
		}
		message += ", in " + cut.Chars(inner, maxThrown)
	}
	if column > 0 && line <= int64(strings.Count(r.source, "\n")+1) {
		message += fmt.Sprintf(" (line %d, column %d)", line, column)
	}
	hint := "Correct the script. What it did until then stays done."
	if r.element != "" && direct {
		hint = refHint
	}
	return fault.Errorf(fault.ScriptFailed, "The script threw %s.", message).WithHint("%s", hint)
}

// stopLoop terminates the running script, if there is one. In an idle page it would hit the next.
func (r *scriptRun) stopLoop(ctx context.Context) bool {
	answers := func() bool {
		patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), idlePatience)
		defer cancel()
		_, err := r.evaluate("0").Wait(patient)
		return !errors.Is(err, context.DeadlineExceeded)
	}
	if answers() {
		return false
	}
	cdp.Post(r.session, runtime.TerminateExecution, cdproto.Empty{})
	answers()
	return true
}
