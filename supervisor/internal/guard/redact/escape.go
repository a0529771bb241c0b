package redact

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxEscapeLayers is how often escaping may be repeated, as in a URL in a URL in JSON.
	maxEscapeLayers = 3
	maxReadings     = 8
	maxEntityLength = 32
	// nodeBreak is what a worker puts between a page's text nodes, which may divide an escape.
	nodeBreak = "\u200b"
)

// reading is one character that the text at some position may stand for.
type reading struct {
	char   rune
	layers int32
	end    int
}

// readings holds every way to read one position. "%2541" is "%", "%" or "A"; decoding just one way
// would miss a secret that itself holds something like an escape.
type readings struct {
	count int
	list  [maxReadings]reading
}

func (rs *readings) all() []reading { return rs.list[:rs.count] }

func (rs *readings) add(char rune, end int, from reading) {
	if rs.count < maxReadings {
		rs.list[rs.count] = reading{char, from.layers + 1, end}
		rs.count++
	}
}

// read sets rs to the readings of text[i:], shortest first, through at most this many layers.
func (rs *readings) read(text string, i int, layers int32) {
	rs.count = 0
	if i >= len(text) {
		return
	}
	char, size := utf8.DecodeRuneInString(text[i:])
	rs.list[0], rs.count = reading{char: char, end: i + size}, 1
	for n := 0; n < rs.count; n++ {
		from := rs.list[n]
		if from.layers >= layers || !opensEscape(from.char) {
			continue
		}
		body := escapeBody{text, from.end, layers - 1}
		switch from.char {
		case '%':
			body.percent(rs, from)
		case '\\':
			body.backslash(rs, from)
		case '&':
			body.entity(rs, from)
		}
	}
}

func opensEscape(r rune) bool { return r == '%' || r == '\\' || r == '&' }

// escapeBody reads what follows an escape's first character. That may be escaped in turn.
type escapeBody struct {
	text   string
	at     int
	layers int32
}

func (b *escapeBody) skipNodeBreak() {
	if strings.HasPrefix(b.text[b.at:], nodeBreak) {
		b.at += len(nodeBreak)
	}
}

// peek returns the next character, fully unescaped, and where it ends; -1 at the end of the text.
func (b *escapeBody) peek() (rune, int) {
	b.skipNodeBreak()
	if b.at == len(b.text) {
		return -1, b.at
	}
	if char := rune(b.text[b.at]); b.layers == 0 || !opensEscape(char) {
		return char, b.at + 1
	}
	var rs readings
	rs.read(b.text, b.at, b.layers)
	return rs.list[rs.count-1].char, rs.list[rs.count-1].end
}

// take consumes the next character if it is one of these.
func (b *escapeBody) take(chars string) bool {
	char, end := b.peek()
	if !strings.ContainsRune(chars, char) {
		return false
	}
	b.at = end
	return true
}

// number consumes up to limit digits and returns how many there were.
func (b *escapeBody) number(base rune, limit int) (value rune, digits int) {
	for ; digits < limit && value <= utf8.MaxRune; digits++ {
		char, end := b.peek()
		digit := rune(strings.IndexRune("0123456789abcdef"[:base], fold(char)))
		if digit < 0 {
			break
		}
		value, b.at = value*base+digit, end
	}
	return value, digits
}

// following reads the next part of a character that takes several escapes: the opener, repeated
// if it is a backslash, then the prefix if any, then hex digits worth at least low.
func (b *escapeBody) following(opener rune, prefix string, digits int, low rune) (rune, bool) {
	b.skipNodeBreak()
	var rs readings
	for start, repeats := b.at, 0; repeats < 1<<maxEscapeLayers; repeats++ {
		rs.read(b.text, start, b.layers)
		before := start
		for _, r := range rs.all() {
			if r.char != opener {
				continue
			}
			rest := escapeBody{b.text, r.end, b.layers}
			if prefix == "" || rest.take(prefix) {
				if value, n := rest.number(16, digits); n == digits && value >= low {
					*b = rest
					return value, true
				}
			}
			start = rest.afterNodeBreak(r.end)
		}
		if opener != '\\' || start == before {
			break
		}
	}
	return 0, false
}

func (b escapeBody) afterNodeBreak(at int) int {
	b.at = at
	b.skipNodeBreak()
	return b.at
}

func (b *escapeBody) percent(rs *readings, from reading) {
	if b.take("u") {
		b.utf16(rs, from)
		return
	}
	first, digits := b.number(16, 2)
	if digits != 2 {
		return
	}
	// Alone, a high byte is Latin-1, as JavaScript's escape writes it.
	rs.add(first, b.at, from)
	encoded := append(make([]byte, 0, utf8.UTFMax), byte(first))
	for !utf8.FullRune(encoded) {
		next, ok := b.following('%', "", 2, utf8.RuneSelf)
		if !ok {
			return
		}
		encoded = append(encoded, byte(next))
	}
	if char, size := utf8.DecodeRune(encoded); size > 1 {
		rs.add(char, b.at, from)
	}
}

// backslash leaves out \" \/ and \\, since the scanner passes over any backslash.
func (b *escapeBody) backslash(rs *readings, from reading) {
	char, end := b.peek()
	b.at = end
	switch control := strings.IndexRune("btnvfr", char); {
	case control >= 0:
		rs.add('\b'+rune(control), end, from)
	case char == 'u' || char == 'U':
		b.utf16(rs, from)
	case char == 'x':
		if value, digits := b.number(16, 2); digits == 2 {
			rs.add(value, b.at, from)
		}
	}
}

func (b *escapeBody) utf16(rs *readings, from reading) {
	char, digits := b.number(16, 4)
	if digits != 4 {
		return
	}
	if utf16.IsSurrogate(char) {
		low, _ := b.following(from.char, "uU", 4, 0xdc00)
		char = utf16.DecodeRune(char, low)
	}
	rs.add(char, b.at, from)
}

func (b *escapeBody) entity(rs *readings, from reading) {
	if b.take("#") {
		base := rune(10)
		if b.take("xX") {
			base = 16
		}
		if char, digits := b.number(base, maxEntityLength); digits > 0 {
			if end := b.at; !b.take(";") {
				b.at = end
			}
			rs.add(char, b.at, from)
		}
		return
	}
	name := append(make([]byte, 0, maxEntityLength+2), '&')
	char, end := b.peek()
	for ; isAlnum(char) && len(name) <= maxEntityLength; char, end = b.peek() {
		name, b.at = append(name, byte(char)), end
	}
	if char != ';' {
		return
	}
	decoded := html.UnescapeString(string(append(name, ';')))
	if char, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
		rs.add(char, end, from)
	}
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }
func isLower(r rune) bool { return r >= 'a' && r <= 'z' }
func isUpper(r rune) bool { return r >= 'A' && r <= 'Z' }
func isAlnum(r rune) bool { return isDigit(r) || isLower(r) || isUpper(r) }
func isHex(r rune) bool   { return isDigit(r) || r >= 'a' && r <= 'f' || r >= 'A' && r <= 'F' }
