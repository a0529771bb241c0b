package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"sync"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

const (
	// disposeTimeout bounds the wait for the browser to drop a context.
	disposeTimeout = 5 * time.Second
	// maxBlockedOrigins is how many refused origins are remembered between two calls of TakeBlocked.
	maxBlockedOrigins = 64
)

// ErrHungUp is a WorkerConn's Err when its worker closed the connection.
var ErrHungUp = errors.New("closed its connection to the browser")

// WorkerConn is one session's browser context and its worker's connection. Until Assign, it can open only
// about:blank. It is safe for concurrent use.
type WorkerConn struct {
	gate    *Gate
	context cdproto.BrowserContextID // empty for the browser's default one
	route   *Route
	out     *outbox
	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup
	close   func() error

	// sending is held from a call's check until it is queued, so none slips in behind a fill's start.
	sending sync.Mutex

	// The rest is guarded by gate.mu.
	policy      policy.Policy
	unproxied   bool // it has a list, and no proxy to impose it
	grant       Grant
	narrowing   *Narrowing
	barrier     *writes.Barrier
	router      *Router
	credentials *Credentials
	hadPopup    bool                    // so that one tab may have a hold on another
	held        map[*pausedRequest]bool // taken by the chain, and not yet answered
	front       front
	attachments map[string]*attachment
	frames      frames
	downloads   downloads
	blocked     map[string]int
	creating    int // tabs asked for and not yet answered
	pendingTabs pendingTabs
	inFlight    struct{ calls, bytes int }
	fills       int
}

func (g *Gate) newWorkerConn(route *Route) *WorkerConn {
	w := &WorkerConn{gate: g, route: route, attachments: map[string]*attachment{}, held: map[*pausedRequest]bool{}}
	w.barrier = writes.New(writes.Allow, nil)
	if route.https != nil {
		w.barrier = writes.New(writes.Deny, nil) // until it has a session
	}
	w.frames = frames{byID: map[string]*frame{}, visited: map[string]bool{}}
	w.life, w.end = context.WithCancelCause(context.Background())
	w.out = newOutbox(w.end)
	w.close = sync.OnceValue(w.dispose)
	return w
}

// Open makes a browser context, and takes over the route. If ctx ends first, the context may stay
// until the connection ends.
func (g *Gate) Open(ctx context.Context, route *Route) (*WorkerConn, error) {
	params := target.CreateBrowserContextParams{DisposeOnDetach: new(true)}
	var loopback bool
	if params.ProxyServer, loopback = route.Server(); loopback {
		params.ProxyBypassList = "<-loopback>"
	}
	made, err := cdp.Call(ctx, g.session(""), target.CreateBrowserContext, params)
	if err != nil {
		route.Close()
		return nil, fmt.Errorf("making a browser context: %w", err)
	}
	w := g.newWorkerConn(route)
	w.context = made.BrowserContextID
	return g.enter(w), nil
}

// OpenDefault returns a WorkerConn to the default context, which has the browser's sign-ins. A browser of
// ours must have been launched with the route, and takes one such WorkerConn.
func (g *Gate) OpenDefault(route *Route) *WorkerConn { return g.enter(g.newWorkerConn(route)) }

func (g *Gate) enter(w *WorkerConn) *WorkerConn {
	g.mu.Lock()
	if w.context == "" {
		g.inDefaultContext[w] = true
	} else {
		g.workers[w.context] = w
	}
	g.mu.Unlock()
	w.route.worker.Store(w)
	if err := g.Err(); err != nil {
		w.end(err)
	}
	return w
}

// Assign gives the WorkerConn to a session. A policy with a list needs a restricted route, except in the
// user's own context, which can be given none: there only documents are guarded.
func (w *WorkerConn) Assign(reach policy.Policy) error {
	unproxied := reach.Restricted() && w.route.proxy == nil
	if unproxied && !w.inUsersContext() {
		return errors.New("an allowlist needs a restricted route")
	}
	w.updateInterception(func() {
		w.policy, w.unproxied = reach, unproxied
	})
	// A profile's first document may come from its cache, or its service worker. An enclosure's signs in to one proxy of two.
	if w.context == "" || w.route.https != nil {
		return w.SignIn()
	}
	return nil
}

// ClosePorts replaces the ports of this machine that no request may go to.
func (w *WorkerConn) ClosePorts(ports []int) {
	w.updateInterception(func() { w.policy.Closed = ports })
}

// Grant is what one batch adds to a WorkerConn, or takes from it.
type Grant struct {
	// Allowed, unless nil, replaces the session's list for documents. The caller has checked that it is narrower.
	Allowed *policy.Origins
	// Files are the paths that may be put into a file input.
	Files []string
	// Tab is the target of a user's tab that may be attached.
	Tab string
}

// SetGrant replaces the grant. The zero Grant ends it.
func (w *WorkerConn) SetGrant(grant Grant) { w.updateInterception(func() { w.grant = grant }) }

// Narrowing replaces the session's list for one call that is no batch. The caller has checked that it is narrower.
type Narrowing struct {
	Allowed policy.Origins
	// OnlyReading leaves the pages free to load what the session may.
	OnlyReading bool
}

