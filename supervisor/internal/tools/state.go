package tools

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// State is tab_state.
var State = Define(Spec{
	Name: "tab_state", Effect: SavesSession, WindsUp: true,
	Summary: "Save cookies, localStorage and IndexedDB; returns a path for tab_open's storage_state.",
	See:     []string{"profiles.md#state-files"},
	Shell:   Help{Short: "Save cookies and storage for open --storage-state", PathField: "storage_state"},
}, func(ctx context.Context, s *session.Session, _ inSession) (stateResult, error) {
	s.Commit(ctx) // A page may store the edit.
	path, state, err := s.SaveState(ctx)
	return stateResult{Path: path, Cookies: state.Cookies, Origins: state.Origins, LeftOut: state.LeftOut}, err
})

type stateResult struct {
	Path    string   `json:"storage_state"`
	Cookies int      `json:"cookies"`
	Origins int      `json:"origins"`
	LeftOut []string `json:"left_out,omitempty"`
}

func (r stateResult) Render(w *Writer) {
	w.Line("storage_state: %s (cookies: %d, origins: %d)", r.Path, r.Cookies, r.Origins)
	if len(r.LeftOut) > 0 {
		w.Line("left out: %s", strings.Join(r.LeftOut, "; "))
	}
}
