package redact

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonPlace says where a string or number stands in a JSON value.
type jsonPlace struct {
	isKey, isNumber bool
	// key names the member that holds the value, directly or in arrays.
	key string
	// label is what the enclosing object is about: its "name" member so far, or else its own key.
	label string
	// top names the outermost member that holds the value.
	top string
}

// rewriteJSON passes each key, string and number through edit, and keeps all other bytes.
// It reports false for anything but one JSON value.
func rewriteJSON(raw []byte, edit func(text string, at jsonPlace) string) ([]byte, bool) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var out []byte
	done, places := 0, []jsonPlace{{}}
	for {
		at := &places[len(places)-1]
		if kind := dec.PeekKind(); kind == '"' || kind == '0' {
			value, err := dec.ReadValue()
			if err != nil {
				return nil, false
			}
			text := textOf(value)
			container, length := dec.StackIndex(dec.StackDepth())
			at.isKey, at.isNumber = container == '{' && length%2 == 1, kind == '0'
			if edited := edit(text, *at); edited != text {
				end := int(dec.InputOffset())
				// The only error is invalid UTF-8, which is written as U+FFFD.
				out, _ = jsontext.AppendQuote(append(out, raw[done:end-len(value)]...), edited)
				done = end
			}
			if at.isKey {
				at.key = text
			} else if at.key == "name" {
				at.label = text
			}
		} else if _, err := dec.ReadToken(); err != nil {
			return nil, false
		} else if dec.StackDepth() >= len(places) {
			places = append(places, jsonPlace{key: at.key, label: at.key, top: cmp.Or(at.top, at.key)})
		}
		places = places[:dec.StackDepth()+1]
		if dec.StackDepth() == 0 {
			return append(out, raw[done:]...), len(bytes.TrimSpace(raw[dec.InputOffset():])) == 0
		}
	}
}

func textOf(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	// The decoder has checked the syntax, and a lone surrogate becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}
