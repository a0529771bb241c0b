package gate

import (
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/egress"
)

// Route is how one worker's pages reach the network, which cannot change later. It stands apart from
// the WorkerConn because a profile's browser must be told of it at launch. The zero Route is direct.
type Route struct {
	proxy *egress.Proxy // nil if none is needed
	// https is set in an Enclosure. proxy is then left with plain requests and WebSockets.
	https    *egress.Proxy
	upstream *url.URL
	worker   atomic.Pointer[WorkerConn] // until it is set, the proxy allows nothing
}

// NewRoute returns a route through the user's proxy, if any. A restricted one sends all traffic
// through an egress proxy that obeys its worker's policy.
func NewRoute(restricted bool, upstream *url.URL) (r *Route, err error) {
	r = &Route{upstream: upstream}
	// Chromium takes no password in a proxy's address, so ours signs in for it.
	if restricted || upstream != nil && upstream.User != nil {
		r.proxy, err = egress.Start(r.proxyOptions())
	}
	return r, err
}

func (r *Route) proxyOptions() egress.Options {
	return egress.Options{Upstream: r.upstream, Policy: r.policy, OnBlocked: r.blocked, OnFailure: r.failed}
}

func (r *Route) proxies() []*egress.Proxy {
	return slices.DeleteFunc([]*egress.Proxy{r.proxy, r.https}, func(p *egress.Proxy) bool { return p == nil })
}

// Server is the proxy to give the browser, or "". With loopback, no address may bypass it.
func (r *Route) Server() (address string, loopback bool) {
	switch {
	case r.https != nil:
		// The browser gives WebSockets, and nothing else, to the proxy that is listed under socks.
		return "http=" + r.proxy.URL() + ";https=" + r.https.URL() + ";socks=" + r.proxy.URL(), true
	case r.proxy != nil:
		return r.proxy.URL(), true
	case r.upstream != nil:
		return r.upstream.Scheme + "://" + r.upstream.Host, false
	}
	return "", false
}

// Close ends the route's connections. A WorkerConn closes its own route.
func (r *Route) Close() {
	for _, proxy := range r.proxies() {
		_ = proxy.Close()
	}
}

func (r *Route) policy() policy.Policy {
	w := r.worker.Load()
	if w == nil {
		return policy.Policy{}
	}
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	return w.policy
}

func (r *Route) blocked(origin policy.Origin, reason string) {
	w := r.worker.Load()
	if w == nil {
		return
	}
	w.gate.mu.Lock()
	w.noteBlocked(origin.String())
	w.gate.mu.Unlock()
	w.out.notify(protocol.GateProxyFailure, protocol.ProxyFailure{Origin: origin.String(), Blocked: true, Reason: reason})
}

func (r *Route) failed(origin policy.Origin, netError string, sent bool) {
	if w := r.worker.Load(); w != nil {
		w.out.notify(protocol.GateProxyFailure, protocol.ProxyFailure{Origin: origin.String(), Reason: netError, Sent: sent})
	}
}
