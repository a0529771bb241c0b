package page

import (
	"context"
	"errors"

	cdptarget "github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// loan is a tab of the user's that is on its way.
type loan struct{ target, id string }

// Borrow makes one of the user's tabs the active one. It keeps its size and settings, and closing it
// only gives it back.
func (b *Browser) Borrow(ctx context.Context, target, id string) error {
	if len(b.Tabs()) >= protocol.MaxTabs {
		return errTooManyTabs()
	}
	b.update(func() { b.loan = loan{target, id} })
	defer b.update(func() { b.loan = loan{} })
	// The tab is announced before the answer.
	_, err := cdp.Call(ctx, b.root(), cdptarget.AttachToTarget, cdptarget.AttachToTargetParams{TargetID: cdptarget.ID(target), Flatten: new(true)})
	if _, refused := errors.AsType[*cdp.Error](err); err != nil && !refused {
		return err
	}
	tab, err := b.Tab(id)
	if err != nil {
		return err
	}
	limit := b.Settings().Timeout
	waiting, stop := tab.Use(ctx, limit)
	defer stop()
	if err := tab.blame(tab.ping(waiting)); err != nil {
		_ = tab.Close(context.WithoutCancel(ctx))
		if fault.HasCode(err, fault.PageUnresponsive, fault.DialogOpen) {
			return fault.Errorf(fault.PageUnresponsive, "The user's tab %s did not answer within %s: it is asleep, stuck or showing a dialog.", id, limit).
				WithHint("It was left as it is. Open its address in a tab of your own.")
		}
		return err
	}
	b.update(func() { b.active = tab })
	return nil
}

// Screen is what a tab's pages are drawn on.
func (t *Tab) Screen(ctx context.Context) (protocol.Emulation, error) {
	if !t.borrowed {
		return t.browser.Settings().Emulation, nil
	}
	doc, err := t.main.Document(ctx)
	if err != nil {
		return protocol.Emulation{}, err
	}
	return Call[protocol.Emulation](ctx, doc, "realScreen")
}
