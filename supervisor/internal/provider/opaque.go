package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// sealed is the content of Message.Opaque. Seal is a digest of all that Data is valid for, so
// that it never goes to another service or model.
type sealed[T any] struct {
	Seal string `json:"seal"`
	Data T      `json:"data"`
}

func seal[T any](validFor string, data T) json.RawMessage {
	return encode(sealed[T]{validFor, data})
}

func unseal[T any](opaque json.RawMessage, validFor string) (data T, ok bool) {
	var s sealed[T]
	if json.Unmarshal(opaque, &s) != nil || s.Seal != validFor {
		return data, false
	}
	return s.Data, true
}

func digest(parts ...any) string {
	hash := sha256.Sum256(encode(parts))
	return hex.EncodeToString(hash[:16])
}

// object is a JSON object.
type object = map[string]any

// encode returns one line of JSON, with < and & left readable. Its callers pass only values that
// can be encoded.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
