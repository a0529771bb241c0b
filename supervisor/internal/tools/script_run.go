package tools

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const (
	// maxDisplays and maxDisplayedBytes bound all that a script displays. One that goes on is stopped.
	maxDisplays       = 20_000
	maxDisplayedBytes = 1 << 20
	// maxScriptImages bounds the pictures in a script's reply.
	maxScriptImages = 10
	// maxScriptEvents bounds the events of each kind in a script's reply. The latest are kept.
	maxScriptEvents = 10
)

// scriptRun serves one script's process, and keeps count of what it did.
type scriptRun struct {
	session *session.Session
	tools   Caller

	calls, completed, displays int
	output                     strings.Builder
	pictures                   []Image
	events                     []protocol.Event
	lostPictures, lostEvents   int
	// unsure is the mutation of the latest call, if that was an action which failed.
	unsure string
	// cutShort says that the context or the session ended before the script did.
	cutShort bool
}

// run returns when the process is gone. Its error means that none of the code ran.
func (r *scriptRun) run(ctx context.Context, pool *session.Pool, code string) (ipc.ScriptEnd, error) {
	process, err := ipc.StartScript(ctx, pool.WorkerExecutable())
	if err != nil {
		return ipc.ScriptEnd{}, fault.Errorf(fault.ScriptFailed, "The script's process could not start: %v.", err).
			WithHint("Check the limits on processes and open files.")
	}
	defer process.Close()
	first, failure := process.Receive()
	switch {
	case ctx.Err() != nil:
		r.cutShort = true
		return ipc.ScriptEnd{}, nil
	case failure != nil || first.Ready == nil:
		return ipc.ScriptEnd{}, fault.Errorf(fault.ScriptFailed, "The script's process did not get ready.").
			WithHint("Check that the worker's executable is this version of tabrein, or calls worker.Serve first.")
	}
	if err := pool.CheckConfinement("script", *first.Ready); err != nil {
		return ipc.ScriptEnd{}, err
	}
	process.Send(methodsOf(r.tools.Tools()))
	process.Send(code)
	// An inner batch's "1 of 1" is not this call's progress.
	ctx = context.WithValue(ctx, progressKey{}, nil)
	return r.serve(context.WithValue(ctx, inScriptKey{}, true), process), nil
}

// methodsOf returns, as JSON, each tool's name with the arguments that its method takes by position.
func methodsOf(offered []Definition) string {
	var all [][]string
	for _, d := range offered {
		all = append(all, append([]string{d.Name}, d.PositionalNames()...))
	}
	raw, _ := json.Marshal(all) // They are strings.
	return string(raw)
}

func (r *scriptRun) serve(ctx context.Context, process *ipc.Script) ipc.ScriptEnd {
	for {
		m, failure := process.Receive()
		switch {
		case failure != nil:
			r.cutShort = ctx.Err() != nil
			return ipc.ScriptEnd{Failure: failure}
		case m.End != nil:
			return *m.End
		case m.Display != nil:
			if failure := r.display(*m.Display); failure != nil {
				return ipc.ScriptEnd{Failure: failure}
			}
		case m.Call == nil:
			return ipc.ScriptEnd{Failure: &fault.Error{Message: "The script's process sent a message of no known kind."}}
		case r.calls == ipc.MaxScriptCalls:
			return ipc.ScriptEnd{Line: m.Call.Line,
				Failure: fault.Errorf(fault.LimitExceeded, "The script has made its %d calls.", ipc.MaxScriptCalls).
					WithHint("Look for an endless loop, or go on in another script.")}
		default:
			reply := r.call(ctx, *m.Call)
			// The script must not get to catch its own end.
			if r.cutShort = r.session.Err(ctx) != nil; r.cutShort {
				return ipc.ScriptEnd{Line: m.Call.Line}
			}
			process.Send(string(reply))
		}
	}
}

func (r *scriptRun) display(text string) *fault.Error {
	if r.displays++; r.displays <= maxDisplays {
		r.output.WriteString(text + "\n")
	}
	if r.displays > maxDisplays || r.output.Len() > maxDisplayedBytes {
		return fault.Errorf(fault.LimitExceeded, "The script displayed over %d MiB, or over %d times.", maxDisplayedBytes>>20, maxDisplays).
			WithHint("Display less.")
	}
	return nil
}

// call takes the same way as any client's, so the script gets only what has been released.
func (r *scriptRun) call(ctx context.Context, call ipc.ScriptCall) []byte {
	r.calls++
	reply := r.tools.Call(ctx, call.Tool, []byte(call.Args))
	r.unsure = ""
	for _, step := range Decode[ActResult](reply).Results {
		switch step.Status {
		case protocol.StatusDone:
			r.completed++
		case protocol.StatusFailed:
			r.unsure = step.Mutation
		}
	}
	for _, e := range Decode[Envelope](reply).Events {
		r.keep(e)
	}
	kept := min(len(reply.Images), maxScriptImages-len(r.pictures))
	r.pictures = append(r.pictures, reply.Images[:kept]...)
	r.lostPictures += len(reply.Images) - kept
	return reply.JSON.Bytes()
}

// keep adds an event, in place of those that it repeats or outdates.
func (r *scriptRun) keep(e protocol.Event) {
	r.events = slices.DeleteFunc(r.events, func(old protocol.Event) bool {
		switch times := old.Count; {
		case old.Kind != e.Kind:
			return false
		case e.Kind == protocol.EventNavigation && old.Status == 0:
			return true
		case e.Kind == protocol.EventDownload:
			return old.DownloadID == e.DownloadID
		default:
			if old.Count = e.Count; old != e {
				return false
			}
			e.Count = max(times, 1) + max(e.Count, 1)
			return true
		}
	})
	r.events = append(r.events, e)
	alike := func(other protocol.Event) bool { return other.Kind == e.Kind }
	count := 0
	for _, other := range r.events {
		if alike(other) {
			count++
		}
	}
	if count > maxScriptEvents {
		oldest := slices.IndexFunc(r.events, alike)
		r.events = slices.Delete(r.events, oldest, oldest+1)
		r.lostEvents++
	}
}

// told returns the events for the reply, after word of what it lacks.
func (r *scriptRun) told() []protocol.Event {
	var gaps []protocol.Event
	if r.lostPictures > 0 {
		const text = "%d later pictures are only in the session's folder: a script's reply holds %d."
		gaps = append(gaps, warning(text, r.lostPictures, maxScriptImages))
	}
	if r.lostEvents > 0 {
		gaps = append(gaps, warning("%d earlier events were left out.", r.lostEvents))
	}
	return append(gaps, r.events...)
}
