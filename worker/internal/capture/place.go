package capture

import (
	"context"
	"fmt"
	"math"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/observe"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxLabels bounds the refs that are drawn on one picture.
const maxLabels = 500

// box is a rectangle in CSS pixels.
type box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

func sized(x, y, width, height float64) box { return box{x, y, x + width, y + height} }

func (b box) width() float64  { return b.Right - b.Left }
func (b box) height() float64 { return b.Bottom - b.Top }
func (b box) isEmpty() bool   { return b.width() <= 0 || b.height() <= 0 }

func (b box) intersect(o box) box {
	return box{max(b.Left, o.Left), max(b.Top, o.Top), min(b.Right, o.Right), min(b.Bottom, o.Bottom)}
}

// place is where a frame's viewport lies in another's.
type place struct {
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Scale    float64 `json:"scale"` // 0 if the frame is hidden
	Shown    box     `json:"shown"`
	Overlaid bool    `json:"overlaid"`
}

func (p place) outward(b box) box {
	return sized(p.X+b.Left*p.Scale, p.Y+b.Top*p.Scale, b.width()*p.Scale, b.height()*p.Scale).intersect(p.Shown)
}

func (p place) inward(b box) box {
	b = b.intersect(p.Shown)
	return sized((b.Left-p.X)/p.Scale, (b.Top-p.Y)/p.Scale, b.width()/p.Scale, b.height()/p.Scale)
}

// placeOf tells where the frame lies in the top frame.
func placeOf(ctx context.Context, frame *page.Frame) (place, error) {
	const far = math.MaxInt32
	at := place{Scale: 1, Shown: box{-far, -far, far, far}}
	for ; frame.Parent() != nil; frame = frame.Parent() {
		parent, err := frame.Parent().Revealed(ctx)
		if err != nil {
			return at, err
		}
		in, err := page.Call[place](ctx, parent, "framePlace", frame.Name())
		if err != nil {
			return at, err
		}
		at = place{in.X + at.X*in.Scale, in.Y + at.Y*in.Scale, at.Scale * in.Scale, in.outward(at.Shown), at.Overlaid || in.Overlaid}
	}
	return at, nil
}

// partBox scrolls to the element and gives its box in the top frame; with none named, the frame's.
func partBox(ctx context.Context, frame *page.Frame, el protocol.Element) (box, error) {
	if !el.Named() {
		at, err := placeOf(ctx, frame)
		return at.Shown, err
	}
	subject, err := observe.Locate(ctx, frame, el, observe.UseText)
	if err != nil {
		return box{}, err
	}
	own, err := page.Call[box](ctx, subject.Doc, "pictureBox", subject)
	if err != nil || subject.Doc.Frame.Parent() == nil {
		return own, err
	}
	// Scrolling reaches the parents of a frame in another process late.
	top, err := frame.Tab().Main().Document(ctx)
	if err == nil {
		err = page.Do(ctx, top, "afterFrames", 4)
	}
	if err != nil {
		return own, err
	}
	at, err := placeOf(ctx, subject.Doc.Frame)
	return at.outward(own), err
}

// label is a control to mark on a picture.
type label struct {
	Ref int `json:"ref"`
	Box box `json:"box"`
}

// labelsIn lists the controls that show in an area of the top frame.
func labelsIn(ctx context.Context, tab *page.Tab, area box) ([]label, error) {
	var labels []label
	gaps, err := observe.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
		at, err := placeOf(ctx, doc.Frame)
		if err != nil || at.Scale == 0 || at.Overlaid || at.inward(area).isEmpty() {
			return err
		}
		found, err := page.Call[[]label](ctx, doc, "controlBoxes", map[string]any{"area": at.inward(area), "most": maxLabels + 1 - len(labels)})
		for _, l := range found {
			labels = append(labels, label{l.Ref, at.outward(l.Box)})
		}
		return err
	})
	if gaps.Readable().Warn(); len(labels) > maxLabels {
		labels = labels[:maxLabels]
		tab.Browser().Qualify(fmt.Sprintf("Only the first %d controls have their refs drawn.", maxLabels))
	}
	return labels, err
}