// Narrow replaces the narrowing. Nil ends it.
func (w *WorkerConn) Narrow(n *Narrowing) { w.updateInterception(func() { w.narrowing = n }) }

// Policy is the session's policy, as the grant or the call narrows it.
func (w *WorkerConn) Policy() policy.Policy {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	return w.callPolicy()
}

func (w *WorkerConn) callPolicy() policy.Policy {
	narrowed := w.loadPolicy()
	if w.narrowing != nil {
		narrowed.Allowed = w.narrowing.Allowed
	}
	return narrowed
}

// loadPolicy is the one for documents that are requested.
func (w *WorkerConn) loadPolicy() policy.Policy {
	narrowed := w.policy
	if to := w.narrowedLoads(); to != nil {
		narrowed.Allowed = *to
	}
	return narrowed
}

func (w *WorkerConn) narrowedLoads() *policy.Origins {
	if w.narrowing != nil && !w.narrowing.OnlyReading {
		return &w.narrowing.Allowed
	}
	return w.grant.Allowed
}

func (w *WorkerConn) noteBlocked(origin string) {
	if w.blocked == nil {
		w.blocked = map[string]int{}
	}
	if len(w.blocked) >= maxBlockedOrigins && w.blocked[origin] == 0 {
		origin = "others"
	}
	w.blocked[origin]++
}

// TakeBlocked counts, by origin, the requests that were refused since it was last called.
func (w *WorkerConn) TakeBlocked() map[string]int {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	blocked := w.blocked
	w.blocked = nil
	return blocked
}

// Cookies returns the context's cookies.
func (w *WorkerConn) Cookies(ctx context.Context) ([]redact.Cookie, error) {
	// Only these fields are decoded, so that a new value of some enum cannot fail the call.
	type cookie struct {
		Name     string `json:"name"`
		Value    string `json:"value"`
		HTTPOnly bool   `json:"httpOnly"`
	}
	get := cdproto.Command[storage.GetCookiesParams, struct {
		Cookies []cookie `json:"cookies"`
	}]{Method: storage.CommandGetCookies}
	got, err := cdp.Call(ctx, w.gate.session(""), get, storage.GetCookiesParams{BrowserContextID: w.context})
	cookies := make([]redact.Cookie, len(got.Cookies))
	for i, c := range got.Cookies {
		cookies[i] = redact.Cookie(c)
	}
	return cookies, err
}

// Serve takes over the worker's connection, and returns at once. Call it once, before Close.
func (w *WorkerConn) Serve(conn net.Conn) {
	w.running.Go(func() {
		socket, err := cdp.ServerSocket(w.life, conn, maxCall)
		if err != nil {
			w.end(ErrHungUp)
			return
		}
		w.running.Go(func() { w.out.drain(w.life, socket) })
		w.running.Go(func() {
			<-w.life.Done()
			_ = socket.Close()
		})
		for w.life.Err() == nil {
			message, err := socket.Read()
			if err != nil {
				w.end(ErrHungUp)
			} else if err := w.handle(message); err != nil {
				w.end(err)
			}
		}
	})
}

// Done is closed when the WorkerConn no longer serves its worker.
func (w *WorkerConn) Done() <-chan struct{} { return w.life.Done() }

// Err is nil until Done is closed. Unless the browser has gone, it reads well after "the worker".
func (w *WorkerConn) Err() error { return context.Cause(w.life) }

// Close ends the pages and pending downloads that the WorkerConn began, and drops a context of its own.
// It may be called again.
func (w *WorkerConn) Close() error { return w.close() }

func (w *WorkerConn) dispose() error {
	g := w.gate
	w.end(errors.New("was closed"))
	g.mu.Lock()
	w.cancelDownloads()
	w.failHeld("")
	g.mu.Unlock()
	if w.route.https != nil {
		w.route.Close() // A page's last words are writes too.
	}

	ctx, cancel := context.WithTimeout(context.Background(), disposeTimeout)
	defer cancel()
	// The WorkerConn stays in the tables meanwhile, so that its pages are guarded to their end.
	var err error
	if w.context == "" {
		err = w.leaveDefaultContext(ctx)
	} else {
		_, err = cdp.Call(ctx, g.session(""), target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: w.context})
	}

	g.mu.Lock()
	delete(g.workers, w.context)
	delete(g.inDefaultContext, w)
	g.interceptSharedWorkers()
	maps.DeleteFunc(g.tabOwners, func(_ string, c tabOwner) bool { return c.worker == w })
	var dead []string
	for _, a := range w.attachments {
		if err != nil && a.kind == "page" && !a.isUsers {
			g.closeTab(a.target)
		}
	}
	for _, a := range w.attachments {
		dead = a.forget(dead)
	}
	g.mu.Unlock()
	for _, id := range dead {
		g.conn.FailSession(id, errDetached)
	}
	w.route.Close()
	w.running.Wait()
	w.removePartialDownloads()
	if err != nil && g.Err() == nil {
		return fmt.Errorf("dropping the browser context: %w", err)
	}
	return nil
}

// Browser returns the browser's own CDP session, and the worker's context; "" is the default one.
func (w *WorkerConn) Browser() (session cdp.Session, contextID string) {
	return w.gate.session(""), string(w.context)
}
