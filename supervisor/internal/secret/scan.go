package secret

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// minFragmentCharacters is the shortest piece of a secret that is hidden beside a cut.
	minFragmentCharacters = 4
	// maxBrokenEscape is how much of an escape may be left on one side of a cut.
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
}

// scanner finds the dictionary's forms in one pass, following every reading of every position.
// White space, backslashes and cut marks inside a match are passed over.
type scanner struct {
	*dictionary
	steps int
	// wholeOnly leaves fragments alone. Hiding them tells a page's reader which guess at a
	// fragment was right, which must not be possible for a value that no page was given.
	wholeOnly bool

	text             string
	waiting, current []attempt
	found            []span
}

func newScanner(d *dictionary) *scanner {
	return &scanner{dictionary: d, steps: stepsPerCall}
}

// scan returns the ordered, disjoint ranges to hide.
func (s *scanner) scan(text string) []span {
	s.text, s.waiting, s.found = text, s.waiting[:0], nil
	s.steps += stepsPerByte * len(text)
	var rs readings
	for i := range text {
		rs.read(text, i, maxEscapeLayers)
		s.gather(i)
		if s.steps -= len(s.waiting) + rs.count*len(s.current); s.steps < 0 {
			s.giveUp(i)
			break
		}
		if opensEscape(rs.list[0].char) && !s.wholeOnly {
			s.beforeBrokenEscape(i)
		}
		for _, r := range rs.all() {
			s.step(i, r)
		}
	}
	return merge(s.found)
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
	s.current = append(s.current, attempt{node: atStart, start: i})
	if len(s.current) > 1 {
		slices.SortFunc(s.current, func(a, b attempt) int {
			return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(b.matched, a.matched), cmp.Compare(a.start, b.start))
		})
		s.current = slices.CompactFunc(s.current, func(a, b attempt) bool { return a.node == b.node })
	}
}

func (s *scanner) step(i int, r reading) {
	symbol := fold(r.char)
	filler := isBlank(r.char) || r.char == '+' || r.char == cutMark
	cut := r.char == cutMark && !s.wholeOnly
	for _, a := range s.current {
		if a.node == afterCut {
			a.start = i
		}
		if s.nodes[a.node].loose {
			for _, next := range s.pairs[[2]rune{s.nodes[a.node].symbol, symbol}] {
				s.advance(a, next, r.end)
			}
		} else if next := s.next(a.node, symbol); next != 0 {
			s.advance(a, next, r.end)
		}
		if cut {
			// A space just before the cut counts as one of the fragment's characters.
			s.fragment(a, a.end, i-a.end == 1 && s.text[a.end] != '\n')
		}
		if r.char == '\\' || filler && a.node != atStart {
			a.resume = r.end
			s.waiting = append(s.waiting, a)
		}
	}
	if cut {
		s.afterCutMark(r.end)
	}
}

func (s *scanner) advance(a attempt, to int32, end int) {
	a.node, a.matched, a.end, a.resume = to, a.matched+1, end, end
	n := s.nodes[to]
	if n.child != 0 || n.loose {
		s.waiting = append(s.waiting, a)
	}
	if !n.ends {
		return
	}
	if n.sharesBefore && a.start > 0 && isBase64(rune(s.text[a.start-1])) {
		a.start--
	}
	if n.sharesAfter {
		end = s.base64End(end)
	}
	s.fragment(a, end, false)
}

// fragment hides an attempt's text up to end, if there is enough of it to tell.
func (s *scanner) fragment(a attempt, end int, oneMore bool) {
	if a.matched < 2 {
		return
	}
	length := utf8.RuneCountInString(s.text[a.start:min(end, a.start+minFragmentCharacters*utf8.UTFMax)])
	if oneMore {
		length++
	}
	if length < minFragmentCharacters {
		return
	}
	next := span{a.start, end, s.names[s.nodes[a.node].name]}
	if n := len(s.found) - 1; n >= 0 && s.found[n].name == next.name && next.start < s.found[n].end && s.found[n].start < next.end {
		s.found[n] = span{min(s.found[n].start, next.start), max(s.found[n].end, next.end), next.name}
		return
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

// beforeBrokenEscape hides the attempts that run into a cut inside an escape, as in "pass%4…".
func (s *scanner) beforeBrokenEscape(i int) {
	if !slices.ContainsFunc(s.current, func(a attempt) bool { return a.matched >= 2 }) {
		return
	}
	end := s.escapeRun(i)
	if strings.HasPrefix(s.text[end:], string(cutMark)) {
		for _, a := range s.current {
			s.fragment(a, end, false)
		}
	}
}

// afterCutMark looks for the rest of a form at i, and wherever a broken escape could end, as in "…0word".
func (s *scanner) afterCutMark(i int) {
	s.waiting = append(s.waiting, attempt{node: afterCut, resume: i})
	for at, end := i, s.escapeRun(i); at < end; at++ {
		if last := rune(s.text[at]); isHex(last) || last == ';' || at == i && strings.ContainsRune("tnr", last) {
			s.waiting = append(s.waiting, attempt{node: afterCut, resume: at + 1})
		}
	}
}

// escapeRun returns the end of the characters from i on that could be part of an escape.
func (s *scanner) escapeRun(i int) int {
	for limit := min(len(s.text), i+maxBrokenEscape); i < limit; i++ {
		if char := rune(s.text[i]); !isAlnum(char) && !opensEscape(char) && char != '#' && char != ';' {
			break
		}
	}
	return i
}

func (s *scanner) giveUp(i int) {
	for _, a := range slices.Concat(s.current, s.waiting) {
		if a.node != afterCut {
			i = min(i, a.start)
		}
	}
	s.found, s.steps = append(s.found, span{i, len(s.text), hiddenName}), 0
}

func isBase64(r rune) bool {
	return isAlnum(r) || r == '+' || r == '/' || r == '-' || r == '_'
}
