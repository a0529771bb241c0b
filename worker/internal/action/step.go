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
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/snapshot"
)

// answerGrace is how long past a step's timeout the page may take to answer at all.
const answerGrace = 2 * time.Second

// step is one action while it runs.
type step struct {
	*Actor
	protocol.Action
	isLast, isSecret bool
	isPart           bool // an earlier input of this step has landed
	isAtLastKey      bool // of a text, so that a page which stops for a write has had all of it
	isTyping         bool // its input is many keys, any of which may be the last that the page takes
	hasHovered       bool // it has pointed at its element's row, to reveal it
	hasClickedField  bool // it has clicked the field that it writes in
	restsFirst       bool // on what it last aimed at, the mouse rests before it presses
	mayChoose        bool
	announces        bool
	watch            *stopwatch.Watch
	readShare        int
	fileBytes        map[string]int64
	snapshotOptions  *snapshot.Options
	batch            *protocol.Batch

	tab    *page.Tab
	limit  time.Duration
	result protocol.Step
	trace  protocol.Trace
	naming namings
	block  *page.InputBlock // of the latest input
	// verdict is what the guard saw of the latest input.
	verdict verdict
	// earlyRead is the read-back that will follow the latest input.
	earlyRead *page.ReadAfterSettle
	// inputFrom is when it last had its element and had sent nothing.
	inputFrom page.Mark
	// pinned is the element that a model has written a value for.
	pinned *locate.Subject
	// unsettled is the use for which the latest attempt could not find its element, if it could not.
	unsettled inject.Use
	agreed    agreement
}

func (s *step) run(ctx context.Context) error {
	s.limit = s.browser.Timeout(s.TimeoutMS) + s.holdTime()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	popups := s.browser.NewPopups()
	s.inputFrom = s.browser.Mark()
	defer s.traceEffects(time.Now())
	if s.Expect != nil && saysGone(*s.Expect) {
		s.naming.expect = s.nameRef(ctx, s.Expect.Ref, inject.UseText, inject.NeedSole)
	}
	if !s.Is(protocol.Passive) {
		s.browser.LastInput = time.Now()
	}
	switch err := s.performAccounted(ctx); {
	case err == nil:
	case s.result.Mutation == protocol.MutationNone || !fault.HasCode(err, fault.TabNotFound, fault.DialogOpen):
		return err
	case fault.HasCode(err, fault.DialogOpen):
		s.finishTrace(ctx)
		return err
	default:
		s.result.Mutation = protocol.MutationDone // A button that closes its own popup has done its job.
	}
	s.finishTrace(ctx)
	opened := slices.DeleteFunc(s.browser.NewPopups(), func(t *page.Tab) bool { return slices.Contains(popups, t) })
	if len(opened) == 1 && s.browser.Settings().FollowPopups {
		opened[0].Follow()
		s.batch.Replan = true
		if err := AwaitFirstPage(ctx, opened[0], s.limit); err != nil {
			return err
		}
	}
	if s.Expect == nil {
		return nil
	}
	verdict, err := s.await(ctx, []protocol.Check{*s.Expect}, "", s.limit, s.evaluateEffect)
	if err == nil && !verdict.Passed {
		return fault.Errorf(fault.PostconditionFailed,
			"The %s was done, but its expect did not hold: %s", s.Type, verdict.Checks[0].Error.Message).
			WithHint("Look at the page before you repeat it.")
	}
	if err == nil {
		s.trace.Expect = s.traceCheck(ctx, *s.Expect, verdict.Checks[0])
	}
	return err
}

