// Package release decides what may leave the supervisor: text and JSON without secrets or control characters.
// It must never import a feature, or offer a way to make a Text or a JSON that has not been redacted.
//
// A text is put together from parts. A page's words go through Filter.Page, and a sentence of ours through
// Filter.Sentence, before they are cut or respaced. The whole then goes through Filter.Text.
package release

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

// Filter hides the secrets that one client's redactor knows at the time of each call.
type Filter struct{ redactor *redact.Redactor }

// For returns the filter of a redactor.
func For(r *redact.Redactor) Filter { return Filter{r} }

// Page cleans a page's text, or anyone's but ours.
func (f Filter) Page(text string) string { return clean(f.redactor.Redact, text) }

// Sentence cleans a sentence of ours, which may quote a page.
func (f Filter) Sentence(text string) string { return clean(f.redactor.RedactSentence, text) }

// Own cleans a word of ours, or an id.
func (f Filter) Own(text string) string { return clean(f.redactor.RedactStrong, text) }

// Text releases a whole that was made of our own text and of parts which have been cleaned.
func (f Filter) Text(text string) Text { return Text{f.Own(text)} }

// Error is Sentence for an error's message and hint. It drops the Argument, which may repeat a caller's text.
func (f Filter) Error(err error) *fault.Error {
	e := fault.AsError(err, fault.ActionFailed)
	detail := fault.Detail{Reason: e.Reason, Step: e.Step}
	return &fault.Error{Code: e.Code, Message: f.Sentence(e.Message), Hint: f.Sentence(e.Hint), Detail: detail}
}

// Answer cleans a valid JSON value whose keys a caller's schema may have asked for.
func (f Filter) Answer(raw []byte) []byte { return cleanJSON(f.redactor.RedactAnswer, raw) }

// JSON releases valid JSON in one of our own formats.
func (f Filter) JSON(raw []byte) JSON { return JSON{cleanJSON(f.redactor.RedactFields, raw)} }

// Stored is JSON for a file, which keeps control characters.
func (f Filter) Stored(raw []byte) JSON { return JSON{f.redactor.RedactFields(raw)} }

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
	// Stripping may have joined a secret that control characters had split.
	return redact(stripped)
}

// cleanJSON is clean for valid JSON.
func cleanJSON(redact func([]byte) []byte, raw []byte) []byte {
	raw = redact(raw)
	stripped := stripJSON(raw)
	if len(stripped) == len(raw) {
		return stripped
	}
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
