package gate

import (
	"net/url"
	"sync/atomic"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/egress"
)

// Route is how one port's pages reach the network, which cannot change later. It stands apart from
// the port because a profile's browser must be told of it at launch. The zero Route is direct.
type Route struct {
	proxy    *egress.Proxy // nil if none is needed
	upstream *url.URL
	port     atomic.Pointer[Port] // until it is set, the proxy allows nothing
}

// NewRoute returns a route through the user's proxy, if any. A restricted one sends all traffic
// through an egress proxy that obeys its port's policy.
func NewRoute(restricted bool, upstream *url.URL) (r *Route, err error) {
	r = &Route{upstream: upstream}
	// Chromium takes no password in a proxy's address, so ours signs in for it.
	if restricted || upstream != nil && upstream.User != nil {
		r.proxy, err = egress.Start(egress.Options{Upstream: upstream, Policy: r.policy, OnBlocked: r.blocked, OnFailure: r.failed})
	}
	return r, err
}

// Server is the proxy to give the browser, or "". With loopback, no address may bypass it.
func (r *Route) Server() (address string, loopback bool) {
	switch {
	case r.proxy != nil:
		return r.proxy.URL(), true
	case r.upstream != nil:
		return r.upstream.Scheme + "://" + r.upstream.Host, false
	}
	return "", false
}

// Close ends the route's connections. A port closes its own route.
func (r *Route) Close() {
	if r.proxy != nil {
		_ = r.proxy.Close()
	}
}

func (r *Route) policy() policy.Policy {
	p := r.port.Load()
	if p == nil {
		return policy.Policy{}
	}
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	return p.policy
}

func (r *Route) blocked(origin policy.Origin, reason string) {
	p := r.port.Load()
	if p == nil {
		return
	}
	p.gate.mu.Lock()
	p.noteBlocked(origin.String())
	p.gate.mu.Unlock()
	p.out.notify(protocol.GateProxyFailure, protocol.ProxyFailure{Origin: origin.String(), Blocked: true, Reason: reason})
}

func (r *Route) failed(origin policy.Origin, netError string, sent bool) {
	if p := r.port.Load(); p != nil {
		p.out.notify(protocol.GateProxyFailure, protocol.ProxyFailure{Origin: origin.String(), Reason: netError, Sent: sent})
	}
}
