package cdp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	neturl "net/url"
	"time"

	"github.com/gobwas/ws"
)

// maxHandshake bounds the HTTP headers that a peer may send before the first frame.
const maxHandshake = 32 << 10

// ClientSocket performs the client's WebSocket handshake for url on conn, which the caller has
// dialled (with TLS, for wss). It owns conn from then on, and closes it on failure. A message over
// MaxMessage is treated as NewPipe treats it.
func ClientSocket(ctx context.Context, conn net.Conn, url string) (Transport, error) {
	var early []byte
	err := handshake(ctx, conn, func(rw io.ReadWriter) error {
		address, err := neturl.Parse(url)
		if err != nil || address.Host == "" {
			// The address may hold a token, so it is not repeated.
			return errors.New("the address is not of the form ws://host/path")
		}
		buffered, _, err := ws.Dialer{}.Upgrade(rw, address)
		if buffered != nil {
			defer ws.PutReader(buffered)
			frames, _ := buffered.Peek(buffered.Buffered())
			early = bytes.Clone(frames)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return newSocket(conn, io.MultiReader(bytes.NewReader(early), conn), ws.StateClientSide, MaxMessage), nil
}

// ServerSocket answers a WebSocket handshake on conn. It owns conn from then on, and closes it on
// failure. A client that sends a message of more than maxMessage bytes is disconnected.
func ServerSocket(ctx context.Context, conn net.Conn, maxMessage int) (Transport, error) {
	err := handshake(ctx, conn, func(rw io.ReadWriter) error {
		_, err := ws.Upgrade(rw)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newSocket(conn, conn, ws.StateServerSide, maxMessage), nil
}

// handshake runs upgrade within ctx and maxHandshake.
func handshake(ctx context.Context, conn net.Conn, upgrade func(io.ReadWriter) error) error {
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })
	headers := &io.LimitedReader{R: conn, N: maxHandshake}
	err := upgrade(struct {
		io.Reader
		io.Writer
	}{headers, conn})
	switch {
	case !stop():
		err = context.Cause(ctx)
	case err == nil:
		return nil
	case headers.N == 0:
		err = fmt.Errorf("the headers are over the limit of %d bytes", maxHandshake)
	}
	_ = conn.Close()
	return fmt.Errorf("WebSocket handshake: %w", err)
}
