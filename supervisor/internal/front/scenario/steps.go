package scenario

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/report"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

// maxBatchSteps bounds the pictures that one reply brings.
const maxBatchSteps = 50

// playFrom plays step i, with any that go in its batch, and returns the next to play.
func (p *player) playFrom(ctx context.Context, i int) (next int, failure *fault.Error) {
	s, began := &p.steps[i], time.Now()
	p.latest = i + 1
	tabID, failure := p.findTab(s.onTab)
	if failure == nil && tabID != "" && s.kind != "tabs" {
		failure = p.call(ctx, tools.Tabs, protocol.TabsArgs{Action: "switch", TabID: tabID}).Err
	}
	switch {
	case failure == nil && s.action != nil:
		return p.playActions(ctx, i, began)
	case failure == nil && s.kind == "verify":
		failure = p.verify(ctx, i, s.args.(protocol.VerifyArgs))
	case failure == nil:
		failure = p.playTool(ctx, s, tabID, &p.outcome.Steps[i])
	}
	p.finish(i, time.Since(began), failure)
	if failure == nil {
		p.photograph(ctx, &p.outcome.Steps[i])
	}
	return i + 1, failure
}

func (p *player) finish(i int, took time.Duration, failure *fault.Error) {
	step := &p.outcome.Steps[i]
	step.Status, step.DurationMS, step.Error = status(failure), took.Milliseconds(), failure
}

func (p *player) findTab(on onTab) (id string, _ *fault.Error) {
	if on.Tab == "" {
		return "", nil
	}
	ids, index := p.tabs[on.Tab], *cmp.Or(on.Index, new(0))
	// An empty id would mean the active tab.
	if index >= len(ids) || ids[index] == "" {
		return "", fault.Errorf(fault.TabNotFound, "%q has %d tabs, and none at index %d.", on.Tab, len(ids), index).
			WithHint("Wait for a popup with wait_popup before you list it.")
	}
	return ids[index], nil
}

func (p *player) playTool(ctx context.Context, s *step, tabID string, outcome *report.Step) *fault.Error {
	if s.kind == "find" {
		return p.playFind(ctx, s)
	}
	args := s.args
	if answer, isDialog := args.(protocol.DialogArgs); isDialog {
		return p.await(ctx, p.session.AdmitTool(tools.DialogStep(answer), nil)).Err
	}
	tabs, isTabs := args.(protocol.TabsArgs)
	if tabs.TabID = tabID; isTabs {
		args = tabs
	}
	r := p.call(ctx, s.tool, args)
	read, listing := tools.Decode[tools.ExtractResult](r), tools.Decode[protocol.Tabs](r)
	var lines, ids []string
	for _, link := range read.Links {
		lines = append(lines, link.Text+" <"+link.URL+">")
	}
	for _, row := range read.Rows {
		lines = append(lines, strings.Join(row, " | "))
	}
	if tabs.Action == "list" {
		for _, tab := range listing.Tabs {
			lines, ids = append(lines, tab.Title+" | "+tab.URL), append(ids, tab.ID)
		}
	} else {
		ids = []string{listing.TabID}
	}
	if s.as != "" {
		p.tabs[s.as] = ids
	}
	outcome.Output, outcome.Evidence = *cmp.Or(read.Text, new(""))+strings.Join(lines, "\n"), evidenceIn(r)
	return r.Err
}

// batchEnd returns the step after the batch that starts at i. Actions go together because a target
// prefers the form that its batch last filled. A navigation starts a batch, so that if its address is
// refused, the steps before it have run. A screenshot check ends one.
func (p *player) batchEnd(i int) int {
	end := i + 1
	for end < len(p.steps) && end-i < maxBatchSteps {
		if s := p.steps[end]; s.action == nil || s.Tab != "" || s.action.URL != "" || expectsScreenshot(p.steps[end-1].action) {
			break
		}
		end++
	}
	return end
}

// batch is some action steps as the catalog gets them, with a capture after each if pictures are wanted.
type batch struct {
	tools.Replay
	steps []int  // for each action, the step that it belongs to
	own   []bool // false for a capture that was added

	mu    sync.Mutex
	marks []time.Time // the start, and then the end of each action that is done
}

func (p *player) newBatch(from int, began time.Time) *batch {
	// The scenario's own deadline comes first.
	b := &batch{Replay: tools.Replay{Limit: p.timeout + time.Minute}, marks: []time.Time{began}}
	add := func(step int, action protocol.Action, own bool) {
		b.Actions, b.steps, b.own = append(b.Actions, action), append(b.steps, step), append(b.own, own)
	}
	for i, end := from, p.batchEnd(from); i < end; i++ {
		isCapture := p.steps[i].kind == "capture"
		if isCapture {
			b.Keep = append(b.Keep, len(b.Actions))
		}
		action := *p.steps[i].action
		if expectsScreenshot(&action) {
			action.Expect = nil
		}
		add(i, action, true)
		if p.Pictures != nil && !p.OnlyFailures && !isCapture {
			add(i, protocol.Action{Type: "capture"}, false)
		}
	}
	return b
}

func (b *batch) progress(done, _ int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.marks) <= done {
		b.marks = append(b.marks, time.Now())
	}
}

