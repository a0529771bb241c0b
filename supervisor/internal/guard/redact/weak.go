package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A weak secret, such as "postgres" or "4711", also turns up in text that does not echo it. Hiding it
// there would spoil that text, and tell what the secret is. So it is hidden only as a whole token, and
// never in our own words.

const (
	minStrongCharacters = 8
	// minStrongWordCharacters is the length from which letters alone, or digits, are strong.
	minStrongWordCharacters = 16
)

func isWeak(value string) bool {
	length := utf8.RuneCountInString(withoutBlanks(value))
	return length < minStrongCharacters || length < minStrongWordCharacters && isWordOrNumber(value)
}

// IsShortWord reports whether a value is a word or number of under 8 characters.
func IsShortWord(value string) bool { return len(value) < minStrongCharacters && isWordOrNumber(value) }

func isWordOrNumber(value string) bool {
	return isWord(value) || !strings.ContainsFunc(withoutBlanks(value), func(r rune) bool { return !unicode.IsDigit(r) })
}

// isWord takes letters in the cases that prose has: "admin", "Admin" and "ADMIN".
func isWord(value string) bool {
	value = withoutBlanks(value)
	_, first := utf8.DecodeRuneInString(value)
	rest := value[first:]
	return !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) &&
		(rest == strings.ToLower(rest) || value == strings.ToUpper(value))
}

// isWordCharacter leaves out the scripts that put no space between words.
func isWordCharacter(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsLower(r) || unicode.IsUpper(r)
}

// isToken judges a match of a weak form by how it is written, and by the text on its sides.
func (f form) isToken(match string, startsToken bool, rest string) bool {
	plain, written := withoutBlanks(f.text), withoutBlanks(match)
	first, _ := utf8.DecodeRuneInString(plain)
	last, _ := utf8.DecodeLastRuneInString(plain)
	next, _ := utf8.DecodeRuneInString(rest)
	isSpaced := func(text string) bool {
		return strings.ContainsFunc(text, unicode.IsSpace) || strings.Contains(text, "+")
	}
	switch {
	case isWordCharacter(first) && !startsToken, isWordCharacter(last) && isWordCharacter(next):
		return false
	case isSpaced(match) && !isSpaced(f.text) && (isWord(plain) || len(plain) < minStrongCharacters):
		return false
	}
	// The label "Password" is no echo of "password", but a style may have put an echo in capitals.
	return !isWord(plain) || !strings.EqualFold(written, plain) || written == plain || written == strings.ToUpper(plain)
}

// ownParts returns the ordered ranges of a text that we wrote.
type ownParts func(text string) [][]int

func nothing(string) [][]int { return nil }

func everything(text string) [][]int { return [][]int{{0, len(text)}} }

// snapshotNotation matches what a snapshot adds to a page's text: a control's ref, role and states, the
// label of a line, and a count of what was left out. A page's text that is like these gets a backslash.
var snapshotNotation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\[\d+(?: [a-z]+| \d+%)*:|\[\d+(?: [a-z]+| \d+%)+\]|\(image:|` +
		`^(?:[+~-] )? *(?:nav|alert|status|(?:alert)?dialog|overlay|menu|table|(?:tree)?grid|code|frame f\d+|group)(?::| "| \(\d[\d, a-z]*\):)|` +
		`… (?:\d+ )?more(?: alike| (?:changed )?lines(?:, (?:about )?\d+ controls)?)?(?: \(cursor "\w+"\))?`)
})

func notation(text string) [][]int {
	return slices.DeleteFunc(snapshotNotation().FindAllStringIndex(text, -1), func(at []int) bool {
		return strings.HasSuffix(text[:at[0]], `\`)
	})
}

// quotation matches, in its one group that takes part, what a sentence of ours has from a page or a
// caller: quoted words, an address or an element's id, or the name and value in a control's notation.
var quotation = sync.OnceValue(func() *regexp.Regexp {
	const quoted = `"(?:\\.|[^"\\])*"?`
	return regexp.MustCompile(`(` + quoted + `)|(\S*(?:://|\w#)\S*)|\[\d+[ a-z\d%]*:((?:\\.|=` + quoted + `|[^\]\\])*)`)
})

func unquoted(text string) (own [][]int) {
	from := 0
	for _, match := range quotation().FindAllStringSubmatchIndex(text, -1) {
		own, from = append(own, []int{from, max(match[2], match[4], match[6])}), match[1]
	}
	return append(own, []int{from, len(text)})
}

var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pL+|\d+`) })

// ownPartsAt knows the fields of replies, evidence, checkpoints and chats. Any other is taken for a page's.
func ownPartsAt(at jsonPlace) ownParts {
	if at.isKey || at.isNumber {
		return everything
	}
	switch cmp.Or(at.top, at.key) {
	case "storage_state", "recording", "start_url", "output_schema":
		// A checkpoint gives these back to a site or a validator, which must not get a marker for a mere word.
		return func(text string) [][]int { return plainWord().FindAllStringIndex(text, -1) }
	}
	switch at.key {
	case "message", "hint", "note", "notes", "missing", "left_out", "body_note", "summary":
		return unquoted
	case "ref", "id", "role", "type", "kind", "status", "state", "mutation", "code", "cause", "level", "outcome", "action", "class",
		"cursor", "earlier_cursor", "parent", "opener", "tool", "method", "mode", "script",
		"credential", "credentials", "env", "file", "variables", "closed",
		"path", "screenshot", "diagnostics", "upload_dirs", "profile", "browsers", "detail", "time",
		"origin", "allowed_origins", "resource_origins":
		return everything
	}
	if strings.HasSuffix(at.key, "_id") {
		return everything
	}
	return notation
}

// within returns a test of whether one of the ordered ranges holds a span.
func within(ranges [][]int) func(span) bool {
	return func(s span) bool {
		i, _ := slices.BinarySearchFunc(ranges, s.end, func(r []int, end int) int { return r[1] - end })
		return i < len(ranges) && ranges[i][0] <= s.start
	}
}
