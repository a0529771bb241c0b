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
)

const (
	// searchAfterQuiet is how long a target is still waited for once the page is no longer busy.
	searchAfterQuiet = 2 * time.Second
	firstPause       = 10 * time.Millisecond
	longestPause     = 100 * time.Millisecond
	// maxFramesAsked bounds the frames that are asked whether they are busy.
	maxFramesAsked = 5
)

// retryOptions says how a step waits.
type retryOptions struct {
	awaitsAbsent bool // an element that is absent is looked for until the step's limit
	onlyLooks    bool // its failure need not say that nothing was done
}

// retry waits as a step does that sends input.
func (s *step) retry(ctx context.Context, attempt func(context.Context) error) error {
	return s.retryAs(ctx, retryOptions{}, attempt)
}

// retryAs makes attempts, and makes them again if a chooser settles a target that they could not.
func (s *step) retryAs(ctx context.Context, how retryOptions, attempt func(context.Context) error) error {
	err := s.attempts(ctx, how, attempt)
	if !s.mayChoose || s.unsettled == "" || !fault.HasCode(err, fault.NotFound, fault.AmbiguousTarget) {
		return err
	}
	if err := s.askChooser(ctx, s.unsettled, Explain(err)); err != nil {
		return err
	}
	return s.attempts(ctx, how, attempt)
}

// attempts is the one loop in which every action waits. An attempt that fails with a page.RetryableError
// error has changed nothing and is made again; the last such reason becomes the step's error.
func (s *step) attempts(ctx context.Context, how retryOptions, attempt func(context.Context) error) error {
	start := s.watch.Now()
	lastBusy := start
	ctx, cancel := stopwatch.WithTimeout(ctx, s.limit+answerGrace, s.tab.TimeoutCause(s.limit+answerGrace))
	defer cancel()
	var reason *fault.Error
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		before, earlier := s.result.Mutation, reason
		s.unsettled = ""
		err := page.ErrDocumentGone
		if !s.tab.IsLeaving(nil) {
			err = attempt(ctx)
		}
		retryable, isRetryable := errors.AsType[page.RetryableError](err)
		switch {
		case err == nil || s.result.Mutation != before:
			return err
		case isRetryable:
			reason = retryable.Reason
		case errors.Is(err, page.ErrDocumentGone):
			reason = fault.Errorf(fault.NavigationFailed, "The page is still on its way to another.").WithHint("Wait, or navigate elsewhere.")
		default:
			return s.withReason(err, reason)
		}

		isAmbiguous := fault.HasCode(reason, fault.AmbiguousTarget, fault.SelectorCount)
		switch {
		case s.TimeoutMS != nil || how.awaitsAbsent && !isAmbiguous:
		case s.mayBeCured(ctx, reason, earlier):
			lastBusy = s.watch.Now()
		case isAmbiguous || s.watch.Since(lastBusy) >= searchAfterQuiet:
			return s.gaveUp(how, reason)
		}
		if s.watch.Since(start) >= s.limit {
			return s.gaveUp(how, reason)
		}
		if err := page.Pause(ctx, min(pause, s.limit-s.watch.Since(start))); err != nil {
			return s.withReason(err, reason)
		}
	}
}

// mayBeCured reports whether the page is doing something that may remove the reason, which follows an earlier one or nil.
func (s *step) mayBeCured(ctx context.Context, reason, earlier *fault.Error) bool {
	// A page's own world cannot see an import() that is under way.
	if s.tab.IsLeaving(nil) || s.browser.Journal.IsLoadingScript(s.tab.ID(), time.Now().Add(-s.limit)) {
		return true
	}
	ask, frames := inject.IsBusy(), []*page.Frame{s.tab.Main()}
	// A control that is there and cannot be used yet is worth more patience than one that may never come.
	if !fault.HasCode(reason, fault.NotFound, fault.AmbiguousTarget, fault.SelectorCount) {
		isStuck := fault.HasCode(reason, fault.Obscured, fault.Disabled, fault.NotVisible)
		if !isStuck || earlier != nil && earlier.Message != reason.Message ||
			s.browser.Journal.IsCalling(s.tab.ID(), time.Now().Add(-s.limit)) {
			return true
		}
		ask, frames = inject.IsChanging(), s.tab.Main().Frames()
	}
	ctx, cancel := locate.WithFrameWait(ctx)
	defer cancel()
	return slices.ContainsFunc(frames[:min(len(frames), maxFramesAsked)], func(frame *page.Frame) bool {
		busy, err := page.CallIn(ctx, frame.Document, ask)
		return busy || err != nil
	})
}

func (s *step) gaveUp(how retryOptions, reason *fault.Error) error {
	if s.result.Mutation != protocol.MutationNone || s.isPart || s.hasClickedField || how.onlyLooks {
		return reason
	}
	return reason.WithMessage("%s Nothing was done.", reason.Message)
}

// withReason adds to a batch's timeout what the step was waiting for.
func (s *step) withReason(err error, reason *fault.Error) error {
	if timeout, ok := errors.AsType[*fault.Error](err); ok && timeout.Code == fault.BatchTimeout && reason != nil {
		return fault.Errorf(timeout.Code, "%s The %s was waiting: %s", timeout.Message, s.Type, reason.Message).WithHint("%s", reason.Hint)
	}
	return err
}
