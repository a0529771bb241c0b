package gate

import (
	"github.com/chromedp/cdproto/fetch"

	"github.com/tabrein/tabrein/cdp"
)

// The browser decides whether a shared worker's requests can be paused as it starts, and does not wait for the
// worker's own Fetch.enable. So while a session needs them, they are also paused for the browser as a whole.

// interceptSharedWorkers brings the browser up to date. In the user's, that would touch their own tabs.
func (g *Gate) interceptSharedWorkers() {
	if g.usersBrowser || g.hasBackstop {
		return
	}
	var patterns []*fetch.RequestPattern
	for _, w := range g.allWorkers() {
		patterns = append(patterns, w.interception().patterns()...)
	}
	if len(patterns) > 0 {
		cdp.Post(g.session(""), fetch.Enable, fetch.EnableParams{Patterns: patterns})
	} else if g.pausesAll {
		cdp.Post(g.session(""), fetch.Disable, struct{}{})
	}
	g.pausesAll = len(patterns) > 0
}

// missedSharedWorker returns the shared worker that has made a request, if that has not paused it itself.
func (g *Gate) missedSharedWorker(r *pausedRequest) *attachment {
	for _, a := range g.attachments {
		if a.kind == "shared_worker" && a.target == r.FrameID && !a.hasPaused {
			return a
		}
	}
	return nil
}
