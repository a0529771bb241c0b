// Package egress is the HTTP proxy through which a restricted session's
// browser context reaches the network. It must never serve anyone else, look up
// or dial what the policy forbids, repeat a request that may change something,
// or give a page a status that its server did not send.
//
// It relays HTTP/1.1 itself because net/http rewrites headers, refuses URLs
// that browsers send, and retries by its own rules.
package egress

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrein/tabrein/policy"
)

const (
	// maxConnections bounds the browser's connections; more wait their turn.
	maxConnections = 512
	// acceptPause keeps a lack of descriptors from becoming a busy loop.
	acceptPause = 50 * time.Millisecond
)

// Options configure a Proxy. The functions are called concurrently, and must
// not call Close. A callback returns before the browser sees the failure.
type Options struct {
	// Policy is read for each request and each new tunnel.
	Policy func() policy.Policy
	// Upstream is the user's http, https or socks5 proxy, if any. Loopback
	// destinations do not use it.
	Upstream *url.URL
	// Resolve looks up a name; nil means the system's resolver. It is never
	// asked for localhost or a name under it.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// OnBlocked reports a refusal. Nothing was sent.
	OnBlocked func(origin policy.Origin, reason string)
	// OnFailure reports, in Chromium's words, why an allowed request failed,
	// and whether it may have reached the server. Inside an open tunnel the
	// browser sees the true error itself, and nothing is reported.
	OnFailure func(origin policy.Origin, netError string, sent bool)
	// Life, unless nil, cuts every connection as it ends. Close must still be called.
	Life context.Context
	// Sockets is set in a proxy for plain requests and WebSockets, and OnlyHTTPS in the one beside it.
	Sockets   *Sockets
	OnlyHTTPS bool
}

// Proxy is one session's proxy.
type Proxy struct {
	opts     Options
	upstream *upstream

	password, signInPath string
	signedIn             atomic.Bool

	// Tests replace these.
	admits         func(request) bool
	dial           func(ctx context.Context, addr netip.AddrPort) (net.Conn, error)
	roots          *x509.CertPool
	headTimeout    time.Duration
	maxConnections int

	listener net.Listener
	self     netip.AddrPort
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Start listens on a free port of 127.0.0.1.
func Start(opts Options) (*Proxy, error) {
	p, err := newProxy(opts)
	if err != nil {
		return nil, err
	}
	if err := p.listen(); err != nil {
		return nil, err
	}
	return p, nil
}

func newProxy(opts Options) (*Proxy, error) {
	if opts.Policy == nil {
		return nil, errors.New("the egress proxy has no policy; set Options.Policy")
	}
	if opts.Resolve == nil {
		opts.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	upstream, err := parseUpstream(opts.Upstream)
	if err != nil {
		return nil, err
	}
	p := &Proxy{opts: opts, upstream: upstream, dial: dialTCP, headTimeout: headTimeout, maxConnections: maxConnections}
	p.password, p.signInPath, p.admits = rand.Text(), "/"+rand.Text(), p.hasPassword
	return p, nil
}

func (p *Proxy) listen() error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot start the proxy that enforces allowed_origins: %w; check that loopback is up and descriptors are free", err)
	}
	ctx, stop := context.WithCancel(cmp.Or(p.opts.Life, context.Background()))
	p.listener, p.self, p.stop = listener, listener.Addr().(*net.TCPAddr).AddrPort(), stop
	p.running.Go(func() { p.accept(ctx) })
	return nil
}

func (p *Proxy) accept(ctx context.Context) {
	slots := make(chan struct{}, p.maxConnections)
	for {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		conn, err := p.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			<-slots
			time.Sleep(acceptPause)
			continue
		}
		p.running.Go(func() {
			p.serve(ctx, conn)
			<-slots
		})
	}
}

// URL is the proxy's address, for the browser's proxy setting.
func (p *Proxy) URL() string { return "http://" + p.self.String() }

// Close ends every connection and tunnel, and waits for them and for running
// callbacks. It may be called again.
func (p *Proxy) Close() error {
	// The listener goes first, so that the browser has nowhere to resend a
	// request that is cut off.
	err := p.listener.Close()
	p.stop()
	p.running.Wait()
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
