package egress

import (
	"bytes"
	"crypto/tls"
	"io"
	"slices"
)

// unanswered keeps a TLS server from writing its alert.
type unanswered struct{ bufferedConn }

func (unanswered) Write(p []byte) (int, error) { return len(p), nil }

// readHello returns the bytes that open a TLS connection, and whether they offer HTTP. Those of WebRTC's relays do not.
func (c *client) readHello() (hello []byte, isHTTP bool) {
	var read bytes.Buffer
	c.readWithin(c.proxy.headTimeout)
	defer c.readForever()
	_ = tls.Server(unanswered{bufferedConn{c.conn, io.TeeReader(c.in, &read)}}, &tls.Config{
		GetConfigForClient: func(offer *tls.ClientHelloInfo) (*tls.Config, error) {
			isHTTP = slices.Contains(offer.SupportedProtos, "http/1.1")
			return nil, io.EOF
		},
	}).Handshake()
	return read.Bytes(), isHTTP
}
