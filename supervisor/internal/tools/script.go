package tools

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const defaultScriptTimeoutMS = 30_000

type scriptArgs struct {
	inSession
	Code      string `json:"code" required:"true" min:"1" max:"100000"`
	TimeoutMS int    `json:"timeout_ms" min:"1" max:"300000"`
}

// Script is tab_script.
var Script = defineJob(Spec{
	Name: "tab_script", Effect: Mutates, FreshRoots: true,
	Summary: "Loop or branch in one call: code is an async JS function body, run outside the page. " +
		`await tab.ACTION(words, ref or {selector}, value): tab.click("Next"), tab.fill(12,"x"). ` +
		`Also tab.goto, observe, find, verify, evaluate, screenshot; {rows}=await tab.extract({kind:"table"}). ` +
		"Failures throw .code. Has display(x), assert, wait(ms), return.",
	See:        []string{"scripts.md"},
	Positional: []string{"code..."},
	Shell: Help{
		Usage: "JAVASCRIPT|-", Short: "Run JavaScript that calls these tools, outside the page",
		Examples: []string{`script 'for (const n of [1, 2]) await tab.click("Next")'`},
	},
}, func(h Host, in scriptArgs) (Job, error) {
	turn, err := h.Pool.Queue(in.SessionID, session.Use)
	run := func(ctx context.Context) (Result, error) { return runScript(ctx, h, turn, in) }
	return Job{Turns: []*session.Turn{turn}, Run: run, retells: true}, err
})

// runScript holds the turn throughout. It does not ask the session's BeginScript: the code runs in no
// page, and learns only what its caller could have asked for.
func runScript(ctx context.Context, h Host, turn *session.Turn, in scriptArgs) (Result, error) {
	s, err := turn.Session()
	if err != nil {
		return nil, err
	}
	within, err := turn.Within()
	if err != nil {
		return nil, err
	}
	limit := time.Duration(cmp.Or(in.TimeoutMS, defaultScriptTimeoutMS)) * time.Millisecond
	timed, cancel := withScriptClock(ctx, limit)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		select {
		case <-s.Gone():
			cancel()
		case <-timed.Done():
		}
	})

	run := &scriptRun{session: s, tools: h.ForScript(within)}
	end, err := run.run(timed, h.Pool, in.Code)
	if err != nil {
		return nil, err
	}
	if run.calls > 0 {
		// Its actions were one batch. If this fails, the session has ended, and its answers with it.
		_, _ = session.Ask(context.WithoutCancel(ctx), s, protocol.OpEndScript, protocol.None{})
	}
	r := scriptResult{SessionID: s.Name(), Completed: run.completed, pictures: run.pictures}
	if run.cutShort {
		if lost := s.Err(ctx); lost != nil {
			r.failed = fault.AsError(lost, fault.Cancelled)
		}
		end.Failure = fault.Errorf(fault.BatchTimeout, "The script was stopped after %s.", limit).
			WithHint("The session goes on. Look for an endless loop, or raise timeout_ms, to 300000.")
	}
	if end.Failure != nil {
		r.fail(s.Filter(), end, run.unsure)
		if run.calls > 0 && r.Cause != "" && DeservesEvidence(end.Failure) && s.Err(ctx) == nil {
			r.Evidence = new(s.SaveEvidence(ctx, "tab_script failed", session.FailureEvidenceTimeout))
		}
	}
	r.show(s, run.output.String(), end.Value)
	s.Retell(run.told())
	return r, nil
}

// withScriptClock ends a context after limit, not counting the time that an approver takes: that
// may be a person's, and the script stands still meanwhile.
func withScriptClock(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	deadline, timer := time.Now().Add(limit), time.AfterFunc(limit, cancel)
	var asking sync.Mutex
	uncounted := func(ask func() error) error {
		asking.Lock()
		defer asking.Unlock()
		if !timer.Stop() {
			return fault.Errorf(fault.Cancelled, "The script has ended.").WithHint("Look at the page before you run it again.")
		}
		left := time.Until(deadline)
		defer func() {
			deadline = time.Now().Add(left)
			timer.Reset(left)
		}()
		return ask()
	}
	if hook := beforeMutation(ctx); hook != nil {
		ctx = context.WithValue(ctx, mutationKey{}, func(ctx context.Context, m protocol.Mutation) error {
			return uncounted(func() error { return hook(ctx, m) })
		})
	}
	ctx = session.AroundWriteApprover(ctx, uncounted)
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}
