package capture

import (
	"context"
	"fmt"
	"math"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// maxLabels bounds the refs that are drawn on one picture.
const maxLabels = 500

// placeOf tells where the frame lies in the top frame.
func placeOf(ctx context.Context, frame *page.Frame) (inject.Placement, error) {
	const far = math.MaxInt32
	at := inject.Placement{Scale: 1, Shown: inject.Sized(-far, -far, 2*far, 2*far)}
	for ; frame.Parent() != nil; frame = frame.Parent() {
		in, err := page.CallIn(ctx, frame.Parent().Prepared, inject.FramePlace(frame.Name()))
		if err != nil {
			return at, err
		}
		at.X, at.Y, at.Scale = in.X+at.X*in.Scale, in.Y+at.Y*in.Scale, at.Scale*in.Scale
		at.Shown, at.Overlaid = in.Outward(at.Shown), at.Overlaid || in.Overlaid
	}
	return at, nil
}

// partBox scrolls to the element and gives its box in the top frame; with none named, the frame's.
func partBox(ctx context.Context, frame *page.Frame, el protocol.Element) (inject.Box, error) {
	if !el.Named() {
		at, err := placeOf(ctx, frame)
		return at.Shown, err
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
	return at.Outward(own), err
}

// labelsIn lists the controls that show in an area of the top frame.
func labelsIn(ctx context.Context, tab *page.Tab, area inject.Box) ([]inject.Label, error) {
	var labels []inject.Label
	gaps, err := locate.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
		at, err := placeOf(ctx, doc.Frame)
		if err != nil || at.Scale == 0 || at.Overlaid || at.Inward(area).IsEmpty() {
			return err
		}
		found, err := page.Call(ctx, doc, inject.ControlBoxes(at.Inward(area), maxLabels+1-len(labels)))
		for _, l := range found {
			labels = append(labels, inject.Label{Ref: l.Ref, Box: at.Outward(l.Box)})
		}
		return err
	})
	if gaps.Readable().Warn(); len(labels) > maxLabels {
		labels = labels[:maxLabels]
		tab.Browser().AddCaveat(fmt.Sprintf("Only the first %d controls have their refs drawn.", maxLabels))
	}
	return labels, err
}
