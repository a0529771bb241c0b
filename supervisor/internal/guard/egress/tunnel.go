package egress

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/tabrein/tabrein/policy"
)

const tlsHandshake = 0x16

// tunnel serves a CONNECT. That names no scheme, so the origin is known only
// from the first byte that the browser sends once it is told to go ahead.
func (c *client) tunnel(ctx context.Context, o policy.Origin) {
	if _, err := io.WriteString(c, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil || !c.await(c.proxy.headTimeout) {
		return
	}
	c.readForever()
	var hello []byte
	first, _ := c.in.Peek(1)
	isKnown := first[0] == tlsHandshake
	switch {
	case c.proxy.opts.OnlyHTTPS:
		hello, isKnown = c.readHello()
	case first[0] == 'G': // the GET of a plain WebSocket
		o.Scheme, isKnown = "http", true
	}
	if !isKnown {
		c.report(ctx, o, blocked("a connection to "+o.HostPort()+" was neither HTTPS nor a WebSocket"), false)
		return
	}
	var conn net.Conn
	r, err := c.proxy.decide(o)
	if err == nil {
		conn, err = c.proxy.connect(ctx, r)
	}
	if err != nil {
		c.report(ctx, o, err, false)
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if c.proxy.opts.Sockets != nil {
		if err := c.relaySocket(ctx, o, conn); err != nil {
			c.report(ctx, o, err, false)
		}
		c.hangUp()
		return
	}
	c.reading.Go(func() {
		_, _ = conn.Write(hello)
		_, _ = io.Copy(conn, c.in)
		closeWrite(conn)
		_ = conn.SetReadDeadline(time.Now().Add(lingerTimeout))
	})
	if _, err := io.Copy(c.conn, conn); err != nil {
		c.reset()
	}
}
