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
)

const (
	// disposeTimeout bounds the wait for the browser to drop a context.
	disposeTimeout = 5 * time.Second
	// maxBlockedOrigins is how many refused origins are remembered between two calls of TakeBlocked.
	maxBlockedOrigins = 64
)

// ErrHungUp is a port's Err when its worker closed the connection.
var ErrHungUp = errors.New("closed its connection to the browser")

// Port is one session's browser context and its worker's connection. Until Assign, it can open only
// about:blank. It is safe for concurrent use.
type Port struct {
	gate    *Gate
	context string // empty for the browser's default one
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
	exposed     bool // it has a list, and no proxy to impose it
	grant       Grant
	front       front
	attachments map[string]*attachment
	frames      frames
	downloads   downloads
	blocked     map[string]int
	creating    int // tabs asked for and not yet answered
	unsorted    unsorted
	inFlight    struct{ calls, bytes int }
	fills       int
}

func (g *Gate) newPort(route *Route) *Port {
	p := &Port{gate: g, route: route, attachments: map[string]*attachment{}, frames: frames{byID: map[string]*frame{}, visited: map[string]bool{}}}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.out = newOutbox(p.end)
	p.close = sync.OnceValue(p.dispose)
	return p
}

// Open makes a browser context, and takes over the route. If ctx ends first, the context may stay
// until the connection ends.
func (g *Gate) Open(ctx context.Context, route *Route) (*Port, error) {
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
	p := g.newPort(route)
	p.context = string(made.BrowserContextID)
	return g.enter(p), nil
}

// OpenDefault returns a port to the default context, which has the browser's sign-ins. A browser of
// ours must have been launched with the route, and takes one such port.
func (g *Gate) OpenDefault(route *Route) *Port { return g.enter(g.newPort(route)) }

func (g *Gate) enter(p *Port) *Port {
	g.mu.Lock()
	if p.context == "" {
		g.residents[p] = true
	} else {
		g.ports[p.context] = p
	}
	g.mu.Unlock()
	p.route.port.Store(p)
	if err := g.Err(); err != nil {
		p.end(err)
	}
	return p
}

// Assign gives the port to a session. A policy with a list needs a restricted route, except in a
// guest's default context, which can be given none: there only documents are guarded.
func (p *Port) Assign(reach policy.Policy) error {
	exposed := reach.Restricted() && p.route.proxy == nil
	if exposed && (!p.gate.guest || p.context != "") {
		return errors.New("an allowlist needs a restricted port")
	}
	p.reguard(func() {
		p.policy, p.exposed = reach, exposed
		p.gate.assigned++
	})
	if p.context == "" {
		return p.SignIn() // A profile's first document may come from its cache, or its service worker.
	}
	return nil
}

// Grant is what one batch adds to a port, or takes from it.
type Grant struct {
	// Allowed, unless nil, replaces the session's list for documents. The caller has checked that it is narrower.
	Allowed *policy.Origins
	// Files are the paths that may be put into a file input.
	Files []string
	// Tab is the target of a user's tab that may be borrowed.
	Tab string
}

// SetGrant replaces the grant. The zero Grant ends it.
func (p *Port) SetGrant(grant Grant) { p.reguard(func() { p.grant = grant }) }

// reguard makes a change, and starts or stops the guarding of documents if that calls for it.
func (p *Port) reguard(change func()) {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	before := p.guardsDocuments()
	change()
	if p.guardsDocuments() == before {
		return
	}
	for _, a := range p.attachments {
		if a.hasFrames() {
			a.interceptDocuments(!before)
		}
	}
}

// Policy is the session's policy, as the grant narrows it.
func (p *Port) Policy() policy.Policy {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	return p.callPolicy()
}

func (p *Port) callPolicy() policy.Policy {
	narrowed := p.policy
	if p.grant.Allowed != nil {
		narrowed.Allowed = *p.grant.Allowed
	}
	return narrowed
}

func (p *Port) noteBlocked(origin string) {
	if p.blocked == nil {
		p.blocked = map[string]int{}
	}
	if len(p.blocked) >= maxBlockedOrigins && p.blocked[origin] == 0 {
		origin = "others"
	}
	p.blocked[origin]++
}

// TakeBlocked counts, by origin, the requests that were refused since it was last called.
func (p *Port) TakeBlocked() map[string]int {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	blocked := p.blocked
	p.blocked = nil
	return blocked
}

// Cookies returns the context's cookies.
func (p *Port) Cookies(ctx context.Context) ([]redact.Cookie, error) {
	// Only these fields are decoded, so that a new value of some enum cannot fail the call.
	type cookie struct {
		Name     string `json:"name"`
		Value    string `json:"value"`
		HTTPOnly bool   `json:"httpOnly"`
	}
	get := cdproto.Command[storage.GetCookiesParams, struct {
		Cookies []cookie `json:"cookies"`
	}]{Method: storage.CommandGetCookies}
	got, err := cdp.Call(ctx, p.gate.session(""), get, storage.GetCookiesParams{BrowserContextID: cdproto.BrowserContextID(p.context)})
	cookies := make([]redact.Cookie, len(got.Cookies))
	for i, c := range got.Cookies {
		cookies[i] = redact.Cookie(c)
	}
	return cookies, err
}

// Serve takes over the worker's connection, and returns at once. Call it once, before Close.
func (p *Port) Serve(conn net.Conn) {
	p.running.Go(func() {
		socket, err := cdp.ServerSocket(p.life, conn, maxCall)
		if err != nil {
			p.end(ErrHungUp)
			return
		}
		p.running.Go(func() { p.out.drain(p.life, socket) })
		p.running.Go(func() {
			<-p.life.Done()
			_ = socket.Close()
		})
		for p.life.Err() == nil {
			message, err := socket.Read()
			if err != nil {
				p.end(ErrHungUp)
			} else if err := p.handle(message); err != nil {
				p.end(err)
			}
		}
	})
}

// Done is closed when the port no longer serves its worker.
func (p *Port) Done() <-chan struct{} { return p.life.Done() }

// Err is nil until Done is closed. Unless the browser has gone, it reads well after "the worker".
func (p *Port) Err() error { return context.Cause(p.life) }

// Close ends the pages and pending downloads that the port began, and drops a context of its own.
// It may be called again.
func (p *Port) Close() error { return p.close() }

func (p *Port) dispose() error {
	g := p.gate
	p.end(errors.New("was closed"))
	g.mu.Lock()
	p.cancelDownloads()
	g.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), disposeTimeout)
	defer cancel()
	// The port stays in the tables meanwhile, so that its pages are guarded to their end.
	var err error
	if p.context == "" {
		err = p.leaveDefaultContext(ctx)
	} else {
		_, err = cdp.Call(ctx, g.session(""), target.DisposeBrowserContext,
			target.DisposeBrowserContextParams{BrowserContextID: cdproto.BrowserContextID(p.context)})
	}

	g.mu.Lock()
	delete(g.ports, p.context)
	delete(g.residents, p)
	maps.DeleteFunc(g.claims, func(_ string, c claim) bool { return c.port == p })
	var dead []string
	for _, a := range p.attachments {
		if err != nil && a.kind == "page" && !a.borrowed {
			cdp.Post(g.session(""), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(a.target)})
		}
	}
	for _, a := range p.attachments {
		dead = a.forget(dead)
	}
	g.mu.Unlock()
	for _, id := range dead {
		g.conn.FailSession(id, errDetached)
	}
	p.route.Close()
	p.running.Wait()
	p.removePartialDownloads()
	if err != nil && g.Err() == nil {
		return fmt.Errorf("dropping the browser context: %w", err)
	}
	return nil
}
