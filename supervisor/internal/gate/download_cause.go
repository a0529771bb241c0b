package gate

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tabrein/tabrein/internal/artifacts"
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
		return fmt.Sprintf("the session's downloads are over %s together; open a new session", humanize.IBytes(uint64(maxFullDownloads*all.limit)))
	}
	return ""
}

// explain ends a download that the browser gave up, for which it tells no reason. It removes what it
// had written, so a disk that was full has about that much room again.
func (p *Port) explain(d *download) {
	cause := causeBroken
	if p.sharesDownloads() {
		cause = causeShared
	} else if err := p.downloads.denied; err != nil {
		cause = fmt.Sprintf("when the session opened: %v; then open a new session", err)
	} else if err := artifacts.CheckRoom(p.downloads.incoming, d.peak); err != nil {
		cause = fmt.Sprintf("%v; free some space, as with `tabrein prune`, or give another --state-dir", err)
	}
	p.gate.mu.Lock()
	defer p.gate.mu.Unlock()
	p.fail(d, Cancelled, cause)
}

func (p *Port) fail(d *download, state, cause string) {
	d.Cause = cause
	p.setState(d, state)
}
