package schema

import (
	"bytes"
	"errors"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	maxBytes = 8 << 20
	maxDepth = 32
)

func newDecoder(raw []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowInvalidUTF8(true))
}

// checkSyntax accepts exactly one JSON value without repeated keys, which sits at the given depth.
// The parser's own messages quote the input, so none is passed on.
func checkSyntax(raw []byte, at place) *fault.Error {
	dec := newDecoder(raw)
	for {
		if _, err := dec.ReadToken(); err != nil {
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
				return fault.Errorf(fault.InvalidArgument, "The key %q is given twice in one object.", shownName(syntax.JSONPointer.LastToken())).
					WithHint("Keep one.")
			}
			break
		}
		if at.depth+dec.StackDepth() > maxDepth {
			return at.errorf(fault.LimitExceeded, "is nested more than %d levels deep.", maxDepth).WithHint("Send a flatter value.")
		}
		if dec.StackDepth() == 0 {
			if dec.InputOffset() == int64(len(raw)) {
				return nil
			}
			break
		}
	}
	return at.invalid("is not valid JSON after byte %d.", dec.InputOffset()).WithHint("Send one JSON object.")
}

// unwrap returns the JSON held by a string, if it holds any, and otherwise raw itself.
func unwrap(raw jsontext.Value, at place) (jsontext.Value, *fault.Error) {
	if raw.Kind() != '"' {
		return raw, nil
	}
	inner := jsontext.Value(bytes.TrimSpace([]byte(textOf(raw))))
	if !inner.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return raw, nil
	}
	return inner, checkSyntax(inner, at)
}

// textOf returns a string's content, or another value's literal text.
func textOf(raw jsontext.Value) string {
	if raw.Kind() != '"' {
		return string(raw)
	}
	// The syntax is checked already, and a lone surrogate becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, raw)
	return string(text)
}

// children yields the members of a checked object, or the items of a checked array with no key.
// Each value is valid until the next one.
func children(raw jsontext.Value) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		dec := newDecoder(raw)
		_, err := dec.ReadToken()
		for err == nil && dec.PeekKind() != '}' && dec.PeekKind() != ']' {
			var key string
			var value jsontext.Value
			if raw.Kind() == '{' {
				if value, err = dec.ReadValue(); err != nil {
					return
				}
				key = textOf(value)
			}
			if value, err = dec.ReadValue(); err != nil || !yield(key, value) {
				return
			}
		}
	}
}
