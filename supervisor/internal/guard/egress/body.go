package egress

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
)

// maxChunkLineBytes bounds a chunk's size line, and each trailer.
const maxChunkLineBytes = 16 << 10

// relay copies one body unchanged. It flushes before each read that may block,
// so small messages leave in one piece and streams are never held back.
type relay struct {
	out *bufio.Writer
	in  *bufio.Reader
}

func (r relay) body(length int64) (err error) {
	switch length {
	case chunked:
		err = ifEOF(r.chunks(), errChunksCutShort)
	case untilClose:
		if err = r.bytes(math.MaxInt64); errors.Is(err, io.EOF) {
			err = nil
		}
	default:
		err = ifEOF(r.bytes(length), errBodyCutShort)
	}
	return errors.Join(err, r.out.Flush())
}

func (r relay) bytes(n int64) error {
	for n > 0 {
		if r.in.Buffered() == 0 {
			if err := r.out.Flush(); err != nil {
				return err
			}
			if _, err := r.in.Peek(1); err != nil {
				return err
			}
		}
		part, _ := r.in.Peek(int(min(n, int64(r.in.Buffered()))))
		if _, err := r.out.Write(part); err != nil {
			return err
		}
		done, _ := r.in.Discard(len(part))
		n -= int64(done)
	}
	return nil
}

func (r relay) chunks() error {
	for {
		line, err := r.line()
		if err != nil {
			return err
		}
		digits, _, _ := strings.Cut(line, ";")
		size, err := strconv.ParseUint(strings.TrimRight(digits, " \t"), 16, 63)
		if err != nil {
			return errChunkEncoding
		}
		if size == 0 {
			return r.trailers()
		}
		if err := r.bytes(int64(size)); err != nil {
			return err
		}
		if line, err = r.line(); err != nil {
			return err
		} else if line != "" {
			return errChunkEncoding
		}
	}
}

func (r relay) trailers() error {
	for {
		if line, err := r.line(); err != nil || line == "" {
			return err
		}
	}
}

// line copies a line of framing, and returns it without its ending.
func (r relay) line() (string, error) {
	if ready, _ := r.in.Peek(r.in.Buffered()); bytes.IndexByte(ready, '\n') < 0 {
		if err := r.out.Flush(); err != nil {
			return "", err
		}
	}
	line, err := readLine(r.in, maxChunkLineBytes)
	if line = chomp(line); errors.Is(err, errHeadTooBig) || strings.Contains(line, "\r") {
		return "", errChunkEncoding
	}
	if err == nil {
		_, err = r.out.WriteString(line + "\r\n")
	}
	return line, err
}
