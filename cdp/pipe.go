package cdp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
)

// errNUL refuses a message that the browser would read as two.
var errNUL = errors.New("a protocol message cannot hold a NUL byte")

type pipe struct {
	in    *bufio.Reader
	out   *outlet
	limit int
	close func() error
}

// NewPipe speaks the NUL-delimited protocol of --remote-debugging-pipe. A message over MaxMessage
// is discarded, since other sessions share the browser; a reply becomes an Error with CodeTooLarge.
func NewPipe(r io.ReadCloser, w io.WriteCloser) Transport {
	return newPipe(r, w, MaxMessage)
}

func newPipe(r io.ReadCloser, w io.WriteCloser, limit int) *pipe {
	p := &pipe{in: bufio.NewReaderSize(r, readBuffer), out: newOutlet(w), limit: limit}
	p.close = sync.OnceValue(func() error {
		defer p.out.wait()
		return errors.Join(w.Close(), r.Close())
	})
	return p
}

func (p *pipe) Read() ([]byte, error) {
	for {
		chunks, size, err := p.readChunks()
		switch {
		case err != nil:
			return nil, err
		case size > p.limit:
			if reply := tooLarge(chunks[0], p.limit); reply != nil {
				return reply, nil
			}
		case len(chunks) == 1:
			return chunks[0], nil
		default:
			return bytes.Join(chunks, nil), nil
		}
	}
}

// readChunks reads up to the next NUL. Of a message over the limit it keeps only the first chunk.
func (p *pipe) readChunks() (chunks [][]byte, size int, err error) {
	for {
		chunk, err := p.in.ReadSlice(0)
		switch {
		case err == nil:
			chunk = chunk[:len(chunk)-1]
		case errors.Is(err, io.EOF) && size+len(chunk) > 0:
			return nil, 0, io.ErrUnexpectedEOF
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, 0, err
		}
		size += len(chunk)
		if size <= p.limit || chunks == nil {
			chunks = append(chunks, bytes.Clone(chunk))
		} else if len(chunks) > 1 {
			chunks = [][]byte{chunks[0]}
		}
		if err == nil {
			return chunks, size, nil
		}
	}
}

func (p *pipe) Write(parts ...[]byte) error { return p.WriteAll([][][]byte{parts}) }

func (p *pipe) WriteAll(messages [][][]byte) error {
	data, err := delimit(messages...)
	if err != nil {
		return err
	}
	return p.out.write(net.Buffers{data})
}

func (p *pipe) TryWrite(parts ...[]byte) bool {
	if !p.out.mayTry(parts) {
		return false
	}
	data, err := delimit(parts)
	return err == nil && p.out.try(data)
}

// delimit joins messages, and ends each with a NUL.
func delimit(messages ...[][]byte) ([]byte, error) {
	size := 0
	for _, parts := range messages {
		size += totalSize(parts) + 1
	}
	data := make([]byte, 0, size)
	for _, parts := range messages {
		for _, part := range parts {
			if bytes.IndexByte(part, 0) >= 0 {
				return nil, errNUL
			}
			data = append(data, part...)
		}
		data = append(data, 0)
	}
	return data, nil
}

func (p *pipe) Close() error { return p.close() }
