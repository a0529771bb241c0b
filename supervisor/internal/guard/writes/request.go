package writes

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Socket is the method of a WebSocket's message.
const Socket = "WS"

// Request is what a page wants to send.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// IsPartial says that the browser does not show all of the body, as with a file or a stream.
	IsPartial bool
	// From is the origin of the frame or worker that sends it, or "" if that is not known.
	From string
}

// IsRead reports whether a request only asks for something. In doubt it does not.
func (r Request) IsRead() bool {
	method := r.effectiveMethod()
	return isSafe(method) || method == http.MethodPost && r.Method == method && r.isGraphQLQuery()
}

func isSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// effectiveMethod is the one that web frameworks act on. An override can make a write of a read, and never the reverse.
func (r Request) effectiveMethod() string {
	if r.Method == Socket {
		return Socket
	}
	query, _ := r.query() // It has the pairs that can be read.
	overrides := slices.Concat(r.Header.Values("X-HTTP-Method-Override"), r.Header.Values("X-HTTP-Method"),
		r.Header.Values("X-Method-Override"), query["_method"])
	if r.Method == http.MethodPost {
		overrides = append(overrides, r.form()["_method"]...)
	}
	method := r.Method
	for _, override := range overrides {
		override = strings.ToUpper(strings.TrimSpace(override))
		// Servers differ in which of several they heed.
		if slices.Contains([]string{"PUT", "PATCH", "DELETE", "MERGE"}, override) && method != "DELETE" || override == "POST" && isSafe(method) {
			method = override
		}
	}
	return method
}

func (r Request) query() (url.Values, error) {
	_, query, _ := strings.Cut(r.URL, "?")
	return url.ParseQuery(strings.ReplaceAll(query, ";", "&"))
}

func (r Request) contentType() (mediaType string, params map[string]string) {
	mediaType, params, _ = mime.ParseMediaType(r.Header.Get("Content-Type"))
	return mediaType, params
}

func (r Request) form() (values url.Values) {
	if body, mediaType := r.plainBody(); mediaType == formType {
		values, _ = url.ParseQuery(string(body))
	}
	return values
}

// endpoint is what one answer can allow for a whole session.
type endpoint struct{ method, address string }

func endpointOf(method, url string) endpoint {
	address, _, _ := strings.Cut(url, "?")
	return endpoint{method, address}
}

func (r Request) from() string { return cmp.Or(r.From, r.Header.Get("Origin"), "null") }
