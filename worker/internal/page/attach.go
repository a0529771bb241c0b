package page

import (
	"context"
	"errors"

	cdptarget "github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// pendingAttach is a tab of the user's that is on its way.
type pendingAttach struct{ target, id string }

// AttachUserTab makes one of the user's tabs the active one. It keeps its size and settings, and closing it
// only gives it back.
func (b *Browser) AttachUserTab(ctx context.Context, target, id string) error {
	if len(b.Tabs()) >= protocol.MaxTabs {
		return errTooManyTabs()
	}
	b.update(func() { b.pendingAttach = pendingAttach{target, id} })
	defer b.update(func() { b.pendingAttach = pendingAttach{} })
	// The tab is announced before the answer.
	params := cdptarget.AttachToTargetParams{TargetID: cdptarget.ID(target), Flatten: new(true)}
	_, err := cdp.Call(ctx, b.root(), cdptarget.AttachToTarget, params)
	if _, refused := errors.AsType[*cdp.Error](err); err != nil && !refused {
		return err
	}
	tab, err := b.Tab(id)
	if err != nil {
		return err
	}
	limit := b.Settings().Timeout
	waiting, stop := tab.WithTimeout(ctx, limit)
	defer stop()
	if err := tab.preferEnded(tab.ping(waiting)); err != nil {
		_ = tab.Close(context.WithoutCancel(ctx))
		if fault.HasCode(err, fault.PageUnresponsive, fault.DialogOpen) {
			return fault.Errorf(fault.PageUnresponsive,
				"The user's tab %s did not answer within %s: it is asleep, stuck or showing a dialog.", id, limit).
				WithHint("It was left as it is. Open its address in a tab of your own.")
		}
		return err
	}
	b.update(func() { b.active = tab })
	return nil
}

// Screen is what a tab's pages are drawn on.
func (t *Tab) Screen(ctx context.Context) (protocol.Emulation, error) {
	if e := t.Emulation(); e.Viewport.Width != 0 {
		return e, nil
	}
	return CallIn(ctx, t.main.Document, inject.RealScreen())
}
