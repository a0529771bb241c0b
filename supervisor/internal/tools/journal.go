package tools

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxDebugBytes bounds the content of a debugging tool's reply, and leaves room for its events.
const maxDebugBytes = 6500

// scrubber clears a page's debugging text of credentials, cookies and whatever looks like a token.
type scrubber struct {
	vault   *credential.Vault
	cookies []redact.Cookie
}

// scrubberFor must be called after the text was got, so that it knows the cookies that are in it.
func scrubberFor(ctx context.Context, s *session.Session) (scrubber, error) {
	cookies, err := s.Screen().Cookies(ctx)
	return scrubber{s.Vault(), cookies}, err
}

func (c scrubber) text(text string) string { return redact.Scrub(c.vault.Redact(text), c.cookies) }

// json also takes text that is not JSON.
func (c scrubber) json(raw []byte) []byte {
	return redact.ScrubJSON(c.vault.RedactJSON(raw), c.cookies)
}

// cost is the most that v adds to a reply in either form: text escapes brackets and indents lines.
func cost(v any) int {
	raw, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true)) // It is plain data.
	return len(raw) + strings.Count(string(raw), "[") + strings.Count(string(raw), `\n`) + 1
}

// window is the part of a journal that a cursor names: "c7" is what is new since version 7, and
// "c7-40" is that part of it which came before entry 40.
type window struct{ after, before int }

func errCursor() error {
	return fault.Errorf(fault.InvalidArgument, "cursor is not one that this tool gave in this session.").
		WithHint("Leave it out to start afresh.")
}

// natural reads a whole number after a prefix.
func natural(text, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(text, prefix)
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), ok && err == nil
}

func parseWindow(cursor string) (window, error) {
	if cursor == "" {
		return window{}, nil
	}
	from, to, bounded := strings.Cut(cursor, "-")
	after, ok := natural(from, "c")
	before, valid := natural(to, "")
	if !ok || bounded && (!valid || before == 0) {
		return window{}, errCursor()
	}
	return window{after, before}, nil
}

func (w window) holds(id int) bool { return w.before == 0 || id < w.before }

// readJournal returns a worker's entries since a cursor, and what to scrub them with.
func readJournal[T any](
	ctx context.Context, s *session.Session, op protocol.Op[protocol.JournalArgs, protocol.Listing[T]], cursor string,
) (all protocol.Listing[T], w window, scrub scrubber, err error) {
	if w, err = parseWindow(cursor); err != nil {
		return all, w, scrub, err
	}
	if all, err = session.Ask(ctx, s, op, protocol.JournalArgs{After: w.after}); err != nil {
		return all, w, scrub, err
	}
	if w.after > all.Version {
		return all, w, scrub, errCursor()
	}
	scrub, err = scrubberFor(ctx, s)
	return all, w, scrub, err
}

// gaps says what a listing leaves out, and how to go on.
type gaps struct {
	// Cursor asks for what is new after this reply. A page of earlier entries has none.
	Cursor        string `json:"cursor,omitempty"`
	Truncated     bool   `json:"truncated"`
	Earlier       int    `json:"earlier,omitempty"`
	EarlierCursor string `json:"earlier_cursor,omitempty"`
	Dropped       int    `json:"dropped,omitempty"`

	onlyNew bool
}

// newest returns as many of the last rows as fit in a reply.
func newest[R any](rows []R, id func(R) int, w window, version, dropped int) ([]R, gaps) {
	g := gaps{Dropped: dropped, onlyNew: w.after > 0}
	if w.before == 0 {
		g.Cursor = fmt.Sprintf("c%d", version)
	}
	first := len(rows)
	for size := 0; first > 0; first-- {
		if size += cost(rows[first-1]); size > maxDebugBytes && first < len(rows) {
			break
		}
	}
	if first > 0 {
		g.Truncated, g.Earlier, g.EarlierCursor = true, first, fmt.Sprintf("c%d-%d", w.after, id(rows[first]))
	}
	return rows[first:], g
}

// around writes a listing of n things between the lines that say what it lacks.
func (g gaps) around(w *Writer, things string, n int, rows func()) {
	if g.Dropped > 0 {
		w.Line("… %d dropped: the buffer was full", g.Dropped)
	}
	if g.Earlier > 0 {
		w.Line("… %d earlier (cursor %q)", g.Earlier, g.EarlierCursor)
	}
	if n == 0 && g.onlyNew {
		w.Line("no new %s", things)
	} else if n == 0 {
		w.Line("no %s", things)
	}
	rows()
	if g.Cursor != "" {
		w.Line("for newer: cursor %q", g.Cursor)
	}
}

// tabLabel names a row's tab, unless that is the first.
func tabLabel(w *Writer, id string) string {
	if id == "" || id == "t1" {
		return ""
	}
	return " (tab " + w.word(id) + ")"
}
