package worker

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/observe"
)

// handleDebugging adds the operations of tab_console, tab_network and tab_evaluate. The journal is
// read without the page's help, so it answers when the page has crashed, hangs or shows a dialog.
func (w *worker) handleDebugging() {
	journal := w.browser.Journal
	handle(w, ipc.OpConsole, func(_ context.Context, args ipc.JournalArgs) (ipc.Listing[ipc.Message], error) {
		return journal.Messages(args.After), nil
	})
	handle(w, ipc.OpNetwork, func(_ context.Context, args ipc.JournalArgs) (ipc.Listing[ipc.Exchange], error) {
		return journal.Exchanges(args.After), nil
	})
	handle(w, ipc.OpExchange, func(_ context.Context, id int) (ipc.ExchangeDetail, error) { return journal.Exchange(id) })
	handle(w, ipc.OpEvaluate, w.evaluate)
}

func (w *worker) evaluate(ctx context.Context, args ipc.EvaluateArgs) (ipc.Evaluation, error) {
	tab, err := w.browser.Active()
	if err != nil {
		return ipc.Evaluation{}, err
	}
	since := time.Now()
	_ = tab.TakeFailure() // That of an earlier navigation is not this script's.
	value, err := observe.Evaluate(ctx, tab, args)
	if err != nil && !ipc.HasCode(err, ipc.ScriptFailed) {
		return value, err
	}
	// The outcome stands whatever follows, but the next call should not meet a page half gone.
	if err := action.AwaitEffects(ctx, tab, since); ipc.HasCode(err, ipc.NavigationFailed, ipc.PageUnresponsive, ipc.PageCrashed) {
		w.browser.Report(ipc.Event{Kind: ipc.EventWarning, Text: ipc.AsError(err, ipc.ActionFailed).Message})
	}
	return value, err
}
