package tools

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Approver must agree before a change is sent to a page. Its error fails the step or call.
type Approver = func(context.Context, protocol.Mutation) error

type (
	progressKey struct{}
	mutationKey struct{}
	inScriptKey struct{}
)

// WithHooks passes a caller's hooks to a job, and to the calls that it makes. Either may be nil.
func WithHooks(ctx context.Context, progress func(done, total int), approve Approver) context.Context {
	if progress != nil {
		ctx = context.WithValue(ctx, progressKey{}, progress)
	}
	if approve == nil {
		return ctx
	}
	// A batch calls it from another goroutine.
	return context.WithValue(ctx, mutationKey{}, func(ctx context.Context, m protocol.Mutation) error {
		return Guarded(func() error { return approve(ctx, m) })
	})
}

// beforeMutation returns the call's approver, if it has one.
func beforeMutation(ctx context.Context) Approver {
	hook, _ := ctx.Value(mutationKey{}).(Approver)
	return hook
}

// ForCaller words an outcome's error for whoever made the call: a script gave one action, and no batch.
func (out Outcome) ForCaller(ctx context.Context) Outcome {
	if out.Err != nil && ctx.Value(inScriptKey{}) != nil {
		out.Err = out.Err.Within(fault.StepPath(0))
	}
	return out
}

// announce asks before a change that is no step of a batch.
func announce(ctx context.Context, s *session.Session, kind string) error {
	hook := beforeMutation(ctx)
	if hook == nil {
		return nil
	}
	m := protocol.Mutation{Type: kind, URL: s.Screen().Text(s.URL())}
	if kind == protocol.MutationOfDialog {
		m.Name = s.Screen().Text(companionOf(s).OpenDialog())
	}
	return hook(ctx, m)
}

// timeout reads the argument timeout_ms.
func timeout(ms *int, byDefault time.Duration) time.Duration {
	if ms == nil {
		return byDefault
	}
	return time.Duration(*ms) * time.Millisecond
}

// DeservesEvidence leaves out failures that the page had no part in, and a page stalled by a dialog.
func DeservesEvidence(err error) bool {
	return err != nil &&
		!fault.HasCode(err, fault.InvalidArgument, fault.LimitExceeded, fault.Cancelled, fault.DialogOpen, fault.SessionClosed,
			fault.HumanInControl, fault.WriteBlocked, fault.WriteHeld)
}

// Guarded turns a panic into an error, so that one call cannot end every session.
func Guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Errorf(fault.ActionFailed, "Tabrein failed in %s: %v.", panicSite(), cause).
				WithHint("This is a bug; please report it. Look at the page before you repeat the call.")
		}
	}()
	return run()
}

func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line)
		}
	}
}
