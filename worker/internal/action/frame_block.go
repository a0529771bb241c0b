package action

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// bystanderWait is how long the frames that are not acted in may hold up an input.
const bystanderWait = 500 * time.Millisecond

// frameInputBlock makes frames swallow an input that is not meant for them.
type frameInputBlock struct {
	tab  *page.Tab
	kind inject.InputKind
	// doc is where the input is meant to go. If roams, it may go on into any frame that may be acted in.
	doc    *page.Document
	roams  bool
	around map[*page.Document]bool // whether each has answered
	// guarded are the frames of those that have, and inert those that were made inert instead.
	guarded, inert map[*page.Frame]bool
	holdersOfInert []*page.Document
}

// extend blocks the documents that have come since it was last called. A frame that may not be
// acted in could take the focus, so before keys it is given patience to answer, and else they are refused.
func (f *frameInputBlock) extend(ctx context.Context, patience time.Duration) (refusal error) {
	pending := map[*page.Document]page.Pending{}
	for _, other := range f.tab.AllDocuments() {
		if _, known := f.around[other]; !known && other != f.doc && (!f.roams || other.Frame.Unreadable() != nil) {
			pending[other] = page.Send(other, inject.BlockInput(f.kind, other.Frame.Unreadable() != nil))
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

func errUnblocked(frame *page.Frame, why string) error {
	return page.Retryable(fault.Errorf(fault.ActionFailed, "Frame %s is not among the allowed origins, and %s.", frame.Name(), why).
		WithHint("Reload the page, or take that frame's origin out of resource_origins."))
}

// release ends the block, and makes each frame say whether it swallowed anything.
func (f *frameInputBlock) release() {
	for other := range f.around {
		page.Send(other, inject.ConcludeGuard())
	}
	for _, doc := range f.holdersOfInert {
		page.Send(doc, inject.ReleaseInertFrames())
	}
}

// swallowed returns why input was swallowed, if some was. The words are ours, since the frame may be one that must not be read.
func (f *frameInputBlock) swallowed(ctx context.Context) *page.Problem {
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
		return &page.Problem{Error: *reason.WithHint("Look at the page, then try again."), Retryable: f.kind == inject.InputKindPointer}
	}
	return nil
}

// hasStopped reports whether a guard has swallowed some of the input that is being sent.
func (f *frameInputBlock) hasStopped() bool {
	for other, answered := range f.around {
		if answered && hasSwallowed(other) {
			return true
		}
	}
	return !f.roams && hasSwallowed(f.doc)
}

func hasSwallowed(doc *page.Document) bool {
	v, _ := page.PeekNotice[verdict](doc)
	return v.Stopped != nil
}

func (s *step) blockOtherFrames(ctx context.Context, doc *page.Document, kind inject.InputKind, roams bool) error {
	s.block = &frameInputBlock{tab: s.tab, kind: kind, doc: doc, roams: roams, around: map[*page.Document]bool{},
		guarded: map[*page.Frame]bool{}, inert: map[*page.Frame]bool{}}
	return s.block.extend(ctx, 0) // Nothing has been sent, so the retry loop does the waiting.
}
