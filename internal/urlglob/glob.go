// Package urlglob matches addresses against the globs of routes and of allow_writes.
package urlglob

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
)

// Glob matches addresses. The globs of file paths do not serve: in an address ? and [] stand for themselves.
type Glob struct {
	pattern *regexp.Regexp
	// Coarse matches at least as much, with the wildcards of Fetch.enable.
	Coarse string
	// hasQuery says that it speaks of the query, which is otherwise ignored.
	hasQuery bool
	// Origin is set if the glob names exactly one.
	Origin policy.Origin
}

// Parse reads a glob. Its error is a *fault.Error that calls the glob url.
func Parse(text string) (g Glob, err error) {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "#") // No request has a fragment.
	if strings.Count(text, "[") != strings.Count(text, "]") {
		return g, brokenGlob("a [ or ] has no partner")
	}
	prefix := `(.*/)?`
	scheme, rest, hasScheme := strings.Cut(text, "://")
	host, _, _ := strings.Cut(rest, "/")
	switch {
	case text == "":
		return g, brokenGlob("it is empty")
	case text[0] == '/':
		prefix = `[a-z]+://[^/?]*`
	case !hasScheme || strings.ContainsAny(scheme, "*{/?"):
	case !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https"):
		return g, fault.Errorf(fault.InvalidArgument, "url: only http and https requests can be matched.").
			WithHint("Give a path or such an address.")
	case !strings.ContainsAny(host, "*{"):
		if text, err = policy.Address(text); err != nil {
			return g, fault.FromPolicy(fault.InvalidArgument, "url: ", err)
		}
		g.Origin, _ = policy.OriginOf(text)
		prefix = ""
	default:
		prefix = "" // Else another site could have the address in its path.
	}
	expression, err := translate(text)
	if err != nil {
		return g, err
	}
	if g.pattern, err = regexp.Compile(`^` + prefix + expression + `$`); err != nil {
		return g, brokenGlob("it is too intricate")
	}
	g.Coarse, g.hasQuery = "*"+longestLiteral(text)+"*", strings.ContainsAny(text, "?=&")
	return g, nil
}

func translate(text string) (string, error) {
	var out strings.Builder
	depth := 0
	// A star stops at a slash only within a path.
	inPath := strings.Contains(text, "/")
	for i, token := range regexp.MustCompile(`/\*\*/|\*+|[{},?/]|[^*{},?/]+`).FindAllString(text, -1) {
		switch {
		case token == "/**/":
			out.WriteString(`/(.*/)?`)
		case token == "*" && inPath && i > 0:
			out.WriteString(`[^/]*`)
		case token[0] == '*':
			out.WriteString(`.*`)
		case token == "{":
			depth++
			out.WriteString(`(`)
		case token == "}":
			if depth--; depth < 0 {
				return "", brokenGlob("a } closes nothing")
			}
			out.WriteString(`)`)
		case token == "," && depth > 0:
			out.WriteString(`|`)
		default:
			inPath = inPath && token != "?"
			out.WriteString(regexp.QuoteMeta(token))
		}
	}
	if depth > 0 {
		return "", brokenGlob("a { is not closed")
	}
	return out.String(), nil
}

// longestLiteral returns a part that every address which matches has, and that a browser does not escape.
func longestLiteral(text string) string {
	text = regexp.MustCompile(`\{.*\}`).ReplaceAllString(text, "*")
	runs := append(regexp.MustCompile(`[\w.-]+(/[\w.-]+)*`).FindAllString(text, -1), "")
	return slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) })
}

func brokenGlob(why string) error {
	return fault.Errorf(fault.InvalidArgument, "url is no glob: %s.", why).
		WithHint("Write one like /api/orders/*, **/*.png or /api/{a,b}/**.")
}

// Matches tries the address with and without its escapes.
func (g Glob) Matches(address string) bool {
	if !g.hasQuery {
		address, _, _ = strings.Cut(address, "?")
	}
	decoded, err := url.PathUnescape(address)
	return g.pattern.MatchString(address) || err == nil && g.pattern.MatchString(decoded)
}

// Expression returns the regular expression that an address must match, and whether that takes in the query.
func (g Glob) Expression() (source string, hasQuery bool) { return g.pattern.String(), g.hasQuery }