func (p *player) playActions(ctx context.Context, from int, began time.Time) (next int, _ *fault.Error) {
	b := p.newBatch(from, began)
	r := send(ctx, p.session.AdmitTool(b.Tool(), nil), b.progress)
	b.mu.Lock()
	defer b.mu.Unlock()
	replayed := tools.Decode[tools.ReplayResult](r)
	results := replayed.Results
	if len(results) == 0 {
		results = b.reconstruct(r.Err)
	}
	for k, result := range results {
		if result.Status != protocol.StatusSkipped {
			p.latest = b.steps[k] + 1
		}
	}
	p.keepEvents(r, b.steps)
	next = from
	for k, result := range results {
		if result.Status == protocol.StatusSkipped {
			continue
		}
		if result.Error != nil && r.Err != nil {
			result.Error.Detail = r.Err.Detail // JSON leaves it out.
		}
		i, failure := b.steps[k], explain(ctx, result.Error)
		outcome := &p.outcome.Steps[i]
		next = i + 1
		if result.Type == "capture" && failure == nil && len(r.Images) > 0 {
			if p.Pictures != nil && !p.OnlyFailures {
				outcome.Picture = p.Pictures.Add(r.Images[0].Data, false)
			}
			r.Images = r.Images[1:]
		}
		// A picture that failed is no step's failure. What it kept from running goes in the next batch.
		if !b.own[k] {
			continue
		}
		outcome.Mutation, outcome.Evidence.Screenshot = result.Mutation, replayed.Kept[k]
		outcome.Output = cmp.Or(result.Text, result.Composed, result.Note)
		if p.awaitsAnswer(i, result) {
			return p.answer(ctx, i, b.took(k))
		}
		if p.finish(i, b.took(k), failure); failure != nil {
			return next, failure
		}
	}
	// All was done, but the page may be one that cannot be read.
	failed := slices.ContainsFunc(results, func(s protocol.Step) bool { return s.Status == protocol.StatusFailed })
	if next == from || r.Err != nil && !failed {
		failure := cmp.Or(r.Err, fault.Errorf(fault.ActionFailed, "The step was not run.").WithHint("This is a bug; please report it."))
		p.finish(max(next-1, from), b.took(0), failure)
		return next, failure
	}
	if expectsScreenshot(p.steps[next-1].action) {
		return next, p.checkExpect(ctx, next-1)
	}
	return next, nil
}

func (b *batch) took(k int) time.Duration {
	if k+1 < len(b.marks) {
		return b.marks[k+1].Sub(b.marks[k])
	}
	return time.Since(b.marks[len(b.marks)-1])
}

// reconstruct tells the outcomes of a batch that failed whole: it was refused, or its session was lost.
func (b *batch) reconstruct(failure *fault.Error) []protocol.Step {
	results := make([]protocol.Step, len(b.Actions))
	for k := range results {
		results[k].Status = protocol.StatusSkipped
	}
	if failure == nil {
		return results
	}
	at := failure.Step - 1
	if at >= 0 && at < len(results) {
		results[at] = protocol.Step{Status: protocol.StatusFailed, Mutation: protocol.MutationNone, Error: failure}
		return results
	}
	// The failure must fall on a step, since nobody knows how far the batch got and it is never repeated.
	if at = min(len(b.marks), len(results)) - 1; !b.own[at] {
		at--
	}
	for k := range at {
		results[k].Status = protocol.StatusDone
	}
	results[at] = protocol.Step{Status: protocol.StatusFailed, Mutation: protocol.MutationUnknown, Error: failure}
	return results
}

// awaitsAnswer reports whether step i was done, and stopped only at a dialog that the next step answers.
func (p *player) awaitsAnswer(i int, result protocol.Step) bool {
	if result.Error == nil || result.Error.Code != fault.DialogOpen || i+1 == len(p.steps) || p.steps[i+1].kind != "dialog" {
		return false
	}
	return result.Mutation == protocol.MutationDone || p.steps[i].action.MS != nil ||
		result.Mutation == protocol.MutationUnknown && p.steps[i].action.Is(protocol.Navigates)
}

// answer plays the dialog step after action i, and then checks the action's expect, which had to wait.
func (p *player) answer(ctx context.Context, i int, took time.Duration) (next int, failure *fault.Error) {
	p.finish(i, took, nil)
	if next, failure = p.playFrom(ctx, i+1); failure != nil || p.steps[i].action.Expect == nil {
		return next, failure
	}
	return next, p.checkExpect(ctx, i)
}

// checkExpect makes the check of action i, which has been done without it.
func (p *player) checkExpect(ctx context.Context, i int) *fault.Error {
	action, began := p.steps[i].action, time.Now()
	failure := p.verify(ctx, i, protocol.VerifyArgs{Checks: []protocol.Check{*action.Expect}, TimeoutMS: action.TimeoutMS})
	if failure != nil && failure.Code == fault.CheckFailed {
		failure = failure.WithMessage("The %s was done, but its expect did not hold: %s", action.Type, failure.Message)
		failure.Code = fault.PostconditionFailed
	}
	p.finish(i, time.Duration(p.outcome.Steps[i].DurationMS)*time.Millisecond+time.Since(began), failure)
	return failure
}
