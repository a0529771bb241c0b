package worker

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

func (w *worker) open(ctx context.Context, args protocol.OpenArgs) (protocol.Snapshot, error) {
	allowed, err := policy.ParseOrigins(args.AllowedOrigins)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	w.browser.Journal.Configure(args.CaptureNetwork)
	w.browser.Configure(page.Settings{
		Allowed: allowed, App: args.App, Emulation: args.Emulation, Dialogs: args.Dialogs, FollowPopups: args.FollowPopups,
		Timeout: time.Duration(args.DefaultTimeoutMS) * time.Millisecond,
	})
	if args.URL == "" {
		snapshot, err := w.observer.Look(ctx, observe.Looking{Whole: true})
		if !fault.HasCode(err, fault.PageCrashed) {
			return snapshot, err
		}
		// The tab crashed while it was a spare. A navigation replaces it.
		args.URL = "about:blank"
	}
	return w.navigate(ctx, protocol.NavigateArgs{Action: "goto", URL: args.URL})
}

func (w *worker) navigate(ctx context.Context, args protocol.NavigateArgs) (protocol.Snapshot, error) {
	if err := w.actor.CommitToNavigate(ctx); err != nil {
		return protocol.Snapshot{}, err
	}
	if err := action.Go(ctx, w.browser, args, w.browser.Settings().Timeout); err != nil {
		return protocol.Snapshot{}, err
	}
	snapshot, err := w.observer.Look(ctx, observe.Looking{Whole: true})
	w.browser.DropPlainNavigations()
	return snapshot, err
}

func (w *worker) act(ctx context.Context, args protocol.ActArgs) (protocol.Batch, error) {
	if args.AllowedOrigins != nil {
		allowed, err := policy.ParseOrigins(args.AllowedOrigins)
		if err != nil {
			return protocol.Batch{}, err
		}
		defer w.browser.Narrow(allowed)()
	}
	end := w.browser.BeginBatch(args)
	batch, err := w.actor.Act(ctx, args)
	if err == nil {
		end()
	}
	return batch, err
}

// dialog answers the open dialog, or else keeps the answer.
func (w *worker) dialog(ofScenario bool) func(context.Context, protocol.DialogArgs) (protocol.DialogAnswer, error) {
	return func(ctx context.Context, args protocol.DialogArgs) (protocol.DialogAnswer, error) {
		since := time.Now()
		tab := w.browser.AnswerDialog(args.Action == "accept", args.PromptText, ofScenario)
		if tab == nil {
			return protocol.DialogAnswer{Armed: true}, nil
		}
		if err := action.AwaitEffects(ctx, tab, since); err != nil && !fault.HasCode(err, fault.TabNotFound) {
			return protocol.DialogAnswer{}, err
		}
		snapshot, err := w.observer.Look(ctx, observe.Looking{})
		return protocol.DialogAnswer{Snapshot: &snapshot}, err
	}
}
