package action

import (
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Verify serves tab_verify.
func (a *Actor) Verify(ctx context.Context, args protocol.VerifyArgs) (protocol.Verdict, error) {
	if err := a.observer.RequireLatest(args.SnapshotID); err != nil {
		return protocol.Verdict{}, err
	}
	verdict, err := a.await(ctx, args.Checks, args.FrameID, a.browser.Timeout(args.TimeoutMS))
	if err == nil && verdict.Passed {
		verdict.Names = make([]protocol.Locator, len(args.Checks))
		for i, check := range args.Checks {
			if check.Ref != "" {
				verdict.Names[i] = a.nameCheck(ctx, check)
			}
		}
	}
	return verdict, err
}

// await looks until all the checks hold in one look, or limit has passed.
func (a *Actor) await(ctx context.Context, checks []protocol.Check, frameID string, limit time.Duration) (protocol.Verdict, error) {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		verdict, err := page.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (protocol.Verdict, error) {
			root, err := tab.Frame(frameID)
			if err != nil {
				return protocol.Verdict{}, err
			}
			return lookOnce(ctx, root, checks)
		})
		hopeless := fault.HasCode(verdict.Error, fault.SensitiveValue, fault.StaleReference)
		if err != nil || verdict.Passed || hopeless || time.Since(start) >= limit {
			return verdict, err
		}
		if err := page.Pause(ctx, min(pause, limit-time.Since(start))); err != nil {
			return verdict, err
		}
	}
}

func lookOnce(ctx context.Context, root *page.Frame, checks []protocol.Check) (protocol.Verdict, error) {
	verdict := protocol.Verdict{Passed: true}
	for i, check := range checks {
		result, err := evaluate(ctx, root, check, false)
		_, isRetryable := errors.AsType[page.RetryableError](err)
		if isRetryable || fault.HasCode(err, fault.SensitiveValue, fault.StaleReference, fault.NotFound, fault.CheckFailed) {
			result, err = protocol.CheckResult{Error: fault.AsError(err, fault.CheckFailed)}, nil
		}
		if err != nil {
			return verdict, err
		}
		result.Index = i
		verdict.Checks = append(verdict.Checks, result)
		if !result.Pass && verdict.Passed {
			verdict.Passed, verdict.Error = false, result.Error
			if fault.HasCode(result.Error, fault.NotFound) {
				verdict.Error = &fault.Error{Code: fault.CheckFailed, Message: result.Error.Message, Hint: result.Error.Hint}
			}
		}
	}
	return verdict, nil
}
