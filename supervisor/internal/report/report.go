// Package report holds the outcomes of scenarios, joins those of shards, and writes them for people
// and for programs. It must never let a report's text pass for markup or for a terminal's commands.
// It knows no secrets: text is redacted before it gets here.
package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// Version is that of the JSON form. Keys may be added within a version.
const Version = 1

// The values of a Status. A scenario is never skipped: one that did not run has failed.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Report is one run, or the shards of one joined.
type Report struct {
	Version       int    `json:"version"`
	Passed        int    `json:"passed"`
	Failed        int    `json:"failed"`
	CleanupFailed int    `json:"cleanup_failed"`
	Interrupted   bool   `json:"interrupted,omitzero"`
	StartedAt     string `json:"started_at"` // RFC 3339, in UTC
	DurationMS    int64  `json:"duration_ms"`
	Suite         Suite  `json:"suite"`
	Shard         *Shard `json:"shard,omitzero"`

	Scenarios []Scenario `json:"scenarios"`
}

// Suite identifies all the scenarios of a run, in every shard.
type Suite struct {
	ID    string `json:"id"`
	Total int    `json:"total"`
}

// Shard is one of Total parts of a suite. Index counts from 1.
type Shard struct {
	Index int `json:"index"`
	Total int `json:"total"`
}

// Scenario is the outcome of one run of one scenario.
type Scenario struct {
	Name       string `json:"name"`
	File       string `json:"file"`
	Position   int    `json:"position"` // in the whole suite, from 0
	Status     string `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	// ExpectFailure is the code that the scenario passes by failing with.
	ExpectFailure fault.Code   `json:"expect_failure,omitzero"`
	Error         *fault.Error `json:"error,omitzero"`
	// Prepare is what comes before the steps: the server, the hooks, and opening the page.
	Prepare  []Step           `json:"prepare"`
	Steps    []Step           `json:"steps"`
	Cleanup  Cleanup          `json:"cleanup"`
	Evidence Evidence         `json:"evidence"`
	Video    Video            `json:"video,omitzero"`
	Page     *Page            `json:"page,omitzero"`
	Events   []protocol.Event `json:"events,omitempty"`
	Updates  []Update         `json:"updates,omitempty"`
	// ServerOutput is the end of what the managed server had printed when the scenario failed.
	ServerOutput string `json:"server_output,omitzero"`
}

// Step is the outcome of one step. Index counts from 0.
type Step struct {
	Index      int          `json:"index"`
	Type       string       `json:"type"`
	Summary    string       `json:"summary"`
	Line       int          `json:"line,omitzero"`
	Status     string       `json:"status"`
	DurationMS int64        `json:"duration_ms"`
	Mutation   string       `json:"mutation,omitzero"`
	Error      *fault.Error `json:"error,omitzero"`
	Output     string       `json:"output,omitzero"`
	Evidence   Evidence     `json:"evidence,omitzero"`
	Difference *Difference  `json:"difference,omitzero"`
	// Suggestion is a target that may replace a missing one.
	Suggestion string `json:"suggestion,omitzero"`

	Picture Picture `json:"-"`
}

// Difference is why a screenshot check failed. Baseline, Actual and Diff are paths.
type Difference struct {
	Baseline string   `json:"baseline"`
	Actual   string   `json:"actual"`
	Diff     string   `json:"diff"`
	Changed  float64  `json:"changed"` // a share of the pixels
	Elements []string `json:"elements"`

	BaselinePicture Picture `json:"-"`
	DiffPicture     Picture `json:"-"`
}

// Update is what --update has written for a step: a target in place of another, or a baseline.
type Update struct {
	Step     int    `json:"step"` // its index
	Line     int    `json:"line"`
	From     string `json:"from,omitzero"`
	To       string `json:"to,omitzero"`
	Baseline string `json:"baseline,omitzero"`
	// Change says how the baseline differs from the one that it replaces, if there was one.
	Change string `json:"change,omitzero"`
}

// Cleanup is how a scenario's browser session and cleanup hook ended.
type Cleanup struct {
	Status     string       `json:"status"`
	DurationMS int64        `json:"duration_ms"`
	Error      *fault.Error `json:"error,omitzero"`
	Output     string       `json:"output,omitzero"`
}

// Evidence holds the paths of saved files.
type Evidence struct {
	Screenshot  string `json:"screenshot,omitzero"`
	Diagnostics string `json:"diagnostics,omitzero"`
	Missing     string `json:"missing,omitzero"`
}

// Video is that of a failure.
type Video struct {
	Path string `json:"path,omitzero"`
	// Missing says why there is none.
	Missing string `json:"missing,omitzero"`

	Copy Picture `json:"-"`
}

// Page is where a scenario ended.
type Page struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Count sets the totals from the scenarios.
func (r *Report) Count() {
	r.Passed, r.Failed, r.CleanupFailed = 0, 0, 0
	for _, s := range r.Scenarios {
		if s.Status == Passed {
			r.Passed++
		} else {
			r.Failed++
		}
		if s.Cleanup.Status == Failed {
			r.CleanupFailed++
		}
	}
}

// OK reports whether nothing failed, cleanups included.
func (r *Report) OK() bool { return r.Failed == 0 && r.CleanupFailed == 0 }

// WriteJSON writes the form that Read reads.
func (r *Report) WriteJSON(w io.Writer) error {
	text, err := r.asJSON()
	if err == nil {
		_, err = io.WriteString(w, text+"\n")
	}
	return err
}

func (r *Report) asJSON() (string, error) {
	text, err := json.Marshal(r, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	return withoutRunnerCommands(string(text), `\u0023`), err
}

// failedStep returns the step that ended the scenario, and its number, which is 0 before the steps.
func (s *Scenario) failedStep() (step *Step, number int) {
	for i := range s.Prepare {
		if s.Prepare[i].Status == Failed {
			return &s.Prepare[i], 0
		}
	}
	for i := range s.Steps {
		if s.Steps[i].Status == Failed {
			return &s.Steps[i], i + 1
		}
	}
	return nil, 0
}
