package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/egress"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// writePatterns cover the kinds of request whose method a page can choose. XHR includes fetch.
func writePatterns() (patterns []*fetch.RequestPattern) {
	for _, kind := range []network.ResourceType{network.ResourceTypeXHR, network.ResourceTypePing, network.ResourceTypeCSPViolationReport} {
		patterns = append(patterns, &fetch.RequestPattern{ResourceType: kind})
	}
	return patterns
}

// SetBarrier must precede Assign. Only an Enclosure can enforce one whose mode is not Allow.
func (w *WorkerConn) SetBarrier(barrier *writes.Barrier) error {
	if barrier.Mode() != writes.Allow && w.route.https == nil {
		return errors.New("a write barrier needs an enclosure")
	}
	w.updateInterception(func() { w.barrier = barrier })
	return nil
}

// SelectWrites has the barrier hold these writes too. It returns when the pages have heard, or ctx ends.
func (w *WorkerConn) SelectWrites(ctx context.Context, selector writes.Selector) {
	if w.barrier.IsActive() {
		w.barrier.Select(selector)
		return
	}
	w.announceInterception(ctx, func() { w.barrier.Select(selector) })
}

func (r *pausedRequest) forBarrier() writes.Request {
	asked := writes.Request{Method: r.Request.Method, URL: r.Request.URL, Header: http.Header{}}
	for name, value := range r.Request.Headers {
		asked.Header.Set(name, value)
	}
	asked.IsPartial = r.Request.HasBody && len(r.Request.Body) == 0
	for _, part := range r.Request.Body {
		asked.Body, asked.IsPartial = append(asked.Body, part.Bytes...), asked.IsPartial || part.Bytes == nil
	}
	if r.worker != nil {
		own, _, known := r.worker.frames.locate(r.FrameID)
		if a := r.worker.attachmentOf(r.FrameID); a != nil && !known {
			own = a.url
		}
		if origin, ok := policy.OriginOf(own); ok {
			asked.From = origin.String()
		}
	}
	return asked
}

// judgeWrite blocks or holds what the barrier does not let pass.
func judgeWrite(r *pausedRequest) bool {
	w := r.worker
	if r.from == nil || r.Challenge != nil || !w.interception().writes {
		return false
	}
	asked := r.forBarrier()
	state := r.judge(asked, func(id string, send bool) {
		w.updateInterception(func() {
			if !w.held[r] {
				w.barrier.Drop(id)
			} else if r.unhold(); send {
				w.gate.issueTicket(r, asked)
				r.passOn()
			} else {
				r.fail(network.ErrorReasonAborted)
			}
		})
	})
	switch state {
	case writes.Sent:
		w.gate.issueTicket(r, asked)
	case writes.Held:
		w.held[r] = true
	default:
		r.fail(network.ErrorReasonAborted) // Any other reason would replace the page with an error.
	}
	return state != writes.Sent
}

// judge asks the barrier, and tells the worker. What the proxy will refuse is nothing to ask a person about.
func (r *pausedRequest) judge(asked writes.Request, release writes.Release) writes.State {
	w, state := r.worker, writes.Sent
	if w.route.proxy == nil || r.mayLoad() {
		r.write, state = w.barrier.Judge(asked, release)
	}
	if r.write != "" || asked.Method != http.MethodGet || r.Type == "Document" {
		w.tellOfWrite(protocol.JudgedWrite{ID: r.write, FrameID: r.FrameID, Type: r.Type, IsHeld: state == writes.Held}, asked)
	}
	return state
}

func (r *pausedRequest) mayLoad() bool {
	origin, _ := policy.OriginOf(r.Request.URL)
	return r.worker.policy.MayLoad(origin).Allow
}

func (w *WorkerConn) tellOfWrite(told protocol.JudgedWrite, asked writes.Request) {
	told.Method, told.URL, told.Body = asked.Method, asked.URL, asked.Body[:min(len(asked.Body), protocol.WriteBodyBytes)]
	told.URL = told.URL[:min(len(told.URL), protocol.WriteURLBytes)]
	w.out.notify(protocol.GateWrite, told)
}

// unhold ends a request's wait, whatever it waited for.
func (r *pausedRequest) unhold() {
	delete(r.worker.held, r)
	if r.write != "" {
		r.worker.out.notify(protocol.GateWriteEnded, protocol.JudgedWrite{ID: r.write})
	}
}

