package gate

import (
	"context"
	"net/url"

	"github.com/chromedp/cdproto/fetch"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/supervisor/internal/guard/egress"
)

// Enclosure is what a browser needs whose sessions all have a write barrier. The browser sends what it has paused
// as soon as nobody listens, so such a browser has a backstop behind each target, and no way out but through
// proxies that end before its connection does.
type Enclosure struct {
	identity         *egress.Identity
	ignoreCertErrors bool
	life             context.Context
	end              context.CancelFunc
}

// NewEnclosure must precede the browser's launch.
func NewEnclosure(ignoreCertErrors bool) (e *Enclosure, err error) {
	e = &Enclosure{ignoreCertErrors: ignoreCertErrors}
	e.life, e.end = context.WithCancel(context.Background())
	e.identity, err = egress.NewIdentity()
	return e, err
}

// KeyHash names the certificate that the browser must accept for its WebSockets.
func (e *Enclosure) KeyHash() string { return e.identity.KeyHash }

// NewRoute is that of one session in the enclosure's browser.
func (e *Enclosure) NewRoute(upstream *url.URL) (r *Route, err error) {
	r = &Route{upstream: upstream}
	plain := r.proxyOptions()
	plain.Life = e.life
	https := plain
	https.OnlyHTTPS = true
	plain.Sockets = &egress.Sockets{Identity: e.identity, IgnoreCertErrors: e.ignoreCertErrors}
	// Only a route that has its worker opens a socket.
	plain.Sockets.OnMessage = func(socket context.Context, m egress.Message) { r.worker.Load().judgeMessage(socket, m) }
	if r.proxy, err = egress.Start(plain); err == nil {
		r.https, err = egress.Start(https)
	}
	if err != nil {
		r.Close()
	}
	return r, err
}

type enclosedTransport struct {
	cdp.Transport
	enclosure *Enclosure
}

func (t enclosedTransport) Close() error {
	t.enclosure.end()
	return t.Transport.Close()
}

// NewGate is New for the enclosure's browser.
func (e *Enclosure) NewGate(t cdp.Transport, kind Kind) *Gate {
	t = enclosedTransport{t, e}
	g := New(t, kind)
	g.mu.Lock()
	g.hasBackstop = true
	g.mu.Unlock()
	g.conn.Send("", fetch.CommandEnable, nil, func(r cdp.Reply) {
		if r.Err != nil {
			_ = t.Close()
		}
	})
	return g
}
