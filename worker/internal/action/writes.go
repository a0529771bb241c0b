package action

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/stopwatch"
)

// AccountForWrites ends an action that began at since, and that has come to err so far. If the barrier has stopped a
// write of its, it fails with the supervisor's word on that. If a person then has the write sent, it waits for the effects.
func (a *Actor) AccountForWrites(ctx context.Context, since time.Time, err error) error {
	_, err = a.accountForWrites(ctx, since, err)
	return err
}

func (a *Actor) accountForWrites(ctx context.Context, since time.Time, err error) (wasSent bool, _ error) {
	for !fault.HasCode(err, fault.DialogOpen, fault.PageCrashed) && ctx.Err() == nil {
		if found, refusal := a.claimWrites(ctx, since); !found || refusal != nil {
			return wasSent, cmp.Or(refusal, err)
		}
		if wasSent = true; fault.HasCode(err, fault.WriteHeld) {
			err = nil
		}
		err = cmp.Or(err, a.awaitAnswer(ctx, since))
	}
	return wasSent, err
}

func (a *Actor) claimWrites(ctx context.Context, since time.Time) (found bool, refusal error) {
	ids := a.browser.ClaimWrites(ctx, since)
	if len(ids) == 0 {
		return false, nil
	}
	defer stopwatch.Stop(ctx)()
	if _, _, refusal = protocol.Call(ctx, a.host, protocol.HostWrites, ids); !fault.HasCode(refusal, fault.WriteHeld) {
		a.browser.AwaitRelease(ctx, ids)
	}
	return true, refusal
}

// AccountForScript runs a caller's script, which may await the answer to its write, and then does as AccountForWrites.
func (a *Actor) AccountForScript(ctx context.Context, run func(context.Context) error) error {
	if !a.browser.HasBarrier() {
		return run(ctx)
	}
	defer a.browser.WithAnyCause()()
	since, ctx := time.Now(), stopwatch.Ensure(ctx)
	running, stop := a.browser.UntilHeld(ctx, since, func() error {
		_, refusal := a.claimWrites(ctx, since)
		return refusal
	})
	err := run(running)
	if refusal := stop(); refusal != nil {
		return refusal
	}
	return a.AccountForWrites(ctx, since, err)
}

func (a *Actor) awaitAnswer(ctx context.Context, since time.Time) error {
	tab, err := a.browser.Active()
	if err != nil {
		return nil //nolint:nilerr // A popup may close itself once it has sent its form.
	}
	return AwaitEffects(ctx, tab, since)
}

// AfterVerdict waits for what the page makes of writes that were answered between calls.
func (a *Actor) AfterVerdict(ctx context.Context, ids []string) error {
	a.browser.AwaitRelease(ctx, ids)
	since := a.browser.LastHeld().Add(-time.Second)
	return a.AccountForWrites(ctx, time.Now(), a.awaitAnswer(ctx, since))
}

// performAccounted is perform, for a step whose writes may be stopped.
func (s *step) performAccounted(ctx context.Context) error {
	since := time.Now()
	err := s.perform(ctx)
	isStalled := fault.HasCode(err, fault.WriteHeld)
	if s.Is(protocol.Passive) || err != nil && s.result.Mutation == protocol.MutationNone && !s.Is(protocol.Navigates) {
		return err
	}
	if isStalled && s.isAtLastKey {
		s.sent()
	}
	wasSent, err := s.accountForWrites(ctx, since, err)
	if wasSent && isStalled && s.isTyping && !s.isAtLastKey && err == nil {
		return fault.Errorf(fault.ActionFailed, "The write was sent, but the page had stopped for it before the %s was complete.", s.Type).
			WithHint("Look at the page before you repeat it.")
	}
	return err
}
