package scenario

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

const (
	// maxOutputBytes bounds the end of a process's output in a report.
	maxOutputBytes = 4 << 10
	// maxTextCharacters bounds what a step read, and any other text of a page.
	maxTextCharacters = 8000
)

// colours matches a terminal's control sequences, whose digits would stay when the escape is stripped.
var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]") })

// redact is the one way into a report: it hides secrets in every text of an outcome, and then bounds it.
// If unhidden says that some secret is not known, the output of processes is left out.
func (r *runner) redact(s *report.Scenario, unhidden error) {
	within := func(limit int, redact func(string) string, texts ...*string) {
		for _, text := range texts {
			*text = clip.Chars(redact(*text), limit)
		}
	}
	text := func(texts ...*string) { within(maxTextCharacters, r.secrets.Filter().Page, texts...) }
	own := func(texts ...*string) { within(maxTextCharacters, r.secrets.Filter().Sentence, texts...) }
	failure := func(err **fault.Error) {
		if *err != nil {
			*err = new(**err)
			own(&(*err).Message, &(*err).Hint)
		}
	}
	output := func(out *string) {
		if *out != "" && unhidden != nil {
			*out = "(withheld: too many secrets to hide)"
		}
		// Colours go first, since they may split a secret.
		whole := r.secrets.Filter().Page(colours().ReplaceAllString(*out, ""))
		// Programs also print tokens that no scenario declares. The cut could take what marks one.
		if whole = strings.TrimSpace(redact.Scrub(whole, nil)); len(whole) > maxOutputBytes {
			whole = "…" + strings.ToValidUTF8(whole[len(whole)-maxOutputBytes:], "")
		}
		*out = strings.Clone(whole)
	}

	own(&s.Name, &s.File, &s.Evidence.Missing, &s.Video.Missing)
	failure(&s.Error)
	failure(&s.Cleanup.Error)
	output(&s.Cleanup.Output)
	output(&s.ServerOutput)
	for i := range s.Prepare {
		within(maxSummaryCharacters, r.secrets.Filter().Sentence, &s.Prepare[i].Summary)
		failure(&s.Prepare[i].Error)
		output(&s.Prepare[i].Output)
	}
	for i := range s.Steps {
		within(maxSummaryCharacters, r.secrets.Filter().Sentence, &s.Steps[i].Summary)
		failure(&s.Steps[i].Error)
		text(&s.Steps[i].Output)
		own(&s.Steps[i].Evidence.Missing, &s.Steps[i].Suggestion)
		if d := s.Steps[i].Difference; d != nil {
			own(&d.Baseline)
			for j := range d.Elements {
				own(&d.Elements[j])
			}
		}
	}
	for i := range s.Updates {
		u := &s.Updates[i]
		own(&u.From, &u.To, &u.Baseline, &u.Change)
	}
	for i := range s.Events {
		text(&s.Events[i].Text, &s.Events[i].URL)
		own(&s.Events[i].Origin, &s.Events[i].Path)
	}
	if s.Page != nil {
		text(&s.Page.Title, &s.Page.URL)
	}
}
