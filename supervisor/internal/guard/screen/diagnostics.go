package screen

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

const (
	// maxTraces keeps the newest requests, and as many errors, well within the size of a file of evidence.
	maxTraces = 300
	// maxWordBytes bounds an error's class and a request's outcome.
	maxWordBytes = 64
)

// Diagnostics holds a worker to its promise: each field is reduced to its own small form.
func Diagnostics(d protocol.Diagnostics) protocol.Diagnostics {
	requests, errs := newest(d.Requests), newest(d.Errors)
	clean := protocol.Diagnostics{
		Requests: make([]protocol.RequestTrace, len(requests)),
		Errors:   make([]protocol.ErrorTrace, len(errs)),
		Dropped:  max(d.Dropped, 0) + len(d.Requests) - len(requests) + len(d.Errors) - len(errs),
	}
	for i, r := range requests {
		if !slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, r.Method) {
			r.Method = "OTHER"
		}
		if r.Status < 0 || r.Status > 999 {
			r.Status = 0
		}
		clean.Requests[i] = protocol.RequestTrace{Method: r.Method, Origin: WebOrigin(r.Origin), Status: r.Status, Outcome: word(r.Outcome)}
	}
	for i, e := range errs {
		clean.Errors[i] = protocol.ErrorTrace{Class: word(e.Class), Origin: WebOrigin(e.Origin), Line: e.Line, Column: e.Column}
	}
	return clean
}

func newest[T any](traces []T) []T { return traces[max(0, len(traces)-maxTraces):] }

// WebOrigin is empty for an address that has none.
func WebOrigin(url string) string {
	if origin, ok := policy.OriginOf(url); ok {
		return origin.String()
	}
	return ""
}

// word keeps a name such as TypeError or net::ERR_FAILED, and nothing that could be a message.
func word(text string) string {
	if len(text) > maxWordBytes || strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_:.", r)
	}) {
		return "other"
	}
	return text
}
