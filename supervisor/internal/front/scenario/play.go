package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/report"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

const (
	// lastLookTimeout bounds each look at the page after the steps, since it may hang.
	lastLookTimeout = 5 * time.Second
	// maxEvents is how many of a scenario's last events are kept.
	maxEvents = 20
)

// player plays one scenario once, and fills in its outcome.
type player struct {
	*runner
	run
	outcome *report.Scenario

	session *catalog.Catalog    // nil until the page opens
	tabs    map[string][]string // ids, by name
	latest  int                 // the number of the step that began last; 0 before the first
	// noVideo says why none is being recorded, though one is wanted.
	noVideo *fault.Error

	taken    map[string][]byte // baselines as this run has found or made them, by name
	renewals []renewal
	mends    []mend

	hasBegun bool
	unhidden error // why some secret was not known when the run ended
}

func newPlayer(r *runner, one run, outcome *report.Scenario) *player {
	*outcome = report.Scenario{
		Name: one.name, File: one.file, Position: one.position, ExpectFailure: one.expect,
		Steps: make([]report.Step, len(one.steps)), Cleanup: report.Cleanup{Status: report.Skipped},
	}
	for i, s := range one.steps {
		outcome.Steps[i] = report.Step{Index: i, Type: s.kind, Summary: s.summary, Line: s.line, Status: report.Skipped}
	}
	return &player{runner: r, run: one, outcome: outcome, tabs: map[string][]string{}, taken: map[string][]byte{}}
}

// updates leaves out a scenario that expects to fail, since what is missing or differs may be its point.
func (p *player) updates() bool { return p.Update && p.expect == "" }

func (p *player) play(ctx context.Context) {
	var failure *fault.Error
	serverOutput := func() string { return "" }
	if p.server != nil {
		failure = p.prepare("server", "server "+p.server.readyURL, p.server.line, func() (_ string, err error) {
			serverOutput, err = p.servers.acquire(ctx, p.server, p.settings)
			return "", err
		})
		if failure == nil {
			defer p.servers.release(p.server)
		}
	}
	// The wait for a server, or for its port, is not this scenario's time.
	began := time.Now()
	for _, hook := range []*command{p.setup, p.reset} {
		if hook != nil && failure == nil {
			kind, _, _ := strings.Cut(hook.role, " ")
			failure = p.prepare(kind, hook.role+" "+hook.argv[0], hook.line, func() (string, error) { return hook.runHook(ctx) })
		}
	}
	if failure == nil {
		// With mends, baselines wait for the other runs of the file.
		if failure = p.judge(p.browse(ctx)); failure != nil {
			failure = p.abandonMends(failure)
		} else if len(p.mends) == 0 {
			failure = p.renewBaselines()
		}
		if p.session != nil && ctx.Err() == nil {
			p.endVideo(ctx, failure != nil)
			p.lastLook(ctx, failure)
		}
	}
	p.outcome.Status, p.outcome.Error = status(failure), failure
	if failure != nil {
		p.outcome.ServerOutput = serverOutput()
	}
	p.outcome.DurationMS = time.Since(began).Milliseconds()
	p.cleanUp(context.WithoutCancel(ctx))
}

func status(failure *fault.Error) string {
	if failure != nil {
		return report.Failed
	}
	return report.Passed
}

// prepare does one of the things that come before the steps.
func (p *player) prepare(kind, summary string, line int, do func() (output string, err error)) *fault.Error {
	began := time.Now()
	output, err := do()
	failure := fault.AsError(err, fault.ActionFailed)
	p.outcome.Prepare = append(p.outcome.Prepare, report.Step{
		Index: len(p.outcome.Prepare), Type: kind, Summary: summary, Line: line, Status: status(failure),
		DurationMS: time.Since(began).Milliseconds(), Error: failure, Output: output,
	})
	return failure
}

