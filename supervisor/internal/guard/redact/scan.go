package redact

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

const (
	// minPartCharacters is how much of a secret that is longer than a cut's context must be there. It is too
	// much to guess, so that hiding it confirms nothing.
	minPartCharacters = 64
	// maxBrokenEscape is how much of an escape may be left at the start of a cut's context.
	maxBrokenEscape = 40
	// Text that needs more steps than these is built to stall us, and the rest of it is hidden.
	stepsPerCall = 1 << 22
	stepsPerByte = 16
)

// attempt is a match in progress.
type attempt struct {
	node       int32
	matched    int32 // characters of the form
	start, end int   // of those characters in the text
	resume     int   // where it reads next
	// startsToken is set if no word runs into it.
	startsToken bool
	// partial is set if it began in the middle of a form.
	partial bool
}

// scanner finds the dictionary's forms in one pass, following every reading of every position.
// White space and backslashes inside a match are passed over.
type scanner struct {
	*dictionary
	steps int

	text             string
	open             openEnds
	waiting, current []attempt
	found            []span
	// afterEscape is where the escapes of separators end, as "%3D" does before a value.
	afterEscape []int
}

// openEnds says at which of its ends a text may stop in the middle of a secret.
type openEnds struct{ start, end bool }

func newScanner(d *dictionary) *scanner {
	return &scanner{dictionary: d, steps: stepsPerCall}
}

// scan returns the ranges to hide, which may overlap.
func (s *scanner) scan(text string, open openEnds) []span {
	s.text, s.open, s.waiting, s.found, s.afterEscape = text, open, s.waiting[:0], nil, nil
	s.steps += stepsPerByte * len(text)
	var rs readings
	for i := range text {
		if open.start && i <= maxBrokenEscape {
			s.waiting = append(s.waiting, attempt{node: afterCut, start: i, resume: i})
		}
		rs.read(text, i, maxEscapeLayers)
		s.gather(i)
		if s.steps -= len(s.waiting) + rs.count*len(s.current); s.steps < 0 {
			s.giveUp(i)
			break
		}
		for _, r := range rs.all() {
			if r.layers > 0 && !isWordCharacter(r.char) {
				s.afterEscape = append(s.afterEscape, r.end)
			}
			s.step(r)
		}
	}
	return s.found
}

// gather makes current the attempts that read position i, one for each node, and a new one.
func (s *scanner) gather(i int) {
	s.current = s.current[:0]
	later := s.waiting[:0]
	for _, a := range s.waiting {
		if a.resume == i {
			s.current = append(s.current, a)
		} else {
			later = append(later, a)
		}
	}
	s.waiting = later
	s.current = append(s.current, attempt{node: atStart, start: i, startsToken: s.startsToken(i)})
	if len(s.current) > 1 {
		slices.SortFunc(s.current, func(a, b attempt) int {
			return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(b.matched, a.matched), cmp.Compare(a.start, b.start))
		})
		s.current = slices.CompactFunc(s.current, func(a, b attempt) bool { return a.node == b.node })
	}
}

func (s *scanner) startsToken(i int) bool {
	if len(s.afterEscape) > 0 {
		if s.afterEscape = slices.DeleteFunc(s.afterEscape, func(end int) bool { return end < i }); slices.Contains(s.afterEscape, i) {
			return true
		}
	}
	before, _ := utf8.DecodeLastRuneInString(s.text[:i])
	return !isWordCharacter(before)
}

func (s *scanner) step(r reading) {
	symbol := fold(r.char)
	filler := IsBlank(r.char) || r.char == '+'
	for _, a := range s.current {
		if s.nodes[a.node].loose {
			for _, next := range s.pairs[[2]rune{s.nodes[a.node].symbol, symbol}] {
				s.advance(a, next, r.end)
			}
		} else if next := s.next(a.node, symbol); next != 0 {
			s.advance(a, next, r.end)
		}
		if r.char == '\\' || filler && a.node != atStart {
			a.resume = r.end
			s.waiting = append(s.waiting, a)
		}
	}
}

func (s *scanner) advance(a attempt, to int32, end int) {
	if a.node == afterCut {
		a.partial = true
	}
	a.node, a.matched, a.end, a.resume = to, a.matched+1, end, end
	n := s.nodes[to]
	if n.child != 0 || n.loose {
		s.waiting = append(s.waiting, a)
	}
	if a.matched >= minPartCharacters && (a.partial && n.ends || s.open.end && end >= len(s.text)-maxBrokenEscape) {
		s.hide(span{start: a.start, end: end, name: n.first.Name})
	}
	if !n.ends || a.partial {
		return
	}
	for _, e := range s.endings[to] {
		found := span{a.start, end, e.Name, e.weak}
		if e.sharesBefore && a.start > 0 && isBase64(rune(s.text[a.start-1])) {
			found.start--
		}
		if e.sharesAfter {
			found.end = s.base64End(end)
		}
		if !e.weak || e.isToken(s.text[a.start:end], a.startsToken, s.text[end:]) {
			s.hide(found)
		}
	}
}

// hide joins a span to the last if it can, so that a repeated text does not make one for each byte.
func (s *scanner) hide(next span) {
	if n := len(s.found) - 1; n >= 0 {
		if last := &s.found[n]; last.name == next.name && last.weak == next.weak && next.start < last.end && last.start < next.end {
			last.start, last.end = min(last.start, next.start), max(last.end, next.end)
			return
		}
	}
	s.found = append(s.found, next)
}

// base64End returns where a base64 form ends with its shared character and padding.
func (s *scanner) base64End(end int) int {
	rest := escapeBody{s.text, end, maxEscapeLayers}
	if char, after := rest.peek(); isBase64(char) {
		end, rest.at = after, after
		for padding := 0; padding < 2 && rest.take("="); padding++ {
			end = rest.at
		}
	}
	return end
}

func (s *scanner) giveUp(i int) {
	for _, a := range slices.Concat(s.current, s.waiting) {
		if a.node != afterCut {
			i = min(i, a.start)
		}
	}
	s.found, s.steps = append(s.found, hidden(i, len(s.text))), 0
}

func isBase64(r rune) bool {
	return isAlnum(r) || r == '+' || r == '/' || r == '-' || r == '_'
}
