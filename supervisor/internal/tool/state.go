package tool

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/session"
)

var saveState = define(spec{
	Name:    "tab_state",
	Summary: "Save cookies, localStorage and IndexedDB; returns a path for tab_open's storage_state.",
	Effect:  writesArtifact,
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

func (r stateResult) write(w *writer) {
	w.line("storage_state: %s (cookies: %d, origins: %d)", r.Path, r.Cookies, r.Origins)
	if len(r.LeftOut) > 0 {
		w.line("left out: %s", strings.Join(r.LeftOut, "; "))
	}
}

// State returns what tab_state would save, and writes no file. It waits for no other call, so
// Options.BeforeMutation may use it. The bytes are sign-ins, and are not redacted.
func (c *Catalog) State(ctx context.Context, sessionID string) (data []byte, err error) {
	state, err := c.pool.State(ctx, sessionID)
	if err != nil {
		return nil, c.RedactError(err)
	}
	return state.Data, nil
}

// AdoptState checks what State returned, and gives it a path for tab_open's storage_state. The file
// is removed when the catalog closes.
func (c *Catalog) AdoptState(data []byte) (path string, err error) { return c.pool.AdoptState(data) }
