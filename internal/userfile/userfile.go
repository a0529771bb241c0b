// Package userfile is how Tabrein reads, writes, locks and locates files on its user's machine. It must
// never leave half a file, make one that others can read, or keep one locked after its holder has died.
package userfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open opens a file for reading. A FIFO does not wait for a writer, and a terminal is not adopted.
func Open(path string) (*os.File, error) { return open(path, os.O_RDONLY) }

func open(path string, flag int) (*os.File, error) {
	return os.OpenFile(path, flag|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
}

// Head returns a file's first n bytes, or none if it cannot be read.
func Head(path string, n int64) []byte {
	file, err := Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, n))
	return data
}

// Text drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8. All other bytes pass as they are,
// so a caller that needs valid text must check it.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // it takes any bytes
	return text
}

// SavedLike returns UTF-8 text in the encoding of old, with its byte-order mark, and with no final line break unless old has one.
func SavedLike(old, text []byte) []byte {
	if !bytes.HasSuffix(Text(old), []byte("\n")) {
		text = bytes.TrimRight(text, "\r\n")
	}
	for mark, as := range map[string]encoding.Encoding{
		"\ufeff":   unicode.UTF8BOM,
		"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(old, []byte(mark)) {
			text, _ = as.NewEncoder().Bytes(text) // These can hold any text.
		}
	}
	return text
}

// TextReader is Text for a stream.
func TextReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Owner returns the id of the user who owns a file.
func Owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// Cause drops the operation and the path from an error of the file system, for a message that names the file itself.
func Cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// IsDiskFull reports whether a write failed for lack of space or quota.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