// dropHeld fails the requests that wait, and that are of no more use.
func (w *WorkerConn) dropHeld(isOver func(*pausedRequest) bool) {
	for r := range w.held {
		if isOver(r) {
			r.unhold()
			r.fail(network.ErrorReasonAborted)
			r.dropWrite()
		}
	}
}

func (r *pausedRequest) dropWrite() {
	if r.write != "" {
		r.worker.barrier.Drop(r.write)
	}
}

// dropAbandoned keeps a person from being asked about a write that its page has given up or left. A beacon outlives its page.
func (a *attachment) dropAbandoned(e cdp.Event) {
	if len(a.worker.held) == 0 || !slices.Contains([]string{"Network.loadingFailed", "Page.frameNavigated", "Page.frameDetached"}, e.Method) {
		return
	}
	ev, _ := cdp.Decode[struct {
		RequestID string    `json:"requestId"`
		Frame     frameInfo `json:"frame"`
	}](e)
	a.worker.dropHeld(func(r *pausedRequest) bool {
		frame := a.worker.frames.byID[r.FrameID]
		wasLeft := r.FrameID == ev.Frame.ID && r.Type != "Document" || frame != nil && frame.gone
		return r.write != "" && r.Type != "Ping" && (wasLeft || r.NetworkID != "" && r.NetworkID == ev.RequestID)
	})
}

// judgeMessage sends a socket's message, now, on a verdict or never.
func (w *WorkerConn) judgeMessage(socket context.Context, m egress.Message) {
	asked := writes.Request{Method: writes.Socket, URL: m.URL, Body: m.Payload, From: m.From}
	// Under the lock, the worker hears of a hold before its end.
	w.gate.mu.Lock()
	barrier, stopWatching := w.barrier, func() bool { return true }
	ended := func(id string, wasDropped bool) {
		if wasDropped {
			barrier.Drop(id)
		}
		w.out.notify(protocol.GateWriteEnded, protocol.JudgedWrite{ID: id})
	}
	id, state := barrier.Judge(asked, func(id string, send bool) {
		w.gate.mu.Lock()
		isOpen := stopWatching()
		w.gate.mu.Unlock()
		ended(id, send && (!isOpen || m.Send() != nil))
	})
	if w.tellOfWrite(protocol.JudgedWrite{ID: id, IsHeld: state == writes.Held}, asked); state == writes.Held {
		stopWatching = context.AfterFunc(socket, func() { ended(id, true) })
	}
	w.gate.mu.Unlock()
	if state == writes.Sent {
		_ = m.Send() // The socket then closes.
	}
}

// maxTickets bounds the writes that have been let pass, and that the backstop has not seen yet.
const maxTickets = 4096

// ticket stands for one request that a barrier has let pass.
type ticket [sha256.Size]byte

func ticketFor(r *pausedRequest, asked writes.Request) ticket {
	return sha256.Sum256(slices.Concat([]byte(r.NetworkID+" "+r.FrameID+" "+asked.Method+" "+asked.URL+" "), asked.Body))
}

func (g *Gate) issueTicket(r *pausedRequest, asked writes.Request) {
	if g.hasBackstop && r.on.ID != "" && !asked.IsRead() {
		g.tickets = append(g.tickets[max(0, len(g.tickets)+1-maxTickets):], ticketFor(r, asked))
	}
}

// backstop is the last to see a request. In an Enclosure's browser it stops the writes that no target has paused,
// or that a target has let go of: those of a page that closes, and of a frame or worker that nobody attached to.
func (g *Gate) backstop(r *pausedRequest) {
	if !g.hasBackstop || g.passesBackstop(r) {
		cdp.Post(r.on, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: r.ID})
	} else {
		r.fail(network.ErrorReasonAborted)
	}
}

func (g *Gate) passesBackstop(r *pausedRequest) bool {
	r.worker = g.ownerOfFrame(r.FrameID)
	asked := r.forBarrier()
	if at := slices.Index(g.tickets, ticketFor(r, asked)); at >= 0 {
		g.tickets = slices.Delete(g.tickets, at, at+1)
		return true
	}
	return asked.IsRead() || r.worker != nil && r.mayLoad() && r.judge(asked, nil) == writes.Sent
}

// ownerOfFrame also knows a worker's id, which its requests have in place of a frame's.
func (g *Gate) ownerOfFrame(id string) *WorkerConn {
	for _, w := range g.allWorkers() {
		if w.context == "" || w.frames.byID[id] != nil || w.attachmentOf(id) != nil {
			return w
		}
	}
	return nil
}
