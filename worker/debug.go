package worker

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/observe"
)

// handleDebugging adds the operations of tab_console, tab_network and tab_evaluate. The journal is
// read without the page's help, so it answers when the page has crashed, hangs or shows a dialog.
func (w *worker) handleDebugging() {
	journal := w.browser.Journal
	handle(w, protocol.OpConsole, func(_ context.Context, args protocol.JournalArgs) (protocol.Listing[protocol.Message], error) {
		return journal.Messages(args.After), nil
	})
	handle(w, protocol.OpNetwork, func(_ context.Context, args protocol.JournalArgs) (protocol.Listing[protocol.Exchange], error) {
		return journal.Exchanges(args.After), nil
	})
	handle(w, protocol.OpExchange, func(_ context.Context, id int) (protocol.ExchangeDetail, error) { return journal.Exchange(id) })
	handle(w, protocol.OpEvaluate, w.evaluate)
}

func (w *worker) evaluate(ctx context.Context, args protocol.EvaluateArgs) (protocol.Evaluation, error) {
	tab, err := w.browser.Active()
	if err != nil {
		return protocol.Evaluation{}, err
	}
	since := time.Now()
	_ = tab.TakeFailure() // That of an earlier navigation is not this script's.
	value, err := observe.Evaluate(ctx, tab, args)
	if err != nil && !fault.HasCode(err, fault.ScriptFailed) {
		return value, err
	}
	// The outcome stands whatever follows, but the next call should not meet a page half gone.
	if err := action.AwaitEffects(ctx, tab, since); fault.HasCode(err, fault.NavigationFailed, fault.PageUnresponsive, fault.PageCrashed) {
		w.browser.Report(protocol.Event{Kind: protocol.EventWarning, Text: fault.AsError(err, fault.ActionFailed).Message})
	}
	return value, err
}
