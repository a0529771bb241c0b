package gate

import (
	"context"
	"net/http"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// maxHeld bounds a worker's requests that wait for a Router. More fail.
const maxHeld = 4096

// Router answers requests in a server's place. It hears of none that the policy forbids.
type Router struct {
	// Patterns, with the wildcards of Fetch.enable, cover all that it may answer.
	Patterns []string
	// Uncached keeps caches and service workers from answering first.
	Uncached bool
	// Answer may take its time. With nil, the request goes on.
	Answer func(context.Context, Request) *Response
}

// Request is what a Router is asked about.
type Request struct {
	Method, URL string
	Header      http.Header
	// MayOutlast says that a service worker of a profile asks, which could keep the answer for later sessions.
	MayOutlast bool
	// Mocked tells the session's journal what a route does with it.
	Mocked func(how string)
}

// Response is a Router's answer. Without a Status the request fails.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// SetRouter replaces the router, which may be nil. It returns when the pages have heard, or ctx ends.
func (w *WorkerConn) SetRouter(ctx context.Context, router *Router) {
	w.announceInterception(ctx, func() { w.router = router })
}

// announceInterception is updateInterception, and waits until the pages have heard.
func (w *WorkerConn) announceInterception(ctx context.Context, change func()) {
	var heard []*cdp.Pending[cdproto.Empty]
	w.gate.mu.Lock()
	w.changeInterception(change)
	for _, a := range w.attachments {
		// The page answers calls in order.
		if a.hasFrames() {
			heard = append(heard, cdp.Start(a.session(), page.Enable, page.EnableParams{}))
		}
	}
	w.gate.mu.Unlock()
	for _, pending := range heard {
		_, _ = pending.Wait(ctx)
	}
}

// askRouter holds a request while the router is asked, which is done without the lock.
func askRouter(r *pausedRequest) bool {
	w, router := r.worker, r.worker.router
	origin, _ := policy.OriginOf(r.Request.URL)
	if router == nil || r.from == nil || r.Challenge != nil || !w.policy.MayLoad(origin).Allow {
		return false
	}
	if len(w.held) >= maxHeld {
		r.fail(network.ErrorReasonFailed)
		return true
	}
	w.held[r] = true
	w.running.Go(func() {
		asked := Request{Method: r.Request.Method, URL: r.Request.URL, Header: http.Header{}, Mocked: func(how string) {
			w.out.notify(protocol.GateMocked, protocol.MockedRequest{ID: r.NetworkID, URL: r.Request.URL, How: how})
		}}
		for name, value := range r.Request.Headers {
			asked.Header.Set(name, value)
		}
		asked.MayOutlast = w.context == "" && (r.from.kind == "service_worker" || asked.Header.Get("Service-Worker") != "")
		response := router.Answer(w.life, asked)
		w.updateInterception(func() {
			if w.held[r] {
				delete(w.held, r)
				r.respond(response)
			}
		})
	})
	return true
}

func (r *pausedRequest) respond(response *Response) {
	switch {
	case response == nil:
		r.passOn()
	case response.Status == 0:
		r.fail(network.ErrorReasonConnectionFailed)
	default:
		r.fulfill(*response)
	}
}

// failHeld must precede the closing of a tab, which would send what it has paused. "" stands for all tabs.
func (w *WorkerConn) failHeld(tab string) {
	w.dropHeld(func(r *pausedRequest) bool { return tab == "" || r.from.tab == tab })
}
