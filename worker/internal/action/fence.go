package action

import (
	"cmp"
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// bystanderWait is how long the frames that are not acted in may hold up an input.
const bystanderWait = 500 * time.Millisecond

// fence makes frames swallow an input that is not meant for them.
type fence struct {
	tab  *page.Tab
	kind string // pointer or keys
	// doc is where the input is meant to go. If roams, it may go on into any frame that may be acted in.
	doc    *page.Document
	roams  bool
	around map[*page.Document]bool // whether each has answered
	// guarded are the frames of those that have, shut the frames that are inert instead, and shutIn the documents that hold these.
	guarded, shut map[*page.Frame]bool
	shutIn        []*page.Document
}

// raise fences off the documents that have come since it was last called. A frame that may not be
// acted in could take the focus, so before keys it is given patience to answer, and else they are refused.
func (f *fence) raise(ctx context.Context, patience time.Duration) (refusal error) {
	raising := map[*page.Document]page.Order{}
	for _, other := range f.tab.AllDocuments() {
		if _, known := f.around[other]; !known && other != f.doc && (!f.roams || other.Frame.Unreadable() != nil) {
			raising[other] = page.Tell(other, "blockInput", f.kind)
		}
	}
	began := time.Now()
	for other, order := range raising {
		wait, isNeeded := bystanderWait, f.kind == "keys" && fault.HasCode(other.Frame.Unreadable(), fault.OriginBlocked)
		if isNeeded {
			wait = max(wait, patience)
		}
		waiting, cancel := context.WithDeadline(ctx, began.Add(wait))
		f.around[other] = order.Obeyed(waiting)
		f.guarded[other.Frame] = f.around[other]
		other.ForgetNotice()
		if isNeeded && !f.around[other] && waiting.Err() != nil && other.IsCurrent() {
			refusal = page.Passing{Reason: fault.Errorf(fault.ActionFailed, "Frame %s is not among the allowed origins, and is too busy to be kept from taking the keys.", other.Frame.Name()).
				WithHint("Reload the page, or take that frame's origin out of resource_origins.")}
		}
		cancel()
	}
	if refusal == nil {
		refusal = f.shutUnguarded(ctx, f.tab.Main())
	}
	return cmp.Or(context.Cause(ctx), refusal)
}

// lower also makes each frame say whether it swallowed anything.
func (f *fence) lower() {
	for other := range f.around {
		page.Tell(other, "concludeGuard")
	}
	for _, doc := range f.shutIn {
		page.Tell(doc, "releaseInertFrames")
	}
}

// swallowed returns why input was swallowed, if some was. The words are ours, since the frame may be one that must not be read.
func (f *fence) swallowed(ctx context.Context) *page.Problem {
	ctx, cancel := context.WithTimeout(ctx, bystanderWait)
	defer cancel()
	for other, answered := range f.around {
		if !answered || other.AwaitNotice(ctx) != nil || !hasSwallowed(other) {
			continue
		}
		if f.kind == "pointer" {
			return &page.Problem{Error: *fault.Errorf(fault.Obscured, "Another frame came over the element.").WithHint("Look at the page, then try again."), Passing: true}
		}
		return &page.Problem{Error: *fault.Errorf(fault.ActionFailed, "Another frame took the focus; nothing was typed there.").WithHint("Look at the page, then try again.")}
	}
	return nil
}

// hasStopped reports whether a guard has swallowed some of the input that is being sent.
func (f *fence) hasStopped() bool {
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

func (s *step) raiseFence(ctx context.Context, doc *page.Document, kind string, roams bool) error {
	s.fence = &fence{tab: s.tab, kind: kind, doc: doc, roams: roams, around: map[*page.Document]bool{},
		guarded: map[*page.Frame]bool{}, shut: map[*page.Frame]bool{}}
	return s.fence.raise(ctx, 0) // Nothing has been sent, so the retry loop does the waiting.
}
