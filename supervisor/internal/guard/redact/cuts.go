package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
)

// FinishCuts makes each of a worker's cuts a plain "…", and hides the piece that is left of a secret
// which was cut through. Whole secrets are left for Redact.
func (r *Redactor) FinishCuts(text string) string {
	parts := cut.Parts(text)
	if len(parts) == 1 {
		return text
	}
	s := r.search()
	defer s.end()
	shown := make([]string, len(parts))
	for i, part := range parts {
		shown[i] = replace(part.Text, s.cutThrough(part))
	}
	return strings.Join(shown, cut.Ellipsis)
}

// FinishCutsInJSON is FinishCuts for the strings of a JSON value.
func (r *Redactor) FinishCutsInJSON(raw []byte) []byte {
	if !bytes.Contains(raw, []byte(cut.Opening)) {
		return raw
	}
	out, _ := rewriteJSON(raw, func(text string, _ jsonPlace) string { return r.FinishCuts(text) })
	return out
}

// cutThrough returns the ranges of the part's text that belong to secrets which go on beyond it.
func (s search) cutThrough(part cut.Part) []span {
	found := s.scan(part.Before+part.Text+part.After, openEnds{len(part.Before) == cut.Context, len(part.After) == cut.Context})
	from, to := len(part.Before), len(part.Before)+len(part.Text)
	found = slices.DeleteFunc(found, func(f span) bool { return from <= f.start && f.end <= to || f.end <= from || f.start >= to })
	for i, f := range found {
		found[i].start, found[i].end = max(f.start, from)-from, min(f.end, to)-from
	}
	return merge(slices.DeleteFunc(found, func(f span) bool { return f.start == f.end }))
}
