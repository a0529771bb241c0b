// Package action runs batches of actions and checks. It sends an input only to the element that
// was named, and never sends one twice.
package action

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/snapshot"
)

const (
	// lastRequestsWait bounds the wait for the requests of a batch's last step. An earlier step's
	// get its whole timeout, because the next must not choose its element before they land.
	lastRequestsWait = 5 * time.Second
	// lookTime bounds the closing snapshot of a batch that has run out of time.
	lookTime = 3 * time.Second
)

// Actor acts in one session.
type Actor struct {
	browser  *page.Browser
	observer *snapshot.Observer
	host     protocol.Peer
	// filled are the documents in which the latest batch filled a form.
	filled map[*page.Document]bool
	// edited is the document whose focused field may hold an edit that it has not committed.
	edited *page.Document
	// typed are the tabs whose fields may have been changed.
	typed map[*page.Tab]*typing
	// tapped is when a finger was last lifted.
	tapped time.Time
	// names are those that refs had when they were last used.
	names map[string]protocol.Locator
}

// New returns an actor for the session. It asks host to fill credentials.
func New(browser *page.Browser, observer *snapshot.Observer, host protocol.Peer) *Actor {
	return &Actor{
		browser: browser, observer: observer, host: host,
		filled: map[*page.Document]bool{}, typed: map[*page.Tab]*typing{}, names: map[string]protocol.Locator{},
	}
}

// Act runs a batch. Its error means that nothing was done; a step's failure is in the result.
func (a *Actor) Act(ctx context.Context, args protocol.ActArgs) (protocol.Batch, error) {
	if err := a.validate(ctx, args); err != nil {
		return protocol.Batch{}, err
	}
	for doc := range a.filled {
		page.Send(doc, inject.BeginBatch())
	}
	clear(a.filled)

	budget := time.Duration(args.TimeoutMS) * time.Millisecond
	running, watch := stopwatch.Attach(ctx)
	running, cancel := stopwatch.WithTimeout(running, budget, fault.Errorf(fault.BatchTimeout, "The batch used up its %s.", budget).
		WithHint("Look at the page, then send the remaining steps; timeout_ms goes to 60000."))
	defer cancel()

	reads := len(slices.DeleteFunc(slices.Clone(args.Actions), func(a protocol.Action) bool { return a.Type != "read" }))
	var batch protocol.Batch
	var snapshotOptions snapshot.Options
	var failure *fault.Error
	for i, action := range args.Actions {
		s := &step{
			Actor: a, Action: action, watch: watch, announces: args.Announce, mayChoose: slices.Contains(args.ChooserSteps, i),
			readShare: readBytes / max(reads, 1),
			result:    protocol.Step{Index: i, Type: action.Type, Status: protocol.StatusSkipped, Mutation: protocol.MutationNone},
		}
		if failure == nil && !batch.Replan {
			s.isLast, s.isSecret = i == len(args.Actions)-1 && !args.Continued, slices.Contains(args.SecretSteps, i)
			s.snapshotOptions, s.batch = &snapshotOptions, &batch
			s.result.Status, s.fileBytes = protocol.StatusDone, args.FileBytes
			if failure = Explain(s.run(running)); failure != nil {
				s.result.Status, s.result.Error = protocol.StatusFailed, failure
				batch.Reason = failure.Reason
				snapshotOptions.Reserved += len(failure.Error()) + evidenceBytes
			} else if args.Progress {
				_, _, _ = protocol.Call(ctx, a.host, protocol.HostProgress, protocol.Progress{Done: i + 1})
			}
			if args.NumbersEvents {
				a.browser.NumberEvents(i + 1)
			}
			snapshotOptions.Reserved += len(s.result.Note) + len(s.result.Text)
			batch.Traces = append(batch.Traces, s.trace)
		}
		batch.Steps = append(batch.Steps, s.result)
	}

	wanted := args.IncludeSnapshot == nil || *args.IncludeSnapshot
	if wanted && !fault.HasCode(failure, fault.Cancelled, fault.DialogOpen, fault.PageUnresponsive, fault.PageCrashed) {
		snapshotOptions.Whole = snapshotOptions.Whole || args.IncludeSnapshot != nil
		batch.Snapshot = a.look(ctx, snapshotOptions, running.Err() != nil)
	} else if tab, err := a.browser.Active(); err == nil && !wanted && !args.Continued {
		tab.ReportAlerts(ctx, false)
	}
	return batch, nil
}

// evidenceBytes is about what a failure's evidence takes in the reply.
const evidenceBytes = 100

// look shows the page; if it cannot, an event says why, for the steps' outcomes must still be told.
func (a *Actor) look(ctx context.Context, how snapshot.Options, hurry bool) *protocol.Snapshot {
	if hurry {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, lookTime, page.Unresponsive(lookTime))
		defer cancel()
	}
	shown, err := a.observer.Look(ctx, how)
	if fault.HasCode(err, fault.WriteHeld) {
		return nil // The step or an event tells of that.
	}
	if err != nil {
		a.browser.Warn("The page cannot be shown. " + Explain(err).Error())
		return nil
	}
	return &shown
}

// validate finds what the supervisor could not: a superseded snapshot and malformed selectors.
func (a *Actor) validate(ctx context.Context, args protocol.ActArgs) error {
	var selectors []string
	for _, action := range args.Actions {
		selectors = append(selectors, action.Selector)
		if action.Expect != nil {
			selectors = append(selectors, action.Expect.Selector)
		}
	}
	if err := a.observer.RequireLatest(args.SnapshotID); err != nil {
		return err
	}
	return a.checkSelectors(ctx, selectors)
}

func (a *Actor) checkSelectors(ctx context.Context, selectors []string) error {
	if selectors = slices.DeleteFunc(selectors, func(s string) bool { return s == "" }); len(selectors) == 0 {
		return nil
	}
	_, err := page.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (any, error) {
		return page.CallIn(ctx, tab.Main().Document, inject.CheckSelectors(selectors))
	})
	// Any other trouble is the first step's to report; it may even be a navigation that cures it.
	if fault.HasCode(err, fault.InvalidArgument) {
		return err
	}
	return nil
}

// Explain gives any failure inside the worker its code. Nil stays nil.
func Explain(err error) *fault.Error {
	switch {
	case errors.Is(err, context.Canceled):
		return fault.Errorf(fault.Cancelled, "The call was cancelled.").WithHint("The session can still be used.")
	case errors.Is(err, page.ErrDocumentGone):
		return fault.Errorf(fault.ActionFailed, "The page was replaced meanwhile.").WithHint("Take a snapshot, then try again.")
	}
	return fault.AsError(err, fault.ActionFailed)
}
