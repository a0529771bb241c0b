// Package redact removes secrets from text that leaves the supervisor: those that it was given, however they
// are written, and in a page's debugging text whatever is named or shaped like one. It reads no source.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Redactor knows the secrets of one client. It is safe for concurrent use.
type Redactor struct {
	common *Redactor   // see Join
	active atomic.Bool // whether known holds anything
	mu     sync.RWMutex
	known  *dictionary
	names  map[string]bool // all that its markers have had
}

// New returns a redactor that knows no secret.
func New() *Redactor { return &Redactor{known: newDictionary(), names: map[string]bool{}} }

// Join makes r one of several clients of common's operator, and must come before any other use. A
// page in a profile or an attached browser can echo to one client what another typed, so each hides
// what any has read from the operator's sources.
func (r *Redactor) Join(common *Redactor) { r.common = common }

// Secret is a value to hide as «Name».
type Secret struct {
	Name, Value string
	// Unused is set until a credential has the value. The name is then only its variable's.
	Unused bool
	// Literal keeps it from the other clients, who could guess it by what is hidden.
	Literal bool
}

// Add reports false if there is no room for the secret.
func (r *Redactor) Add(s Secret) bool {
	if r.common != nil && !s.Literal {
		return r.common.Add(s)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.known.add(s) {
		return false
	}
	r.names[s.Name] = true
	r.active.Store(true)
	return true
}

// Active reports whether any secret is being redacted.
func (r *Redactor) Active() bool { return r.active.Load() || r.common != nil && r.common.Active() }

// Redact replaces every known secret with «name», however it is escaped or encoded.
func (r *Redactor) Redact(text string) string { return r.redact(text, notation) }

// RedactSentence is Redact for a sentence of ours. Only what it quotes is searched for weak secrets.
func (r *Redactor) RedactSentence(text string) string { return r.redact(text, unquoted) }

// RedactStrong leaves weak secrets alone. It is for our own text, and for text that was made of
// that and of parts which have been redacted.
func (r *Redactor) RedactStrong(text string) string { return r.redact(text, everything) }

func (r *Redactor) redact(text string, own ownParts) string {
	if !r.Active() {
		return text
	}
	s := r.search()
	defer s.end()
	return replace(text, s.find(text, own))
}

// Locate returns the byte ranges of the secrets in a page's text, in order.
func (r *Redactor) Locate(text string) (ranges [][2]int) {
	if !r.Active() {
		return nil
	}
	s := r.search()
	defer s.end()
	for _, found := range s.find(text, nothing) {
		ranges = append(ranges, [2]int{found.start, found.end})
	}
	return ranges
}

// RedactJSON redacts the keys, strings and numbers of a JSON value; a redacted number becomes a
// string. What is not JSON is redacted as text.
func (r *Redactor) RedactJSON(raw []byte) []byte {
	return r.redactJSON(raw, func(jsonPlace) ownParts { return nothing })
}

// RedactFields is RedactJSON for one of our own formats, whose keys, numbers and fixed words are no weak secret's echo.
func (r *Redactor) RedactFields(raw []byte) []byte { return r.redactJSON(raw, ownPartsAt) }

// RedactAnswer is RedactJSON for a value whose keys a caller's schema may have asked for.
func (r *Redactor) RedactAnswer(raw []byte) []byte {
	return r.redactJSON(raw, func(at jsonPlace) ownParts {
		if at.isKey {
			return everything
		}
		return nothing
	})
}

// RedactStrongJSON is RedactStrong for a JSON value.
func (r *Redactor) RedactStrongJSON(raw []byte) []byte {
	return r.redactJSON(raw, func(jsonPlace) ownParts { return everything })
}

func (r *Redactor) redactJSON(raw []byte, own func(jsonPlace) ownParts) []byte {
	if !r.Active() {
		return raw
	}
	s := r.search()
	defer s.end()
	out, ok := rewriteJSON(raw, func(text string, at jsonPlace) string { return replace(text, s.find(text, own(at))) })
	if !ok {
		return []byte(replace(string(raw), s.find(string(raw), nothing)))
	}
	return out
}

// search holds its redactors still until end. Its texts share one budget of steps.
type search struct {
	redactors []*Redactor
	scanners  []*scanner
}

func (r *Redactor) search() (s search) {
	for ; r != nil; r = r.common {
		r.mu.RLock()
		s.redactors = append(s.redactors, r)
		if r.active.Load() {
			s.scanners = append(s.scanners, newScanner(r.known))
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
	for _, r := range s.redactors {
		r.mu.RUnlock()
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
		out.WriteString(Marker(s.name))
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}
