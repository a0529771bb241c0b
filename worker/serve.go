// Package worker is the confined process that drives one session's pages. It handles all that
// comes from pages, and holds nothing: no files, sockets, environment or children.
package worker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/cdp"
	"github.com/tabrein/tabrein/internal/heaptrim"
	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/capture"
	"github.com/tabrein/tabrein/worker/internal/confine"
	"github.com/tabrein/tabrein/worker/internal/extract"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Serve makes this process a worker, or the runner of one tab_script call, if a supervisor started it
// as one, and then never returns. Otherwise it does nothing. A program that uses package supervisor
// calls it first in main.
func Serve() {
	if len(os.Args) == 2 && os.Args[1] == ipc.ScriptArgument {
		serveScript()
	}
	if len(os.Args) != 2 || os.Args[1] != ipc.WorkerArgument {
		return
	}
	heaptrim.UnmapStartUpCode()
	inherited := os.NewFile(ipc.GateDescriptor, "gate")
	gate, err := net.FileConn(inherited)
	if err != nil {
		fmt.Fprintln(os.Stderr, "This is Tabrein's worker, which only its supervisor can start.")
		os.Exit(2)
	}
	_ = inherited.Close()
	stopWatching := exitWith(gate)
	ipc.Serve(func(host ipc.Peer) ipc.Handler {
		report := confine.Apply()
		w := &worker{gate: gate, stopWatching: stopWatching, host: host, confinement: ipc.Confinement{Level: report.Level, Detail: report.Detail}, table: ipc.Table{}}
		// Now, while the browser is still starting.
		w.bundle, w.bundleErr = page.Bundle(page.Scripts, observe.Scripts, action.Scripts, capture.Scripts, extract.Scripts)
		ipc.Handle(w.table, ipc.OpStart, w.start)
		return w.serve
	})
	os.Exit(0)
}

// exitWith ends the process if the gate closes, as it does when the supervisor ends in any way.
// It is for the time in which nobody speaks on the gate, and must be stopped before anyone does.
func exitWith(gate net.Conn) (stop func()) {
	var watching sync.WaitGroup
	watching.Go(func() {
		if _, err := gate.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			os.Exit(0)
		}
	})
	return func() {
		_ = gate.SetReadDeadline(time.Now())
		watching.Wait()
		_ = gate.SetReadDeadline(time.Time{})
	}
}

type worker struct {
	gate         net.Conn
	stopWatching func()
	host         ipc.Peer
	confinement  ipc.Confinement
	bundle       string
	bundleErr    error
	memory       heaptrim.Trimmer

	mu       sync.Mutex // one call at a time
	table    ipc.Table
	browser  *page.Browser
	observer *observe.Observer
	actor    *action.Actor
}

func (w *worker) start(ctx context.Context, args ipc.StartArgs) (ipc.Confinement, error) {
	if w.bundleErr != nil {
		return w.confinement, w.bundleErr
	}
	w.stopWatching()
	transport, err := cdp.ClientSocket(ctx, w.gate, "ws://gate/")
	if err != nil {
		// Nothing watches the gate now, and the supervisor may be gone.
		fmt.Fprintln(os.Stderr, "The gate gave no handshake:", err)
		os.Exit(1)
	}
	w.browser = page.Connect(transport, w.bundle, args.Viewport)
	go func() {
		<-w.browser.Done()
		os.Exit(0)
	}()
	w.observer = observe.New(w.browser)
	w.actor = action.New(w.browser, w.observer, w.host)

	delete(w.table, ipc.OpStart.Name)
	handle(w, ipc.OpOpen, w.open)
	handle(w, ipc.OpNavigate, w.navigate)
	handle(w, ipc.OpSnapshot, w.observer.Snapshot)
	handle(w, ipc.OpFind, w.observer.Find)
	handle(w, ipc.OpAct, w.act)
	handle(w, ipc.OpVerify, w.actor.Verify)
	handle(w, ipc.OpLeave, w.actor.Leave)
	handle(w, ipc.OpTabs, w.tabs)
	handle(w, ipc.OpBorrow, w.borrow)
	handle(w, ipc.OpDialog, w.dialog(false))
	handle(w, ipc.OpDialogStep, w.dialog(true))
	handle(w, ipc.OpEndScript, func(context.Context, ipc.None) (ipc.None, error) {
		w.browser.EndScript()
		return ipc.None{}, nil
	})
	handle(w, ipc.OpDiagnose, func(context.Context, ipc.None) (ipc.Diagnostics, error) { return w.browser.Journal.Diagnostics(), nil })
	w.handleDebugging()
	w.handleContent()

	if !args.NoTab {
		var tab *page.Tab
		if tab, err = w.browser.NewTab(ctx); err == nil && args.Spare {
			for _, doc := range tab.Documents() {
				page.Tell(doc, "warmUp")
			}
		}
	}
	return w.confinement, err
}

// handle adds an operation whose failures all get a code.
func handle[A, R any](w *worker, op ipc.Op[A, R], serve func(context.Context, A) (R, error)) {
	ipc.Handle(w.table, op, func(ctx context.Context, args A) (R, error) {
		result, err := serve(ctx, args)
		if err != nil {
			return result, action.Explain(err)
		}
		return result, nil
	})
}

func (w *worker) serve(ctx context.Context, req ipc.Request) (resp ipc.Response) {
	defer w.memory.Busy()()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.browser != nil {
		w.browser.Journal.SetHoldsSecrets(req.HoldsSecrets)
	}
	resp = w.table.Serve(ctx, req)
	if w.browser == nil {
		return resp
	}
	resp.Read = w.browser.TakeRead()
	if tab, err := w.browser.Active(); err == nil {
		resp.Tab = tab.ID()
	}
	switch req.Op {
	case ipc.OpOpen.Name, ipc.OpNavigate.Name, ipc.OpAct.Name, ipc.OpTabs.Name, ipc.OpDialog.Name, ipc.OpEvaluate.Name,
		ipc.OpDialogStep.Name, ipc.OpEndScript.Name:
		resp.Events = w.browser.TakeEvents()
	}
	resp.Events = append(resp.Events, w.browser.TakeCaveats()...)
	return resp
}
