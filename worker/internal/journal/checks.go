package journal

import (
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

// RequestsSince returns the requests that began at or after since, in a tab or in no tab, as a service worker's do.
// It also tells whether any was dropped that might be among them.
func (j *Journal) RequestsSince(tabID string, since time.Time) (found []protocol.Exchange, isWhole bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for r := range j.requests.all {
		if !r.began.Before(since) && (r.TabID == tabID || r.TabID == "") && r.Type != "preflight" {
			found = append(found, r.Exchange)
		}
	}
	recent := j.requests.recent.items
	return found, j.requests.dropped == 0 || len(recent) > 0 && recent[0].began.Before(since)
}

// ErrorsOfPage returns the errors that a tab has logged since its top document came.
func (j *Journal) ErrorsOfPage(tabID string) (found []protocol.Message) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for m := range j.messages.all {
		if m.Level == protocol.LevelError && m.TabID == tabID && m.ID > j.pageBegan[tabID] {
			found = append(found, m.Message)
		}
	}
	return found
}

// ScriptEndedAt is when the latest script arrived, if it was this tab's.
func (j *Journal) ScriptEndedAt(tabID string) time.Time {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.lastScript.tabID != tabID {
		return time.Time{}
	}
	return j.lastScript.ended
}

// IsLoadingScript reports whether a script that the tab asked for at or after since is still on its way.
func (j *Journal) IsLoadingScript(tabID string, since time.Time) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range j.open {
		if r.Type == "script" && r.TabID == tabID && !r.began.Before(since) {
			return true
		}
	}
	return false
}

// IsCalling reports whether a fetch or XHR that the tab began at or after since has had no answer.
func (j *Journal) IsCalling(tabID string, since time.Time) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range j.open {
		if r.isCall() && !r.answered() && r.TabID == tabID && !r.began.Before(since) {
			return true
		}
	}
	return false
}
