package action

import (
	"context"

	"github.com/tabrein/tabrein/worker/internal/inject"
)

// arrive moves the mouse to where it will press, and lets the page answer that first, as it can for a person's hand.
func (p *heldPointer) arrive(ctx context.Context) error {
	if err := p.s.moveMouse(ctx, p.at); err != nil {
		return err
	}
	p.hasArrived = true
	if err := p.s.awaitInPage(ctx, p.doc, inject.AwaitArrival()); err != nil {
		return err
	}
	if p.s.tab.IsLeaving(p.doc.Frame) || !p.doc.IsCurrent() {
		return errReplaced() // The next page has no guard.
	}
	return p.s.block.Extend(ctx, 0) // Frames may have come meanwhile.
}
