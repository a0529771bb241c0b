package action

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Navigate navigates the active tab, and waits as until says.
func Navigate(ctx context.Context, browser *page.Browser, args protocol.NavigateArgs, limit time.Duration) error {
	since := time.Now()
	browser.LastInput = since
	tab, err := browser.Navigate(ctx, args.Action, args.URL, limit)
	if err != nil {
		return err
	}
	return settleNew(ctx, tab, page.SettleOptions{Since: since, Limit: max(limit-time.Since(since), limit/2), Until: args.WaitUntil})
}

// AwaitFirstPage waits for a tab that opened by itself to have its page.
func AwaitFirstPage(ctx context.Context, tab *page.Tab, limit time.Duration) error {
	return settleNew(ctx, tab, page.SettleOptions{Since: time.Now().Add(-limit), Limit: limit})
}

// AwaitEffects waits for what the page makes of something that was no step, such as a dialog's
// answer or a script, begun at the time since.
func AwaitEffects(ctx context.Context, tab *page.Tab, since time.Time) error {
	limit := tab.Browser().Settings().Timeout
	return settleNew(ctx, tab, page.SettleOptions{Since: since, Limit: limit, Requests: lastRequestsWait})
}

func settleNew(ctx context.Context, tab *page.Tab, s page.SettleOptions) error {
	s.Requests = max(s.Requests, answerGrace)
	ctx, cancel := tab.WithTimeout(ctx, s.Limit+2*answerGrace)
	defer cancel()
	err := tab.Settle(ctx, s)
	// The page that was asked for is there. That it could not send the tab on is an event, not a failure.
	if failure := tab.TakeFailure(); failure != nil && failure.Code != fault.OriginBlocked {
		return failure
	}
	return err
}

func (s *step) navigate(ctx context.Context) error {
	args := protocol.NavigateArgs{Action: s.Type, URL: s.URL, WaitUntil: s.WaitUntil}
	if s.Type == "navigate" {
		args.Action = "goto"
	}
	s.snapshotOptions.Whole = true
	if err := s.CommitToNavigate(ctx); err != nil {
		return err
	}
	err := s.unguarded(func() error { return Navigate(ctx, s.browser, args, s.limit) })
	if fault.HasCode(err, fault.OriginBlocked) {
		s.result.Mutation = protocol.MutationNone
	}
	return err
}
