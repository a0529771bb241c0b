// Package script interprets the code of tab_script, and turns its calls into those of tools. It is no
// guard: it runs in a confined process, and the supervisor checks all that comes out of it. It must
// never drop a call, or a call's failure, without saying so.
package script

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
)

// api is a function that takes the host's functions and makes the script's globals.
//
//go:embed api.js
var api string

const (
	// maxDepth bounds a script's nested calls.
	maxDepth = 2000
	// maxWaiting bounds the calls and waits that have been asked for and have not begun.
	maxWaiting = ipc.MaxScriptCalls
)

// Host is all that a script can reach.
type Host struct {
	// Tools is JSON: the name of each tool that Call takes, followed by its positional arguments.
	Tools string
	// Call runs a tool, and returns its reply as JSON.
	Call    func(ipc.ScriptCall) string
	Display func(string)
}

// task is a call or a wait, and the promise that stands for it.
type task struct {
	do      func() string
	resolve func(any) error
}

type run struct {
	vm   *goja.Runtime
	host Host
	// waiting run one at a time, in order, whenever the script has nothing else to do.
	waiting []task
	// unhandled are the rejected promises that nothing has caught, each with its rank.
	unhandled  map[*goja.Promise]int
	rejections int
	// encode and describe are api.js's: a value as JSON, and what was thrown as an error's fields.
	encode, describe goja.Callable
}

// Run runs code as the body of an async function, until it has returned and all its calls are done.
// It has no limit of time or memory: those are its process's.
func Run(code string, host Host) (end ipc.ScriptEnd) {
	r := &run{vm: goja.New(), host: host, unhandled: map[*goja.Promise]int{}}
	defer func() {
		// The interpreter panics at some impossible sizes.
		if cause := recover(); cause != nil {
			end = ipc.ScriptEnd{Failure: &fault.Error{Message: fmt.Sprintf("The interpreter failed: %v.", cause), Hint: "Write it another way."}}
		}
		// A fault at the very end of the code is found in the wrapper.
		end.Line, end.NotRun = min(end.Line, lastLine(code)), len(r.waiting)
	}()
	program, err := compile(code)
	if err == nil {
		err = r.prepare()
	}
	if err == nil {
		end.Value, err = r.finish(program)
	}
	if err != nil {
		return r.explain(err)
	}
	return end
}

func (r *run) prepare() error {
	r.vm.SetParserOptions(parser.WithDisableSourceMaps)
	r.vm.SetMaxCallStackSize(maxDepth)
	r.vm.SetPromiseRejectionTracker(func(p *goja.Promise, op goja.PromiseRejectionOperation) {
		if delete(r.unhandled, p); op == goja.PromiseRejectionReject {
			r.rejections++
			r.unhandled[p] = r.rejections
		}
	})
	install, err := r.vm.RunScript("api", api)
	if err != nil {
		return err
	}
	value := r.vm.ToValue
	made, err := r.invoke(install, value(r.call), value(r.sleep), value(r.host.Display), value(actionSlots()), value(r.host.Tools))
	if err != nil {
		return err
	}
	r.encode, _ = goja.AssertFunction(made.ToObject(r.vm).Get("encode"))
	r.describe, _ = goja.AssertFunction(made.ToObject(r.vm).Get("describe"))
	return nil
}

// actionSlots returns, as JSON, each action's name with the fields that its method takes by position.
func actionSlots() string {
	var all [][]string
	for _, action := range protocol.ActionTypes() {
		slots := action.Positional()
		if len(slots) > 0 && slots[0] == protocol.AnElement {
			if slots[0] = "element"; len(slots) > 1 && slices.Contains(action.Optional, protocol.AnElement) {
				slots[0] = "element?"
			}
		}
		all = append(all, append([]string{action.Name}, slots...))
	}
	raw, _ := json.Marshal(all) // They are strings.
	return string(raw)
}

func (r *run) invoke(function goja.Value, args ...goja.Value) (goja.Value, error) {
	call, ok := goja.AssertFunction(function)
	if !ok {
		return nil, errors.New("the program is no function")
	}
	return call(goja.Undefined(), args...)
}

func (r *run) call(tool, args string) *goja.Promise {
	call := ipc.ScriptCall{Tool: tool, Args: args, Line: lineOf(r.vm.CaptureCallStack(0, nil))}
	return r.enqueue(func() string { return r.host.Call(call) })
}

func (r *run) sleep(ms int64) *goja.Promise {
	return r.enqueue(func() string {
		time.Sleep(time.Duration(ms) * time.Millisecond)
		return ""
	})
}

func (r *run) enqueue(do func() string) *goja.Promise {
	promise, resolve, _ := r.vm.NewPromise()
	if len(r.waiting) < maxWaiting {
		r.waiting = append(r.waiting, task{do, resolve})
	} else {
		// A loop that forgot await would never see an exception.
		r.vm.Interrupt(fault.Errorf(fault.LimitExceeded, "Over %d calls are waiting to run.", maxWaiting).WithHint("Put await before each call."))
	}
	return promise
}

// finish is the event loop. It returns the JSON of the script's value.
func (r *run) finish(program *goja.Program) (string, error) {
	body, err := r.vm.RunProgram(program)
	if err != nil {
		return "", err
	}
	started, err := r.invoke(body)
	if err != nil {
		return "", err
	}
	main := started.Export().(*goja.Promise)
	if err := r.drain(); err != nil {
		return "", err
	}
	if main.State() == goja.PromiseStatePending {
		return "", &fault.Error{Message: "The script awaits a promise that nothing can settle.", Hint: "To pause, use await wait(ms)."}
	}
	value, err := r.encode(goja.Undefined(), main.Result())
	if err != nil {
		return "", err
	}
	// A getter of the value may have made more calls.
	return value.String(), r.drain()
}

// drain stops at a failure that nothing caught, so that no later action builds on it.
func (r *run) drain() error {
	for len(r.unhandled) == 0 {
		if len(r.waiting) == 0 {
			return nil
		}
		next := r.waiting[0]
		r.waiting = slices.Delete(r.waiting, 0, 1)
		if err := next.resolve(next.do()); err != nil {
			return err
		}
	}
	var first *goja.Promise
	for p, rank := range r.unhandled {
		if first == nil || rank < r.unhandled[first] {
			first = p
		}
	}
	return rejection{first.Result()}
}
