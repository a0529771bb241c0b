package page

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// excludeUnguarded makes inert each frame that may not be acted in and has taken no guard, so that the pointer
// and Tab pass it by. That is done from outside, and needs no answer of the frame's.
func (f *InputBlock) excludeUnguarded(ctx context.Context, parent *Frame) error {
	for _, frame := range parent.Children() {
		var err error
		switch refusal := frame.Unreadable(); {
		case refusal == nil:
			err = f.excludeUnguarded(ctx, frame)
		case refusal.Code == fault.OriginBlocked && !f.isGuarded(frame):
			err = f.exclude(ctx, frame)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isGuarded holds for a frame with all that is inside it.
func (f *InputBlock) isGuarded(frame *Frame) bool {
	if !f.guarded[frame] && !frame.ShowsNothing() && frame.URL() != "about:blank" {
		return false
	}
	return !slices.ContainsFunc(frame.Children(), func(child *Frame) bool { return !f.isGuarded(child) })
}

// exclude goes on to the frame's parent if that is busy too, as long as the input is not meant for it.
func (f *InputBlock) exclude(ctx context.Context, frame *Frame) error {
	for outer := frame; !f.leadsToInput(outer); outer = outer.Parent() {
		if f.inert[outer] || f.makeInert(ctx, outer) == nil || outer.ShowsNothing() {
			f.inert[outer] = true
			return nil
		}
	}
	return errUnblocked(frame, "cannot be kept from the input")
}

func (f *InputBlock) makeInert(ctx context.Context, frame *Frame) error {
	if !f.leadsToInput(frame.Parent()) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, bystanderWait)
		defer cancel()
	}
	doc, err := frame.Parent().Prepared(ctx)
	if err != nil {
		return err
	}
	f.holdersOfInert = append(f.holdersOfInert, doc) // A call that is late still runs.
	return Do(ctx, doc, inject.MakeFrameInert(frame.Name()))
}

// leadsToInput reports whether the frame is the one that the input is meant for, or holds it.
func (f *InputBlock) leadsToInput(frame *Frame) bool {
	inner := f.Doc.Frame
	for inner != nil && inner != frame {
		inner = inner.Parent()
	}
	return inner != nil
}
