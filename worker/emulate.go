package worker

import (
	"context"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/action"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
	"github.com/tabrein/tabrein/worker/internal/snapshot"
)

// reactionFrames is how many frames a page takes to hear of a new size or medium, and to draw its answer.
const reactionFrames = 2

func (w *worker) emulate(ctx context.Context, args protocol.EmulateArgs) (protocol.None, error) {
	// The change is made whatever state the page is in: that may be how it is to be mended.
	if tab, err := w.browser.Active(); err == nil {
		watching, stop := tab.WithTimeout(ctx, w.browser.Settings().Timeout)
		defer stop()
		if doc, err := tab.Main().Document(watching); err == nil {
			page.Send(doc, inject.ExpectReaction()).Succeeded(watching)
		}
	}
	return protocol.None{}, w.browser.Emulate(ctx, args)
}

func (w *worker) emulated(ctx context.Context, measure bool) (result protocol.Emulated, err error) {
	since := time.Now()
	tab, err := page.Read(ctx, w.browser, func(ctx context.Context, tab *page.Tab) (*page.Tab, error) {
		_ = tab.TakeFailure() // That of an earlier navigation is not this call's.
		_, err := page.CallIn(ctx, tab.Main().Document, inject.WaitFrames(reactionFrames))
		return tab, err
	})
	if err != nil {
		return result, err
	}
	if err := action.AwaitEffects(ctx, tab, since); err != nil {
		return result, err
	}
	if measure {
		fit, err := page.Read(ctx, w.browser, func(ctx context.Context, tab *page.Tab) (protocol.Fit, error) {
			return page.CallIn(ctx, tab.Main().Prepared, inject.MeasureFit())
		})
		if err != nil {
			return result, err
		}
		result.Fit = &fit
	}
	shown, err := w.observer.Look(ctx, snapshot.Options{Reserved: protocol.EmulatedBytes})
	result.Snapshot = &shown
	return result, err
}
