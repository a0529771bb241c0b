// Package selector judges a selector without a browser. It must never refuse one that Chromium takes; it may pass one
// that Chromium does not.
package selector

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Check says what is wrong with a selector: CSS, or one that starts with aria/, text/, xpath/ or pierce/.
func Check(selector string) error {
	kind, query, _ := strings.Cut(selector, "/")
	if kind == selector || !slices.Contains([]string{"aria", "text", "xpath", "pierce"}, kind) {
		kind, query = "", selector
	}
	s := &scanner{rest: query}
	switch {
	case strings.TrimSpace(query) == "":
		return errors.New("it is empty")
	case kind == "aria" || kind == "text":
		return nil
	case kind == "xpath":
		s.expression()
	default:
		s.selectorList(false)
	}
	if strings.TrimSpace(s.rest) != "" {
		s.fail()
	}
	return s.err
}

// maxDepth bounds the brackets within each other that are judged.
const maxDepth = 100

// scanner reads from the front of a text. After its first fault, nothing is left to read.
type scanner struct {
	rest  string
	depth int
	err   error
	// isUnjudged says that the text is nested too deeply to be judged.
	isUnjudged bool
}

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + source + `)`) })
}

// take consumes and returns what the pattern matches, which may be nothing.
func (s *scanner) take(pattern func() *regexp.Regexp) string {
	found := pattern().FindString(s.rest)
	s.rest = s.rest[len(found):]
	return found
}

func (s *scanner) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *scanner) need(found bool) {
	if !found {
		s.fail()
	}
}

func (s *scanner) fail() {
	if strings.TrimSpace(s.rest) == "" {
		s.failFor("it ends too early")
	} else {
		s.failFor("it cannot be read from %.30q on", s.rest)
	}
}

func (s *scanner) failFor(format string, args ...any) {
	if s.err == nil && !s.isUnjudged {
		s.err = fmt.Errorf(format, args...)
	}
	s.rest = ""
}

// nested reads what brackets hold.
func (s *scanner) nested(read func()) {
	if s.depth++; s.depth > maxDepth {
		s.isUnjudged, s.rest = true, ""
		return
	}
	read()
	s.depth--
}
