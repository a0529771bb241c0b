package gate

import (
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
)

// interception says which of a worker's requests the browser pauses for the chain. By default none are.
type interception struct {
	documents   bool
	writes      bool
	router      *Router
	credentials *Credentials
	closed      string // the policy's closed ports, between spaces
}

func (i interception) uncached() bool { return i.router != nil && i.router.Uncached }

// patterns cover what it needs beside documents.
func (i interception) patterns() []*fetch.RequestPattern {
	patterns := i.credentials.patterns()
	if i.writes {
		patterns = append(patterns, writePatterns()...)
	}
	if i.router != nil {
		for _, pattern := range i.router.Patterns {
			patterns = append(patterns, &fetch.RequestPattern{URLPattern: pattern})
		}
	}
	for port := range strings.FieldsSeq(i.closed) {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*://*:" + port + "/*"})
	}
	return patterns
}

func (w *WorkerConn) interception() interception {
	// The proxy alone would let a refused navigation replace the page with an error, and cannot tell a
	// top document from a resource. So documents are judged before they are requested.
	guarded := w.route.proxy != nil || w.unproxied || w.narrowedLoads() != nil
	// To stop would send the requests that are held.
	now := interception{writes: w.barrier.IsActive(), router: w.router, credentials: w.credentials}
	for _, port := range w.policy.Closed {
		now.closed += " " + strconv.Itoa(port)
	}
	now.documents = guarded || now != interception{} || len(w.held) > 0
	return now
}

func (w *WorkerConn) updateInterception(change func()) {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	w.changeInterception(change)
}

// changeInterception makes a change, and tells the targets if they must now pause other requests.
func (w *WorkerConn) changeInterception(change func()) {
	before := w.interception()
	if change(); w.interception() != before {
		w.gate.interceptSharedWorkers()
		for _, a := range w.attachments {
			a.intercept(before)
		}
	}
}

// intercept brings a target up to date.
func (a *attachment) intercept(before interception) {
	now := a.worker.interception()
	if on := now.uncached(); on != before.uncached() && (a.hasFrames() || a.kind == "worker") {
		cdp.Post(a.session(), network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: on})
		cdp.Post(a.session(), network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: on})
	}
	var params fetch.EnableParams
	if now.documents || !a.hasFrames() {
		params.Patterns = append(params.Patterns, &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument})
	}
	if a.mayShowPDFs() {
		params.Patterns = append(params.Patterns, &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument, RequestStage: "Response"})
	}
	params.Patterns = append(params.Patterns, now.patterns()...)
	params.HandleAuthRequests = new(now.credentials != nil)
	switch {
	case a.hasFrames() && now.documents, a.mayShowPDFs():
		params.HandleAuthRequests = new(a.worker.route.proxy != nil || now.credentials != nil)
		a.sendOrClose(fetch.CommandEnable, params, func() {})
	// A dedicated worker's requests are paused with its page's. One that pages share is announced by the browser
	// itself, unless that is the user's, whose own tabs it may serve.
	case !a.hasFrames() && a.parent != "":
	// A shared worker that starts without interception never takes it up.
	case len(now.patterns()) > 0, a.kind == "shared_worker", before.router != nil && now.documents:
		cdp.Post(a.session(), fetch.Enable, params)
	case before.documents && !now.documents:
		cdp.Post(a.session(), fetch.Disable, struct{}{})
	}
}
