package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// commitTimeout bounds the wait for a last edit to be saved, and shutdownCommitTimeout does when Tabrein stops.
	commitTimeout         = 10 * time.Second
	shutdownCommitTimeout = 4 * time.Second
	// namingTimeout is how much longer the worker gets, to name what is unsaved.
	namingTimeout = 4 * time.Second
	// maxLostNames and maxLostNameBytes bound each list of a Loss.
	maxLostNames     = 20
	maxLostNameBytes = 80
)

// Loss is what the end of a session takes with it. It has names, and never a field's value.
type Loss struct {
	SessionID string   `json:"session_id"`
	Fields    []string `json:"unsaved_fields,omitempty"`
	Downloads []string `json:"cancelled_downloads,omitempty"`
}

// IsEmpty reports whether nothing is lost.
func (l Loss) IsEmpty() bool { return len(l.Fields)+len(l.Downloads) == 0 }

// String is a sentence for each kind of loss.
func (l Loss) String() string {
	var told []string
	if len(l.Fields) > 0 {
		told = append(told, "Unsaved input was lost: "+strings.Join(l.Fields, ", ")+".")
	}
	if len(l.Downloads) > 0 {
		told = append(told, "Downloads were cancelled: "+strings.Join(l.Downloads, ", ")+".")
	}
	return strings.Join(told, " ")
}

// Commit makes the pages take the edits that are under way, and leaves their focus where it was.
func (s *Session) Commit(ctx context.Context) {
	s.commit(ctx, commitTimeout, protocol.LeaveArgs{Stay: true})
}

// commit needs no turn. A worker that fails here has no more to say, and the session must still end.
func (s *Session) commit(ctx context.Context, limit time.Duration, args protocol.LeaveArgs) (unsaved []string) {
	if !s.hadInput.Load() || s.instance.Broken() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, limit+namingTimeout)
	defer cancel()
	args.CommitMS = int(limit.Milliseconds())
	unsaved, resp, _ := protocol.Call(ctx, s.callWorker, protocol.OpLeave, args)
	if len(unsaved) > 0 && !s.conn.MayRead(resp.Read).Allow {
		return []string{"fields of a page that may not be read"}
	}
	return unsaved
}

// prepareEnd commits the edits, and returns what would be lost if the session ended now.
func (s *Session) prepareEnd(limit time.Duration, stay bool) Loss {
	fields := s.commit(s.pool.life, limit, protocol.LeaveArgs{Stay: stay, Unsaved: true})
	var files []string
	// In the user's own context they go on.
	if !s.options.Browser.SharesUsersContext() {
		files, _ = runningDownloads(s.conn)
	}
	return Loss{SessionID: s.pool.vault.RedactStrong(s.Name()), Fields: s.namesToTell(fields), Downloads: s.namesToTell(files)}
}

func (s *Session) namesToTell(names []string) (told []string) {
	for _, name := range names[:min(len(names), maxLostNames)] {
		told = append(told, s.screen.TextWithin(strings.Join(strings.Fields(s.pool.vault.RedactStrong(name)), " "), maxLostNameBytes))
	}
	if more := len(names) - len(told); more > 0 {
		told = append(told, fmt.Sprintf("and %d more", more))
	}
	return told
}

// Loss is what the session's end has taken with it, once Close has returned.
func (s *Session) Loss() Loss { return s.dropped }

// Loss is what the turn's Close has taken, or an earlier end that it has put away.
func (t *Turn) Loss() Loss { return t.dropped }

// Leave readies the pool for Close: it cuts short the calls of sessions that have had input, and commits
// their edits. It returns what closing loses. Close does it too, so only a caller who will tell of that needs it.
func (p *Pool) Leave() []Loss {
	p.leaving.Do(func() {
		var leaving sync.WaitGroup
		p.mu.Lock()
		losses := make([]Loss, len(p.slots))
		for i, name := range slices.Sorted(maps.Keys(p.slots)) {
			if s := p.slots[name].session; s == nil {
				losses[i] = p.slots[name].dropped
			} else {
				leaving.Go(func() {
					if s.hadInput.Load() {
						s.cutShort()
					}
					losses[i] = s.prepareEnd(shutdownCommitTimeout, false)
					s.rescueVideo() // The browser may end before the session does.
				})
			}
		}
		p.mu.Unlock()
		leaving.Wait()
		p.losses = slices.DeleteFunc(losses, Loss.IsEmpty)
	})
	return p.losses
}
