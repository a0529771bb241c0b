package session

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

const (
	// FailureEvidenceTimeout bounds the evidence that a failed call collects by itself.
	FailureEvidenceTimeout = 1800 * time.Millisecond
	maxScreenshotBytes     = 8 << 20
	maxDiagnosticsBytes    = 256 << 10
	// maxTraces keeps the newest requests, and as many errors, well within maxDiagnosticsBytes.
	maxTraces = 300
	// maxWordBytes bounds an error's class and a request's outcome.
	maxWordBytes = 64
)

// Evidence says where a screenshot and diagnostics were saved.
type Evidence struct {
	Screenshot  string `json:"screenshot,omitempty"`
	Diagnostics string `json:"diagnostics,omitempty"`
	// Missing says what could not be saved, and why.
	Missing string `json:"missing,omitempty"`
}

// SaveEvidence saves what it can within limit. The reason goes into the diagnostics.
func (s *Session) SaveEvidence(ctx context.Context, reason string, limit time.Duration) Evidence {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stamp := "evidence-" + time.Now().UTC().Format("150405.000")
	var e Evidence
	var missing []string
	save := func(what, name string, data []byte, err error) (path string) {
		if err == nil {
			path, err = s.Save(name, data)
		}
		switch {
		case fault.HasCode(err, fault.Cancelled) && ctx.Err() != nil:
			missing = append(missing, "no "+what+": the page did not answer in time")
		case err != nil:
			missing = append(missing, "no "+what+": "+strings.TrimSuffix(fault.AsError(err, fault.ActionFailed).Message, "."))
		}
		return path
	}
	// Diagnostics come first, since they need no answer from a page that may hang.
	data, err := s.diagnostics(ctx, reason)
	e.Diagnostics = save("diagnostics", stamp+".json", data, err)
	data, err = s.screenshot(ctx)
	e.Screenshot = save("screenshot", stamp+".png", data, err)
	e.Missing = strings.Join(missing, "; ")
	return e
}

func (s *Session) screenshot(ctx context.Context) ([]byte, error) {
	picture, err := Ask(ctx, s, protocol.OpScreenshot, protocol.CaptureArgs{})
	if err != nil {
		return nil, err
	}
	for _, png := range [][]byte{picture.Full, picture.Small} {
		if len(png) <= maxScreenshotBytes && bytes.HasPrefix(png, []byte("\x89PNG\r\n\x1a\n")) {
			return png, nil
		}
	}
	return nil, fault.Errorf(fault.CaptureTooLarge, "It is not a PNG of at most %d MiB.", maxScreenshotBytes>>20)
}

func (s *Session) diagnostics(ctx context.Context, reason string) ([]byte, error) {
	found, err := Ask(ctx, s, protocol.OpDiagnose, protocol.None{})
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(struct {
		Reason string `json:"reason,omitempty"`
		protocol.Diagnostics
	}{reason, sanitise(found)})
	if data = s.pool.vault.RedactFields(data); len(data) >= maxDiagnosticsBytes {
		return nil, fault.Errorf(fault.LimitExceeded, "They are over %d KiB.", maxDiagnosticsBytes>>10)
	}
	return append(data, '\n'), err
}

// sanitise holds a worker to the promise of Diagnostics: each field is reduced to its own small form.
func sanitise(d protocol.Diagnostics) protocol.Diagnostics {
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
		clean.Requests[i] = protocol.RequestTrace{Method: r.Method, Origin: webOrigin(r.Origin), Status: r.Status, Outcome: word(r.Outcome)}
	}
	for i, e := range errs {
		clean.Errors[i] = protocol.ErrorTrace{Class: word(e.Class), Origin: webOrigin(e.Origin), Line: e.Line, Column: e.Column}
	}
	return clean
}

func newest[T any](traces []T) []T { return traces[max(0, len(traces)-maxTraces):] }

// webOrigin is empty for an address that has none.
func webOrigin(url string) string {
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
