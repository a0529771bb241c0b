package gate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/internal/cdp"
	"github.com/tabrein/tabrein/internal/ipc"
	"github.com/tabrein/tabrein/internal/policy"
	"github.com/tabrein/tabrein/supervisor/internal/egress"
	"github.com/tabrein/tabrein/supervisor/internal/secret"
)

const (
	// disposeTimeout bounds the wait for the browser to drop a context.
	disposeTimeout = 5 * time.Second
	// maxBlockedOrigins is how many refused origins are remembered between two calls of TakeBlocked.
	maxBlockedOrigins = 64
)

// ErrHungUp is a port's Err when its worker closed the connection.
var ErrHungUp = errors.New("closed its connection to the browser")

// Options say how a port's context reaches the network, which cannot change later.
type Options struct {
	// Restricted sends all traffic through an egress proxy that obeys the port's policy.
	Restricted bool
	// Upstream is the user's proxy, if any.
	Upstream *url.URL
}

// Port is one session's browser context and its worker's connection. Until Assign, it can open only
// about:blank. It is safe for concurrent use.
type Port struct {
	gate    *Gate
	context string
	proxy   *egress.Proxy // nil if the context needs none
	out     *outbox
	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup
	close   func() error

	// sending is held from a call's check until it is queued, so none slips in behind a fill's start.
	sending sync.Mutex

	// The rest is guarded by gate.mu.
	policy      policy.Policy
	grant       Grant
	attachments map[string]*attachment
	frames      frames
	downloads   downloads
	blocked     map[string]int
	creating    int // tabs asked for and not yet answered
	inFlight    struct{ calls, bytes int }
	fills       int
}

func (g *Gate) newPort() *Port {
	p := &Port{gate: g, attachments: map[string]*attachment{}, frames: frames{byID: map[string]*frame{}}}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.out = newOutbox(p.end)
	p.close = sync.OnceValue(p.dispose)
	return p
}

// Open makes a browser context. If ctx ends first, the context may stay until the browser exits.
func (g *Gate) Open(ctx context.Context, o Options) (*Port, error) {
	p := g.newPort()
	params := target.CreateBrowserContextParams{DisposeOnDetach: new(true)}
	switch {
	// Chromium takes no password in a proxy's address, so ours signs in for it.
	case o.Restricted, o.Upstream != nil && o.Upstream.User != nil:
		if err := p.startProxy(o.Upstream); err != nil {
			return nil, err
		}
		// Without this rule, loopback would skip the proxy.
		params.ProxyServer, params.ProxyBypassList = p.proxy.URL(), "<-loopback>"
	case o.Upstream != nil:
		params.ProxyServer = o.Upstream.Scheme + "://" + o.Upstream.Host
	}
	made, err := cdp.Call(ctx, g.session(""), target.CreateBrowserContext, params)
	if err != nil {
		p.closeProxy()
		return nil, fmt.Errorf("making a browser context: %w", err)
	}
	p.context = string(made.BrowserContextID)
	g.mu.Lock()
	g.ports[p.context] = p
	g.mu.Unlock()
	if err := g.Err(); err != nil {
		p.end(err)
	}
	return p, nil
}

func (p *Port) startProxy(upstream *url.URL) (err error) {
	p.proxy, err = egress.Start(egress.Options{
		Upstream: upstream,
		Policy: func() policy.Policy {
			p.gate.mu.Lock()
			defer p.gate.mu.Unlock()
			return p.policy
		},
		OnBlocked: func(origin policy.Origin, reason string) {
			p.gate.mu.Lock()
			p.noteBlocked(origin.String())
			p.gate.mu.Unlock()
			p.out.notify(ipc.GateProxyFailure, ipc.ProxyFailure{Origin: origin.String(), Blocked: true, Reason: reason})
		},
		OnFailure: func(origin policy.Origin, netError string, sent bool) {
			p.out.notify(ipc.GateProxyFailure, ipc.ProxyFailure{Origin: origin.String(), Reason: netError, Sent: sent})
		},
	})
	return err
}

func (p *Port) closeProxy() {
	if p.proxy != nil {
		_ = p.proxy.Close()
	}
}

// Assign gives the port to a session. A policy with a list needs a port that was opened Restricted.
func (p *Port) Assign(reach policy.Policy) error {
	if reach.Restricted() && p.proxy == nil {
		return errors.New("an allowlist needs a restricted port")
	}
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	p.policy = reach
	p.gate.assigned++
	return nil
}

// Grant is what one batch adds to a port, or takes from it.
type Grant struct {
	// Allowed, unless nil, replaces the session's list for documents. The caller has checked that it is narrower.
	Allowed *policy.Origins
	// Files are the paths that may be put into a file input.
	Files []string
}

// SetGrant replaces the grant. The zero Grant ends it.
func (p *Port) SetGrant(grant Grant) {
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	before := p.guardsDocuments()
	p.grant = grant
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
	if p.grant.Allowed == nil {
		return p.policy
	}
	return policy.Policy{Allowed: *p.grant.Allowed, Resources: p.policy.Resources}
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
func (p *Port) Cookies(ctx context.Context) ([]secret.Cookie, error) {
	// Only two fields are decoded, so that a new value of some enum cannot fail the call.
	type cookie struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	get := cdproto.Command[storage.GetCookiesParams, struct {
		Cookies []cookie `json:"cookies"`
	}]{Method: storage.CommandGetCookies}
	got, err := cdp.Call(ctx, p.gate.session(""), get, storage.GetCookiesParams{BrowserContextID: cdproto.BrowserContextID(p.context)})
	cookies := make([]secret.Cookie, len(got.Cookies))
	for i, c := range got.Cookies {
		cookies[i] = secret.Cookie(c)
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

// Close drops the context with its pages and pending downloads. It may be called again.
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
	_, err := cdp.Call(ctx, g.session(""), target.DisposeBrowserContext,
		target.DisposeBrowserContextParams{BrowserContextID: cdproto.BrowserContextID(p.context)})

	g.mu.Lock()
	delete(g.ports, p.context)
	var dead []string
	for _, a := range p.attachments {
		if err != nil && a.kind == "page" {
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
	p.closeProxy()
	p.running.Wait()
	p.removePartialDownloads()
	if err != nil && g.Err() == nil {
		return fmt.Errorf("dropping the browser context: %w", err)
	}
	return nil
}
