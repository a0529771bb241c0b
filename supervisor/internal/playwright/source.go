package playwright

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/tabrein/tabrein/internal/protocol"
)

// escaped writes each character as itself if it is plain to see, with a backslash if it is one of special, and else by its number.
func escaped(text, special string) string {
	var out strings.Builder
	for _, char := range text {
		switch {
		case char == '\n':
			out.WriteString(`\n`)
		case char == '\t':
			out.WriteString(`\t`)
		case !unicode.IsPrint(char):
			for _, unit := range utf16.AppendRune(nil, char) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		case char == '\\' || strings.ContainsRune(special, char):
			out.WriteString(`\` + string(char))
		default:
			out.WriteRune(char)
		}
	}
	return out.String()
}

// quote returns a string literal.
func quote(text string) string { return "'" + escaped(text, "'") + "'" }

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// oneOrList is for a parameter that takes either.
func oneOrList(texts []string) string {
	if len(texts) == 1 {
		return quote(texts[0])
	}
	return list(texts)
}

// literally returns the part of a regular expression that matches the text.
func literally(text string) string { return escaped(text, `^$.*+?()[]{}|/`) }

// spaced is literally, with gap for each run of white space.
func spaced(text, gap string) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = literally(word)
	}
	return cmp.Or(strings.Join(words, gap), `\s`)
}

// pattern returns the regular expression for words that are not all of a text. The page has tried the same one.
func pattern(words, match, gap string) string {
	source := spaced(words, gap)
	edge := func(char string) string {
		if strings.ContainsFunc(char, func(r rune) bool { return r < unicode.MaxASCII && isNameCharacter(r) }) {
			return `\b`
		}
		return ""
	}
	switch start, end := edge(words[:min(1, len(words))]), edge(words[max(0, len(words)-1):]); match {
	case protocol.MatchStart:
		source = `^\W*` + source + end
	case protocol.MatchBare:
		source = `^\W*` + source + `\W*$`
	case protocol.MatchWords:
		source = start + source + end
	}
	return "/" + source + "/"
}

func isNameCharacter(char rune) bool {
	return char == '_' || char < unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char))
}

// options returns an object of the members that are not empty, or nothing if all are.
func options(members ...string) string {
	if inner := arguments(members...); inner != "" {
		return "{ " + inner + " }"
	}
	return ""
}

// arguments joins those that are not empty.
func arguments(all ...string) string {
	var given []string
	for _, one := range all {
		if one != "" {
			given = append(given, one)
		}
	}
	return strings.Join(given, ", ")
}

// when returns the code, or nothing.
func when(condition bool, code string) string {
	if condition {
		return code
	}
	return ""
}

// member is an option whose value is a text, unless that is empty.
func member(name, text string) string { return when(text != "", name+": "+quote(text)) }

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func milliseconds(d time.Duration) string {
	if ms := d.Milliseconds(); ms >= 10_000 {
		return fmt.Sprintf("%d_%03d", ms/1000, ms%1000)
	}
	return strconv.FormatInt(d.Milliseconds(), 10)
}

func comment(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.TrimSpace("// "+escaped(strings.TrimSpace(line), "")))
	}
	return lines
}

func indented(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = when(line != "", "  "+line)
	}
	return out
}
