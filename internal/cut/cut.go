// Package cut shortens text that has not been redacted yet. Half a secret cannot be recognised, so
// each cut carries the text around it, which the supervisor reads and removes: the "…" is followed by
// ⟦AFTER:BEFORE⟧, with the bytes after the part on its left and before the part on its right. They are
// in hex, which no quoting changes. The page scripts write the same marks.
package cut

import (
	"encoding/hex"
	"iter"
	"strings"
	"unicode/utf8"
)

const (
	// Context is how many bytes a mark keeps of each side.
	Context = 512

	// Ellipsis is what a reader sees of a mark.
	Ellipsis = "…"
	// Opening starts a mark.
	Opening = Ellipsis + "⟦"
	closing = "⟧"
)

// mark is a cut at text[start:end].
type mark struct {
	start, end    int
	after, before []byte
}

// nextMark finds the first mark from an offset on. Without one, it starts at the text's end.
func nextMark(text string, from int) (m mark, found bool) {
	for {
		i := strings.Index(text[from:], Opening)
		if i < 0 {
			return mark{start: len(text), end: len(text)}, false
		}
		m.start, from = from+i, from+i+len(Opening)
		body, _, closed := strings.Cut(text[from:min(len(text), from+4*Context+len(":"+closing))], closing)
		after, before, divided := strings.Cut(body, ":")
		var errAfter, errBefore error
		m.after, errAfter = hex.DecodeString(after)
		m.before, errBefore = hex.DecodeString(before)
		if closed && divided && errAfter == nil && errBefore == nil {
			m.end = from + len(body) + len(closing)
			return m, true
		}
	}
}

// Part is the text between two cuts, with what they took from its sides.
type Part struct{ Before, Text, After string }

// Parts splits a text at its marks.
func Parts(text string) (parts []Part) {
	for last, more := (mark{}), true; more; {
		var m mark
		m, more = nextMark(text, last.end)
		parts, last = append(parts, Part{string(last.before), text[last.end:m.start], string(m.after)}), m
	}
	return parts
}

// Runes ranges over the characters that a reader will see, with their offsets in text.
func Runes(text string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for from, more := 0, true; more; {
			var m mark
			m, more = nextMark(text, from)
			shown := m.start
			if more {
				shown += len(Ellipsis)
			}
			for i, r := range text[from:shown] {
				if !yield(from+i, r) {
					return
				}
			}
			from = m.end
		}
	}
}

// Len is the number of bytes that a reader will see.
func Len(text string) int {
	n := len(text)
	for m, found := nextMark(text, 0); found; m, found = nextMark(text, m.end) {
		n -= m.end - m.start - len(Ellipsis)
	}
	return n
}

// EndsInCut reports whether the text's last character is a mark.
func EndsInCut(text string) bool {
	parts := Parts(text)
	return len(parts) > 1 && parts[len(parts)-1].Text == ""
}

// At ends the text at an offset that Runes gave.
func At(text string, offset int) string {
	rest := text[offset:]
	m, _ := nextMark(rest[:min(len(rest), 6*Context)], 0)
	after := append([]byte(rest[:m.start]), m.after...)
	return text[:offset] + Opening + hex.EncodeToString(after[:min(len(after), Context)]) + ":" + closing
}

// Weighed keeps the characters whose weights fit the limit, and marks the cut if there were more.
func Weighed(text string, limit int, weight func(rune) int) string {
	for at, r := range Runes(text) {
		if limit -= weight(r); limit < 0 {
			return At(text, at)
		}
	}
	return text
}

// Bytes keeps at most limit bytes, and the mark.
func Bytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Weighed(text, limit, utf8.RuneLen)
}

// Chars keeps at most limit characters, the mark among them.
func Chars(text string, limit int) string {
	one := func(rune) int { return 1 }
	if Weighed(text, limit, one) == text {
		return text
	}
	return Weighed(text, limit-1, one)
}
