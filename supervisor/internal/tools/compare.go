package tools

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxChangedBytes bounds the line that names the changed elements.
const maxChangedBytes = 1200

// Difference is how a picture differs from an earlier one.
type Difference struct {
	Changed  float64                   `json:"changed"` // a share of the pixels
	Pixels   int                       `json:"changed_pixels"`
	Resized  string                    `json:"resized,omitempty"`
	Refs     []string                  `json:"refs"`
	Elements []protocol.ChangedElement `json:"elements"`
	More     bool                      `json:"more_elements,omitempty"`
	DiffPath string                    `json:"diff_path,omitempty"`
}

func compare(ctx context.Context, s *session.Session, in captureArgs) (captureResult, error) {
	earlier, err := s.ReadPicture(in.Compare)
	if err != nil {
		return captureResult{}, fault.AsError(err, fault.InvalidArgument).At("compare")
	}
	args := protocol.CompareArgs{CaptureArgs: in.CaptureArgs, Earlier: earlier}
	compared, err := session.AskWithin(ctx, s, protocol.OpCompare, args, (protocol.CaptureTimeouts+1)*s.Timeout())
	if err != nil {
		return captureResult{}, err
	}
	r, err := savePicture(s, compared.Picture)
	if err == nil {
		r.Difference, err = saveDifference(s, compared)
	}
	return r, err
}

func saveDifference(s *session.Session, c protocol.Comparison) (d *Difference, err error) {
	// Three digits, which leave the least change above 0.
	share, _ := strconv.ParseFloat(strconv.FormatFloat(c.Changed, 'g', 3, 64), 64)
	d = &Difference{Changed: share, Pixels: c.Pixels, Resized: c.Resized, More: c.More}
	d.Refs, d.Elements = []string{}, append([]protocol.ChangedElement{}, c.Elements...)
	for _, el := range c.Elements {
		d.Refs = append(d.Refs, el.Ref)
	}
	if len(c.Diff) > 0 {
		d.DiffPath, err = s.Save(stamped("diff", ".png"), release.Verbatim(c.Diff))
	}
	return d, err
}

// Words say how much has changed, and where.
func (d *Difference) Words(withRefs bool) string {
	words := fmt.Sprintf("%d pixels (%s%%)", d.Pixels, strconv.FormatFloat(100*d.Changed, 'f', 3, 64))
	if d.Resized != "" {
		words += ", resized " + d.Resized
	}
	var names []string
	for _, el := range d.Elements {
		if names = append(names, el.Name); withRefs {
			names[len(names)-1] += " [" + el.Ref + "]"
		}
	}
	if d.More {
		names = append(names, "…")
	}
	if len(names) > 0 {
		words += ", at " + strings.Join(names, ", ")
	}
	return words
}

func (d *Difference) render(w *Writer) {
	if d.Pixels == 0 {
		w.Line("changed: nothing")
		return
	}
	w.Line("changed: %s", w.Sentence(d.Words(true), maxChangedBytes))
	w.Line("diff: %s", d.DiffPath)
}

// ScreenshotCheck is that of a scenario, which has read the baseline.
type ScreenshotCheck protocol.BaselineArgs

// ScreenshotResult is the reply of a ScreenshotCheck. Unless the baseline was matched, it comes with the page's picture,
// and then with that of the difference if there is one.
type ScreenshotResult struct {
	Matched  bool   `json:"matched"`
	Restless bool   `json:"restless"`
	Path     string `json:"path"`
	Difference

	pictures []Image
}

// Tool returns the check as a tool without arguments.
func (c ScreenshotCheck) Tool() Definition {
	return Define(Spec{Name: Verify.Name, Effect: SavesFile}, c.run).withSteps(c)
}

func (c ScreenshotCheck) run(ctx context.Context, s *session.Session, _ inSession) (r ScreenshotResult, _ error) {
	wait := timeout(c.TimeoutMS, s.Timeout()) + 2*protocol.CaptureTimeouts*s.Timeout()
	compared, err := session.AskWithin(ctx, s, protocol.OpMatchBaseline, protocol.BaselineArgs(c), wait)
	if r.Matched = len(compared.Picture.Full) == 0; err != nil || r.Matched {
		return r, err
	}
	d, err := saveDifference(s, compared)
	if err != nil {
		return r, err
	}
	r.Difference, r.Restless, r.pictures = *d, compared.Restless, []Image{{"image/png", compared.Picture.Full}}
	if len(compared.Diff) > 0 {
		r.pictures = append(r.pictures, Image{"image/png", compared.Diff})
	}
	r.Path, err = s.Save(stamped("capture", ".png"), release.Verbatim(compared.Picture.Full))
	return r, err
}

func (r ScreenshotResult) images() []Image { return r.pictures }

// failure is for the session's history. A scenario says more.
func (r ScreenshotResult) failure() *fault.Error {
	if r.Pixels == 0 {
		return nil
	}
	return fault.Errorf(fault.CheckFailed, "The picture differs in %d pixels.", r.Pixels)
}

// Render implements Result.
func (r ScreenshotResult) Render(w *Writer) { r.render(w) }
