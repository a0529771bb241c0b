package page

import (
	"context"
	"errors"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

// maxRereads bounds how often a read starts again because the page was replaced under it.
const maxRereads = 8

// Read runs read on the active tab, within the session's time limit. If the page is replaced
// meanwhile, it waits for the new one and reads again.
func Read[R any](ctx context.Context, browser *Browser, read func(context.Context, *Tab) (R, error)) (R, error) {
	var result R
	tab, err := browser.Active()
	if err != nil {
		return result, err
	}
	limit := browser.Settings().Timeout
	ctx, cancel := tab.WithTimeout(ctx, max(limit, minReadTime))
	defer cancel()
	for attempt := range maxRereads {
		if attempt > 0 || tab.IsLeaving(nil) {
			// A navigation that its server leaves hanging is given up, and the old page is read.
			wait := SettleOptions{Since: time.Now().Add(-time.Second), Limit: limit / 2, Until: "domcontentloaded"}
			if err := tab.Settle(ctx, wait); ctx.Err() != nil {
				return result, context.Cause(ctx)
			} else if err != nil {
				browser.Warn("A navigation was given up, because its server did not answer.")
			}
		}
		if result, err = read(ctx, tab); !errors.Is(err, ErrDocumentGone) {
			return result, err
		}
	}
	return result, fault.Errorf(fault.NavigationFailed, "The page keeps replacing itself.").WithHint("Wait, or navigate elsewhere.")
}

// minReadTime keeps a short timeout_ms from cutting off the reading of a big page.
const minReadTime = 5 * time.Second

// ReadAfterSettle is a call that only reads, and that the caller will make once the page has settled. It
// rides on the call that waits for that, which saves a round trip.
type ReadAfterSettle struct {
	doc    *Document
	call   inject.Invocation
	answer string
}

// NewReadAfterSettle is for SettleOptions.
func NewReadAfterSettle[R any](d *Document, call inject.Call[R]) *ReadAfterSettle {
	return &ReadAfterSettle{doc: d, call: inject.Invocation(call)}
}

// CallUnlessRead is Call, but takes the answer from early, which may be nil, if that was this call and came after all waiting.
func CallUnlessRead[R any](ctx context.Context, d *Document, call inject.Call[R], early *ReadAfterSettle) (R, error) {
	if early != nil && early.answer != "" && early.doc == d && early.call.Name == call.Name {
		return decodeAnswer[R](d, early.answer)
	}
	return Call(ctx, d, call)
}

func (r *ReadAfterSettle) keep(answer string) {
	if r != nil {
		r.answer = answer
	}
}
