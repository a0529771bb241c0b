package journal

import (
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

// bodyPatience is how long a fetch is waited for after its headers. Past that it is a stream.
const bodyPatience = 250 * time.Millisecond

// Pending reports whether something that the tab began at or after since is still worth waiting
// for. It can turn false by the mere passing of time, without a call of changed.
func (j *Journal) Pending(tabID string, since time.Time) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for r := range j.awaited {
		if r.isCall() && !r.deferred && j.now().Sub(r.headersAt) >= bodyPatience {
			delete(j.awaited, r)
		} else if r.TabID == tabID && !r.began.Before(since) {
			return true
		}
	}
	return false
}

func (j *Journal) stopAwaiting(r *request) {
	if j.awaited[r] {
		delete(j.awaited, r)
		j.wake = true
	}
}

// Forget ends the unfinished requests of a target that has detached or crashed.
func (j *Journal) Forget(sessionID string) {
	j.update(func() {
		j.abandon(func(r *request) bool { return r.session.ID == sessionID })
	})
}

type navigation struct {
	Frame struct {
		ID       string `json:"id"`
		LoaderID string `json:"loaderId"`
		URL      string `json:"url"`
	} `json:"frame"`
}

// navigated ends the requests of the document that was replaced. The browser often does not.
func (j *Journal) navigated(at place, p navigation) {
	top := j.sources.isTop(at, p.Frame.ID)
	if top {
		j.markNavigation(at, p.Frame.URL)
		j.pageBegan[at.tabID] = j.messages.lastID
	}
	committed := j.open[p.Frame.LoaderID]
	j.abandon(func(r *request) bool {
		if r.frame == p.Frame.ID {
			// The request for another document is that of the replaced one, or of a later navigation.
			return r.loader != p.Frame.LoaderID && (r.Type != "document" || committed != nil && r.ID < committed.ID)
		}
		return top && r.session.ID == at.session.ID
	})
}

func (j *Journal) abandon(which func(*request) bool) {
	for _, r := range j.open {
		if which(r) {
			j.end(r, 0, protocol.OutcomeCancelled, "its page went away")
			j.reportDeferred(r)
		}
	}
	for id, r := range j.sockets {
		if which(r) {
			j.socketClosed(place{}, progress{RequestID: id})
		}
	}
}
