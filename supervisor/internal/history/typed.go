package history

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	typedMark = "«typed»"
	// pieceLength is how many letters in a row a text must share with a value to be its echo.
	pieceLength = 8
	// minInnerLength is the length from which a shorter value is also found inside a word.
	minInnerLength = 4
	// maxPieces bounds what is remembered. Beyond it, every text is taken for an echo.
	maxPieces = 250_000
)

// typedValues finds the echoes of what was typed. A page changes a value's case, accents and punctuation, cuts it
// short and makes slugs of it, so only letters and digits are compared. It keeps hashes, and no text.
type typedValues struct {
	seed maphash.Seed
	// pieces are the short values, and every stretch of pieceLength of the others. words are the values' words.
	pieces, words map[uint64]struct{}
}

// word is a range of a text, and the range of its letters.
type word struct{ start, end, first, last int }

// split returns a text's words and all their letters, folded. A symbol, or a letter of a script without spaces, is a word.
func split(text string) (words []word, letters []rune) {
	joins := false
	for at, r := range text {
		end := at + len(string(r))
		standsAlone := r > unicode.MaxASCII && unicode.In(r, unicode.Symbol, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		switch {
		case r == unicode.ReplacementChar:
			joins = false
		case unicode.IsMark(r) && len(words) > 0 && words[len(words)-1].end == at:
			words[len(words)-1].end = end
		case standsAlone || unicode.IsLetter(r) || unicode.IsNumber(r):
			if standsAlone || !joins {
				words = append(words, word{start: at, first: len(letters)})
			}
			letters, joins = appendFolded(letters, r), !standsAlone
			words[len(words)-1].end, words[len(words)-1].last = end, len(letters)
		default:
			joins = false
		}
	}
	return words, letters
}

func appendFolded(letters []rune, r rune) []rune {
	switch {
	case r <= unicode.MaxASCII:
		return append(letters, unicode.ToLower(r))
	case r == 'ß':
		return append(letters, 's', 's')
	}
	for _, part := range norm.NFKD.String(string(r)) {
		if !unicode.IsMark(part) {
			letters = append(letters, unicode.ToLower(unicode.ToUpper(part)))
		}
	}
	return letters
}

func (t *typedValues) hash(letters []rune) uint64 { return maphash.String(t.seed, string(letters)) }

func (t *typedValues) has(set map[uint64]struct{}, letters []rune) bool {
	_, found := set[t.hash(letters)]
	return found
}

func (t *typedValues) isFull() bool { return len(t.pieces)+len(t.words) >= maxPieces }

func (t *typedValues) add(value string) {
	if t.pieces == nil {
		t.seed, t.pieces, t.words = maphash.MakeSeed(), map[uint64]struct{}{}, map[uint64]struct{}{}
	}
	words, letters := split(value)
	for at := 0; at <= max(0, len(letters)-pieceLength) && !t.isFull(); at++ {
		t.pieces[t.hash(letters[at:min(at+pieceLength, len(letters))])] = struct{}{}
	}
	for _, w := range words {
		if t.isFull() {
			return
		}
		own := letters[w.first:w.last]
		t.words[t.hash(own)] = struct{}{}
		if !slices.ContainsFunc(own, unicode.IsDigit) || len(own) < minInnerLength {
			continue
		}
		// A code or a number gives itself away alone, and a card is shown by its last four.
		t.pieces[t.hash(own[:min(len(own), pieceLength)])] = struct{}{}
		t.words[t.hash(own[len(own)-minInnerLength:])] = struct{}{}
	}
}

// hidePhrases hides the words that are a value, or part of a long stretch of one. It is for a control's name, which
// would be lost if a typed sentence hid each of its words.
func (t *typedValues) hidePhrases(text string) string { return t.hide(text, false) }

// hideWords also hides each word that a value has.
func (t *typedValues) hideWords(text string) string { return t.hide(text, true) }

func (t *typedValues) hide(text string, singleWords bool) string {
	if t.pieces == nil || text == "" {
		return text
	}
	if t.isFull() {
		return typedMark
	}
	words, letters := split(text)
	isBound, isEcho := make([]bool, len(letters)+1), make([]bool, len(letters))
	for _, w := range words {
		isBound[w.first], isBound[w.last] = true, true
	}
	for from := range letters {
		for to := from + 1; to <= min(from+pieceLength, len(letters)); to++ {
			isWhole := isBound[from] && isBound[to]
			isInner := to-from >= minInnerLength && !slices.Contains(isBound[from+1:to], true)
			if (isWhole || isInner || to-from == pieceLength) && t.has(t.pieces, letters[from:to]) {
				copy(isEcho[from:to], slices.Repeat([]bool{true}, to-from))
			}
		}
	}
	var out strings.Builder
	done, inMark := 0, false
	for _, w := range words {
		hides := slices.Contains(isEcho[w.first:w.last], true) || singleWords && t.has(t.words, letters[w.first:w.last])
		if hides && !inMark {
			out.WriteString(text[done:w.start] + typedMark)
		}
		if inMark = hides; hides {
			done = w.end
		}
	}
	return out.String() + text[done:]
}
