package selector

import (
	"slices"
	"strings"
)

const (
	escape     = `\\(?:[0-9a-fA-F]{1,6}\s?|[^\n]|$)`
	identifier = `(?:--|-?(?:[a-zA-Z_]|[^\x01-\x7f]|` + escape + `))(?:[\w-]|[^\x01-\x7f]|` + escape + `)*`
	// In CSS the end of the text closes whatever is open.
	quoted = `"(?:[^"\\\n]|\\(?s:.|$))*(?:"|$)|'(?:[^'\\\n]|\\(?s:.|$))*(?:'|$)`
	blank  = `(?:\s|/\*(?s:.*?)(?:\*/|$))*`

	// pseudoClasses are Chromium's, with those that it is about to get.
	pseudoClasses = `active any-link checked default defined dir disabled empty enabled first-child first-of-type focus focus-visible
		focus-within has host hover in-range indeterminate invalid is lang last-child last-of-type link modal not nth-child nth-last-child
		nth-last-of-type nth-of-type only-child only-of-type open optional out-of-range placeholder-shown popover-open read-only read-write
		required root scope target valid visited where autofill fullscreen user-valid user-invalid before after first-line first-letter
		host-context state current past future picture-in-picture xr-overlay window-inactive horizontal vertical decrement increment
		start end double-button single-button no-button corner-present active-view-transition active-view-transition-type target-current
		target-before target-after has-slotted interest-source interest-target playing paused seeking buffering stalled muted heading`
)

var (
	cssBlank     = pattern(blank)
	cssName      = pattern(identifier)
	cssType      = pattern(`(?:\*?\|)?(?:\*|` + identifier + `)`)
	cssMark      = pattern(`&|[#.]` + identifier)
	cssAttribute = pattern(`\[` + blank + `(?:\*?\|)?` + identifier + blank +
		`(?:[~|^$*]?=` + blank + `(?:` + identifier + `|` + quoted + `)` + blank + `[iIsS]?` + blank + `)?(?:\]|$)`)
	cssCombinator = pattern(`[>+~]`)
	cssNth        = pattern(`(?i:odd|even|[+-]?\d*n(?:` + blank + `[+-]` + blank + `\d+)?|[+-]?\d+)`)
	cssOf         = pattern(`(?i:of)`)
	cssOpaque     = pattern(`(?:[^()"'\\]|` + escape + `|` + quoted + `)+`)
)

// selectorList reads up to a closing bracket, or the end. A relative selector may start with a combinator.
func (s *scanner) selectorList(isRelative bool) {
	for more := true; more; more = s.skip(",") {
		if s.take(cssBlank); isRelative {
			s.take(cssCombinator)
		}
		for {
			s.take(cssBlank)
			s.compound()
			isApart := s.take(cssBlank) != ""
			if s.rest == "" || s.rest[0] == ',' || s.rest[0] == ')' {
				break
			}
			s.need(s.take(cssCombinator) != "" || isApart)
			if s.err != nil {
				return
			}
		}
	}
}

func (s *scanner) compound() {
	found := s.take(cssType) != ""
	for s.take(cssMark) != "" || s.take(cssAttribute) != "" || s.pseudo() {
		found = true
	}
	s.need(found)
}

func (s *scanner) pseudo() bool {
	if !s.skip(":") {
		return false
	}
	isElement := s.skip(":")
	name := strings.ToLower(s.take(cssName))
	s.need(name != "")
	if !isElement && !strings.HasPrefix(name, "-") && !strings.Contains(name, `\`) && !slices.Contains(strings.Fields(pseudoClasses), name) {
		s.failFor("CSS has no :%.30s", name)
	}
	if !s.skip("(") {
		s.need(name != "not" && name != "has" && !strings.HasPrefix(name, "nth-"))
		return true
	}
	s.nested(func() {
		switch {
		case name == "not" || name == "has":
			s.selectorList(name == "has")
		case strings.HasPrefix(name, "nth-"):
			s.take(cssBlank)
			s.need(s.take(cssNth) != "")
			if s.take(cssBlank); s.take(cssOf) != "" {
				s.selectorList(false)
			}
		default:
			s.opaque() // :is() and :where() forgive what they cannot read.
		}
	})
	s.need(s.skip(")") || s.rest == "")
	return true
}

func (s *scanner) opaque() {
	for s.take(cssOpaque); s.skip("("); s.take(cssOpaque) {
		s.nested(s.opaque)
		s.skip(")")
	}
}
