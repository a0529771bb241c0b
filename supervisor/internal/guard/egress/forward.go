package egress

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"time"
)

// server is a connection that carries plain requests for one route.
type server struct {
	route route
	conn  net.Conn
	in    *bufio.Reader
	stop  func() bool
	// spoke closes when the server next sends something or closes; silence
	// then holds the error, if it sent nothing.
	spoke   chan struct{}
	silence error
}

func (s *server) listen() {
	s.spoke = make(chan struct{})
	go func() {
		_, err := s.in.Peek(1)
		s.silence = err
		close(s.spoke) // first, so that a closed connection never looks idle
		if err != nil {
			s.conn.Close()
		}
	}()
}

// idle is false once the server has closed, or has sent something unasked.
func (s *server) idle() bool {
	select {
	case <-s.spoke:
		return false
	default:
		return true
	}
}

// Write hides errors. A server may answer early and stop reading; the upload
// must still be drained, and reading the response tells what happened.
func (s *server) Write(p []byte) (int, error) {
	_, _ = s.conn.Write(p)
	return len(p), nil
}

func (c *client) dialServer(ctx context.Context, r route) (err error) {
	var conn net.Conn
	if c.proxy.delegates(r) {
		conn, err = c.proxy.dialUpstream(ctx)
	} else {
		conn, err = c.proxy.connect(ctx, r)
	}
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	c.server = &server{route: r, conn: conn, in: bufio.NewReaderSize(conn, bufferBytes), stop: stop}
	c.server.listen()
	return nil
}

func (c *client) dropServer() {
	if s := c.server; s != nil {
		s.stop()
		s.conn.Close()
		<-s.spoke
		c.server = nil
	}
}

// forward relays one plain request, and reports whether another may follow.
func (c *client) forward(ctx context.Context, req request) bool {
	r, err := c.proxy.decide(req.origin)
	if err != nil {
		c.fail(ctx, req.origin, err, false)
		return false
	}
	var res response
	sent, err := c.send(ctx, r, req)
	if err == nil {
		res, err = c.finalResponse()
	}
	if err != nil {
		c.fail(ctx, req.origin, err, sent)
		return false
	}
	res.writeTo(c.out)
	length := res.length(req.method)
	if err := (relay{c.out, c.server.in}).body(length); err != nil {
		c.report(ctx, req.origin, err, true)
		if length == untilClose {
			c.reset()
		}
		return false
	}
	if length == untilClose || !res.keepsAlive() {
		return false
	}
	// The upload may outlast its response, but not for ever.
	_ = c.server.conn.SetWriteDeadline(time.Now().Add(idleTimeout))
	c.server.listen()
	return true
}

// send returns once the server starts to answer.
func (c *client) send(ctx context.Context, r route, req request) (sent bool, err error) {
	var via *upstream
	if c.proxy.delegates(r) {
		via = c.proxy.upstream
	}
	if req.length == 0 {
		c.watch(nil)
	}
	reused := c.server != nil && c.server.route == r && c.server.idle()
	for ; ; reused = false {
		if !reused {
			c.dropServer()
			if err := c.dialServer(ctx, r); err != nil {
				return sent, err
			}
		}
		s, head := c.server, req.head(via)
		_ = s.conn.SetWriteDeadline(time.Time{})
		if req.length == 0 {
			_, _ = s.Write(head)
		} else {
			c.watch(func() error {
				out := bufio.NewWriterSize(s, bufferBytes)
				_, _ = out.Write(head)
				return relay{out, c.in}.body(req.length)
			})
		}
		sent = true
		<-s.spoke
		// A server may close an idle connection just as a request leaves.
		if s.silence == nil || !reused || !req.repeatable() || ctx.Err() != nil {
			return sent, ifEOF(s.silence, errEmptyResponse)
		}
	}
}

// finalResponse passes interim responses on, and returns the one after them.
func (c *client) finalResponse() (response, error) {
	for {
		res, err := readResponse(c.server.in)
		switch {
		case err != nil:
			return res, err
		case res.status == http.StatusProxyAuthRequired && c.proxy.delegates(c.server.route):
			return res, errProxyAuth
		case res.status == http.StatusProxyAuthRequired:
			// The browser would ask for a password in this proxy's name.
			return res, errUnexpectedAuth
		case !res.interim():
			return res, nil
		}
		res.writeTo(c.out)
		if err := c.out.Flush(); err != nil {
			return res, err
		}
	}
}
