package tools

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type exportArgs struct {
	inSession
	Name   string `json:"name" max:"200"`
	Format string `json:"format" enum:"scenario,playwright"`
}

// Export is tab_export.
var Export = Define(Spec{
	Name: "tab_export", Effect: SavesSession, WindsUp: true,
	Summary:    "Save the session's steps as a test.",
	See:        []string{"export.md", "playwright.md"},
	Positional: []string{"name..."},
	Shell: Help{
		Usage: "[NAME|SCENARIO.json]", Short: "Save the session's steps as a scenario, or either as a Playwright test", PathField: "path",
		Examples: []string{"export sign in", "export sign in --format playwright", "export --format playwright sign-in.json"},
	},
}, func(_ context.Context, s *session.Session, in exportArgs) (exportResult, error) {
	name := cmp.Or(strings.TrimSpace(in.Name), s.Name())
	stem := strings.NewReplacer("/", "-", `\`, "-", " ", "-").Replace(strings.TrimSuffix(s.Vault().Redact(name), ".json"))
	if in.Format == "playwright" {
		return exportPlaywright(s, name, strings.TrimSuffix(stem, playwright.Extension))
	}
	scenario, err := Scenario(s, name)
	if err != nil {
		return exportResult{}, err
	}
	path, err := s.Save(stem+".json", release.Verbatim(scenario.JSON))
	return exportResult{Path: path, Steps: scenario.Steps, Variables: scenario.Variables, Notes: scenario.Notes}, err
})

func exportPlaywright(s *session.Session, name, stem string) (exportResult, error) {
	test, notes, err := companionOf(s).Test(name, startOf(s.Options()), placeOf(s), s.Vault())
	if err != nil {
		return exportResult{}, err
	}
	file, err := playwright.Write([]playwright.Test{test}, Lookups())
	if err != nil {
		return exportResult{}, err
	}
	path, err := s.Save(stem+playwright.Extension, release.Verbatim(file.Source))
	return exportResult{Path: path, Steps: file.Steps, Variables: file.Variables, Notes: append(notes, file.Notes...), isTest: true}, err
}

// Lookups let an export read a device and a time as tab_emulate does.
func Lookups() playwright.Lookups {
	return playwright.Lookups{
		Device: func(name string) protocol.Emulation {
			device, _ := findDevice(name)
			return *cmp.Or(device, &protocol.Emulation{})
		},
		Time: func(text, zoneName string) time.Time {
			zone, _ := findZone(zoneName)
			at, _ := parseTime(text, cmp.Or(zone, time.Local))
			return at
		},
	}
}

type exportResult struct {
	Path      string   `json:"path"`
	Steps     int      `json:"steps"`
	Variables []string `json:"variables,omitempty"`
	Notes     []string `json:"notes,omitempty"`

	isTest bool
}

func (r exportResult) Render(w *Writer) {
	w.Line("%s (%d steps)", r.Path, r.Steps)
	if len(r.Variables) > 0 && r.isTest {
		w.Line("To run it, set %s.", strings.Join(r.Variables, ", "))
	} else if len(r.Variables) > 0 {
		w.Line("To replay it, set %s to what was typed as a password or literal credential.", strings.Join(r.Variables, ", "))
	}
	for _, note := range r.Notes {
		w.Line("%s", w.Sentence(note, maxNoteBytes))
	}
}
