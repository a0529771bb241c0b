package cdp

import "github.com/chromedp/cdproto/cdp/jsonv2"

// Marshal encodes v as the protocol's JSON. Invalid UTF-8 becomes U+FFFD.
func Marshal(v any) ([]byte, error) {
	return jsonv2.Marshal(v, jsonv2.AllowInvalidUTF8(true))
}

// Unmarshal decodes the protocol's JSON, in which a page's strings may hold lone surrogates.
func Unmarshal(raw []byte, into any) error {
	return jsonv2.Unmarshal(raw, into, jsonv2.AllowInvalidUTF8(true))
}

// Decode returns the parameters of an event.
func Decode[E any](e Event) (E, error) {
	return decode[E](e.Method, e.Params)
}
