// Package snapshot shows pages as lines of text: whole, as what changed, or as the hits of a search. It never sends input.
package snapshot

import (
	"strconv"

	"github.com/tabrein/tabrein/internal/fault"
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
