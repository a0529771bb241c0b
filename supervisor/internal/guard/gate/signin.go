package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/egress"
)

// signInTimeout bounds a context's sign-in to its proxy.
const signInTimeout = 30 * time.Second

// Chromium takes a proxy's password only in answer to a challenge, and then sends it with every request
// of that context. It tells of the challenge of a document, but of none for a WebSocket or a worker.

// SignIn has a hidden tab challenged, unless the context has signed in to its proxy already. It must
// precede whatever may reach the network before a document does.
func (w *WorkerConn) SignIn() error {
	waiting := func() []*egress.Proxy { return slices.DeleteFunc(w.route.proxies(), (*egress.Proxy).SignedIn) }
	if len(waiting()) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(w.life, signInTimeout)
	defer cancel()
	err := w.WithHiddenTab(ctx, func(tab cdp.Session, _ func(string) error) error {
		_, err := cdp.Call(ctx, tab, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
		for _, proxy := range waiting() {
			if err == nil {
				_, err = cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: proxy.SignInURL()})
			}
		}
		return err
	})
	if len(waiting()) == 0 {
		return nil
	}
	err = cmp.Or(err, errors.New("it sent no request"))
	return fault.Errorf(fault.BrowserUnavailable, "The browser did not sign in to the session's proxy: %v.", err).
		WithHint("Try again. An extension or a policy of the browser may be choosing another proxy.")
}