// browse opens the page and plays the steps, to the first failure.
func (p *player) browse(ctx context.Context) *fault.Error {
	open := func() (string, error) { return "", p.openPage(ctx) }
	if failure := p.prepare("open", strings.TrimSpace("open "+p.open.URL), p.openLine, open); failure != nil {
		return failure
	}
	opening := &p.outcome.Prepare[len(p.outcome.Prepare)-1]
	p.photograph(ctx, opening)
	p.startVideo(ctx)
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout,
		fault.Errorf(fault.BatchTimeout, "The scenario timed out after %s.", p.timeout).WithHint("Raise its timeout_ms."))
	defer cancel()
	for i := 0; i < len(p.steps); {
		var failure *fault.Error
		if i, failure = p.playFrom(ctx, i); failure == nil {
			continue
		}
		// The step before the next is the one that failed. It has done nothing if its target can be mended.
		if i--; i < 0 || p.outcome.Steps[i].Status != report.Failed {
			return failure
		}
		if failure = p.tryMend(ctx, i, failure); failure != nil {
			return failure
		}
	}
	return p.tellSteps(ctx)
}

func (p *player) openPage(ctx context.Context) (err error) {
	if p.session, err = p.catalog.Fork(p.settings); err != nil {
		return err
	}
	// A page may show a secret before it is filled.
	if err := p.session.HideCredentials(); err != nil {
		return err
	}
	p.open.Goal = p.name
	opened := p.call(ctx, tools.Open, p.open)
	if opened.Err != nil && (opened.Err.Code != fault.DialogOpen || p.steps[0].kind != "dialog") {
		return opened.Err
	}
	first := tools.Decode[protocol.Snapshot](opened).TabID
	if opened.Err != nil {
		listed := tools.Decode[protocol.Tabs](p.listTabs(ctx)).Tabs
		if i := slices.IndexFunc(listed, func(t protocol.Tab) bool { return t.Active }); i >= 0 {
			first = listed[i].ID
		}
	}
	p.tabs[firstTab] = []string{first}
	return nil
}

// judge applies expect_failure to how the page and the steps went.
func (p *player) judge(failure *fault.Error) *fault.Error {
	switch {
	case p.expect == "" || failure != nil && failure.Code == fault.Cancelled:
		return failure
	case failure == nil:
		return fault.Errorf(fault.CheckFailed, "Every step passed, but the scenario expects to fail with %s.", p.expect).
			WithHint("If that is now right, remove expect_failure.")
	case failure.Code != p.expect:
		return failure.AddHint("The scenario expects %s.", p.expect)
	}
	return nil
}

// lastLook notes where the scenario ended, and saves the evidence that is due.
func (p *player) lastLook(ctx context.Context, failure *fault.Error) {
	look := func(do func(context.Context)) {
		ctx, cancel := context.WithTimeout(ctx, lastLookTimeout)
		defer cancel()
		do(ctx)
	}
	open := false
	look(func(ctx context.Context) {
		listing := p.listTabs(ctx)
		open = listing.Err == nil || listing.Err.Code != fault.SessionNotFound
		for _, tab := range tools.Decode[protocol.Tabs](listing).Tabs {
			if tab.Active {
				p.outcome.Page = &report.Page{Title: tab.Title, URL: tab.URL}
			}
		}
	})
	if !open {
		return
	}
	if i := slices.IndexFunc(p.outcome.Steps, func(s report.Step) bool { return s.Status == report.Failed }); i >= 0 {
		look(func(ctx context.Context) { p.photograph(ctx, &p.outcome.Steps[i]) })
	}
	if p.evidence == EvidenceAlways || p.evidence == EvidenceOnFailure && failure != nil {
		look(func(ctx context.Context) {
			saved := p.call(ctx, tools.Evidence, map[string]string{"reason": "scenario " + status(failure)})
			if p.outcome.Evidence = evidenceIn(saved); saved.Err != nil {
				p.outcome.Evidence.Missing = saved.Err.Message
			}
		})
	}
}

func evidenceIn(r tools.Reply) report.Evidence {
	return report.Evidence(tools.Decode[tools.EvidenceResult](r).Evidence)
}