func (s *step) perform(ctx context.Context) error {
	handle := handlers[s.Type]
	switch {
	case handle == nil:
		return fault.Errorf(fault.InvalidArgument, "There is no action %.40q.", s.Type)
	case s.Is(protocol.Navigates):
		return handle(s, ctx)
	}
	var err error
	if s.tab, err = s.browser.Active(); err != nil {
		return err
	}
	// Words that were meant for a popup may fit its opener too.
	if s.result.Index == 0 && s.Ref == "" && !s.Is(protocol.Passive) {
		if err := s.browser.RequireSameTab(); err != nil {
			return err
		}
	}
	_ = s.tab.TakeFailure() // An earlier one is not this step's.
	ctx, stop := s.tab.Watch(ctx)
	defer stop()
	s.noteTyping()
	if s.announces && needsAnnouncing(s.Type) {
		if err := s.announceStep(ctx); err != nil {
			return err
		}
	}
	if err := s.outwaitDoubleTap(ctx); err != nil {
		return err
	}
	err = handle(s, ctx)
	if s.hasClickedField && s.result.Mutation == protocol.MutationNone {
		s.sent()
	}
	// Only an input that landed can have opened a dialog, or sent a write.
	if fault.HasCode(err, fault.DialogOpen, fault.WriteHeld) && s.result.Mutation == protocol.MutationUnknown && !s.isTyping {
		s.result.Mutation = protocol.MutationDone
	}
	return err
}

// locate finds the step's element, once.
func (s *step) locate(ctx context.Context, use inject.Use) (locate.Subject, error) {
	if s.pinned != nil {
		if !s.pinned.Doc.IsCurrent() {
			return *s.pinned, fault.Errorf(fault.StaleReference, "The page was replaced while the value was written. Nothing was done.").
				WithHint("Look at the page, then try again.")
		}
		return *s.pinned, nil
	}
	subject, err := locate.One(ctx, s.tab.Main(), s.Element, use)
	if err != nil {
		s.unsettled = use
		return subject, err
	}
	if s.result.Mutation == protocol.MutationNone {
		s.inputFrom = s.browser.Mark()
	}
	s.naming.element = locate.StartNaming(ctx, subject, use, inject.NeedAny, s.Element)
	return subject, nil
}

// sending and sent bracket an input: a failure between them leaves its outcome unknown.
func (s *step) sending() {
	if s.result.Mutation == protocol.MutationNone {
		s.result.Mutation = protocol.MutationUnknown
	}
}

func (s *step) sent() { s.result.Mutation = protocol.MutationDone }

// piece runs one of the several inputs of a step, and reports whether that one was sent.
func (s *step) piece(run func() error) (wasSent bool, err error) {
	// The retry loop must see whether this input, not an earlier one, was sent.
	earlier := s.result.Mutation
	s.result.Mutation, s.isPart = protocol.MutationNone, earlier != protocol.MutationNone
	err = run()
	if wasSent = s.result.Mutation != protocol.MutationNone; !wasSent {
		s.result.Mutation = earlier
	}
	return wasSent, err
}

// settle waits for the effects of an input that went to frame at the time since.
func (s *step) settle(ctx context.Context, frame *page.Frame, since time.Time, frames int) error {
	limit := max(s.limit, s.browser.Settings().Timeout)
	requests := limit
	if s.isLast {
		requests = min(requests, lastRequestsWait)
	}
	ctx, cancel := s.tab.WithTimeout(ctx, limit+2*answerGrace)
	defer cancel()
	err := s.tab.Settle(ctx, page.SettleOptions{
		Since: since, Frame: frame, Requests: requests, Limit: limit, Frames: frames, Then: s.earlyRead,
	})
	if failure := s.tab.TakeFailure(); failure != nil {
		return failure
	}
	return err
}

// readBack runs a page function that fails if the control did not take its value. A page that has
// gone on to the next, or is about to, has taken it.
func readBack[R any](ctx context.Context, s *step, doc *page.Document, call inject.Call[R]) (R, error) {
	ctx, cancel := s.tab.WithTimeout(ctx, s.limit+answerGrace)
	defer cancel()
	result, err := page.CallUnlessRead(ctx, doc, call, s.earlyRead)
	s.earlyRead = nil
	if errors.Is(err, page.ErrDocumentGone) || fault.HasCode(err, fault.WriteHeld) {
		return result, nil
	}
	return result, err
}
