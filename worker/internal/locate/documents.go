package locate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// FrameWait is how long one inner frame may hold up the reading of its page.
	FrameWait = 2 * time.Second
	// gapsListed is how many unread frames a sentence names. It counts the rest.
	gapsListed = 3
)

// Gap is a frame that shows something which was not read.
type Gap struct {
	Frame *page.Frame
	why   string
	// barred says that the allowlist forbids reading it, which no wait will change.
	barred bool
}

// Gaps are what a reading of a page left out.
type Gaps []Gap

// String names the frames and the causes.
func (g Gaps) String() string {
	var parts []string
	for _, gap := range g[:min(len(g), gapsListed)] {
		parts = append(parts, "frame "+gap.Frame.Name()+" "+gap.why)
	}
	if len(g) > gapsListed {
		parts = append(parts, fmt.Sprintf("%d more frames", len(g)-gapsListed))
	}
	return strings.Join(parts, "; ")
}

// Note is a sentence to follow one that says what was not found, or "".
func (g Gaps) Note() string {
	if len(g) == 0 {
		return ""
	}
	return " Not searched: " + g.String() + "."
}

// Warn has the reply say what was left out.
func (g Gaps) Warn() {
	if len(g) > 0 {
		g[0].Frame.Tab().Browser().AddCaveat(strings.TrimSpace(g.Note()))
	}
}

// Readable are the gaps in what the session may read.
func (g Gaps) Readable() Gaps {
	return slices.DeleteFunc(slices.Clone(g), func(gap Gap) bool { return gap.barred })
}

// RequireNone keeps a conclusion about the whole page from being drawn from a part. What the
// allowlist bars is no part of the session's page, and is only named.
func (g Gaps) RequireNone(code fault.Code) error {
	if missed := g.Readable(); len(missed) > 0 {
		return page.Retryable(fault.Errorf(code, "Not all that the page shows is known: %s.", missed).
			WithHint("Wait and try again, or keep to one frame with frame_id."))
	}
	g.Warn()
	return nil
}

// Visit reads one document.
type Visit func(context.Context, *page.Document) error

// EachDocument visits the document of the frame, and of each frame that it shows, parents first.
func EachDocument(ctx context.Context, root *page.Frame, visit Visit) (Gaps, error) {
	w := frameWalk{visit: visit}
	shown, err := w.read(ctx, root)
	if err == nil {
		err = w.descend(ctx, root, shown)
	}
	return w.gaps, err
}

// EachDocumentIn is EachDocument for the frames inside an element.
func EachDocumentIn(ctx context.Context, scope Subject, visit Visit) (Gaps, error) {
	w := frameWalk{visit: visit}
	w.noteRoots(scope.Doc)
	if len(scope.Doc.Frame.Children()) == 0 {
		return w.gaps, nil
	}
	if err := scope.Doc.Prepare(ctx); err != nil {
		return nil, err
	}
	shown, err := page.Call(ctx, scope.Doc, inject.FramesShownIn(scope.ID))
	if err == nil {
		err = w.descend(ctx, scope.Doc.Frame, shown)
	}
	return w.gaps, err
}

type frameWalk struct {
	visit Visit
	gaps  Gaps
}

// read visits the frame, and returns the names of those that it shows.
func (w *frameWalk) read(ctx context.Context, frame *page.Frame) (shown []string, err error) {
	doc, err := frame.Prepared(ctx)
	if err != nil {
		return nil, err
	}
	if err = w.visit(ctx, doc); err == nil && len(frame.Children()) > 0 {
		shown, err = page.Call(ctx, doc, inject.FramesShown())
	}
	w.noteRoots(doc)
	return shown, err
}

func (w *frameWalk) noteRoots(doc *page.Document) {
	if doc.RootsUnread {
		w.gaps = append(w.gaps, Gap{Frame: doc.Frame, why: RootsUnread})
	}
}

// RootsUnread says why a document may show more than was read.
const RootsUnread = "could not be searched for closed shadow roots"

func (w *frameWalk) descend(ctx context.Context, parent *page.Frame, shown []string) error {
	for _, frame := range parent.Children() {
		if !slices.Contains(shown, frame.Name()) {
			continue
		}
		own, cancel := WithFrameWait(ctx)
		inner, err := w.read(own, frame)
		cancel()
		switch {
		case err == nil:
			if err := w.descend(ctx, frame, inner); err != nil {
				return err
			}
		case ctx.Err() != nil || fault.HasCode(err, fault.InvalidArgument):
			return err
		default:
			w.noteFailure(frame, err)
		}
	}
	return nil
}

func (w *frameWalk) noteFailure(frame *page.Frame, err error) {
	gap := Gap{Frame: frame, why: "could not be read"}
	switch {
	case frame.ShowsNothing():
		return
	case frame.Unreadable() != nil:
		gap.why, gap.barred = "at "+frame.Summary(), true
	case fault.HasCode(err, fault.PageUnresponsive):
		gap.why = "does not answer"
	case errors.Is(err, page.ErrDocumentGone):
		gap.why = "is loading"
	}
	w.gaps = append(w.gaps, gap)
}

// WithFrameWait returns a context that ends when an inner frame has had its time.
func WithFrameWait(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, FrameWait, page.Unresponsive(FrameWait))
}

// IsShown reports whether the frame, and each around it, is visible in its parent.
func IsShown(ctx context.Context, frame *page.Frame) bool {
	for ; frame.Parent() != nil; frame = frame.Parent() {
		if shown, _ := page.CallIn(ctx, frame.Parent().Prepared, inject.ShowsFrame(frame.Name())); !shown {
			return false
		}
	}
	return true
}
