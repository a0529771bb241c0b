package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

// maxMessageBytes bounds one console message in a reply.
const maxMessageBytes = 1000

type consoleArgs struct {
	inSession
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
	for _, m := range all.Entries {
		switch {
		case !window.holds(m.ID) || severity(m.Level) < severity(in.Level):
		case !s.Screen().MayShow(m.From):
			out.Withheld++
		default:
			out.Messages = append(out.Messages, consoleMessage{
				id: m.ID, Level: m.Level, Text: clip.Bytes(scrub.text(m.Text), maxMessageBytes),
				URL: clip.Bytes(scrub.text(m.URL), maxURLBytes), Line: m.Line, Column: m.Column, Count: m.Count, TabID: m.TabID,
			})
		}
	}
	out.Messages, out.gaps = newest(out.Messages, func(m consoleMessage) int { return m.id }, window, all.Version, all.Dropped)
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

type consoleResult struct {
	Messages []consoleMessage `json:"messages"`
	Withheld int              `json:"withheld,omitempty"`
	gaps
}

func (r consoleResult) Render(w *Writer) {
	r.around(w, "messages", len(r.Messages), func() {
		for _, m := range r.Messages {
			w.Line("%s: %s%s%s", w.word(m.Level), w.clip(m.Text, 2*maxMessageBytes), m.suffix(w), tabLabel(w, m.TabID))
		}
		if r.Withheld > 0 {
			w.Line("… %d withheld: their frames or workers may not be read", r.Withheld)
		}
	})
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
