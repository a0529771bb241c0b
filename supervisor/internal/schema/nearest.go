package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

const (
	// maxComparedBytes bounds the quadratic edit distance.
	maxComparedBytes = 128
	minSharedPart    = 3
)

// Nearest returns the valid name that word most likely meant, or "" if none is near.
// Among equally near names the first wins.
func Nearest(word string, valid []string) string {
	if len(word) > maxComparedBytes {
		return ""
	}
	best, bestDistance := "", 0
	for _, name := range valid {
		if d, near := distance(Squash(word), Squash(name)); near && (best == "" || d < bestDistance) {
			best, bestDistance = name, d
		}
	}
	return best
}

// Suggest returns a hint for an unknown word: the nearest valid name, or else all of them.
func Suggest(word string, valid []string) string {
	if near := Nearest(word, valid); near != "" {
		return fmt.Sprintf("Did you mean %q?", near)
	}
	if len(valid) == 0 {
		return "Leave it out."
	}
	return "Use one of: " + strings.Join(valid, ", ") + "."
}

// Squash makes sessionId, session-id and SESSION_ID equal.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// distance ranks one slip first, then a shared start or end, then more slips.
func distance(a, b string) (rank int, near bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == "" {
		return 0, false
	}
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && sameLetters(a, b) {
		edits = 1
	}
	fewEdits := edits <= min(len(b)/3, 3)
	if len(a) >= minSharedPart && edits > 1 && (strings.HasPrefix(b, a) || strings.HasSuffix(b, a)) {
		return maxComparedBytes + edits, true
	}
	return edits * maxComparedBytes, fewEdits
}

// sameLetters lets two swapped letters count as one slip.
func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}
