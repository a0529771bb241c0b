package page

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// bystanderWait is how long the frames that are not acted in may hold up an input.
const bystanderWait = 500 * time.Millisecond

// InputBlock makes frames swallow an input that is not meant for them.
type InputBlock struct {
	tab  *Tab
	kind inject.InputKind
	// Doc is where the input is meant to go. If roams, it may go on into any frame that may be acted in.
	Doc    *Document
	roams  bool
	around map[*Document]bool // whether each has answered
	// guarded are the frames of those that have, and inert those that were made inert instead.
	guarded, inert map[*Frame]bool
	holdersOfInert []*Document
}

// NewInputBlock returns a block for an input that is meant for the document. It covers no frame until it is extended.
func (d *Document) NewInputBlock(kind inject.InputKind, roams bool) *InputBlock {
	return &InputBlock{tab: d.Frame.tab, kind: kind, Doc: d, roams: roams, around: map[*Document]bool{},
		guarded: map[*Frame]bool{}, inert: map[*Frame]bool{}}
}

// Around runs a roaming input under the block, and fails if that went into a frame that may not be acted in.
func (f *InputBlock) Around(ctx context.Context, input func() error) error {
	err := f.Extend(ctx, 0)
	if err == nil {
		err = input()
	}
	f.Release()
	if err == nil && f.Swallowed(ctx) != nil {
		return fault.Errorf(fault.OriginBlocked, "The input went on into a frame that is not among the allowed origins, and was stopped there.").
			WithHint("Look at the page, and name the element.")
	}
	return err
}

// Extend blocks the documents that have come since it was last called. A frame that may not be
// acted in could take the focus, so before keys it is given patience to answer, and else they are refused.
func (f *InputBlock) Extend(ctx context.Context, patience time.Duration) (refusal error) {
	pending := map[*Document]Pending{}
	for _, other := range f.tab.AllDocuments() {
		if _, known := f.around[other]; !known && other != f.Doc && (!f.roams || other.Frame.Unreadable() != nil) {
			pending[other] = Send(other, inject.BlockInput(f.kind, other.Frame.Unreadable() != nil))
		}
	}
	began := time.Now()
	for other, sent := range pending {
		wait, isNeeded := bystanderWait, f.kind == inject.InputKindKeys && fault.HasCode(other.Frame.Unreadable(), fault.OriginBlocked)
		if isNeeded {
			wait = max(wait, patience)
		}
		waiting, cancel := context.WithDeadline(ctx, began.Add(wait))
		f.around[other] = sent.Succeeded(waiting)
		f.guarded[other.Frame] = f.around[other]
		other.ForgetNotice()
		if isNeeded && !f.around[other] && waiting.Err() != nil && other.IsCurrent() {
			refusal = errUnblocked(other.Frame, "is too busy to be kept from taking the keys")
		}
		cancel()
	}
	if refusal == nil {
		refusal = f.excludeUnguarded(ctx, f.tab.Main())
	}
	return cmp.Or(context.Cause(ctx), refusal)
}

func errUnblocked(frame *Frame, why string) error {
	return Retryable(fault.Errorf(fault.ActionFailed, "Frame %s is not among the allowed origins, and %s.", frame.Name(), why).
		WithHint("Reload the page, or take that frame's origin out of resource_origins."))
}

// Release ends the block, and makes each frame say whether it swallowed anything.
func (f *InputBlock) Release() {
	for other := range f.around {
		Send(other, inject.ConcludeGuard())
	}
	for _, doc := range f.holdersOfInert {
		Send(doc, inject.ReleaseInertFrames())
	}
}

// Swallowed returns why input was swallowed, if some was. The words are ours, since the frame may be one that must not be read.
func (f *InputBlock) Swallowed(ctx context.Context) *Problem {
	ctx, cancel := context.WithTimeout(ctx, bystanderWait)
	defer cancel()
	for other, answered := range f.around {
		if !answered || other.AwaitNotice(ctx) != nil || !hasSwallowed(other) {
			continue
		}
		reason := fault.Errorf(fault.ActionFailed, "Another frame took the focus; nothing was typed there.")
		if f.kind == inject.InputKindPointer {
			reason = fault.Errorf(fault.Obscured, "Another frame came over the element.")
		}
		return &Problem{Error: *reason.WithHint("Look at the page, then try again."), Retryable: f.kind == inject.InputKindPointer}
	}
	return nil
}

// HasStopped reports whether a guard has swallowed some of the input that is being sent.
func (f *InputBlock) HasStopped() bool {
	for other, answered := range f.around {
		if answered && hasSwallowed(other) {
			return true
		}
	}
	return !f.roams && hasSwallowed(f.Doc)
}

func hasSwallowed(doc *Document) bool {
	v, _ := PeekNotice[struct {
		Stopped *Problem `json:"stopped"`
	}](doc)
	return v.Stopped != nil
}
