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

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/heaptrim"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/confine"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/snapshot"
)

// Serve makes this process a worker, or the runner of one tab_script call, if a supervisor started it
// as one, and then never returns. Otherwise it does nothing. A program that uses package supervisor
// calls it first in main.
func Serve() {
	if len(os.Args) == 2 && os.Args[1] == ipc.ScriptArgument {
		serveScript()
	}
	if len(os.Args) != 2 || os.Args[1] != protocol.WorkerArgument {
		return
	}
	inherited := os.NewFile(protocol.GateDescriptor, "gate")
	gate, err := net.FileConn(inherited)
	if err != nil {
		fmt.Fprintln(os.Stderr, "This is Tabrein's worker, which only its supervisor can start.")
		os.Exit(2)
	}
	_ = inherited.Close()
	stopWatching := exitWith(gate)
	ipc.Serve(func(host protocol.Peer) protocol.Handler {
		report := confine.Apply()
		w := &worker{gate: gate, stopWatching: stopWatching, host: host, table: protocol.Table{}}
		w.confinement = protocol.Confinement{Level: report.Level, Detail: report.Detail}
		protocol.Handle(w.table, protocol.OpStart, w.start)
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
	host         protocol.Peer
	confinement  protocol.Confinement
	memory       heaptrim.Trimmer

	mu       sync.Mutex // one call at a time
	table    protocol.Table
	browser  *page.Browser
	observer *snapshot.Observer
	actor    *action.Actor
}

func (w *worker) start(ctx context.Context, args protocol.StartArgs) (protocol.Confinement, error) {
	w.stopWatching()
	transport, err := cdp.ClientSocket(ctx, w.gate, "ws://gate/")
	if err != nil {
		// Nothing watches the gate now, and the supervisor may be gone.
		fmt.Fprintln(os.Stderr, "The gate gave no handshake:", err)
		os.Exit(1)
	}
	w.browser = page.Connect(transport, args.Viewport)
	go func() {
		<-w.browser.Done()
		os.Exit(0)
	}()
	w.observer = snapshot.New(w.browser)
	w.actor = action.New(w.browser, w.observer, w.host)

	delete(w.table, protocol.OpStart.Name)
	w.addOperations()

	if !args.NoTab {
		var tab *page.Tab
		if tab, err = w.browser.NewTab(ctx); err == nil && args.Spare {
			for _, doc := range tab.Documents() {
				page.Send(doc, inject.WarmUp())
			}
		}
	}
	return w.confinement, err
}

func (w *worker) serve(ctx context.Context, req protocol.Request) (resp protocol.Response) {
	// These two wait for no other request. The first only waits, and so leaves the worker idle.
	if req.Op == protocol.OpView.Name {
		return w.table.Serve(ctx, req)
	}
	defer w.memory.Busy()()
	if req.Op == protocol.OpScene.Name {
		return w.table.Serve(ctx, req)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.browser != nil {
		w.browser.Journal.SetHoldsSecrets(req.HoldsSecrets)
		w.browser.WatchWrites(req.Barrier)
		w.browser.Journal.Files.Retry()
		defer w.browser.Journal.Busy()()
		defer w.browser.ShowMove()()
	}
	if w.browser != nil && req.Narrowed {
		allowed, _ := policy.ParseOrigins(req.Allowed) // The zero value allows nothing.
		defer w.browser.Narrow(allowed)()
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
	case protocol.OpOpen.Name, protocol.OpNavigate.Name, protocol.OpAct.Name, protocol.OpTabs.Name, protocol.OpDialog.Name,
		protocol.OpEvaluate.Name, protocol.OpDialogStep.Name, protocol.OpEndScript.Name, protocol.OpHandBack.Name, protocol.OpAfterVerdict.Name:
		resp.Events = w.events(ctx, resp.Error)
	}
	resp.Events = append(resp.Events, w.browser.TakeCaveats()...)
	return resp
}

// events returns what has happened since the last reply that had events.
func (w *worker) events(ctx context.Context, failure *fault.Error) []protocol.Event {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if failure != nil && failure.Code == fault.PageUnresponsive {
		cancel() // It would not answer about its scripts either.
	}
	return w.browser.AddCauses(ctx, w.browser.TakeEvents())
}
