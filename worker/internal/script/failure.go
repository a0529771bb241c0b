package script

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"

	"github.com/dop251/goja"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/ipc"
)

// rejection is the reason of a promise that nothing caught.
type rejection struct{ reason goja.Value }

func (rejection) Error() string { return "a promise was rejected" }

// explain says why, and at which line of the code, a script ended.
func (r *run) explain(err error) ipc.ScriptEnd {
	if e, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		end := ipc.ScriptEnd{Failure: &fault.Error{Message: "SyntaxError: " + e.Message + ".", Hint: bodyHint}}
		if e.File != nil {
			end.Line = e.File.Position(e.Offset).Line
		}
		return end
	}
	if e, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return ipc.ScriptEnd{Failure: ipc.ScriptTooDeep(), Line: lineOf(e.Stack())}
	}
	if e, ok := errors.AsType[*goja.InterruptedError](err); ok {
		return ipc.ScriptEnd{Failure: fault.AsError(e, fault.LimitExceeded), Line: lineOf(e.Stack())}
	}
	if e, ok := errors.AsType[*goja.Exception](err); ok {
		return r.thrown(e.Value())
	}
	if e, ok := errors.AsType[rejection](err); ok {
		return r.thrown(e.reason)
	}
	return ipc.ScriptEnd{Failure: fault.AsError(err, "")}
}

func (r *run) thrown(value goja.Value) ipc.ScriptEnd {
	var told struct {
		fault.Error
		Stack string `json:"stack"`
	}
	raw, err := r.describe(goja.Undefined(), value)
	if err != nil || json.Unmarshal([]byte(raw.String()), &told) != nil {
		return ipc.ScriptEnd{Failure: &fault.Error{Message: "The script threw a value that cannot be shown.", Hint: "Throw an Error."}}
	}
	end := ipc.ScriptEnd{Failure: &told.Error}
	// The interpreter gives an error's frames only as text.
	if frame := regexp.MustCompile(`(?m)^\tat (?:.* \()?` + codeName + `:(\d+):\d+`).FindStringSubmatch(told.Stack); frame != nil {
		end.Line, _ = strconv.Atoi(frame[1])
	}
	return end
}

// lineOf returns the line of the innermost frame in the caller's code, or 0.
func lineOf(stack []goja.StackFrame) int {
	for _, frame := range stack {
		if at := frame.Position(); at.Filename == codeName {
			return at.Line
		}
	}
	return 0
}
