package tool

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// Each tool has its own, smaller budget. These hold whatever a worker or a tool does.
const (
	maxTextBytes  = 512 << 10
	maxJSONBytes  = 4 << 20
	maxImageBytes = 16 << 20 // all of a reply's images together
)

// result is a tool's reply. It must encode as a JSON object without the keys of envelope.
type result interface {
	write(w *writer)
}

// fallible is a result that can be a failure and still have content. Its text must tell the failure.
type fallible interface {
	failure() *fault.Error
}

// pictured is a result that comes with images.
type pictured interface {
	images() []Image
}

// Image is a picture in a reply.
type Image struct {
	MIME string
	Data []byte
}

// imageOf returns the version of a picture that is meant for a model.
func imageOf(p protocol.Picture) Image {
	if len(p.Small) > 0 {
		return Image{"image/png", p.Small}
	}
	return Image{"image/png", p.Full}
}

// Reply is all that leaves the supervisor. It has the forms that Options asked for.
type Reply struct {
	Text    string
	JSON    []byte
	Images  []Image
	IsError bool
}

// outcome is a reply before its release.
type outcome struct {
	result   result
	err      *fault.Error
	events   []protocol.Event
	evidence *session.Evidence
	origin   string // of the session's page
}

// envelope holds the keys that follow a result's own.
type envelope struct {
	Error    *fault.Error      `json:"error,omitempty"`
	Events   []protocol.Event  `json:"events,omitzero"`
	Evidence *session.Evidence `json:"evidence,omitempty"`
}

// release is the one way out: it renders an outcome, redacts it, strips control characters and
// bounds its size.
func release(vault *credential.Vault, out outcome, o Options) Reply {
	reply := Reply{IsError: out.err != nil}
	if r, ok := out.result.(pictured); ok {
		all := r.images()
		if reply.Images = withinBudget(all); len(reply.Images) < len(all) {
			text := fmt.Sprintf("%d pictures were left out: a reply holds %d MiB of them.", len(all)-len(reply.Images), maxImageBytes>>20)
			out.events = append(out.events, protocol.Event{Kind: protocol.EventWarning, Text: text})
		}
	}
	if o.JSON {
		raw, err := out.encode()
		if err != nil || len(raw) > maxJSONBytes {
			tooLarge := fault.Errorf(fault.LimitExceeded, "The call ran, but its reply is not JSON of at most %d MiB.", maxJSONBytes>>20)
			return release(vault, outcome{err: tooLarge.WithHint("Ask for less at a time.")}, o)
		}
		reply.JSON = cleanJSON(vault.RedactFields, raw)
	}
	if o.Text {
		reply.Text = clean(vault.RedactStrong, out.text(vault))
		if len(reply.Text) > maxTextBytes {
			reply.Text = clip.Head(reply.Text, maxTextBytes) + fmt.Sprintf("\n… the reply was cut at %d KiB", maxTextBytes>>10)
		}
	}
	return reply
}

func withinBudget(images []Image) []Image {
	total := 0
	for i, image := range images {
		if total += len(image.Data); total > maxImageBytes {
			return images[:i]
		}
	}
	return images
}

func (out outcome) text(vault *credential.Vault) string {
	w := &writer{vault: vault, outcome: out}
	if out.result != nil {
		out.result.write(w)
	} else {
		w.line("%s", out.err)
	}
	w.events()
	return strings.TrimSuffix(w.text.String(), "\n")
}

func (out outcome) encode() ([]byte, error) {
	rest := envelope{Error: out.err, Events: out.events, Evidence: out.evidence}
	if _, isBatch := out.result.(actResult); isBatch && rest.Events == nil {
		rest.Events = []protocol.Event{}
	}
	raw := strconv.AppendBool([]byte(`{"ok":`), out.err == nil)
	for _, part := range []any{out.result, rest} {
		// Unlike encoding/json, this writes a nil list as [] and leaves <, > and & alone. Two keys of a
		// script's value can both have become «hidden».
		object, err := json.Marshal(part, jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true),
			jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if err != nil {
			return nil, err
		}
		if len(object) > len("{}") && object[0] == '{' {
			raw = append(append(raw, ','), object[1:len(object)-1]...)
		}
	}
	return append(raw, '}'), nil
}

// clean redacts text and strips its control characters.
func clean(redact func(string) string, text string) string {
	text = redact(text)
	stripped := strings.Map(func(r rune) rune {
		if printable.IsCommand(r) {
			return -1
		}
		return r
	}, text)
	if stripped == text {
		return text
	}
	return redact(stripped)
}

// cleanJSON is clean for valid JSON.
func cleanJSON(redact func([]byte) []byte, raw []byte) []byte {
	raw = redact(raw)
	stripped := stripJSON(raw)
	if len(stripped) == len(raw) {
		return stripped
	}
	// Stripping may have joined a secret that control characters had split.
	return redact(stripped)
}

// stripJSON removes the control characters, raw or escaped, from the strings of valid JSON.
func stripJSON(raw []byte) []byte {
	out := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		size, r := 1, rune(' ')
		switch c := raw[0]; {
		case c == '\\' && raw[1] == 'u':
			code, _ := strconv.ParseUint(string(raw[2:6]), 16, 16)
			size, r = 6, rune(code)
		case c == '\\':
			if size = 2; bytes.IndexByte([]byte("bfr"), raw[1]) >= 0 {
				r = '\r'
			}
		case c == 0xC2: // the first byte of U+0080 to U+00BF
			size, r = 2, rune(raw[1])
		case c == 0x7F:
			r = rune(c)
		}
		if !printable.IsCommand(r) {
			out = append(out, raw[:size]...)
		}
		raw = raw[size:]
	}
	return out
}
