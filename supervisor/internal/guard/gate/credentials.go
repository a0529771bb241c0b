package gate

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	// catchUpTimeout bounds the wait for news of a page's frames. A page that is waiting for the request gives none.
	catchUpTimeout = time.Second
	// maxChallenged is how many requests' challenges are counted at a time.
	maxChallenged = 4096
)

// Credentials go with requests to their own origins: as a header, or in answer to a challenge. They are added
// here, after the page has let go of the request, and for one hop, so that no redirect takes them along.
type Credentials struct {
	All []credential.Reference
	// Value may take its time. Without one, the request goes on as it is.
	Value func(context.Context, credential.Reference) (value string, ok bool)
	// Refused hears that a server has asked again, and Withheld that a page of another origin made the request.
	Refused  func(context.Context, credential.Reference, policy.Origin)
	Withheld func(credential.Reference, policy.Origin)

	challenged map[fetch.RequestID]int // guarded by gate.mu
}

// SetCredentials must precede the session's first request.
func (w *WorkerConn) SetCredentials(c Credentials) {
	c.challenged = map[fetch.RequestID]int{}
	w.updateInterception(func() { w.credentials = &c })
}

func (c *Credentials) patterns() (patterns []*fetch.RequestPattern) {
	if c == nil {
		return nil
	}
	for _, ref := range c.All {
		for _, origin := range ref.HTTPOrigins() {
			patterns = append(patterns, &fetch.RequestPattern{URLPattern: origin + "/*"})
		}
	}
	return patterns
}

// addCredentials holds a request to a credential's origin while the value is read, which is done without the lock.
func addCredentials(r *pausedRequest) bool {
	w, c := r.worker, r.worker.credentials
	origin, _ := policy.OriginOf(r.Request.URL)
	if c == nil || r.from == nil || !w.policy.MayLoad(origin).Allow {
		return false
	}
	refs := slices.DeleteFunc(slices.Clone(c.All), func(ref credential.Reference) bool {
		return !ref.Allows(origin) || r.Challenge != nil && ref.HTTPUser() == ""
	})
	if len(refs) == 0 || r.Challenge != nil && (r.Challenge.Source != "Server" || r.Challenge.Origin != origin.String()) {
		return false
	}
	if len(w.held) >= maxHeld {
		r.fail(network.ErrorReasonFailed)
		return true
	}
	w.held[r] = true
	w.running.Go(func() {
		prepare := r.withHeaders
		if r.Challenge != nil {
			prepare = r.withPassword
		}
		send := prepare(c, refs, origin)
		w.updateInterception(func() {
			if w.held[r] {
				delete(w.held, r)
				send()
			}
		})
	})
	return true
}

func (r *pausedRequest) withHeaders(c *Credentials, refs []credential.Reference, origin policy.Origin) (send func()) {
	added := map[string]string{}
	for _, ref := range refs {
		switch {
		case !r.mayUse(ref):
			c.Withheld(ref, origin)
			// Unless the request has this header, the browser adds a password that it has been given before.
			if ref.HTTPUser() != "" && r.header("Authorization") == "" && added["authorization"] == "" {
				added["authorization"] = ""
			}
		case ref.Header() != "":
			if value, ok := c.Value(r.worker.life, ref); ok {
				added[strings.ToLower(ref.Header())] = value
			}
		}
	}
	if len(added) == 0 {
		return r.passOn
	}
	params := fetch.ContinueRequestParams{RequestID: r.ID}
	for name, value := range r.Request.Headers {
		if _, replaced := added[strings.ToLower(name)]; !replaced {
			params.Headers = append(params.Headers, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		params.Headers = append(params.Headers, &fetch.HeaderEntry{Name: http.CanonicalHeaderKey(name), Value: added[name]})
	}
	return func() { cdp.Post(r.on, fetch.ContinueRequest, params) }
}

// withPassword tries each credential once for a request. The browser would try a wrong one 32 times.
func (r *pausedRequest) withPassword(c *Credentials, refs []credential.Reference, origin policy.Origin) (send func()) {
	r.worker.gate.mu.Lock()
	if len(c.challenged) >= maxChallenged {
		clear(c.challenged)
	}
	tried := c.challenged[r.ID]
	c.challenged[r.ID]++
	r.worker.gate.mu.Unlock()

	answer := fetch.AuthChallengeResponse{Response: "CancelAuth"}
	switch {
	case r.Challenge.Scheme != "basic" && r.Challenge.Scheme != "digest":
	case tried >= len(refs):
		c.Refused(r.worker.life, refs[len(refs)-1], origin)
	case r.mayUse(refs[tried]):
		if value, ok := c.Value(r.worker.life, refs[tried]); ok {
			answer = fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: refs[tried].HTTPUser(), Password: value}
		}
	}
	return func() { r.answerChallenge(answer) }
}

// mayUse keeps a page of another origin from acting with the credential. It is called without the lock.
func (r *pausedRequest) mayUse(ref credential.Reference) bool {
	isOwn := func(url string) bool {
		origin, _ := policy.OriginOf(url)
		return ref.Allows(origin)
	}
	isDocument := r.Type == "Document"
	switch sender := r.header("Origin"); {
	// Anyone may link to a site. And as in any browser, a password goes with the form by which a sign-in elsewhere returns.
	case isDocument && r.FrameID == r.from.tab && (r.Request.Method == http.MethodGet || ref.HTTPUser() != ""):
		return true
	case sender == "null" && isDocument:
		return r.worker.showsOnly(r.from.tab, isOwn) // A form does not say where it is from, if its page sends no referrer.
	case sender != "":
		return isOwn(sender)
	case !r.from.hasFrames():
		return isOwn(r.from.url)
	case r.worker.isWithin(r.FrameID, isOwn):
		return true
	}
	// A document's first requests can overtake the news of it.
	ctx, cancel := context.WithTimeout(r.worker.life, catchUpTimeout)
	defer cancel()
	_, _ = cdp.Call(ctx, r.on, page.Enable, page.EnableParams{})
	return r.worker.isWithin(r.FrameID, isOwn)
}

func (r *pausedRequest) header(name string) string {
	for given, value := range r.Request.Headers {
		if strings.EqualFold(given, name) {
			return value
		}
	}
	return ""
}

// isWithin reports whether a frame and its top page both pass.
func (w *WorkerConn) isWithin(frameID string, passes func(url string) bool) bool {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	own, top, _ := w.frames.locate(frameID)
	return passes(own) && passes(top)
}

// showsOnly reports whether every frame that could send a form to the tab passes.
func (w *WorkerConn) showsOnly(tab string, passes func(url string) bool) bool {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	for id, f := range w.frames.byID {
		if !f.gone && (f.tab == tab || w.hadPopup) && (id == f.tab || f.hostURL != "") && !passes(f.hostURL) {
			return false
		}
	}
	return true
}

// passHandshake tells a worker of a WebSocket's handshake, less the headers that were sent, with their cookies and password.
func (a *attachment) passHandshake(e cdp.Event) {
	params, err := cdp.Decode[struct {
		RequestID string  `json:"requestId"`
		Timestamp float64 `json:"timestamp"`
		Response  struct {
			Status  int               `json:"status"`
			Headers map[string]string `json:"headers"`
		} `json:"response"`
	}](e)
	if err == nil {
		e.Raw, _ = cdp.Marshal(map[string]any{"method": e.Method, "params": params, "sessionId": e.SessionID}) // It is plain data.
		a.worker.out.event(e)
	}
}
