package session

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
)

const (
	// FailureEvidenceTimeout bounds the evidence that a failed call collects by itself.
	FailureEvidenceTimeout = 1800 * time.Millisecond
	maxScreenshotBytes     = 8 << 20
	maxDiagnosticsBytes    = 256 << 10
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
	e, _ := s.Diagnose(ctx, reason, limit)
	return e
}

// Diagnose is SaveEvidence that also returns the diagnostics, or nil if the worker gave none.
func (s *Session) Diagnose(ctx context.Context, reason string, limit time.Duration) (Evidence, *protocol.Diagnostics) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stamp := "evidence-" + time.Now().UTC().Format("150405.000")
	var e Evidence
	var missing []string
	save := func(what, name string, data release.Content, err error) (path string) {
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
	found, data, err := diagnostics(ctx, s, reason)
	e.Diagnostics = save("diagnostics", stamp+".json", data, err)
	data, err = screenshot(ctx, s)
	e.Screenshot = save("screenshot", stamp+".png", data, err)
	e.Missing = strings.Join(missing, "; ")
	return e, found
}

func screenshot(ctx context.Context, s *Session) (release.Content, error) {
	picture, err := Ask(ctx, s, protocol.OpScreenshot, protocol.CaptureArgs{})
	if err != nil {
		return nil, err
	}
	for _, png := range [][]byte{picture.Full, picture.Small} {
		if len(png) <= maxScreenshotBytes && bytes.HasPrefix(png, []byte("\x89PNG\r\n\x1a\n")) {
			return release.Verbatim(png), nil
		}
	}
	return nil, fault.Errorf(fault.CaptureTooLarge, "It is not a PNG of at most %d MiB.", maxScreenshotBytes>>20)
}

func diagnostics(ctx context.Context, s *Session, reason string) (*protocol.Diagnostics, release.Content, error) {
	found, err := Ask(ctx, s, protocol.OpDiagnose, protocol.None{})
	if err != nil {
		return nil, nil, err
	}
	found = screen.Diagnostics(found)
	data, err := json.Marshal(struct {
		Reason string `json:"reason,omitempty"`
		protocol.Diagnostics
	}{reason, found})
	released := s.Filter().Stored(append(data, '\n'))
	if len(released.Bytes()) > maxDiagnosticsBytes {
		return &found, nil, fault.Errorf(fault.LimitExceeded, "They are over %d KiB.", maxDiagnosticsBytes>>10)
	}
	return &found, released, err
}
