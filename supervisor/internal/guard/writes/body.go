package writes

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"mime/multipart"
	"net/url"
	"strings"
	"unicode/utf8"
)

const (
	formType = "application/x-www-form-urlencoded"
	// maxKeptBytes bounds a body that is kept to be shown. A longer one is not cut, since that could be within a secret.
	maxKeptBytes = 256 << 10
)

// plainBody returns a multipart body as an encoded form with the names of its files, and any other as it is.
func (r Request) plainBody() (body []byte, mediaType string) {
	mediaType, params := r.contentType()
	if mediaType != "multipart/form-data" {
		return r.Body, mediaType
	}
	var fields []string
	for parts := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"]); ; {
		part, err := parts.NextRawPart()
		if err == io.EOF { // A wrapped one means that the body broke off.
			return []byte(strings.Join(fields, "&")), formType
		}
		if err != nil {
			return r.Body, mediaType
		}
		value := "@" + url.QueryEscape(part.FileName())
		if part.FileName() == "" {
			text, _ := io.ReadAll(part) // The next part has the same error.
			value = url.QueryEscape(string(text))
		}
		fields = append(fields, url.QueryEscape(part.FormName())+"="+value)
	}
}

// Lines is Body as a person reads it: a form has each field apart, and decoded.
func (w Write) Lines() (lines []string) {
	if w.ContentType != formType && w.Body != "" {
		return []string{w.Body}
	}
	for field := range strings.FieldsFuncSeq(w.Body, func(r rune) bool { return r == '&' }) {
		if plain, err := url.QueryUnescape(field); err == nil && utf8.ValidString(plain) {
			field = plain
		}
		lines = append(lines, field)
	}
	return lines
}

// keptBody is plainBody, or a description of one that cannot be shown.
func (r Request) keptBody() (body []byte, mediaType string) {
	declared, _ := r.contentType()
	switch body, mediaType = r.plainBody(); {
	case r.IsPartial && mediaType == declared: // Of a multipart form, only the content of its files is missing.
		return []byte("(a file or stream, which the browser does not show)"), ""
	case len(body) > maxKeptBytes || !utf8.Valid(body):
		return fmt.Appendf(nil, "(%d bytes, checksum %.4x)", len(body), sha256.Sum256(body)), ""
	}
	return body, mediaType
}
