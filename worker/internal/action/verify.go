package action

import (
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Verify serves tab_verify.
func (a *Actor) Verify(ctx context.Context, args ipc.VerifyArgs) (ipc.Verdict, error) {
	if err := a.observer.RequireLatest(args.SnapshotID); err != nil {
		return ipc.Verdict{}, err
	}
	limit := a.browser.Settings().Timeout
	if args.TimeoutMS != nil {
		limit = time.Duration(*args.TimeoutMS) * time.Millisecond
	}
	verdict, err := a.await(ctx, args.Checks, args.FrameID, limit)
	if err == nil && verdict.Passed {
		verdict.Names = make([]ipc.Naming, len(args.Checks))
		for i, check := range args.Checks {
			if check.Ref != "" {
				verdict.Names[i] = a.nameCheck(ctx, check)
			}
		}
	}
	return verdict, err
}

// await looks until all the checks hold in one look, or limit has passed.
func (a *Actor) await(ctx context.Context, checks []ipc.Check, frameID string, limit time.Duration) (ipc.Verdict, error) {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		verdict, err := observe.Read(ctx, a.browser, func(ctx context.Context, tab *page.Tab) (ipc.Verdict, error) {
			root, err := tab.Frame(frameID)
			if err != nil {
				return ipc.Verdict{}, err
			}
			return lookOnce(ctx, root, checks)
		})
		hopeless := ipc.HasCode(verdict.Error, ipc.SensitiveValue, ipc.StaleReference)
		if err != nil || verdict.Passed || hopeless || time.Since(start) >= limit {
			return verdict, err
		}
		if err := page.Pause(ctx, min(pause, limit-time.Since(start))); err != nil {
			return verdict, err
		}
	}
}

func lookOnce(ctx context.Context, root *page.Frame, checks []ipc.Check) (ipc.Verdict, error) {
	verdict := ipc.Verdict{Passed: true}
	for i, check := range checks {
		result, err := evaluate(ctx, root, check, false)
		if _, isPassing := errors.AsType[page.Passing](err); isPassing || ipc.HasCode(err, ipc.SensitiveValue, ipc.StaleReference, ipc.NotFound, ipc.CheckFailed) {
			result, err = ipc.CheckResult{Error: ipc.AsError(err, ipc.CheckFailed)}, nil
		}
		if err != nil {
			return verdict, err
		}
		result.Index = i
		verdict.Checks = append(verdict.Checks, result)
		if !result.Pass && verdict.Passed {
			verdict.Passed, verdict.Error = false, result.Error
			if ipc.HasCode(result.Error, ipc.NotFound) {
				verdict.Error = &ipc.Error{Code: ipc.CheckFailed, Message: result.Error.Message, Hint: result.Error.Hint}
			}
		}
	}
	return verdict, nil
}
