// Package observe reads pages: it takes snapshots, searches, and finds the elements that callers
// name. It never sends input.
package observe

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// Observer remembers what a session has been shown.
type Observer struct {
	browser *page.Browser

	lastSnapshot int
	latest       map[*page.Tab]look
	lastCursor   int
	cursors      map[string]cursor
}

// look is a tab's latest snapshot.
type look struct {
	id  string
	url string
}

// New returns an observer of the session.
func New(browser *page.Browser) *Observer {
	return &Observer{browser: browser, latest: map[*page.Tab]look{}, cursors: map[string]cursor{}}
}

// RequireLatest refuses a snapshot id that a later snapshot has superseded. No id is fine.
func (o *Observer) RequireLatest(id string) error {
	if latest := strconv.Itoa(o.lastSnapshot); id != "" && id != latest {
		return fault.Errorf(fault.StaleSnapshot, "Snapshot %.20q is not the latest, which is %s.", id, latest).
			WithHint("Take a new snapshot, or leave snapshot_id out: refs are checked either way.")
	}
	return nil
}

// maxRereads bounds how often a read starts again because the page was replaced under it.
const maxRereads = 8

// Read runs read on the active tab, within the session's time limit. If the page is replaced
// meanwhile, it waits for the new one and reads again.
func Read[R any](ctx context.Context, browser *page.Browser, read func(context.Context, *page.Tab) (R, error)) (R, error) {
	var result R
	tab, err := browser.Active()
	if err != nil {
		return result, err
	}
	limit := browser.Settings().Timeout
	ctx, cancel := tab.Use(ctx, max(limit, minReadTime))
	defer cancel()
	for attempt := range maxRereads {
		if attempt > 0 || tab.IsLeaving(nil) {
			// A navigation that its server leaves hanging is given up, and the old page is read.
			if err := tab.Settle(ctx, page.Settling{Since: time.Now().Add(-time.Second), Limit: limit / 2, Until: "domcontentloaded"}); ctx.Err() != nil {
				return result, context.Cause(ctx)
			} else if err != nil {
				browser.Report(protocol.Event{Kind: protocol.EventWarning, Text: "A navigation was given up, because its server did not answer."})
			}
		}
		if result, err = read(ctx, tab); !errors.Is(err, page.ErrDocumentGone) {
			return result, err
		}
	}
	return result, fault.Errorf(fault.NavigationFailed, "The page keeps replacing itself.").WithHint("Wait, or navigate elsewhere.")
}

// minReadTime keeps a short timeout_ms from cutting off the reading of a big page.
const minReadTime = 5 * time.Second
