package selector

import (
	"slices"
	"strings"
)

const (
	xmlName = `(?:[a-zA-Z_]|[^\x00-\x7f])(?:[\w.-]|[^\x00-\x7f])*`
	// functions are those of XPath 1.0, which is what browsers have.
	functions = `last position count id local-name namespace-uri name string concat starts-with contains substring-before substring-after
		substring string-length normalize-space translate boolean not true false lang number sum floor ceiling round`
)

var (
	xpathBlank    = pattern(`\s*`)
	xpathOperator = pattern(`\s*(?:!=|<=|>=|[=<>+*|-]|and|or|div|mod)`)
	xpathSigns    = pattern(`[\s-]*`)
	xpathValue    = pattern(`"[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|\$` + xmlName)
	xpathCall     = pattern(xmlName + `\s*\(`)
	xpathKind     = pattern(`(?:text|node|comment|processing-instruction)\s*\(\s*(?:"[^"]*"|'[^']*')?\s*\)`)
	xpathSlash    = pattern(`\s*//?\s*`)
	xpathDots     = pattern(`\.\.?`)
	xpathAxis     = pattern(`@\s*|(?:(?:ancestor|descendant)(?:-or-self)?|(?:following|preceding)(?:-sibling)?|` +
		`attribute|child|namespace|parent|self)\s*::\s*`)
	xpathTest = pattern(`\*|` + xmlName + `(?::(?:\*|` + xmlName + `))?`)
)

// expression needs no precedence, since it only judges.
func (s *scanner) expression() {
	for more := true; more; more = s.take(xpathOperator) != "" {
		s.take(xpathSigns)
		s.path()
	}
	s.take(xpathBlank)
}

func (s *scanner) path() {
	switch slash := strings.TrimSpace(s.take(xpathSlash)); {
	case slash == "" && s.primary():
		s.predicates()
	case s.step():
	default:
		s.need(slash == "/")
		return
	}
	for s.take(xpathSlash) != "" {
		s.need(s.step())
	}
}

func (s *scanner) primary() bool {
	switch {
	case s.take(xpathValue) != "":
		return true
	case s.skip("("):
		s.nested(s.expression)
	case !xpathKind().MatchString(s.rest) && xpathCall().MatchString(s.rest):
		if name := strings.TrimRight(s.take(xpathCall), "( \t\r\n"); !slices.Contains(strings.Fields(functions), name) {
			s.failFor("XPath 1.0 has no %.30s()", name)
		}
		s.take(xpathBlank)
		for more := !strings.HasPrefix(s.rest, ")"); more; more = s.skip(",") {
			s.nested(s.expression)
		}
	default:
		return false
	}
	s.need(s.skip(")"))
	return true
}

func (s *scanner) step() bool {
	if s.take(xpathDots) == "" {
		hasAxis := s.take(xpathAxis) != ""
		if s.take(xpathKind) == "" && s.take(xpathTest) == "" {
			s.need(!hasAxis)
			return false
		}
	}
	s.predicates()
	return true
}

func (s *scanner) predicates() {
	for s.take(xpathBlank); s.skip("["); s.take(xpathBlank) {
		s.nested(s.expression)
		s.need(s.skip("]"))
	}
}
