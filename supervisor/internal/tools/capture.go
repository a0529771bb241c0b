package tools

import (
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type captureArgs struct {
	onPage
	protocol.CaptureArgs
	Compare string `json:"compare" doc:"An earlier picture's path"`
}

// Capture is tab_capture.
var Capture = Define(Spec{
	Name: "tab_capture", Effect: SavesFile, Core: true,
	Summary:    "Screenshot the viewport, full page or one element.",
	See:        []string{"#pictures"},
	Positional: []string{"ref"},
	Shell: Help{
		Usage: "[TARGET]", Short: "Save a screenshot, and print its path", PathField: "path", PathArgs: []string{"compare"},
		Examples: []string{"capture", "capture --full-page", "capture @12", "capture --selector '#chart'", "capture --compare before.png"},
	},
}, func(ctx context.Context, s *session.Session, in captureArgs) (captureResult, error) {
	if in.Compare != "" {
		return compare(ctx, s, in)
	}
	picture, err := session.AskWithin(ctx, s, protocol.OpScreenshot, in.CaptureArgs, protocol.CaptureTimeouts*s.Timeout())
	if err != nil {
		return captureResult{}, err
	}
	return savePicture(s, picture)
})

func savePicture(s *session.Session, picture protocol.Picture) (captureResult, error) {
	path, err := s.Save(stamped("capture", ".png"), release.Verbatim(picture.Full))
	return captureResult{Path: path, Width: picture.Width, Height: picture.Height, Scale: picture.Scale,
		BlankFrames: picture.BlankFrames, image: imageOf(picture)}, err
}

const leftBlank = "frames left blank, as unreadable or not answering"

// frames names some frames, if there are any.
func (w *Writer) frames(what string, names []string) {
	if len(names) > 0 {
		w.Line("%s: %s", what, w.Sentence(strings.Join(names, ", "), maxNoteBytes))
	}
}

// stamped names a file by the time of day.
func stamped(stem, extension string) string {
	return stem + "-" + time.Now().UTC().Format("150405.000") + extension
}

type captureResult struct {
	Path        string   `json:"path"`
	Width       int      `json:"width"`
	Height      int      `json:"height"`
	Scale       float64  `json:"scale"`
	BlankFrames []string `json:"blank_frames,omitempty"`
	*Difference

	image Image
}

func (r captureResult) images() []Image { return []Image{r.image} }

func (r captureResult) Render(w *Writer) {
	w.Line("%d×%d, scale %g; full size: %s", r.Width, r.Height, r.Scale, r.Path)
	w.frames(leftBlank, r.BlankFrames)
	if r.Difference != nil {
		r.render(w)
	}
}
