package tools

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/ipc"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

const (
	// maxScriptBytes is what a script's output, value and failure share in its reply.
	maxScriptBytes = 6000
	// minOutputBytes of that are the output's, however large the value is.
	minOutputBytes = 1500
	// maxFailureBytes bounds the message of a script's failure, and its hint.
	maxFailureBytes = 700
)

type scriptResult struct {
	SessionID string         `json:"session_id"`
	Completed int            `json:"completed"`
	Output    string         `json:"output"`
	Value     jsontext.Value `json:"value,omitzero"`
	Truncated bool           `json:"truncated"`
	Path      string         `json:"path,omitempty"` // has the whole of what was truncated

	Line     int        `json:"line,omitzero"`
	Cause    fault.Code `json:"cause,omitempty"`
	Mutation string     `json:"mutation,omitempty"`
	NotRun   int        `json:"not_run,omitzero"`
	// Evidence stands in for the envelope's, because most faults of a script are not the page's.
	Evidence *session.Evidence `json:"evidence,omitempty"`

	failed   *fault.Error
	unsaved  error
	pictures []Image
}

func (r scriptResult) failure() *fault.Error { return r.failed }
func (r scriptResult) images() []Image       { return r.pictures }

// fail words the script's failure, unless the call has failed for a reason of its own.
func (r *scriptResult) fail(filter release.Filter, end ipc.ScriptEnd, mutation string) {
	r.Line, r.NotRun = end.Line, end.NotRun
	if mutation != protocol.MutationNone {
		r.Mutation = mutation
	}
	if r.failed != nil {
		return
	}
	w := &Writer{filter: filter}
	message := w.Sentence(end.Failure.Message, maxFailureBytes)
	if r.Cause = fault.Code(w.word(string(end.Failure.Code))); r.Cause != "" {
		message = string(r.Cause) + ": " + message
	}
	if r.Line > 0 {
		message = fmt.Sprintf("Line %d: %s", r.Line, message)
	}
	hint := cmp.Or(w.Sentence(end.Failure.Hint, maxFailureBytes), "Correct the script; what it has done stays done.")
	r.failed = &fault.Error{Code: fault.ScriptFailed, Message: message, Hint: hint}
}

// show takes as much of the output and the value as fits. A script may not be safe to run again, so
// the rest is saved.
func (r *scriptResult) show(s *session.Session, output, returned string) {
	output = s.Filter().Page(output)
	var value jsontext.Value
	if returned != "" {
		if value = jsontext.Value(returned); value.Compact() != nil {
			value, _ = jsontext.AppendQuote(nil, returned) // It is nested too deeply to be read as JSON.
		}
		value = s.Filter().JSON(value).Bytes()
	}
	budget := maxScriptBytes
	if r.failed != nil {
		budget -= len(r.failed.Error())
	}
	r.Value = value
	if room := budget - min(cost(output), minOutputBytes); value != nil && cost(value) > room {
		r.Value, _ = jsontext.AppendQuote(nil, fit(plain(value), room)) // Invalid UTF-8 becomes U+FFFD.
		r.Truncated = true
	}
	whole := strings.TrimSuffix(output, "\n")
	r.Output = fit(whole, budget-cost(r.Value))
	if r.Truncated = r.Truncated || r.Output != whole; r.Truncated {
		r.Path, r.unsaved = s.Save(stamped("script", ".txt"), s.Filter().Text(output+plain(value)))
	}
}

// fit cuts text until it costs at most budget.
func fit(text string, budget int) string {
	for limit := budget; limit > 0; limit -= limit/16 + 1 {
		if short := clip.Bytes(text, limit); cost(short) <= budget {
			return short
		}
	}
	return ""
}

// plain is a string's own text, and any other value's JSON.
func plain(value jsontext.Value) string {
	if value.Kind() == '"' {
		value, _ = jsontext.AppendUnquote(nil, value) // It is valid, but for lone surrogates.
	}
	return string(value)
}

func (r scriptResult) Render(w *Writer) {
	if r.failed != nil {
		w.Line("%s", r.failed)
	}
	tally := "actions done: " + fmt.Sprint(r.Completed)
	if r.Mutation != "" {
		tally += fmt.Sprintf("; one more failed (mutation %s)", r.Mutation)
	}
	if r.NotRun > 0 {
		tally += fmt.Sprintf("; calls not awaited and never run: %d", r.NotRun)
	}
	w.Line("%s", tally)
	w.Indented(r.Output)
	if r.Value != nil {
		w.Line("returned:")
		w.Indented(cmp.Or(plain(r.Value), `""`))
	}
	if r.unsaved != nil {
		w.Line("… cut, and the rest is lost: %s", r.unsaved)
	} else if r.Truncated {
		w.Line("… cut; all of it is in %s", r.Path)
	}
	w.outcome.Evidence = r.Evidence
}
