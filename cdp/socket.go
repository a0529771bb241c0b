package cdp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gobwas/ws"
)

const (
	// closeFrameTimeout bounds the wait for a peer that has stopped reading.
	closeFrameTimeout = 100 * time.Millisecond
	// headSize is how much of a discarded message is kept: enough for its id.
	headSize = 32
)

var errTooLarge = errors.New("the message is over the size limit")

// socket frames messages on a connection whose handshake is done. Text is not checked for UTF-8:
// that would scan every screenshot, and the JSON decoder copes.
type socket struct {
	conn  net.Conn
	side  ws.State
	limit int

	in     *bufio.Reader
	header [ws.MaxHeaderSize]byte

	out      *outlet
	closing  sync.Once
	closeErr error
}

func newSocket(conn net.Conn, in io.Reader, side ws.State, limit int) *socket {
	return &socket{conn: conn, side: side, limit: limit, in: bufio.NewReaderSize(in, readBuffer), out: newOutlet(conn)}
}

func (s *socket) Read() ([]byte, error) {
	for {
		message, whole, err := s.readMessage()
		if err != nil {
			_ = s.closeWith(closeStatus(err))
			return nil, err
		}
		if whole {
			return message, nil
		}
		if reply := tooLarge(message, s.limit); reply != nil {
			return reply, nil
		}
	}
}

func closeStatus(err error) ws.StatusCode {
	if errors.Is(err, errTooLarge) {
		return ws.StatusMessageTooBig
	}
	if errors.Is(err, io.EOF) {
		return ws.StatusNormalClosure
	}
	return ws.StatusProtocolError
}

// readMessage joins the fragments of one message. A client reads past one that is over the limit,
// and returns only its head.
func (s *socket) readMessage() (message []byte, whole bool, err error) {
	whole = true
	for state := s.side; ; state = state.Set(ws.StateFragmented) {
		header, err := s.nextDataFrame(state)
		if err != nil {
			return nil, false, err
		}
		keep := header.Length
		if !whole || keep > int64(s.limit-len(message)) {
			if s.side.ServerSide() {
				return nil, false, fmt.Errorf("%w of %d bytes", errTooLarge, s.limit)
			}
			whole = false
			message = bytes.Clone(message[:min(len(message), headSize)])
			keep = min(keep, int64(headSize-len(message)))
		}
		if message, err = s.appendPayload(message, header, int(keep)); err != nil {
			return nil, false, err
		}
		if rest := header.Length - keep; rest > 0 {
			if _, err := io.CopyN(io.Discard, s.in, rest); err != nil {
				return nil, false, cutShort(err)
			}
		}
		if header.Fin {
			return message, whole, nil
		}
	}
}

// nextDataFrame answers control frames until a data frame begins. A close frame is io.EOF.
func (s *socket) nextDataFrame(state ws.State) (ws.Header, error) {
	for {
		header, err := ws.ReadHeaderBuffer(s.in, s.header[:])
		if err == nil {
			err = ws.CheckHeader(header, state)
		}
		if err != nil || !header.OpCode.IsControl() {
			return header, err
		}
		payload, err := s.appendPayload(nil, header, int(header.Length))
		switch {
		case err != nil:
		case header.OpCode == ws.OpPing:
			err = s.writeFrame(ws.OpPong, payload)
		case header.OpCode == ws.OpClose:
			err = io.EOF
		}
		if err != nil {
			return header, err
		}
	}
}

// appendPayload appends the first n bytes of the frame's payload, unmasked.
func (s *socket) appendPayload(to []byte, header ws.Header, n int) ([]byte, error) {
	start := len(to)
	to = slices.Grow(to, n)[:start+n]
	if _, err := io.ReadFull(s.in, to[start:]); err != nil {
		return nil, cutShort(err)
	}
	if header.Masked {
		ws.Cipher(to[start:], header.Mask, 0)
	}
	return to, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (s *socket) Write(parts ...[]byte) error { return s.writeFrame(ws.OpText, parts...) }

func (s *socket) WriteAll(messages [][][]byte) error {
	var frames net.Buffers
	for _, parts := range messages {
		frame, err := s.frame(ws.OpText, parts)
		if err != nil {
			return err
		}
		frames = append(frames, frame...)
	}
	return s.out.write(frames)
}

func (s *socket) TryWrite(parts ...[]byte) bool {
	if !s.out.mayTry(parts) {
		return false
	}
	frame, err := s.frame(ws.OpText, parts)
	return err == nil && s.out.try(bytes.Join(frame, nil))
}

func (s *socket) writeFrame(op ws.OpCode, parts ...[]byte) error {
	frame, err := s.frame(op, parts)
	if err != nil {
		return err
	}
	return s.out.write(frame)
}

// frame lays out one frame for one write. A server's parts are gathered in place; a client has to
// mask, so it copies.
func (s *socket) frame(op ws.OpCode, parts [][]byte) (net.Buffers, error) {
	size := totalSize(parts)
	header := ws.Header{Fin: true, OpCode: op, Length: int64(size)}
	var out bytes.Buffer
	if s.side.ServerSide() {
		err := ws.WriteHeader(&out, header)
		return append(net.Buffers{out.Bytes()}, parts...), err
	}
	header.Masked, header.Mask = true, ws.NewMask()
	out.Grow(ws.MaxHeaderSize + size)
	err := ws.WriteHeader(&out, header)
	for _, part := range parts {
		out.Write(part)
	}
	ws.Cipher(out.Bytes()[out.Len()-size:], header.Mask, 0)
	return net.Buffers{out.Bytes()}, err
}

func (s *socket) Close() error { return s.closeWith(ws.StatusNormalClosure) }

func (s *socket) closeWith(status ws.StatusCode) error {
	s.closing.Do(func() {
		// The deadline also frees a writer that is stuck with the lock.
		_ = s.conn.SetWriteDeadline(time.Now().Add(closeFrameTimeout))
		_ = s.writeFrame(ws.OpClose, ws.NewCloseFrameBody(status, "")) // A courtesy: the peer may be gone.
		s.closeErr = s.conn.Close()
	})
	return s.closeErr
}
