// Package printable makes text safe to write to a terminal. It must never let through a character
// that the terminal would obey.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// IsCommand reports whether a terminal could take r for a command.
func IsCommand(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// Strip is for prose. It drops commands, and what would reorder the rest of a line.
func Strip(text string) string {
	return strings.Map(func(r rune) rune {
		if IsCommand(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' {
			return -1
		}
		return r
	}, text)
}

// Escape is for a path or value that the user must judge. It spells out what a terminal would act
// on or hide, line ends included.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
