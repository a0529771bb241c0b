package gate

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/internal/tempdir"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

func launchEnclosed(t *testing.T) (*Gate, *Enclosure) {
	t.Helper()
	scratch, e := must(tempdir.New()), must(NewEnclosure(false))
	t.Cleanup(func() { _ = scratch.Close() })
	options := browser.Options{Headless: true, Enclosed: true}
	process := must(browser.Start(t.Context(), options, browser.Places{Scratch: scratch.Path(), ProxyKey: e.KeyHash()}))
	g := e.NewGate(process.Transport, Headless)
	t.Cleanup(func() {
		g.Close()
		_ = process.Close()
	})
	return g, e
}

func TestAWorkerCannotSwitchTheBarrierOff(t *testing.T) {
	t.Parallel()
	g, e := launchEnclosed(t)
	s := crossSite(t)
	var sent atomic.Int64
	s.mux.HandleFunc("POST /write", func(http.ResponseWriter, *http.Request) { sent.Add(1) })
	port, barrier := must(g.Open(deadline(t), must(e.NewRoute(nil)))), writes.New(writes.Ask, nil)
	if err := port.SetBarrier(barrier); err != nil {
		t.Fatal(err)
	}
	c := connectTo(t, port, everywhere())
	page := c.open(s.page(""))
	c.wantRefused(page.session, "Fetch.disable", nil)
	c.wantRefused("", "Fetch.disable", nil)
	c.wantRefused(page.session, "Fetch.continueRequest", object{"requestId": "interception-job-1.0"})

	// Closing a tab would send what it has paused.
	c.start(page.session, "Runtime.evaluate", object{"expression": `fetch('/write', {method: 'POST', keepalive: true})`})
	c.await(protocol.GateWrite, `"id":"w1"`)
	c.call("", "Target.closeTarget", object{"targetId": page.id})
	c.await(protocol.GateWriteEnded, `"id":"w1"`)
	if err := barrier.Answer("w1", writes.Once); err == nil {
		t.Error("a closed tab's write could still be answered")
	}

	// The control.
	page = c.open(s.page(""))
	answered := c.start(page.session, "Runtime.evaluate", object{"expression": `fetch('/write', {method: 'POST'})`, "awaitPromise": true})
	c.await(protocol.GateWrite, `"id":"w2"`)
	if err := barrier.Answer("w2", writes.Once); err != nil {
		t.Fatal(err)
	}
	if receive(t, answered); sent.Load() != 1 {
		t.Errorf("the server got %d writes, want the one that was answered", sent.Load())
	}
}

func TestTheBackstopStopsWhatNoTargetPauses(t *testing.T) {
	t.Parallel()
	g, e := launchEnclosed(t)
	s := serve(t)
	s.mux.HandleFunc("POST /write", func(http.ResponseWriter, *http.Request) { t.Error("the server got the write") })
	port := must(g.Open(deadline(t), must(e.NewRoute(nil))))
	c := connectTo(t, port, everywhere())
	page := c.open(s.page(""))
	direct(t, g).call(page.session, "Fetch.disable", nil)
	got := c.eval(page.session, `Promise.all(['GET', 'POST'].map(method => fetch('/write', {method}).then(() => 'sent', () => 'stopped')))`)
	isListed := slices.ContainsFunc(port.barrier.List(), func(w writes.Write) bool { return strings.HasSuffix(w.URL, "/write") })
	if !slices.Equal(got.([]any), []any{"sent", "stopped"}) || !isListed {
		t.Errorf("got %v; listed: %v", got, isListed)
	}
}
