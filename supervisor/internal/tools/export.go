package tools

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type exportArgs struct {
	inSession
	Name string `json:"name" max:"200"`
}

// Export is tab_export.
var Export = Define(Spec{
	Name: "tab_export", Effect: SavesSession, WindsUp: true,
	Summary:    "Save the session's steps as a scenario for `tabrein test`.",
	See:        []string{"export.md"},
	Positional: []string{"name..."},
	Shell:      Help{Usage: "[NAME]", PathField: "path", Examples: []string{"export sign in"}},
}, func(_ context.Context, s *session.Session, in exportArgs) (exportResult, error) {
	name := cmp.Or(strings.TrimSpace(in.Name), s.Name())
	scenario, err := Scenario(s, name)
	if err != nil {
		return exportResult{}, err
	}
	stem := strings.NewReplacer("/", "-", `\`, "-", " ", "-").Replace(strings.TrimSuffix(s.Vault().Redact(name), ".json"))
	path, err := s.Save(stem+".json", release.Verbatim(scenario.JSON))
	return exportResult{Path: path, Steps: scenario.Steps, Variables: scenario.Variables, Notes: scenario.Notes}, err
})

type exportResult struct {
	Path      string   `json:"path"`
	Steps     int      `json:"steps"`
	Variables []string `json:"variables,omitempty"`
	Notes     []string `json:"notes,omitempty"`
}

func (r exportResult) Render(w *Writer) {
	w.Line("%s (%d steps)", r.Path, r.Steps)
	if len(r.Variables) > 0 {
		w.Line("To replay it, set %s to what was typed as a password or literal credential.", strings.Join(r.Variables, ", "))
	}
	for _, note := range r.Notes {
		w.Line("%s", w.Sentence(note, maxNoteBytes))
	}
}
