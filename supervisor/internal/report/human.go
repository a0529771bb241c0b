package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/protocol"
)

// maxNamedFailures is how many failed scenarios the summary names again.
const maxNamedFailures = 20

// WriteHuman writes every outcome, and the summary.
func (r *Report) WriteHuman(w io.Writer) error {
	for i := range r.Scenarios {
		if _, err := io.WriteString(w, r.Scenarios[i].Lines()); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, r.Summary())
	return err
}

// Lines tells a scenario's outcome in one line, and what went wrong in more.
func (s *Scenario) Lines() string {
	verdict, note := "ok  ", ""
	if s.Status != Passed {
		verdict = "FAIL"
	} else if s.ExpectFailure != "" {
		note = ", failed as expected with " + OneLine(string(s.ExpectFailure))
	}
	lines := fmt.Sprintf("%s  %s (%s%s)\n", verdict, OneLine(s.Name), Duration(s.DurationMS), note)
	for line := range strings.Lines(s.failure() + s.updates() + s.cleanupFailure() + s.keptEvidence()) {
		lines += "      " + line
	}
	return lines
}

// Summary gives the totals.
func (r *Report) Summary() string {
	var b strings.Builder
	b.WriteString("\n")
	named := 0
	for _, s := range r.Scenarios {
		if s.Status != Passed && len(r.Scenarios) > 1 && named < maxNamedFailures {
			fmt.Fprintf(&b, "failed: %s\n", OneLine(s.Name))
			named++
		}
	}
	if named > 0 && named < r.Failed {
		fmt.Fprintf(&b, "… and %d more\n", r.Failed-named)
	}
	return b.String() + r.totals() + "\n"
}

func (r *Report) totals() string {
	line := fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)
	if r.CleanupFailed > 0 {
		line += fmt.Sprintf(", %d with a failed cleanup", r.CleanupFailed)
	}
	line += " in " + Duration(r.DurationMS)
	if r.Shard != nil {
		line += fmt.Sprintf(" (shard %d/%d of %d scenarios)", r.Shard.Index, r.Shard.Total, r.Suite.Total)
	}
	if r.Interrupted {
		line += "; the run was interrupted"
	}
	return line
}

// failure says where and why a scenario failed. It is empty for one that passed.
func (s *Scenario) failure() string {
	if s.Status == Passed {
		return ""
	}
	var b strings.Builder
	step, number := s.failedStep()
	if step != nil {
		place := s.File
		if step.Line > 0 {
			place += fmt.Sprintf(":%d", step.Line)
		}
		if number > 0 {
			place += fmt.Sprintf(": step %d", number)
		}
		tell(&b, place+": ", step.Summary)
	}
	if s.Error != nil {
		tell(&b, "", s.Error.Error())
	}
	if step != nil {
		quote(&b, "output", step.Output)
	}
	if step != nil && step.Difference != nil {
		tell(&b, "picture: ", step.Difference.Actual)
		tell(&b, "diff: ", step.Difference.Diff)
	}
	if s.Page != nil {
		tell(&b, "page: ", s.Page.Title+" | "+s.Page.URL)
	}
	for _, event := range s.Events {
		tell(&b, "", describe(event))
	}
	quote(&b, "server", s.ServerOutput)
	return b.String()
}

func (s *Scenario) updates() string {
	var b strings.Builder
	for _, u := range s.Updates {
		tell(&b, fmt.Sprintf("%s:%d: step %d: ", s.File, u.Line, u.Step+1), u.String())
	}
	return b.String()
}

// String says what was written.
func (u Update) String() string {
	switch {
	case u.Baseline == "":
		return fmt.Sprintf("mended the target %q to %q", u.From, u.To)
	case u.Change == "":
		return "wrote " + u.Baseline
	}
	return fmt.Sprintf("rewrote %s, which differed in %s", u.Baseline, u.Change)
}

func (s *Scenario) cleanupFailure() string {
	if s.Cleanup.Error == nil {
		return ""
	}
	var b strings.Builder
	tell(&b, "cleanup failed: ", s.Cleanup.Error.Error())
	quote(&b, "output", s.Cleanup.Output)
	return b.String()
}

func (s *Scenario) keptEvidence() string {
	var b strings.Builder
	for _, step := range s.Steps {
		tell(&b, fmt.Sprintf("evidence of step %d: ", step.Index+1), step.Evidence.String())
	}
	tell(&b, "evidence: ", s.Evidence.String())
	tell(&b, "video: ", s.Video.Path)
	tell(&b, "no video: ", s.Video.Missing)
	return b.String()
}

// String gives the paths, and what is missing.
func (e Evidence) String() string {
	paths := strings.TrimSpace(e.Screenshot + " " + e.Diagnostics)
	if e.Missing != "" {
		return strings.TrimSpace(paths + " (" + e.Missing + ")")
	}
	return paths
}

func describe(e protocol.Event) string {
	words := []string{strings.ReplaceAll(e.Kind, "_", " ") + ":", e.Type, e.State, e.Method, cmp.Or(e.URL, e.Origin)}
	if e.Status != 0 {
		words = append(words, fmt.Sprint(e.Status))
	}
	return strings.Join(strings.Fields(strings.Join(append(words, e.Text, e.Path), " ")), " ")
}

// tell writes text, if there is any. Its further lines are marked, so that none passes for a line of
// ours, or for a CI runner's command.
func tell(b *strings.Builder, label, text string) {
	label = OneLine(label)
	for line := range strings.Lines(text) {
		b.WriteString(label + strings.TrimRight(OneLine(line), " ") + "\n")
		label = "  | "
	}
}

func quote(b *strings.Builder, what, text string) {
	if text != "" {
		tell(b, what+":", "\n"+text)
	}
}

// OneLine turns what could move a terminal's cursor, or reorder its line, into spaces, and breaks up
// a CI runner's commands.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, withoutRunnerCommands(text, " #"))
}

// Duration words a time in milliseconds.
func Duration(ms int64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%d ms", ms)
	case ms < 120_000:
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	}
	return fmt.Sprintf("%d min %d s", ms/60_000, ms/1000%60)
}
