package tools

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type downloadsArgs struct {
	inSession
	DownloadID string `json:"download_id"`
	TimeoutMS  *int   `json:"timeout_ms" min:"0" max:"60000"`
}

// Downloads is tab_downloads.
var Downloads = Define(Spec{
	Name: "tab_downloads", Effect: Reads,
	Summary:    "List downloads with their paths, or await one.",
	See:        []string{"actions.md#dialogs-popups-and-downloads"},
	Positional: []string{"download_id"},
	Shell:      Help{Usage: "[ID]", Examples: []string{"downloads", "downloads d1 --timeout-ms 60000"}},
}, func(ctx context.Context, s *session.Session, in downloadsArgs) (downloadsResult, error) {
	var wait time.Duration
	if in.DownloadID != "" {
		wait = s.Timeout()
	}
	all, refused, err := s.Downloads(ctx, in.DownloadID, timeout(in.TimeoutMS, wait))
	return downloadsResult{Downloads: all, Refused: refused}, err
})

type downloadsResult struct {
	Downloads []session.Download `json:"downloads"`
	Refused   int                `json:"refused,omitempty"`
}

func (r downloadsResult) Render(w *Writer) {
	if len(r.Downloads) == 0 {
		w.Line("no downloads")
	}
	for _, d := range r.Downloads {
		w.Line("%s %s, %d bytes: %s%s", d.ID, d.State, d.Bytes, cmp.Or(d.Path, w.clip(d.Name, maxTitleBytes)), w.cause(d.Cause))
	}
	if r.Refused > 0 {
		w.Line("%d more were cancelled: the session has reached its limit of downloads", r.Refused)
	}
}

// maxCauseBytes bounds why a download failed, which may name two paths.
const maxCauseBytes = 800

func (w *Writer) cause(text string) string {
	if text == "" {
		return ""
	}
	return " (" + w.Sentence(text, maxCauseBytes) + ")"
}
