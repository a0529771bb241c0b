package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
)

// signInTimeout bounds a context's sign-in to its proxy.
const signInTimeout = 30 * time.Second

// Chromium takes a proxy's password only in answer to a challenge, and then sends it with every request
// of that context. It tells of the challenge of a document, but of none for a WebSocket or a worker.

// SignIn has a hidden tab challenged, unless the context has signed in to its proxy already. It must
// precede whatever may reach the network before a document does.
func (p *Port) SignIn() error {
	g, proxy := p.gate, p.route.proxy
	if proxy == nil || proxy.SignedIn() {
		return nil
	}
	ctx, cancel := context.WithTimeout(p.life, signInTimeout)
	defer cancel()
	err := p.Backstage(ctx, func(tab cdp.Session, _ func(string) error) error {
		g.mu.Lock()
		g.signingIn[tab.ID] = p.route
		g.mu.Unlock()
		defer func() {
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.signingIn, tab.ID)
		}()
		_, err := cdp.Call(ctx, tab, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
		if err == nil {
			_, err = cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: proxy.SignInURL()})
		}
		return err
	})
	if proxy.SignedIn() {
		return nil
	}
	err = cmp.Or(err, errors.New("it sent no request"))
	return fault.Errorf(fault.BrowserUnavailable, "The browser did not sign in to the session's proxy: %v.", err).
		WithHint("Try again. An extension or a policy of the browser may be choosing another proxy.")
}

func (g *Gate) answerSignIn(e cdp.Event) {
	switch e.Method {
	case "Fetch.authRequired":
		g.signingIn[e.SessionID].answerChallenge(g.session(e.SessionID), e)
	case "Fetch.requestPaused":
		if ev, err := cdp.Decode[pausedRequest](e); err == nil {
			cdp.Post(g.session(e.SessionID), fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: ev.ID})
		}
	}
}

type pausedRequest struct {
	ID        fetch.RequestID `json:"requestId"`
	Challenge struct {
		Source string `json:"source"`
		Origin string `json:"origin"`
	} `json:"authChallenge"`
}

// answerChallenge gives the password to the route's own proxy, and leaves a site's challenge to the browser.
func (r *Route) answerChallenge(tab cdp.Session, e cdp.Event) {
	ev, err := cdp.Decode[pausedRequest](e)
	if err != nil {
		return // It stays paused.
	}
	answer := &fetch.AuthChallengeResponse{Response: "Default"}
	if r.proxy != nil && ev.Challenge.Source == "Proxy" && ev.Challenge.Origin == r.proxy.URL() {
		answer.Response = "ProvideCredentials"
		answer.Username, answer.Password = r.proxy.Credentials()
	}
	cdp.Post(tab, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: ev.ID, AuthChallengeResponse: answer})
}
