package capture

import (
	"context"
	"fmt"
	"slices"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxLabels bounds the refs that are drawn on one picture.
const maxLabels = 500

// place is where a frame lies in its parent, that in its own, and so on up to the top frame.
type place []inject.Placement

func placeOf(ctx context.Context, frame *page.Frame) (at place, err error) {
	for ; frame.Parent() != nil; frame = frame.Parent() {
		in, err := page.CallIn(ctx, frame.Parent().Prepared, inject.FramePlace(frame.Name()))
		if err != nil {
			return nil, err
		}
		at = append(at, in)
	}
	return at, nil
}

// outward maps a box of the frame to what shows of it in the top frame.
func (p place) outward(b inject.Box) inject.Box {
	for _, in := range p {
		b = in.Outward(b)
	}
	return b
}

func (p place) inward(b inject.Box) inject.Box {
	for _, in := range slices.Backward(p) {
		b = in.Inward(b)
	}
	return b
}

func (p place) isOverlaid() bool {
	return slices.ContainsFunc(p, func(in inject.Placement) bool { return in.Overlaid })
}

// partBox scrolls to the element and gives its box in the top frame; with none named, the frame's.
func partBox(ctx context.Context, frame *page.Frame, el protocol.Element) (inject.Box, error) {
	if !el.Named() {
		at, err := placeOf(ctx, frame)
		if len(at) == 0 {
			return inject.Everywhere(), err
		}
		return at[1:].outward(at[0].Shown), nil
	}
	subject, err := locate.One(ctx, frame, el, inject.UseText)
	if err != nil {
		return inject.Box{}, err
	}
	own, err := page.Call(ctx, subject.Doc, inject.PictureBox(subject.ID))
	if err != nil || subject.Doc.Frame.Parent() == nil {
		return own, err
	}
	// Scrolling reaches the parents of a frame in another process late.
	if _, err := page.CallIn(ctx, frame.Tab().Main().Document, inject.AfterFrames(4)); err != nil {
		return own, err
	}
	at, err := placeOf(ctx, subject.Doc.Frame)
	return at.outward(own), err
}

// labelsIn lists the controls that show in an area of the top frame.
func labelsIn(ctx context.Context, tab *page.Tab, area inject.Box) ([]inject.Label, error) {
	var labels []inject.Label
	gaps, err := locate.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
		at, err := placeOf(ctx, doc.Frame)
		if err != nil || at.isOverlaid() || at.inward(area).IsEmpty() {
			return err
		}
		found, err := page.Call(ctx, doc, inject.ControlBoxes(at.inward(area), maxLabels+1-len(labels)))
		for _, l := range found {
			if box := at.outward(l.Box); !box.IsEmpty() {
				labels = append(labels, inject.Label{Ref: l.Ref, Box: box})
			}
		}
		return err
	})
	if gaps.Readable().Warn(); len(labels) > maxLabels {
		labels = labels[:maxLabels]
		tab.Browser().AddCaveat(fmt.Sprintf("Only the first %d controls have their refs drawn.", maxLabels))
	}
	return labels, err
}
