// Package jsonfile reads and edits JSON files as people save them: with a byte-order mark, in UTF-16,
// with comments or trailing commas. It must never quote a value in an error, since it may be a secret.
package jsonfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

// ErrEmpty is in the chain of the error for a file that holds only white space.
var ErrEmpty = errors.New("it is empty")

// File is one JSON value, with the text that it was read from.
type File struct {
	Path string
	// JSON is standard JSON in UTF-8. No object in it repeats a key.
	JSON []byte
	// Text is what was typed, with every line ending as \n. Root's offsets point into it.
	Text string
	Root hujson.Value
	// Sum is the SHA-256 of the very bytes that were parsed.
	Sum [sha256.Size]byte

	crlf    bool
	notUTF8 bool // Text has U+FFFD in place of some bytes
}

// Read reads the file at path. Its error is a *fault.Error that names the path and any line; for a
// missing file it is also fs.ErrNotExist.
func Read(path string, maxBytes int64) (*File, error) {
	f, err := userfile.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer f.Close()
	return ReadFrom(path, f, maxBytes)
}

// ReadFrom is Read for a file that is open already. Errors call it name.
func ReadFrom(name string, r io.Reader, maxBytes int64) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if int64(len(data)) > maxBytes {
		return nil, unreadable(name, fmt.Errorf("it is larger than %s", size(maxBytes)))
	}
	return Parse(name, data)
}

// Parse is Read for bytes. Errors call them name.
func Parse(name string, data []byte) (*File, error) {
	text := string(userfile.Text(data))
	switch {
	case strings.Contains(text, "\x00"):
		return nil, unreadable(name, errors.New("it is not UTF-8 text"))
	case strings.TrimSpace(text) == "":
		return nil, unreadable(name, ErrEmpty)
	}
	f := &File{Path: name, Sum: sha256.Sum256(data), crlf: strings.Contains(text, "\r\n"), notUTF8: !utf8.ValidString(text)}
	// A comment in another encoding is harmless, but the parser would refuse it.
	f.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "\ufffd"))
	if !strings.HasSuffix(f.Text, "\n") {
		f.Text += "\n" // which ends a final // comment
	}
	if strings.HasPrefix(strings.TrimSpace(f.Text), "```") {
		return nil, f.errorAt(strings.Index(f.Text, "```"), "", "This is not valid JSON: it starts with a Markdown code fence.").
			WithHint("Remove the ``` lines.")
	}
	if offset, deep := tooDeep(f.Text); deep {
		return nil, f.errorAt(offset, "", "This is nested more than %d levels deep.", maxDepth).WithHint("Look for brackets that are not closed.")
	}
	var err error
	if f.Root, err = hujson.Parse([]byte(f.Text)); err != nil {
		// The rest of the parser's message quotes the file.
		line, column := 1, 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		return nil, fault.Errorf(fault.InvalidArgument, "%s:%d: This is not valid JSON, at column %d.", name, line, column).
			WithHint("Look for a missing comma or bracket, and use straight double quotes.")
	}
	if err := f.check(f.Root, nil); err != nil {
		return nil, err
	}
	standard := f.Root.Clone()
	standard.Minimize()
	f.JSON = standard.Pack()
	return f, nil
}

// Line returns the line on which the value at a JSON pointer, such as "/steps/2/type", starts. For
// a value that is not there, it is the line of the nearest one around it.
func (f *File) Line(pointer string) int {
	for {
		if value := f.Root.Find(pointer); value != nil {
			return f.LineAt(value.StartOffset)
		}
		pointer = pointer[:max(0, strings.LastIndexByte(pointer, '/'))]
	}
}

// LineAt returns the line of an offset in Text.
func (f *File) LineAt(offset int) int { return 1 + strings.Count(f.Text[:offset], "\n") }

// NameOf returns a member's key.
func NameOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// ShownKey shortens a key for a message, and escapes it as a string literal, so that even an odd space shows.
func ShownKey(key string) string {
	quoted := strconv.Quote(clip.Chars(key, 100))
	return quoted[1 : len(quoted)-1]
}

func (f *File) errorAt(offset int, path, format string, args ...any) *fault.Error {
	where := fmt.Sprintf("%s:%d", f.Path, f.LineAt(offset))
	if path != "" {
		where += ": " + ShownKey(path)
	}
	return fault.Errorf(fault.InvalidArgument, "%s: %s", where, fmt.Sprintf(format, args...))
}

// readError reads as its *fault.Error, and keeps the cause for errors.Is.
type readError struct {
	said  *fault.Error
	cause error
}

func (e readError) Error() string   { return e.said.Error() }
func (e readError) Unwrap() []error { return []error{e.said, e.cause} }

func unreadable(path string, cause error) error {
	cause = userfile.Cause(cause)
	hint := "It must be a file of JSON."
	if errors.Is(cause, fs.ErrPermission) {
		hint = "Let this user read it and open its folder."
	}
	return readError{fault.Errorf(fault.InvalidArgument, "%s cannot be read: %v.", path, cause).WithHint("%s", hint), cause}
}

func size(n int64) string {
	switch {
	case n >= 1<<20:
		return fmt.Sprintf("%d MiB", n>>20)
	case n >= 1<<10:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
