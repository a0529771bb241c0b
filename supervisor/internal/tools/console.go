package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/screen"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxMessageBytes bounds one console message in a reply.
const maxMessageBytes = 1000

type consoleArgs struct {
	onPage
	Level  string `json:"level" enum:"debug,info,warning,error" doc:"And above"`
	Cursor string `json:"cursor"`
}

// Console is tab_console.
var Console = Define(Spec{
	Name: "tab_console", Effect: Reads,
	Summary:    "List console messages and uncaught errors.",
	See:        []string{"#debugging"},
	Positional: []string{"level"},
	Shell:      Help{Usage: "[LEVEL]", Examples: []string{"console", "console error"}},
}, func(ctx context.Context, s *session.Session, in consoleArgs) (out consoleResult, err error) {
	all, window, scrub, err := readJournal(ctx, s, protocol.OpConsole, in.Cursor)
	if err != nil {
		return out, err
	}
	var rows []consoleMessage
	for _, m := range all.Entries {
		switch isMark := m.Level == protocol.LevelNavigation; {
		case !window.holds(m.ID) || !isMark && severity(m.Level) < severity(in.Level):
		case isMark:
			if !s.Screen().MayShow(m.From) {
				m.URL = screen.OriginOnly(m.URL)
			}
			// Of the pages that a tab passed through without a word, only the last is marked.
			if n := len(rows); n > 0 && rows[n-1].Level == m.Level && rows[n-1].TabID == m.TabID {
				rows = rows[:n-1]
			}
			rows = append(rows, consoleMessage{id: m.ID, Level: m.Level, URL: clip.Bytes(scrub.text(m.URL), maxURLBytes), TabID: m.TabID})
		case !s.Screen().MayShow(m.From):
			out.Withheld++
		default:
			rows = append(rows, consoleMessage{
				id: m.ID, Level: m.Level, Text: clip.Bytes(scrub.text(m.Text), maxMessageBytes),
				URL: clip.Bytes(scrub.text(m.URL), maxURLBytes), Line: m.Line, Column: m.Column, Count: m.Count, TabID: m.TabID,
			})
		}
	}
	rows, out.gaps = newest(rows, func(m consoleMessage) int { return m.id }, window, all.Version, all.Dropped)
	for _, row := range rows {
		if row.Level == protocol.LevelNavigation {
			out.Navigations = append(out.Navigations, navigationMark{URL: row.URL, Before: len(out.Messages), TabID: row.TabID})
		} else {
			out.Messages = append(out.Messages, row)
		}
	}
	return out, nil
})

func severity(level string) int {
	return slices.Index([]string{protocol.LevelDebug, protocol.LevelInfo, protocol.LevelWarning, protocol.LevelError}, level)
}

type consoleMessage struct {
	id     int
	Level  string `json:"level"`
	Text   string `json:"text"`
	URL    string `json:"url,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Count  int    `json:"count"`
	TabID  string `json:"tab_id,omitempty"`
}

// navigationMark says that a tab got a new page before the message with that index.
type navigationMark struct {
	URL    string `json:"url"`
	Before int    `json:"before"`
	TabID  string `json:"tab_id,omitempty"`
}

type consoleResult struct {
	Messages    []consoleMessage `json:"messages"`
	Navigations []navigationMark `json:"navigations,omitempty"`
	Withheld    int              `json:"withheld,omitempty"`
	gaps
}

func (r consoleResult) Render(w *Writer) {
	r.around(w, "messages", len(r.Messages), func() {
		for i, m := range r.Messages {
			r.marksBefore(w, i)
			w.Line("%s: %s%s%s", w.word(m.Level), w.clip(m.Text, 2*maxMessageBytes), m.suffix(w), tabLabel(w, m.TabID))
		}
		r.marksBefore(w, len(r.Messages))
		if r.Withheld > 0 {
			w.Line("… %d withheld: their frames or workers may not be read", r.Withheld)
		}
	})
}

func (r consoleResult) marksBefore(w *Writer, index int) {
	for _, mark := range r.Navigations {
		if mark.Before == index {
			w.Line("navigated: %s%s", w.address(mark.URL), tabLabel(w, mark.TabID))
		}
	}
}

func (m consoleMessage) suffix(w *Writer) (suffix string) {
	if m.URL != "" {
		suffix = " @ " + w.address(m.URL)
		for _, n := range []int{m.Line, m.Column} {
			if n > 0 {
				suffix += fmt.Sprintf(":%d", n)
			}
		}
	}
	if m.Count > 1 {
		suffix += fmt.Sprintf(" (%d times)", m.Count)
	}
	return suffix
}
