package gate

import (
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// pausedRequest is a request that the browser holds until it is answered.
type pausedRequest struct {
	ID      fetch.RequestID `json:"requestId"`
	FrameID string          `json:"frameId"`
	Request struct {
		URL string `json:"url"`
	} `json:"request"`
	// Challenge is set if the request has been sent, and a server or proxy asks who is calling.
	Challenge *struct {
		Source string `json:"source"`
		Origin string `json:"origin"`
	} `json:"authChallenge"`

	worker *WorkerConn
	from   *attachment // nil in a hidden tab
	on     cdp.Session
}

// requestChain is all who may answer a paused request, in order. Each runs under the gate's lock, and
// reports whether it has answered. Policy stays first, so that no other entry sees a forbidden request.
func requestChain() []func(*pausedRequest) bool {
	return []func(*pausedRequest) bool{
		refuseOutsidePolicy,
		keepHiddenTabOffline,
		giveProxyPassword,
	}
}

// answerPaused takes every Fetch event. It fails closed: a request stays paused if its event is of an
// unknown kind, cannot be read, or comes from a target of no WorkerConn.
func (g *Gate) answerPaused(from *attachment, e cdp.Event) {
	r, err := cdp.Decode[pausedRequest](e)
	r.worker, r.from, r.on = g.hidden[e.SessionID], from, g.session(e.SessionID)
	if from != nil {
		r.worker = from.worker
	}
	known := e.Method == "Fetch.requestPaused" && r.Challenge == nil || e.Method == "Fetch.authRequired" && r.Challenge != nil
	if err != nil || !known || r.worker == nil {
		return
	}
	for _, answer := range requestChain() {
		if answer(&r) {
			return
		}
	}
	if r.Challenge != nil {
		r.answerChallenge(fetch.AuthChallengeResponse{Response: "Default"})
	} else {
		cdp.Post(r.on, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: r.ID})
	}
}

func (r *pausedRequest) answerChallenge(answer fetch.AuthChallengeResponse) {
	cdp.Post(r.on, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: r.ID, AuthChallengeResponse: &answer})
}

func refuseOutsidePolicy(r *pausedRequest) bool {
	if r.from == nil || r.Challenge != nil {
		return false
	}
	w, url := r.worker, r.Request.URL
	origin, hasOrigin := policy.OriginOf(url)
	decision := w.callPolicy().MayLoad(origin)
	if r.FrameID == r.from.tab || w.policy.App && !hasOrigin {
		decision = w.callPolicy().MayRead(url)
	}
	if decision.Allow {
		return false
	}
	name := origin.String()
	if !hasOrigin {
		scheme, _, _ := strings.Cut(url, ":")
		name = scheme + ":"
	}
	w.noteBlocked(name)
	w.out.notify(protocol.GateBlocked, protocol.BlockedDocument{FrameID: r.FrameID, Origin: name})
	cdp.Post(r.on, fetch.FailRequest, fetch.FailRequestParams{RequestID: r.ID, ErrorReason: network.ErrorReasonAborted})
	return true
}

// keepHiddenTabOffline gives a hidden tab an empty document for every address but that of the proxy's sign-in.
func keepHiddenTabOffline(r *pausedRequest) bool {
	if proxy := r.worker.route.proxy; r.from != nil || proxy != nil && r.Request.URL == proxy.SignInURL() {
		return false
	}
	cdp.Post(r.on, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: r.ID, ResponseCode: 200, Body: []byte("<!doctype html><link rel=icon href=data:,>"),
		ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
	})
	return true
}

// giveProxyPassword answers the challenge of the route's own proxy, and no other.
func giveProxyPassword(r *pausedRequest) bool {
	proxy := r.worker.route.proxy
	if proxy == nil || r.Challenge == nil || r.Challenge.Source != "Proxy" || r.Challenge.Origin != proxy.URL() {
		return false
	}
	user, password := proxy.Credentials()
	r.answerChallenge(fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: user, Password: password})
	return true
}

// The proxy alone would let a refused navigation replace the page with an error, and cannot tell a
// top document from a resource. So documents are judged here, before they are requested.

func (w *WorkerConn) guardsDocuments() bool {
	return w.route.proxy != nil || w.unproxied || w.grant.Allowed != nil
}

func (a *attachment) interceptDocuments(on bool) {
	if !on {
		cdp.Post(a.session(), fetch.Disable, struct{}{})
		return
	}
	a.sendOrClose(fetch.CommandEnable, fetch.EnableParams{
		HandleAuthRequests: new(a.worker.route.proxy != nil),
		Patterns:           []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageRequest}},
	}, func() {})
}
