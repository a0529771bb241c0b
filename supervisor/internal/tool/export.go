package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/recorder"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type exportArgs struct {
	inSession
	Name string `json:"name" max:"200"`
}

var export = define(spec{
	Name:    "tab_export",
	Summary: "Save the session's steps as a scenario for `tabrein test`.",
	Effect:  writesArtifact,
}, func(_ context.Context, s *session.Session, in exportArgs) (exportResult, error) {
	name := cmp.Or(strings.TrimSpace(in.Name), s.Name())
	scenario, err := s.Export(name)
	if err != nil {
		return exportResult{}, err
	}
	stem := strings.NewReplacer("/", "-", `\`, "-", " ", "-").Replace(strings.TrimSuffix(s.Vault().Redact(name), ".json"))
	path, err := s.Save(stem+".json", scenario.JSON)
	return exportResult{Path: path, Steps: scenario.Steps, Variables: scenario.Variables, Notes: scenario.Notes}, err
})

type exportResult struct {
	Path      string   `json:"path"`
	Steps     int      `json:"steps"`
	Variables []string `json:"variables,omitempty"`
	Notes     []string `json:"notes,omitempty"`
}

func (r exportResult) write(w *writer) {
	w.line("%s (%d steps)", r.Path, r.Steps)
	if len(r.Variables) > 0 {
		w.line("To replay it, set %s to what was typed as a password or literal credential.", strings.Join(r.Variables, ", "))
	}
	for _, note := range r.Notes {
		w.line("%s", w.sentence(note, maxNoteBytes))
	}
}

// Export returns what a session has done, as a scenario. Its error is an *ipc.Error.
func (c *Catalog) Export(ctx context.Context, sessionID, name string) (recorder.Scenario, error) {
	turn, err := c.pool.Queue(sessionID, session.Use)
	if err != nil {
		return recorder.Scenario{}, err
	}
	defer turn.Done()
	if err := turn.Wait(ctx); err != nil {
		return recorder.Scenario{}, err
	}
	s, err := turn.Session()
	if err != nil {
		return recorder.Scenario{}, err
	}
	return s.Export(cmp.Or(name, s.Name()))
}

// Recording returns what a session has done, versioned and free of secrets, or nil if there is no
// such session. Options.BeforeMutation may call it, and gets the batch's earlier steps too.
func (c *Catalog) Recording(sessionID string) json.RawMessage { return c.pool.Recording(sessionID) }

// RestoreRecording replaces a session's recording with a saved one. Call it once the session's tabs
// have been opened again in their old order, so that opening them is no part of it.
func (c *Catalog) RestoreRecording(sessionID string, recording json.RawMessage) error {
	return c.pool.RestoreRecording(sessionID, recording)
}
