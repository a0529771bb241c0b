package debuglog

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/policy"
)

// maxDepth bounds the objects that are entered, one within another.
const maxDepth = 4

// Tap returns t, with each of its messages logged.
func (l *Log) Tap(t cdp.Transport) cdp.Transport {
	if l == nil {
		return t
	}
	return tap{t, l}
}

type tap struct {
	cdp.Transport
	log *Log
}

func (t tap) Read() ([]byte, error) {
	message, err := t.Transport.Read()
	if err == nil {
		t.log.message("cdp in", message)
	}
	return message, err
}

func (t tap) Write(parts ...[]byte) error { return t.WriteAll([][][]byte{parts}) }

func (t tap) WriteAll(messages [][][]byte) error {
	for _, parts := range messages {
		t.log.message("cdp out", bytes.Join(parts, nil))
	}
	return t.Transport.WriteAll(messages)
}

// TryWrite declines, since its caller must not wait for a disk.
func (tap) TryWrite(...[]byte) bool { return false }

func (l *Log) message(direction string, raw []byte) {
	// An exact size would tell a password's length.
	attrs := append(l.outline("", raw, 1), slog.Int("kib", len(raw)>>10))
	l.logger.LogAttrs(context.Background(), slog.LevelInfo, direction, attrs...)
}

// outline keeps the values of a closed list of members, and of any other only its name. No search could tell a cookie,
// a stored value or a key that was typed from other text, so what is not known to be harmless is left out.
func (l *Log) outline(parent string, object []byte, depth int) (attrs []slog.Attr) {
	var members map[string]jsontext.Value
	_ = cdp.Unmarshal(object, &members) // What is no object has none.
	for _, name := range slices.Sorted(maps.Keys(members)) {
		raw, value := members[name], slog.StringValue("…")
		var scalar any
		switch {
		case raw.Kind() == '{' && isProtocols(name) && depth < maxDepth:
			value = slog.GroupValue(l.outline(name, raw, depth+1)...)
		case raw.Kind() == '{' || raw.Kind() == '[' || !isHarmless(parent, name):
		case cdp.Unmarshal(raw, &scalar) == nil:
			if text, ok := scalar.(string); ok && name == "url" {
				scalar = l.text(originOf(text))
			} else if ok {
				scalar = l.text(text)
			}
			value = slog.AnyValue(scalar)
		}
		attrs = append(attrs, slog.Attr{Key: l.text(name), Value: value})
	}
	return attrs
}

// isProtocols reports whether the protocol, and no page, names the members of such an object.
func isProtocols(name string) bool {
	switch name {
	case "params", "result", "error", "frame", "targetInfo", "request", "response", "exceptionDetails":
		return true
	}
	return false
}

func isHarmless(parent, name string) bool {
	switch name {
	case "id", "method", "type", "subtype", "url", "status", "reason", "state", "errorText", "errorReason",
		"x", "y", "button", "lineNumber", "columnNumber":
		return true
	case "code", "message": // Elsewhere they are a key and a dialog's text.
		return parent == "error"
	}
	return strings.HasSuffix(name, "Id")
}

// originOf leaves out the path too, where a site may put its session's key.
func originOf(url string) string {
	if origin, ok := policy.OriginOf(url); ok {
		return origin.String()
	}
	if url == "about:blank" {
		return url
	}
	return "…"
}
