package sourcemap

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

const (
	// nameReach is how far before a position, in bytes, its function's definition is looked for.
	nameReach = 64 << 10
	// minifiedFrom is the length from which a line is taken for a minifier's.
	minifiedFrom = 1000
	// maxNames bounds the names that are remembered for a file.
	maxNames = 1000
)

var identifier = lazy(`^[A-Za-z_$][\w$]*$`)

// named is a position with the browser's name for its function.
type named struct {
	function string
	at       point
}

// originalName remembers its answers, since a console has the same few positions many times.
func (f *file) originalName(function string, at point, source Position) string {
	if f.names == nil || len(f.names) >= maxNames {
		f.names = map[named]string{}
	}
	name, known := f.names[named{function, at}]
	if !known {
		// Only in minified code can the browser's name be that of another function, into which this one was inlined.
		if at.Line < len(f.lines) && len(f.lines[at.Line]) >= minifiedFrom {
			name = enclosingName(f.parsed.texts[source.URL], source)
		}
		if name == "" {
			name = f.findName(function, at)
		}
		f.names[named{function, at}] = name
	}
	return name
}

var (
	// namedFunction matches a line that opens the body of a function, a method or an arrow with a name.
	namedFunction = lazy(`^(?:(?:export|default|async|static|private|public|protected|const|let|var) )*` +
		`(?:function[ *]+([\w$]+)[<(].*|([\w$]+)(?:: [^=]+)? ?[=:] (?:async )?(?:function ?\(.*|\(.*\).*=> |[\w$]+ => )|` +
		`([\w$]+)\([^()]*\)[^()]*)\{$`)
	// otherFunction matches what may open one that namedFunction does not.
	otherFunction = lazy(`=>|\bfunction\b|^\}?\).*\{$|^\}: |^(?:get|set|class) `)
	control       = lazy(`^(?:if|for|while|switch|catch|with)$`)
)

// enclosingName goes by a source's indentation to the function around a position. It returns "" where that is in doubt.
func enclosingName(text string, at Position) string {
	lines := strings.SplitN(text, "\n", at.Line+1)
	if at.Line > len(lines) {
		return ""
	}
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	own := lines[at.Line-1]
	if otherFunction().MatchString(strings.TrimSpace(own[:byteOffset(own, at.Column-1)])) {
		return ""
	}
	depth := indentOf(own)
	for _, line := range slices.Backward(lines[:at.Line-1]) {
		code := strings.TrimSpace(line)
		if code == "" || indentOf(line) >= depth {
			continue
		}
		depth = indentOf(line)
		if name := definedName(code); name != "" {
			return name
		}
		if otherFunction().MatchString(code) {
			break
		}
	}
	return ""
}

var declaration = lazy(`^((?:async )?function[ *]+)([\w$]+)`)

// nameDefinedAt returns the name of the function that starts at a place, whose source is given, or "".
func (f *file) nameDefinedAt(at point, source Position) string {
	line := f.lines[at.Line]
	switch m := declaration().FindStringSubmatch(line[byteOffset(line, at.Column):]); {
	case m != nil && source.Mapped:
		return f.nameAt(point{at.Line, at.Column + len(m[1])}, m[2])
	case m != nil:
		return m[2]
	case !source.Mapped:
		return ""
	}
	lines := strings.SplitN(f.parsed.texts[source.URL], "\n", source.Line+1)
	if len(lines) < source.Line {
		return ""
	}
	return definedName(strings.TrimSpace(lines[source.Line-1]))
}

// definedName returns the name of the function whose body a line of source opens, or "".
func definedName(code string) string {
	if m := namedFunction().FindStringSubmatch(code); m != nil && !control().MatchString(m[3]) {
		return m[1] + m[2] + m[3]
	}
	return ""
}

// findName undoes a minifier's name for the function around a position. A map has names only for places, so it
// is asked about the place where the nearest function of that name is defined.
func (f *file) findName(function string, at point) string {
	// The browser puts "async", "new" or the receiver's class first.
	start := strings.LastIndexAny(function, " .") + 1
	name := function[start:]
	if len(name) > maxName || !identifier().MatchString(name) || at.Line >= len(f.lines) {
		return function
	}
	quoted := regexp.QuoteMeta(name)
	definition := regexp.MustCompile(`\bfunction[ *]+(` + quoted + `) ?\(|` +
		`(?:^|[^\w$.])(` + quoted + `) ?= ?(?:async\b ?)?(?:function\b|[\w$]+ ?=>|\([^()]*(?:\([^()]*\)[^()]*)*\) ?=>)`)
	text := f.lines[at.Line][:byteOffset(f.lines[at.Line], at.Column)]
	for line, reach := at.Line, nameReach; reach > 0; line-- {
		from := max(0, len(text)-reach)
		if all := definition.FindAllStringSubmatchIndex(text[from:], -1); all != nil {
			last := all[len(all)-1]
			column := len(utf16.Encode([]rune(text[:from+max(last[2], last[4])])))
			return function[:start] + f.nameAt(point{line, column}, name)
		}
		if reach -= len(text) + 1; line == 0 {
			break
		}
		text = f.lines[line-1]
	}
	return function
}

// nameAt returns the name of a segment that starts exactly there. That of an earlier one is another thing's.
func (f *file) nameAt(at point, otherwise string) string {
	here, ok := f.parsed.original(at)
	before, _ := f.parsed.original(point{at.Line, at.Column - 1})
	if !ok || here.Function == "" || here == before {
		return otherwise
	}
	return here.Function
}

// byteOffset converts a column, which counts UTF-16 units.
func byteOffset(line string, column int) int {
	for i, r := range line {
		if column <= 0 {
			return i
		}
		column -= utf16.RuneLen(r)
	}
	return len(line)
}
