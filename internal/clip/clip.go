// Package clip shortens text that has been redacted, or cannot hold a secret; package cut is for any other.
// It must never cut inside a character.
package clip

import "unicode/utf8"

const mark = "…"

// Chars keeps at most limit characters, and adds the mark if there were more.
func Chars(text string, limit int) string {
	for at := range text {
		if limit--; limit < 0 {
			return text[:at] + mark
		}
	}
	return text
}

// Bytes keeps at most limit bytes, and adds the mark if there were more.
func Bytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit) + mark
}

// Fit is Bytes with the mark counted within the limit.
func Fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit-len(mark)) + mark
}

// Head returns at most limit bytes with no mark.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:max(limit, 0)]
}
