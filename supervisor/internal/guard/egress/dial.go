package egress

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/tabrein/tabrein/policy"
)

const (
	// connectTimeout bounds lookup, dial and an upstream proxy's handshake.
	connectTimeout = 30 * time.Second
	// nextAddressDelay is the head start that each address gets (RFC 8305).
	nextAddressDelay = 250 * time.Millisecond
	// maxAddresses bounds how many of a name's addresses are tried.
	maxAddresses = 16
)

// route is an origin that the policy allowed, and on what terms. Only decide
// makes one, and nothing is looked up or dialled without one.
type route struct {
	origin     policy.Origin
	publicOnly bool
}

func (p *Proxy) decide(o policy.Origin) (route, error) {
	d := p.opts.Policy().MayLoad(o)
	if !d.Allow {
		return route{}, blocked(d.Reason)
	}
	return route{o, d.PublicOnly}, nil
}

func (p *Proxy) chains(r route) bool { return p.upstream != nil && !r.origin.IsLoopback() }

// connect opens a stream to the route's origin.
func (p *Proxy) connect(ctx context.Context, r route) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if p.chains(r) && !r.publicOnly {
		// Behind a proxy, this machine may be unable to resolve the name.
		return p.tunnelUpstream(ctx, r.origin.HostPort())
	}
	addrs, err := p.addresses(ctx, r)
	if err != nil {
		return nil, err
	}
	if p.chains(r) {
		// Given the name, the upstream could resolve it to something else.
		return race(ctx, addrs, func(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
			return p.tunnelUpstream(ctx, addr.String())
		})
	}
	return race(ctx, addrs, p.dial)
}

// addresses resolves the origin once and checks every answer.
func (p *Proxy) addresses(ctx context.Context, r route) ([]netip.AddrPort, error) {
	var found []netip.Addr
	if literal, ok := r.origin.Addr(); ok {
		found = []netip.Addr{literal}
	} else if r.origin.IsLoopback() {
		found = []netip.Addr{netip.IPv6Loopback(), netip.AddrFrom4([4]byte{127, 0, 0, 1})} // Chromium's order
	} else if answer, err := p.opts.Resolve(ctx, r.origin.Host); err == nil && len(answer) > 0 {
		found = answer
	} else {
		return nil, errNotResolved
	}
	var addrs []netip.AddrPort
	for _, addr := range found {
		addr = addr.Unmap()
		if r.publicOnly && !policy.IsPublic(addr) {
			return nil, blocked(r.origin.String() + " resolves to a local or private address, which a wildcard never reaches; " +
				"list it exactly in resource_origins")
		}
		if r.origin.Port == int(p.self.Port()) && (addr.IsLoopback() || addr.WithZone("").IsUnspecified()) {
			return nil, blocked(r.origin.String() + " is the session's own proxy")
		}
		addrs = append(addrs, netip.AddrPortFrom(addr, uint16(r.origin.Port)))
	}
	// Trying the other family second keeps a broken IPv6 route from costing
	// one delay for each address.
	if i := slices.IndexFunc(addrs, func(a netip.AddrPort) bool { return a.Addr().Is4() != addrs[0].Addr().Is4() }); i > 1 {
		addrs[1], addrs[i] = addrs[i], addrs[1]
	}
	return addrs[:min(len(addrs), maxAddresses)], nil
}

func dialTCP(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr.String())
}

// race returns the first address to connect. It starts the next one when an
// earlier one fails or is slow.
func race(ctx context.Context, addrs []netip.AddrPort, dial func(context.Context, netip.AddrPort) (net.Conn, error)) (net.Conn, error) {
	type result struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	results, pending := make(chan result), 0
	defer func() {
		cancel()
		for range pending {
			if late := <-results; late.err == nil {
				late.conn.Close()
			}
		}
	}()
	var err error
	for len(addrs) > 0 || pending > 0 {
		var slow <-chan time.Time
		if len(addrs) > 0 {
			go func(addr netip.AddrPort) {
				conn, err := dial(ctx, addr)
				results <- result{conn, err}
			}(addrs[0])
			addrs, pending, slow = addrs[1:], pending+1, time.After(nextAddressDelay)
		}
		select {
		case <-slow:
		case r := <-results:
			pending--
			if r.err == nil {
				return r.conn, nil
			}
			// A refusal says more than a family that this machine lacks.
			if err == nil || errors.Is(classify(r.err), errRefused) {
				err = r.err
			}
		}
	}
	return nil, err
}
