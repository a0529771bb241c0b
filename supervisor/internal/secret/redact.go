package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Active reports whether any secret is being redacted.
func (v *Vault) Active() bool { return v.active.Load() || v.common != nil && v.common.Active() }

// Redact replaces every known secret with «name», however it is escaped or encoded.
func (v *Vault) Redact(text string) string { return v.redact(text, notation) }

// RedactSentence is Redact for a sentence of ours. Only what it quotes is searched for weak secrets.
func (v *Vault) RedactSentence(text string) string { return v.redact(text, unquoted) }

// RedactStrong leaves weak secrets alone. It is for our own text, and for text that was made of
// that and of parts which have been redacted.
func (v *Vault) RedactStrong(text string) string { return v.redact(text, everything) }

func (v *Vault) redact(text string, own ownParts) string {
	if !v.Active() {
		return text
	}
	s := v.search()
	defer s.end()
	return replace(text, s.find(text, own))
}

// Locate returns the byte ranges of the secrets in a page's text, in order.
func (v *Vault) Locate(text string) (ranges [][2]int) {
	if !v.Active() {
		return nil
	}
	s := v.search()
	defer s.end()
	for _, found := range s.find(text, nothing) {
		ranges = append(ranges, [2]int{found.start, found.end})
	}
	return ranges
}

// RedactJSON redacts the keys, strings and numbers of a JSON value; a redacted number becomes a
// string. What is not JSON is redacted as text.
func (v *Vault) RedactJSON(raw []byte) []byte {
	return v.redactJSON(raw, func(jsonPlace) ownParts { return nothing })
}

// RedactFields is RedactJSON for one of our own formats, whose keys, numbers and fixed words are no weak secret's echo.
func (v *Vault) RedactFields(raw []byte) []byte { return v.redactJSON(raw, ownPartsAt) }

// RedactAnswer is RedactJSON for a value whose keys a caller's schema may have asked for.
func (v *Vault) RedactAnswer(raw []byte) []byte {
	return v.redactJSON(raw, func(at jsonPlace) ownParts {
		if at.isKey {
			return everything
		}
		return nothing
	})
}

// RedactStrongJSON is RedactStrong for a JSON value.
func (v *Vault) RedactStrongJSON(raw []byte) []byte {
	return v.redactJSON(raw, func(jsonPlace) ownParts { return everything })
}

func (v *Vault) redactJSON(raw []byte, own func(jsonPlace) ownParts) []byte {
	if !v.Active() {
		return raw
	}
	s := v.search()
	defer s.end()
	out, ok := rewriteJSON(raw, func(text string, at jsonPlace) string { return replace(text, s.find(text, own(at))) })
	if !ok {
		return []byte(replace(string(raw), s.find(string(raw), nothing)))
	}
	return out
}

// search holds its vaults still until end. Its texts share one budget of steps.
type search struct {
	vaults   []*Vault
	scanners []*scanner
}

func (v *Vault) search() (s search) {
	for ; v != nil; v = v.common {
		v.mu.RLock()
		s.vaults = append(s.vaults, v)
		if v.active.Load() {
			s.scanners = append(s.scanners, newScanner(v.known))
		}
	}
	return s
}

func (s search) scan(text string, open openEnds) (found []span) {
	for _, scanner := range s.scanners {
		found = append(found, scanner.scan(text, open)...)
	}
	return found
}

// find returns the ordered, disjoint ranges to hide.
func (s search) find(text string, own ownParts) []span {
	found := s.scan(text, openEnds{})
	if len(found) == 0 {
		return nil
	}
	// A credential may be named by its value, and a marker must not grow when it is redacted again.
	inMarker := within(s.markers(text))
	isOurs := sync.OnceValue(func() func(span) bool { return within(own(text)) })
	return merge(slices.DeleteFunc(found, func(f span) bool { return inMarker(f) || f.weak && isOurs()(f) }))
}

func (s search) end() {
	for _, v := range s.vaults {
		v.mu.RUnlock()
	}
}

// span is a range of bytes to replace with «name».
type span struct {
	start, end int
	name       string
	weak       bool
}

// merge orders spans and joins those that overlap, under the name of the first and longest.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	merged := spans[:0]
	for _, s := range spans {
		if n := len(merged) - 1; n >= 0 && s.start < merged[n].end {
			merged[n].end = max(merged[n].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func replace(text string, merged []span) string {
	if len(merged) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range merged {
		out.WriteString(text[done:s.start])
		out.WriteString(marker(s.name))
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}
