package gate

import (
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/egress"
)

// pausedRequest is a request that the browser holds until it is answered.
type pausedRequest struct {
	ID        fetch.RequestID `json:"requestId"`
	NetworkID string          `json:"networkId"`
	FrameID   string          `json:"frameId"`
	Type      string          `json:"resourceType"`
	Request   struct {
		Method  string            `json:"method"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
		HasBody bool              `json:"hasPostData"`
		Body    []struct {
			Bytes []byte `json:"bytes"`
		} `json:"postDataEntries"`
	} `json:"request"`
	// Challenge is set if the request has been sent, and a server or proxy asks who is calling.
	Challenge *struct {
		Source string `json:"source"`
		Origin string `json:"origin"`
		Scheme string `json:"scheme"`
	} `json:"authChallenge"`
	response

	worker *WorkerConn
	from   *attachment // nil in a hidden tab
	on     cdp.Session
	rest   []func(*pausedRequest) bool // of the chain
	write  string                      // its id, if the barrier has stopped it
}

// requestChain is all who may answer a paused request, in order. Each runs under the gate's lock, and
// reports whether it has taken the request: it has answered, or has put it in WorkerConn.held, to answer
// or pass on later. Policy stays first, so that no other entry sees a forbidden document.
func requestChain() []func(*pausedRequest) bool {
	return []func(*pausedRequest) bool{
		refuseOutsidePolicy,
		refuseClosedPort,
		keepHiddenTabOffline,
		judgeWrite,
		askRouter,
		giveProxyPassword,
		addCredentials,
	}
}

// answerPaused takes every Fetch event. It fails closed: a request stays paused if its event is of an
// unknown kind, cannot be read, or comes from a target of no WorkerConn.
func (g *Gate) answerPaused(from *attachment, e cdp.Event) {
	r, err := cdp.Decode[pausedRequest](e)
	r.worker, r.from, r.on = g.hidden[e.SessionID], from, g.session(e.SessionID)
	if from != nil {
		from.hasPaused = true
	} else if e.SessionID == "" {
		r.from = g.missedSharedWorker(&r)
	}
	if r.from != nil {
		r.worker = r.from.worker
	}
	known := e.Method == "Fetch.requestPaused" && r.Challenge == nil || e.Method == "Fetch.authRequired" && r.Challenge != nil
	if err == nil && known && e.SessionID == "" && r.from == nil {
		g.backstop(&r)
		return
	}
	if err != nil || !known || r.worker == nil {
		return
	}
	if r.isAnswered() {
		r.downloadIfPDF()
		return
	}
	r.rest = requestChain()
	r.passOn()
}

// passOn gives the request to the rest of the chain, and sends it if nobody takes it.
func (r *pausedRequest) passOn() {
	for len(r.rest) > 0 {
		takes := r.rest[0]
		if r.rest = r.rest[1:]; takes(r) {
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

func (r *pausedRequest) fail(reason network.ErrorReason) {
	cdp.Post(r.on, fetch.FailRequest, fetch.FailRequestParams{RequestID: r.ID, ErrorReason: reason})
}

func (r *pausedRequest) fulfill(response Response) {
	params := fetch.FulfillRequestParams{RequestID: r.ID, ResponseCode: int64(response.Status), Body: response.Body}
	if http.StatusText(response.Status) == "" {
		params.ResponsePhrase = "Unknown" // The browser refuses a status that has none.
	}
	for name := range response.Header {
		params.ResponseHeaders = append(params.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: response.Header.Get(name)})
	}
	cdp.Post(r.on, fetch.FulfillRequest, params)
}

// refuseOutsidePolicy judges documents. What they load is for the proxy to refuse.
func refuseOutsidePolicy(r *pausedRequest) bool {
	if r.from == nil || r.Challenge != nil || r.Type != "" && r.Type != "Document" {
		return false
	}
	w, url := r.worker, r.Request.URL
	origin, hasOrigin := policy.OriginOf(url)
	decision := w.loadPolicy().MayLoad(origin)
	if r.FrameID == r.from.tab || w.policy.App && !hasOrigin {
		decision = w.loadPolicy().MayRead(url)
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
	r.fail(network.ErrorReasonAborted)
	return true
}

// refuseClosedPort judges what documents load, since a session without a list has no proxy to do that.
func refuseClosedPort(r *pausedRequest) bool {
	if r.Challenge != nil || len(r.worker.policy.Closed) == 0 {
		return false
	}
	origin, _ := policy.OriginOf(r.Request.URL)
	if !r.worker.policy.IsClosed(origin) {
		return false
	}
	r.worker.noteBlocked(origin.String())
	r.fail(network.ErrorReasonBlockedByClient)
	return true
}

// keepHiddenTabOffline gives a hidden tab an empty document for every address but that of the proxy's sign-in.
func keepHiddenTabOffline(r *pausedRequest) bool {
	if r.from != nil || slices.ContainsFunc(r.worker.route.proxies(), func(p *egress.Proxy) bool { return r.Request.URL == p.SignInURL() }) {
		return false
	}
	header := http.Header{"Content-Type": {"text/html"}, "Cache-Control": {"no-store"}}
	r.fulfill(Response{http.StatusOK, header, []byte("<!doctype html><link rel=icon href=data:,>")})
	return true
}

// giveProxyPassword answers the challenge of the route's own proxy, and no other.
func giveProxyPassword(r *pausedRequest) bool {
	if r.Challenge == nil || r.Challenge.Source != "Proxy" {
		return false
	}
	for _, proxy := range r.worker.route.proxies() {
		if r.Challenge.Origin == proxy.URL() {
			user, password := proxy.Credentials()
			r.answerChallenge(fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: user, Password: password})
			return true
		}
	}
	return false
}
