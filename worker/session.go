package worker

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/snapshot"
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
		shown, err := w.observer.Look(ctx, snapshot.Options{Whole: true})
		if !fault.HasCode(err, fault.PageCrashed) {
			return shown, err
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
	since := time.Now()
	if err := w.actor.AccountForWrites(ctx, since, action.Navigate(ctx, w.browser, args, w.browser.Settings().Timeout)); err != nil {
		return protocol.Snapshot{}, err
	}
	shown, err := w.observer.Look(ctx, snapshot.Options{Whole: true})
	w.browser.DropPlainNavigations()
	return shown, err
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

func (w *worker) afterVerdict(ctx context.Context, ids []string) (protocol.Snapshot, error) {
	if err := w.actor.AfterVerdict(ctx, ids); err != nil {
		return protocol.Snapshot{}, err
	}
	return w.observer.Look(ctx, snapshot.Options{})
}

// dialog answers the open dialog, or else keeps the answer.
func (w *worker) dialog(ofScenario bool) func(context.Context, protocol.DialogArgs) (protocol.DialogAnswer, error) {
	return func(ctx context.Context, args protocol.DialogArgs) (protocol.DialogAnswer, error) {
		mark := w.browser.Mark()
		since := mark.At
		tab := w.browser.AnswerDialog(args.Action == "accept", args.PromptText, ofScenario)
		if tab == nil {
			return protocol.DialogAnswer{Armed: true}, nil
		}
		err := w.actor.AccountForWrites(ctx, since, action.AwaitEffects(ctx, tab, since))
		if err != nil && !fault.HasCode(err, fault.TabNotFound) {
			return protocol.DialogAnswer{}, err
		}
		shown, err := w.observer.Look(ctx, snapshot.Options{})
		return protocol.DialogAnswer{Snapshot: &shown, Effects: tab.EffectsSince(mark)}, err
	}
}
