package gate

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tabrein/tabrein/artifacts"
)

const (
	causeClosed = "its session was closed"
	causeBroken = "the server refused it or broke off, the connection failed, or the browser blocked it; try again"
	causeShared = "it failed or was cancelled in the user's browser, whose list of downloads says why"
)

// tooLarge returns why a download of that size may not go on, or "".
func (all *downloads) tooLarge(size int64) string {
	switch {
	case size > all.limit:
		return fmt.Sprintf("it is over %s; the operator can raise --max-download-bytes", humanize.IBytes(uint64(all.limit)))
	case all.bytes() > maxFullDownloads*all.limit:
		together := humanize.IBytes(uint64(maxFullDownloads * all.limit))
		return fmt.Sprintf("the session's downloads are over %s together; open a new session", together)
	}
	return ""
}

// explain ends a download that the browser gave up, for which it tells no reason.
func (w *WorkerConn) explain(d *download) {
	cause := causeShared
	if !w.inUsersContext() {
		cause = w.downloads.whyGivenUp(d)
	}
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	w.fail(d, Cancelled, cause)
}

// whyGivenUp asks whether the file would fit, since the browser has removed what it wrote.
func (all *downloads) whyGivenUp(d *download) string {
	const next = "free some space, as with `tabrein prune`, or give another --state-dir"
	if all.denied != nil {
		return fmt.Sprintf("when the session opened: %v; then open a new session", all.denied)
	}
	if err := artifacts.CheckRoom(all.incoming, d.peak); err != nil {
		return fmt.Sprintf("%v; %s", err, next)
	}
	// The browser does not always report the last bytes, so a file of unknown size may have been any size.
	if err := artifacts.CheckFree(all.incoming, all.limit); err != nil && !d.sized {
		return fmt.Sprintf("most likely %v; %s. Else %s", err, next, causeBroken)
	}
	return causeBroken
}

func (w *WorkerConn) fail(d *download, state, cause string) {
	d.Cause = cause
	w.setState(d, state)
}
