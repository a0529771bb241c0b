package cdp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobwas/ws"
)

func dialLoopback(t *testing.T) (client, server net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	client, err = net.Dial("tcp", listener.Addr().String())
	check(t, err)
	server, err = listener.Accept()
	check(t, err)
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestSocketsCarryConcurrentMessagesWholeInBothDirections(t *testing.T) {
	near, far := dialLoopback(t)
	var server Transport
	var serverErr error
	var running sync.WaitGroup
	running.Go(func() { server, serverErr = ServerSocket(t.Context(), far, 1<<20) })
	client, err := ClientSocket(t.Context(), near, "ws://gate/")
	running.Wait()
	check(t, errors.Join(err, serverErr))

	for from, to := range map[Transport]Transport{client: server, server: client} {
		for _, size := range []int{0, 124, 125, 65534, 65535, 1<<20 - 1} {
			want := "<" + strings.Repeat("\xff", size)
			shared := []byte(want)
			for range 3 {
				running.Go(func() {
					if err := from.Write(shared[:1], nil, shared[1:]); err != nil {
						t.Error(err)
					}
				})
			}
			for range 3 {
				wantMessage(t, to, want)
			}
			running.Wait()
			if string(shared) != want {
				t.Fatal("Write changed its parts")
			}
		}
	}
	check(t, client.Close())
	if _, err := server.Read(); !errors.Is(err, io.EOF) {
		t.Errorf("after a close: %v", err)
	}
}

func TestHandshakeEndsWithItsContext(t *testing.T) {
	near, far := dialLoopback(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("gave up")
	go func() {
		_, _ = far.Read(make([]byte, 1))
		cancel(cause)
	}()
	if _, err := ClientSocket(ctx, near, "ws://gate/"); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestHandshakeHeadersAreBounded(t *testing.T) {
	_, err := ServerSocket(t.Context(), &recording{in: strings.NewReader("GET /" + strings.Repeat("x", 2*maxHandshake))}, 1)
	if err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}

func TestFrameThatArrivesWithTheHandshakeIsKept(t *testing.T) {
	near, far := dialLoopback(t)
	go func() {
		answer := &recording{in: far}
		_, _ = ws.Upgrade(answer)
		_, _ = far.Write(append(answer.out.Bytes(), frames(false, ws.NewTextFrame([]byte("early")))...))
	}()
	client, err := ClientSocket(t.Context(), near, "ws://gate/")
	check(t, err)
	wantMessage(t, client, "early")
}

// recording is a connection that reads from in and keeps what is written to it.
type recording struct {
	net.Conn
	in  io.Reader
	out bytes.Buffer
}

func (r *recording) Read(p []byte) (int, error)     { return r.in.Read(p) }
func (r *recording) Write(p []byte) (int, error)    { return r.out.Write(p) }
func (*recording) Close() error                     { return nil }
func (*recording) SetWriteDeadline(time.Time) error { return nil }

func replay(stream []byte, side ws.State, limit int) (*socket, *bytes.Buffer) {
	conn := &recording{in: bytes.NewReader(stream)}
	return newSocket(conn, conn, side, limit), &conn.out
}

func frames(masked bool, all ...ws.Frame) []byte {
	var stream []byte
	for _, frame := range all {
		if masked {
			frame = ws.MaskFrame(frame)
		}
		stream = append(stream, ws.MustCompileFrame(frame)...)
	}
	return stream
}

func fragmented(first, second string) []ws.Frame {
	return []ws.Frame{
		ws.NewFrame(ws.OpText, false, []byte(first)),
		ws.NewPingFrame([]byte("hi")),
		ws.NewFrame(ws.OpContinuation, true, []byte(second)),
	}
}

func closeFrame(status ws.StatusCode) ws.Frame {
	return ws.NewCloseFrame(ws.NewCloseFrameBody(status, ""))
}

func TestFragmentsAreJoinedAndControlFramesAnswered(t *testing.T) {
	s, sent := replay(frames(true, append(fragmented("abc", "de"), closeFrame(ws.StatusGoingAway))...), ws.StateServerSide, 5)
	wantMessage(t, s, "abcde")
	_, err := s.Read()
	want := frames(false, ws.NewPongFrame([]byte("hi")), closeFrame(ws.StatusNormalClosure))
	if !errors.Is(err, io.EOF) || !bytes.Equal(sent.Bytes(), want) {
		t.Errorf("got %v, and sent %q", err, sent)
	}
}

func TestServerDisconnectsAClientThatBreaksTheRules(t *testing.T) {
	huge := ws.Frame{Header: ws.Header{Fin: true, OpCode: ws.OpText, Length: 1 << 62}}
	for name, c := range map[string]struct {
		stream []byte
		want   ws.StatusCode
	}{
		"huge header":        {frames(true, huge), ws.StatusMessageTooBig},
		"fragments over cap": {frames(true, fragmented("abc", "def")...), ws.StatusMessageTooBig},
		"no mask":            {frames(false, ws.NewTextFrame(nil)), ws.StatusProtocolError},
		"stray continuation": {frames(true, ws.NewFrame(ws.OpContinuation, true, nil)), ws.StatusProtocolError},
	} {
		s, sent := replay(c.stream, ws.StateServerSide, 5)
		if _, err := s.Read(); err == nil || !bytes.HasSuffix(sent.Bytes(), frames(false, closeFrame(c.want))) {
			t.Errorf("%s: got %v, and sent %q", name, err, sent)
		}
	}
}

func TestClientDiscardsAnOversizedMessageAndCarriesOn(t *testing.T) {
	long := strings.Repeat("x", 100)
	all := append(fragmented(`{"id"`, `:7,`+long), ws.NewTextFrame([]byte(long+"x")), ws.NewTextFrame([]byte(long)))
	s, _ := replay(frames(false, all...), ws.StateClientSide, len(long))
	wantMessage(t, s, `{"id":7,"error":{"code":-32099,"message":"the browser's reply is over the limit of 100 bytes"}}`)
	wantMessage(t, s, long)
}

func FuzzSocketReader(f *testing.F) {
	const limit = 128
	for _, server := range []bool{true, false} {
		f.Add(frames(server, fragmented(`{"id":1,`, strings.Repeat("x", limit))...), server)
		f.Add(frames(server, append(fragmented(`{"method":"A.b",`, `"params":{}}`), closeFrame(ws.StatusGoingAway))...), server)
	}
	f.Fuzz(func(t *testing.T, stream []byte, server bool) {
		side := ws.StateClientSide
		if server {
			side = ws.StateServerSide
		}
		s, _ := replay(stream, side, limit)
		conn := &Conn{}
		for message, err := s.Read(); err == nil; message, err = s.Read() {
			if len(message) > limit {
				t.Fatalf("a message of %d bytes got through", len(message))
			}
			conn.deliver(message)
		}
	})
}
