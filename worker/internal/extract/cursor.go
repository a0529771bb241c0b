package extract

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// defaultBytes leaves room in an 8 KiB reply for the lines around the content.
	defaultBytes = 7000
	// A caller who gives max_items has chosen a bigger reply.
	raisedBytes = 128 << 10
	cursorsKept = 20
	// secretReach is how far past a cut a secret that straddles it is looked for.
	secretReach = 16 << 10
)

// cursor leads to the rest of an extraction, as the page was when that began.
type cursor struct {
	name string
	rest content
}

func (e *Extractor) resume(tab *page.Tab, name string) (content, error) {
	at := slices.IndexFunc(e.cursors, func(c cursor) bool { return c.name == name })
	if at < 0 {
		return content{}, fault.Errorf(fault.InvalidArgument, "cursor %.20q is not from a recent tab_extract of this session.", name).
			WithHint("Extract again without it.")
	}
	rest := e.cursors[at].rest
	if !rest.doc.IsCurrent() || rest.doc.Frame.Tab() != tab {
		return content{}, fault.Errorf(fault.StaleSnapshot, "The cursor belongs to a page that is no longer shown.").
			WithHint("Extract again without it.")
	}
	return rest, nil
}

// next returns as much as fits one reply, with a cursor to the rest.
func (e *Extractor) next(ctx context.Context, rest content, maxItems *int) (protocol.Extract, error) {
	most, room := protocol.MaxExtractItems, defaultBytes
	if maxItems != nil {
		most, room = *maxItems, raisedBytes
	}
	out := rest.Extract
	switch out.Kind {
	case "links":
		n := fitting(out.Links, most, room, func(l protocol.Link) int { return weight(l.Text) + weight(l.URL) + len(`{"text":"","url":""},`) })
		out.Links, rest.Links, out.Left = out.Links[:n], out.Links[n:], len(out.Links)-n
	case "table":
		n := fitting(out.Rows, most, room, rowWeight)
		out.Rows, rest.Rows, out.Left = out.Rows[:n], out.Rows[n:], len(out.Rows)-n
		if n == 1 && rowWeight(out.Rows[0]) > room {
			out.Rows, out.Truncated = [][]string{narrowed(out.Rows[0], room)}, true
		}
	default:
		end, err := e.textEnd(ctx, out.Text, most, room)
		if err != nil {
			return protocol.Extract{}, err
		}
		rest.Text = out.Text[end:]
		if out.Left = utf8.RuneCountInString(rest.Text); out.Left > 0 {
			out.Text = out.Text[:end] + "…"
		}
	}
	out.LimitReached = rest.cut
	out.Truncated = out.Truncated || out.Left > 0 || rest.cut
	if out.Left > 0 {
		// It cannot be guessed, because the supervisor may withhold this reply.
		out.Cursor = "x" + strings.ToLower(rand.Text()[:6])
		e.cursors = append(slices.Delete(e.cursors, 0, max(0, len(e.cursors)+1-cursorsKept)), cursor{out.Cursor, rest})
	}
	return out, nil
}

// fitting counts the first items that fit. One always does, so that a cursor moves on.
func fitting[T any](items []T, most, room int, weigh func(T) int) int {
	for i, item := range items {
		if room -= weigh(item); i == most || room < 0 && i > 0 {
			return i
		}
	}
	return len(items)
}

// runeWeight is the most bytes that a character takes in a reply, escaped or indented.
func runeWeight(r rune) int {
	if strings.ContainsRune("\n\t\"\\|[［…", r) {
		return utf8.RuneLen(r) + 2
	}
	return utf8.RuneLen(r)
}

func weight(text string) (total int) {
	for _, r := range cut.Runes(text) {
		total += runeWeight(r)
	}
	return total
}

func rowWeight(row []string) int {
	total := len("[],")
	for _, cell := range row {
		total += weight(cell) + len(`"",`)
	}
	return total
}

// narrowed shortens the cells of a row that alone is too much for a reply.
func narrowed(row []string, room int) []string {
	row = slices.Clone(row)
	for i, cell := range row {
		if end := wordEnd(cell, 1, room/len(row)-len(`"…",`)); end < len(cell) {
			row[i] = cut.At(cell, len(strings.TrimRightFunc(cell[:end], unicode.IsSpace)))
		}
	}
	return row
}

// wordEnd returns where to cut a text to at most so many lines and so much weight: after white
// space, unless there is none in the second half.
func wordEnd(text string, lines, room int) int {
	afterSpace, afterLine := 0, 0
	for i, r := range cut.Runes(text) {
		if room -= runeWeight(r); room < 0 {
			switch {
			case afterLine > i-i/8:
				return afterLine
			case afterSpace > i/2:
				return afterSpace
			}
			return i
		}
		if unicode.IsSpace(r) {
			afterSpace = i + utf8.RuneLen(r)
		}
		if r == '\n' {
			if afterLine, lines = i+1, lines-1; lines == 0 {
				return afterLine
			}
		}
	}
	return len(text)
}

// textEnd is wordEnd, but never inside a secret, whose second half would pass unrecognised.
func (e *Extractor) textEnd(ctx context.Context, text string, lines, room int) (int, error) {
	end := wordEnd(text, lines, room)
	if end == len(text) {
		return end, nil
	}
	secrets, err := e.secretsIn(ctx, strings.ToValidUTF8(text[:min(len(text), end+secretReach)], "?"))
	for _, secret := range secrets {
		if secret[0] < end && end < secret[1] {
			if secret[0] == 0 {
				return secret[1], nil
			}
			return secret[0], nil
		}
	}
	return end, err
}
