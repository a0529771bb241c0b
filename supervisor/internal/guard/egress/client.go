package egress

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tabrein/tabrein/policy"
)

const (
	// idleTimeout bounds the wait for a connection's next request.
	idleTimeout = 5 * time.Minute
	// headTimeout bounds a request's head, and a tunnel's first byte.
	headTimeout = 30 * time.Second
	// lingerTimeout bounds the wait for a peer to close its side too.
	lingerTimeout = 30 * time.Second

	bufferBytes = 32 << 10
)

// client is one connection from the browser. Chromium keeps each to a single
// origin, so one server connection at a time gives the reuse that it would
// have without a proxy.
type client struct {
	proxy  *Proxy
	conn   net.Conn
	in     *bufio.Reader
	out    *bufio.Writer
	hangUp context.CancelFunc
	// reading is the goroutine of watch, which owns in while it runs.
	reading sync.WaitGroup
	server  *server
}

func (p *Proxy) serve(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer conn.Close()
	context.AfterFunc(ctx, func() { conn.Close() })
	var in io.Reader = conn
	if p.opts.Life != nil {
		in = readerWithin{ctx, conn}
	}
	c := &client{proxy: p, conn: conn, in: bufio.NewReaderSize(in, bufferBytes), hangUp: cancel}
	c.out = bufio.NewWriterSize(c, bufferBytes)
	defer c.finish()
	for c.await(idleTimeout) && ctx.Err() == nil {
		c.readWithin(p.headTimeout)
		req, err := readRequest(c.in)
		c.readForever()
		switch {
		case err != nil && !errors.As(err, new(blocked)):
			c.hangUp()
			return
		case !p.admits(req):
			// It may be anyone's, so nothing of it is reported.
			answer := challenge
			if err != nil {
				answer = unusableResponse // A page's own request to this port must not ask for a password.
			}
			_, _ = io.WriteString(c, answer)
			return
		case err != nil:
			c.fail(ctx, req.origin, err, false)
			return
		case req.path == p.signInPath:
			_, _ = io.WriteString(c, noContent)
			return
		case p.opts.OnlyHTTPS && req.origin.HostPort() == p.self.String():
			_, _ = io.WriteString(c, unusableResponse) // The sign-in needs no more.
			return
		case req.method == http.MethodConnect:
			c.tunnel(ctx, req.origin)
			return
		case !c.forward(ctx, req):
			return
		}
	}
}

// readerWithin gives nothing that arrives after its context has ended. The connection is closed only a moment later.
type readerWithin struct {
	ctx context.Context
	in  io.Reader
}

func (r readerWithin) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if r.ctx.Err() != nil {
		return 0, net.ErrClosed
	}
	return n, err
}

// Write hangs up on an error, so that it is not blamed on the server.
func (c *client) Write(p []byte) (int, error) {
	n, err := c.conn.Write(p)
	if err != nil {
		c.hangUp()
	}
	return n, err
}

// readWithin fails only on a closed connection, which the next read reports.
func (c *client) readWithin(d time.Duration) { _ = c.conn.SetReadDeadline(time.Now().Add(d)) }

func (c *client) readForever() { _ = c.conn.SetReadDeadline(time.Time{}) }

// await reports whether the browser sends another byte in time.
func (c *client) await(d time.Duration) bool {
	c.readWithin(d)
	c.reading.Wait()
	if _, err := c.in.Peek(1); err != nil {
		c.hangUp()
		return false
	}
	return true
}

// watch runs first, if any, then hangs up as soon as the browser does. That is
// what ends a dial, or a response, that never would.
func (c *client) watch(first func() error) {
	c.reading.Go(func() {
		if first != nil && first() != nil {
			c.hangUp()
		} else if _, err := c.in.Peek(1); err != nil {
			c.hangUp()
		}
	})
}

// report calls back, unless the browser gave up or named no origin.
func (c *client) report(ctx context.Context, o policy.Origin, err error, sent bool) {
	opts := c.proxy.opts
	switch reason, isBlock := errors.AsType[blocked](err); {
	case o.Host == "":
	case isBlock && opts.OnBlocked != nil:
		opts.OnBlocked(o, string(reason))
	case !isBlock && opts.OnFailure != nil && ctx.Err() == nil:
		opts.OnFailure(o, classify(err).Error(), sent)
	}
}

// fail ends a plain request that has had no final response.
func (c *client) fail(ctx context.Context, o policy.Origin, err error, sent bool) {
	c.report(ctx, o, err, sent)
	_, _ = io.WriteString(c, unusableResponse)
}

// finish reads the browser's side to its end. Closing with an upload unread
// would reset the connection, and Chromium would send the upload again.
func (c *client) finish() {
	c.dropServer()
	closeWrite(c.conn)
	c.readWithin(lingerTimeout)
	c.reading.Wait()
	_, _ = io.Copy(io.Discard, c.in)
}

// reset passes on a broken stream, which a plain close would show as complete.
func (c *client) reset() {
	if tcp, ok := c.conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	c.conn.Close()
	c.hangUp()
}

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); !ok || half.CloseWrite() != nil {
		conn.Close()
	}
}
