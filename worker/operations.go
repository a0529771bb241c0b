package worker

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/audit"
	"github.com/tabrein/tabrein/worker/internal/capture"
	"github.com/tabrein/tabrein/worker/internal/evaluate"
	"github.com/tabrein/tabrein/worker/internal/extract"
	"github.com/tabrein/tabrein/worker/internal/inspect"
)

// addOperations lists all that a started worker serves.
func (w *worker) addOperations() {
	handle(w, protocol.OpOpen, w.open)
	handle(w, protocol.OpNavigate, w.navigate)
	handle(w, protocol.OpSnapshot, w.observer.Snapshot)
	handle(w, protocol.OpFind, w.observer.Find)
	handle(w, protocol.OpAct, w.act)
	handle(w, protocol.OpVerify, w.actor.Verify)
	handle(w, protocol.OpAfterVerdict, w.afterVerdict)
	handle(w, protocol.OpLeave, w.actor.Leave)
	handle(w, protocol.OpTabs, w.tabs)
	handle(w, protocol.OpAttachUserTab, w.attachUserTab)
	handle(w, protocol.OpDialog, w.dialog(false))
	handle(w, protocol.OpDialogStep, w.dialog(true))
	handle(w, protocol.OpEndScript, func(context.Context, protocol.None) (protocol.None, error) {
		w.browser.EndScript()
		return protocol.None{}, nil
	})
	handle(w, protocol.OpDiagnose, func(context.Context, protocol.None) (protocol.Diagnostics, error) {
		return w.browser.Journal.Diagnostics(), nil
	})
	handle(w, protocol.OpStorage, w.storage)
	handle(w, protocol.OpStandIns, w.actor.StandIns)
	handle(w, protocol.OpStakes, w.actor.Stakes)
	handle(w, protocol.OpEmulate, w.emulate)
	handle(w, protocol.OpEmulated, w.emulated)

	person := &action.Person{Browser: w.browser}
	handle(w, protocol.OpTakeOver, person.TakeOver)
	handle(w, protocol.OpInput, person.Input)
	handle(w, protocol.OpPoint, person.Point)
	handle(w, protocol.OpTyped, person.Typed)
	handle(w, protocol.OpHandBack, func(context.Context, protocol.None) (string, error) { return w.browser.Reclaim(), nil })
	handle(w, protocol.OpView, func(ctx context.Context, known uint64) (protocol.View, error) {
		return w.browser.AwaitView(ctx, known), nil
	})

	camera := capture.Camera{Browser: w.browser, Host: w.host}
	handle(w, protocol.OpScreenshot, camera.Screenshot)
	handle(w, protocol.OpCompare, camera.Compare)
	handle(w, protocol.OpMatchBaseline, camera.MatchBaseline)
	handle(w, protocol.OpPDF, camera.PDF)
	handle(w, protocol.OpScene, (&capture.Stage{Camera: camera}).Scene)
	handle(w, protocol.OpAudit, audit.Auditor{Browser: w.browser}.Audit)
	extractor := extract.New(w.browser, w.host)
	handle(w, protocol.OpExtract, extractor.Extract)
	handle(w, protocol.OpFields, extractor.Fields)

	// The journal can do without the page's help, so it answers when the page has crashed, hangs or shows a dialog.
	handle(w, protocol.OpConsole, w.browser.Console)
	handle(w, protocol.OpNetwork, func(_ context.Context, args protocol.JournalArgs) (protocol.Listing[protocol.Exchange], error) {
		return w.browser.Journal.Exchanges(args.After), nil
	})
	handle(w, protocol.OpExchange, w.browser.Exchange)
	handle(w, protocol.OpEvaluate, w.evaluate)
	handle(w, protocol.OpInspect, func(ctx context.Context, args protocol.InspectArgs) (protocol.Inspection, error) {
		return inspect.Run(ctx, w.browser, args)
	})
}

// handle adds an operation whose failures all get a code.
func handle[A, R any](w *worker, op protocol.Op[A, R], serve func(context.Context, A) (R, error)) {
	protocol.Handle(w.table, op, func(ctx context.Context, args A) (R, error) {
		result, err := serve(ctx, args)
		if err != nil {
			return result, action.Explain(err)
		}
		return result, nil
	})
}

func (w *worker) evaluate(ctx context.Context, args protocol.EvaluateArgs) (value protocol.Evaluation, err error) {
	err = w.actor.AccountForScript(ctx, func(ctx context.Context) (err error) {
		value, err = w.runScript(ctx, args)
		return err
	})
	return value, err
}

func (w *worker) runScript(ctx context.Context, args protocol.EvaluateArgs) (protocol.Evaluation, error) {
	tab, err := w.browser.Active()
	if err != nil {
		return protocol.Evaluation{}, err
	}
	since := time.Now()
	_ = tab.TakeFailure() // That of an earlier navigation is not this script's.
	value, err := evaluate.Run(ctx, tab, args)
	if err != nil && !fault.HasCode(err, fault.ScriptFailed) {
		return value, err
	}
	// The outcome stands whatever follows, but the next call should not meet a page half gone.
	if err := action.AwaitEffects(ctx, tab, since); fault.HasCode(err, fault.NavigationFailed, fault.PageUnresponsive, fault.PageCrashed) {
		w.browser.Warn(fault.AsError(err, fault.ActionFailed).Message)
	}
	return value, err
}
