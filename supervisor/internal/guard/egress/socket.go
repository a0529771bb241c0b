package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/ws"

	"github.com/tabrein/tabrein/policy"
)

// maxMessageBytes bounds a page's message on a socket that is read. A longer one closes the socket.
const maxMessageBytes = 8 << 20

// Sockets makes a proxy take every tunnel for a WebSocket, and send no message of a page by itself.
// The browser must have another proxy for https.
type Sockets struct {
	Identity *Identity
	// IgnoreCertErrors stands for the browser's setting, since it is the proxy that sees a server's certificate.
	IgnoreCertErrors bool
	// OnMessage hears each message in order. Its context ends with the socket.
	OnMessage func(context.Context, Message)
}

// Message is what a page has sent on a socket.
type Message struct {
	// URL is the socket's, and From the origin that opened it.
	URL, From string
	Payload   []byte
	// Send passes it to the server, now or later.
	Send func() error
}

// bufferedConn is a connection whose first bytes have been read ahead.
type bufferedConn struct {
	net.Conn
	in io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// relaySocket passes on a WebSocket's handshake, its control frames, and all that the server sends.
func (c *client) relaySocket(ctx context.Context, o policy.Origin, server net.Conn) error {
	sockets, browser := c.proxy.opts.Sockets, net.Conn(bufferedConn{c.conn, c.in})
	if o.Scheme == "https" {
		//nolint:gosec // The operator has asked for that.
		secure := tls.Client(server, &tls.Config{ServerName: o.Host, RootCAs: c.proxy.roots, InsecureSkipVerify: sockets.IgnoreCertErrors})
		limited, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if err := secure.HandshakeContext(limited); errors.As(err, new(*tls.CertificateVerificationError)) {
			return errCertInvalid
		} else if err != nil {
			return err
		}
		server, browser = secure, tls.Server(browser, &tls.Config{Certificates: []tls.Certificate{sockets.Identity.certificate}})
	}
	in := bufio.NewReaderSize(browser, bufferBytes)
	c.readWithin(c.proxy.headTimeout)
	path, head, err := readUpgrade(in)
	if err != nil {
		return err
	}
	c.readForever()
	if _, err := io.WriteString(server, "GET "+path+" HTTP/1.1\r\n"+strings.Join(head, "\r\n")+"\r\n\r\n"); err != nil {
		return err
	}
	c.reading.Go(func() {
		_, _ = io.Copy(browser, server)
		c.hangUp()
	})
	socket := Message{URL: "ws" + strings.TrimPrefix(o.String(), "http") + path, From: strings.Join(head.values("Origin"), " ")}
	return relayFrames(in, server, func(payload []byte, send func() error) {
		socket.Payload, socket.Send = payload, send
		sockets.OnMessage(ctx, socket)
	})
}

// readUpgrade returns a handshake that offers no extension, so that messages are not compressed.
func readUpgrade(in *bufio.Reader) (path string, head headers, err error) {
	line, err := readFirstLine(in, maxRequestHeadBytes)
	if err == nil {
		head, err = readHeaders(in, maxRequestHeadBytes-len(line))
	}
	words := strings.Fields(line)
	if err != nil || len(words) != 3 || words[0] != http.MethodGet || !head.hasToken("Upgrade", "websocket") {
		return "", nil, errInvalidHandshake
	}
	isOffer := func(line string) bool { return headers{line}.values("Sec-WebSocket-Extensions") != nil }
	return words[1], slices.DeleteFunc(head, isOffer), nil
}

// relayFrames gives each whole message to onMessage, until the browser's side ends or is no WebSocket.
func relayFrames(in io.Reader, server io.Writer, onMessage func(payload []byte, send func() error)) error {
	var writing sync.Mutex
	write := func(op ws.OpCode, payload []byte) error {
		writing.Lock()
		defer writing.Unlock()
		_, err := server.Write(ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(op, true, payload))))
		return err
	}
	var kind ws.OpCode
	var message []byte
	for state := ws.StateServerSide; ; {
		header, err := ws.ReadHeader(in)
		if err != nil || ws.CheckHeader(header, state) != nil {
			return nil //nolint:nilerr // The browser has its own word for how its socket ended.
		}
		if header.Length > int64(maxMessageBytes-len(message)) {
			return errMessageTooBig
		}
		payload := make([]byte, header.Length)
		if _, err := io.ReadFull(in, payload); err != nil {
			return nil //nolint:nilerr // As above.
		}
		if ws.Cipher(payload, header.Mask, 0); header.OpCode.IsControl() {
			_ = write(header.OpCode, payload) // Reading from the server fails too.
			continue
		}
		if header.OpCode != ws.OpContinuation {
			kind = header.OpCode
		}
		if message, state = append(message, payload...), state.Set(ws.StateFragmented); header.Fin {
			op, whole := kind, message
			message, state = nil, ws.StateServerSide
			onMessage(whole, func() error { return write(op, whole) })
		}
	}
}
