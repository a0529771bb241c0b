// Package playwright writes the steps of a session or scenario as a test for @playwright/test. It must never leave out a step,
// write a secret, or let a page's or a user's text become code.
package playwright

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// Extension ends the name of a file that Playwright takes for a test.
const Extension = ".spec.ts"

// Test is one session, or one combination of a scenario. Its addresses are whole.
type Test struct {
	Name, Description string
	URL               string
	Viewport          protocol.Viewport
	Device            string
	ColorScheme       string
	Dialogs           string
	// Credentials are those that the steps name, and those that go with requests.
	Credentials map[string]credential.Credential
	// Before and After are programs to run around it.
	Before, After []Program
	Steps         []Step
	// Patience is how long a check waits, and Timeout, if set, how long the whole may take.
	Patience, Timeout time.Duration
	// WillRun says that a run is yet to show the elements.
	WillRun bool
}

// Program is a scenario's hook. Env has NAME, to pass a variable on, and NAME=value.
type Program struct {
	Argv, Env []string
	Dir       string
	Timeout   time.Duration
}

// Step is a step as a scenario has it.
type Step struct {
	protocol.Action
	Checks     []protocol.Check
	Does       string // a dialog's or a tabs step's action
	PromptText *string
	As, Tab    string
	Index      *int
	Query      string
	// Args are those of a step that calls a tool.
	Args map[string]any
	// Seen is nil unless the step has been run.
	Seen *Seen
}

// Seen is what running a step has shown of it.
type Seen struct {
	Element *protocol.Located      `json:"element,omitempty"`
	Onto    *protocol.Located      `json:"onto,omitempty"`
	Expect  *protocol.Located      `json:"expect,omitempty"`
	Checks  []*protocol.Located    `json:"checks,omitempty"`
	Inputs  []protocol.WidgetInput `json:"inputs,omitempty"`
	Effects protocol.Effects       `json:"effects,omitzero"`
	Hovered bool                   `json:"hovered,omitempty"`
	Boxes   bool                   `json:"boxes,omitempty"`
	// Tab is the name of the tab that it ran in.
	Tab string `json:"tab,omitempty"`
}

// Learn gives the steps what was seen when they were run. ran is that run's recording.
func (t *Test) Learn(ran []Step) {
	// A recording has keys for a password field as a fill, and may have an expect as a verify.
	kindOf := func(s Step) string { return cmp.Or(map[string]string{"type": "fill"}[s.Type], s.Type) }
	keyOf := func(c protocol.Check) string {
		raw, _ := json.Marshal(c)
		return string(raw)
	}
	acted, checked := map[string][]Seen{}, map[string][]*protocol.Located{}
	for _, s := range ran {
		if s.Seen == nil {
			continue
		}
		acted[kindOf(s)] = append(acted[kindOf(s)], *s.Seen)
		if s.Expect != nil {
			checked[keyOf(*s.Expect)] = append(checked[keyOf(*s.Expect)], s.Seen.Expect)
		}
		for i, c := range s.Checks {
			checked[keyOf(c)] = append(checked[keyOf(c)], s.Seen.Checks[i])
		}
	}
	t.WillRun = false
	for i, s := range t.Steps {
		var seen Seen
		if s.Type != "verify" {
			if len(acted[kindOf(s)]) == 0 {
				continue
			}
			seen = takeFirst(acted, kindOf(s))
		}
		if seen.Tab != firstTab {
			seen.Tab = "" // The recording has its own names for the others.
		}
		if s.Expect != nil {
			seen.Expect = takeFirst(checked, keyOf(*s.Expect))
		}
		for _, c := range s.Checks {
			seen.Checks = append(seen.Checks, takeFirst(checked, keyOf(c)))
		}
		t.Steps[i].Seen = &seen
	}
}

func takeFirst[T any](lists map[string][]T, key string) (first T) {
	if list := lists[key]; len(list) > 0 {
		first, lists[key] = list[0], list[1:]
	}
	return first
}

// Lookups read the words that the tools define. Their inputs have been validated.
type Lookups struct {
	Device func(name string) protocol.Emulation
	// Time reads a time as a clock in the zone would show it.
	Time func(text, zone string) time.Time
}

// File is the source of a test file.
type File struct {
	Source []byte
	Steps  int
	// Variables are the environment's that it reads.
	Variables []string
	Notes     []string
}

//go:embed helpers
var helpers embed.FS

// file gathers what the tests of one file share.
type file struct {
	Lookups
	helpers, variables map[string]bool
	notes              []string
}

// Write returns a file with the tests. Its error is a *fault.Error that names what has no counterpart.
func Write(tests []Test, lookups Lookups) (File, error) {
	f := &file{Lookups: lookups, helpers: map[string]bool{}, variables: map[string]bool{}}
	var blocks []string
	patience, steps := time.Duration(0), 0
	for _, t := range tests {
		lines, err := f.test(t)
		if err != nil {
			return File{}, err
		}
		steps += len(t.Steps)
		if patience = max(patience, t.Patience); len(tests) > 1 {
			lines = slices.Concat([]string{"test.describe(() => {"}, indented(lines), []string{"});"})
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	imports, types := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.helpers)) {
		source, _ := helpers.ReadFile("helpers/" + name + ".ts") // A test uses each.
		blocks = append(blocks, withoutImports(string(source), imports, types))
	}
	names, setup := append([]string{"test"}, slices.Sorted(maps.Keys(types))...), ""
	if regexp.MustCompile(`\bexpect[(.]`).MatchString(strings.Join(blocks, "\n")) {
		names = slices.Insert(names, 0, "expect as baseExpect")
		setup = fmt.Sprintf("\n\nconst expect = baseExpect.configure({ timeout: %s });", milliseconds(patience))
	}
	head := append(slices.Sorted(maps.Keys(imports)), "import { "+strings.Join(names, ", ")+" } from '@playwright/test';"+setup)
	source := strings.Join(append([]string{strings.Join(head, "\n")}, blocks...), "\n\n") + "\n"
	return File{[]byte(source), steps, slices.Sorted(maps.Keys(f.variables)), f.notes}, nil
}

// withoutImports returns a helper's code, and gathers its imports from Node.js and the types that it takes from Playwright.
func withoutImports(source string, imports, types map[string]bool) string {
	head, code, _ := strings.Cut(source, "\n\n")
	for line := range strings.SplitSeq(head, "\n") {
		names, isPlaywrights := strings.CutSuffix(strings.TrimPrefix(line, "import { "), " } from '@playwright/test';")
		if !isPlaywrights {
			imports[line] = true
		}
		for name := range strings.SplitSeq(names, ", ") {
			if strings.HasPrefix(name, "type ") {
				types[name] = true
			}
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(code, "\nexport ", "\n"))
}

func (f *file) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(f.notes, note) {
		f.notes = append(f.notes, note)
	}
}

// Unsupported is the error of what has no counterpart.
func Unsupported(what, why string) *fault.Error {
	return fault.Errorf(fault.UnsupportedFlow, "%s cannot be exported to Playwright: %s.", what, why).
		WithHint("No file was written. Do without it, or keep it in a scenario for `tabrein test`.")
}
