package secret

import (
	"cmp"
	"slices"
	"strings"
)

// hiddenName stands in the marker for a value that has no name.
const hiddenName = "hidden"

// Active reports whether any secret that a page may hold is being redacted. Keys do not count.
func (v *Vault) Active() bool { return v.active.Load() || v.common != nil && v.common.Active() }

func (v *Vault) hasKeys() bool { return v.keyed.Load() || v.common != nil && v.common.hasKeys() }

// Redact replaces every resolved secret with «name», however it is escaped, encoded or cut at a "…".
func (v *Vault) Redact(text string) string {
	if !v.Active() && !v.hasKeys() {
		return text
	}
	s := v.search(true)
	defer s.end()
	return replace(text, s.find(text))
}

// Locate returns the byte ranges of the secrets that Redact would replace, in order. It ignores
// keys, because it answers a worker.
func (v *Vault) Locate(text string) [][2]int {
	var ranges [][2]int
	for _, s := range v.spans(text) {
		ranges = append(ranges, [2]int{s.start, s.end})
	}
	return ranges
}

func (v *Vault) spans(text string) []span {
	if !v.Active() {
		return nil
	}
	s := v.search(false)
	defer s.end()
	return s.find(text)
}

// RedactJSON redacts the keys, strings and numbers of a JSON value; a redacted number becomes a
// string. What is not JSON is redacted as text.
func (v *Vault) RedactJSON(raw []byte) []byte {
	if !v.Active() && !v.hasKeys() {
		return raw
	}
	s := v.search(true)
	defer s.end()
	out, ok := rewriteJSON(raw, func(text string, _ jsonPlace) string { return replace(text, s.find(text)) })
	if !ok {
		return []byte(replace(string(raw), s.find(string(raw))))
	}
	return out
}

// search holds its vaults still until end. Its texts share one budget of steps.
type search struct {
	vaults   []*Vault
	scanners []*scanner
}

func (v *Vault) search(withKeys bool) (s search) {
	for ; v != nil; v = v.common {
		v.mu.RLock()
		s.vaults = append(s.vaults, v)
		if v.active.Load() {
			s.scanners = append(s.scanners, newScanner(v.known))
		}
		if withKeys && v.keyed.Load() {
			keys := newScanner(v.keys)
			keys.wholeOnly = true
			s.scanners = append(s.scanners, keys)
		}
	}
	return s
}

func (s search) find(text string) (found []span) {
	for _, scanner := range s.scanners {
		found = append(found, scanner.scan(text)...)
	}
	return merge(found)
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

func marker(name string) string { return "«" + name + "»" }