// photograph adds the page's picture to a step, if pictures are wanted and one can be had.
func (p *player) photograph(ctx context.Context, step *report.Step) {
	if p.Pictures == nil || step.Difference != nil || p.OnlyFailures && step.Status != report.Failed {
		return
	}
	capture := tools.Replay{Actions: []protocol.Action{{Type: "capture"}}, Limit: protocol.CaptureTimeouts * p.settings.Timeout}
	shot := p.await(ctx, p.session.AdmitTool(capture.Tool(), nil).WithoutHistory())
	if len(shot.Images) > 0 {
		step.Picture = p.Pictures.Add(shot.Images[0].Data, step.Status == report.Failed)
	}
}

// cleanUp closes the session before the hook runs, so that no page can undo the hook's work.
func (p *player) cleanUp(ctx context.Context) {
	began := time.Now()
	var closing, hook error
	if p.session != nil {
		if closed := p.call(ctx, tools.Close, map[string]bool{"all": true}); closed.Err != nil && closed.Err.Code == fault.CleanupIncomplete {
			closing = closed.Err
		}
		closing = cmp.Or(closing, p.session.Close())
	}
	cleanup := &p.outcome.Cleanup
	if p.cleanup != nil {
		// The hook may remove a credential's file, whose value it or an earlier hook has printed.
		_ = p.secrets.HideCredentials() // The next call tells of a failure.
		cleanup.Output, hook = p.cleanup.runHook(ctx)
	}
	if failure := fault.AsError(cmp.Or(hook, closing), fault.CleanupIncomplete); failure != nil {
		cleanup.Error = &fault.Error{Code: fault.CleanupIncomplete, Message: failure.Message, Hint: failure.Hint}
	}
	cleanup.Status, cleanup.DurationMS = status(cleanup.Error), time.Since(began).Milliseconds()
}

func (p *player) call(ctx context.Context, tool tools.Definition, args any) tools.Reply {
	raw, err := json.Marshal(args)
	if err != nil {
		return tools.Reply{Err: fault.AsError(err, fault.InvalidArgument)}
	}
	return p.await(ctx, p.session.AdmitTool(tool, raw))
}

// listTabs is a look of the runner's own, and no step of the session's history.
func (p *player) listTabs(ctx context.Context) tools.Reply {
	return p.await(ctx, p.session.AdmitTool(tools.Tabs, nil).WithoutHistory())
}

func (p *player) await(ctx context.Context, call *catalog.Call) tools.Reply {
	r := send(ctx, call, nil)
	p.keepEvents(r, nil)
	return r
}

func send(ctx context.Context, call *catalog.Call, progress func(done, total int)) tools.Reply {
	r := call.WithoutEvidence().Run(ctx, catalog.Options{JSON: true, Progress: progress})
	r.Err = explain(ctx, r.Err)
	return r
}

// keepEvents gives each of a reply's events its step: by a batch's steps if the event names its action, or else the latest.
func (p *player) keepEvents(r tools.Reply, steps []int) {
	events := p.outcome.Events
	for _, e := range tools.Decode[tools.Envelope](r).Events {
		action := e.Step - 1
		if e.Step = p.latest; action >= 0 && action < len(steps) {
			e.Step = steps[action] + 1
		}
		if e.Kind != protocol.EventNavigation {
			events = append(events, e)
		}
	}
	p.outcome.Events = events[max(0, len(events)-maxEvents):]
}

// explain gives a cancellation its cause, and rewords the hints that are meant for a model.
func explain(ctx context.Context, failure *fault.Error) *fault.Error {
	switch {
	case failure == nil:
		return nil
	case ctx.Err() != nil && fault.HasCode(context.Cause(ctx), fault.BatchTimeout):
		return fault.AsError(context.Cause(ctx), fault.BatchTimeout)
	case ctx.Err() == context.Canceled:
		return errInterrupted()
	case failure.Code == fault.DialogOpen:
		return failure.WithHint(`Add {"type": "dialog", "action": "accept"} before the step that opens it.`)
	case failure.Reason == fault.VariableUnset:
		return failure.WithHint("Set it for this command.")
	}
	return failure
}
