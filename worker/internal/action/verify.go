package action

import (
	"context"
	"errors"
	"slices"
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
	verdict, err := a.await(ctx, args.Checks, args.FrameID, a.browser.Timeout(args.TimeoutMS), a.evaluateSole)
	if err == nil && verdict.Passed {
		verdict.Names = make([]protocol.Locator, len(args.Checks))
		for i, check := range args.Checks {
			verdict.Names[i] = a.traceCheck(ctx, check, verdict.Checks[i])
		}
	}
	return verdict, err
}

// judge looks once at one check.
type judge func(context.Context, *page.Frame, protocol.Check) (protocol.CheckResult, error)

func (a *Actor) evaluateSole(ctx context.Context, root *page.Frame, c protocol.Check) (protocol.CheckResult, error) {
	return a.evaluate(ctx, root, c, false)
}

// evaluateEffect also takes an alert that came and went.
func (a *Actor) evaluateEffect(ctx context.Context, root *page.Frame, c protocol.Check) (protocol.CheckResult, error) {
	if text := a.metByAlert(ctx, root.Tab(), c); text != "" {
		return protocol.CheckResult{Pass: true, Actual: text}, nil
	}
	return a.evaluateSole(ctx, root, c)
}

// await looks until all the checks hold in one look, or limit has passed.
func (a *Actor) await(
	ctx context.Context, checks []protocol.Check, frameID string, limit time.Duration, evaluate judge,
) (protocol.Verdict, error) {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		verdict, err := page.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (protocol.Verdict, error) {
			root, err := tab.Frame(frameID)
			if err != nil {
				return protocol.Verdict{}, err
			}
			return lookOnce(ctx, root, checks, evaluate)
		})
		hopeless := slices.ContainsFunc(verdict.Checks, func(r protocol.CheckResult) bool {
			return fault.HasCode(r.Error, fault.SensitiveValue) || fault.HasCode(r.Error, fault.StaleReference) && checks[r.Index].Ref != ""
		})
		if err != nil || verdict.Passed || hopeless || time.Since(start) >= limit {
			return verdict, err
		}
		if err := page.Pause(ctx, min(pause, limit-time.Since(start))); err != nil {
			return verdict, err
		}
	}
}

func lookOnce(ctx context.Context, root *page.Frame, checks []protocol.Check, evaluate judge) (protocol.Verdict, error) {
	verdict := protocol.Verdict{Passed: true}
	for i, check := range checks {
		result, err := evaluate(ctx, root, check)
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
