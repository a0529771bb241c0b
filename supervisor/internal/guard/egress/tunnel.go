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
	_ = c.conn.SetReadDeadline(time.Time{})
	switch first, _ := c.in.Peek(1); first[0] {
	case tlsHandshake:
	case 'G': // the GET of a plain WebSocket
		o.Scheme = "http"
	default:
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

	c.reading.Go(func() {
		_, _ = io.Copy(conn, c.in)
		closeWrite(conn)
		_ = conn.SetReadDeadline(time.Now().Add(lingerTimeout))
	})
	if _, err := io.Copy(c.conn, conn); err != nil {
		c.reset()
	}
}
