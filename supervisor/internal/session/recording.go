package session

import (
	"sync"

	"github.com/tabrein/tabrein/internal/ipc"
)

// recording is what a session has done.
type recording struct {
	mu     sync.Mutex
	dialog string // the message of the one that is open
}

func (r *recording) notice(events []ipc.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range events {
		if e.Kind == ipc.EventDialog && e.State == "open" {
			r.dialog = e.Text
		} else if e.Kind == ipc.EventDialog {
			r.dialog = ""
		}
	}
}

func (r *recording) openDialog() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.dialog
}

func (s *Session) recordNavigation(string) {}
