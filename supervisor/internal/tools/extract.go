package tools

import (
	"context"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/session"
)

type extractArgs struct {
	onPage
	protocol.ExtractArgs
}

// Extract is tab_extract.
var Extract = Define(Spec{
	Name: "tab_extract", Effect: Reads,
	Summary:    "Read visible content as text, Markdown, links or table rows.",
	See:        []string{"#extracting"},
	Positional: []string{"kind"},
	Shell: Help{
		Usage: "[text|markdown|links|table] [@REF]", Short: "Read the page as text, Markdown, links or a table",
		Examples: []string{"extract markdown", "extract table --selector '#orders' --json"},
	},
}, func(ctx context.Context, s *session.Session, in extractArgs) (ExtractResult, error) {
	got, err := session.Ask(ctx, s, protocol.OpExtract, in.ExtractArgs)
	r := ExtractResult{
		Kind: got.Kind, RowsLoaded: got.RowsLoaded, RowsTotal: got.RowsTotal, Unread: got.Unread,
		Truncated: got.Truncated, Cursor: got.Cursor, LimitReached: got.LimitReached, left: got.Left,
	}
	switch got.Kind {
	case "links":
		r.Links = append([]protocol.Link{}, got.Links...)
	case "table":
		r.Rows = append([][]string{}, got.Rows...)
	default:
		r.Text = &got.Text
	}
	return r, err
})

// ExtractResult is the reply of tab_extract.
type ExtractResult struct {
	Kind         string          `json:"kind"`
	Text         *string         `json:"text,omitzero"`
	Links        []protocol.Link `json:"links,omitzero"`
	Rows         [][]string      `json:"rows,omitzero"`
	RowsLoaded   int             `json:"rows_loaded,omitzero"`
	RowsTotal    int             `json:"rows_total,omitzero"`
	Unread       []string        `json:"unread_frames,omitempty"`
	Truncated    bool            `json:"truncated"`
	Cursor       string          `json:"cursor,omitempty"`
	LimitReached bool            `json:"limit_reached,omitzero"`

	left int
}

// Render implements Result.
func (r ExtractResult) Render(w *Writer) {
	unit := "characters"
	switch {
	case r.Text != nil:
		text := *r.Text
		if r.left > 0 && strings.HasSuffix(text, "\n…") {
			text = strings.TrimSuffix(text, "…") // our own line follows
		}
		w.Indented(text)
	case r.Links != nil:
		unit = "links"
		for _, link := range r.Links {
			w.pageLine(strings.TrimSpace(w.filter.Page(link.Text + " <" + link.URL + ">")))
		}
	default:
		unit = "rows"
		r.writeRows(w)
	}
	if w.text.Len() == 0 {
		w.Line("(nothing visible)")
	}
	w.frames("frames not read", r.Unread)
	switch {
	case r.Cursor != "":
		w.Line("… %d more %s (cursor %q)", r.left, unit, r.Cursor)
	case r.LimitReached:
		w.Line("… the rest is more than one extraction holds; give a selector")
	}
}

func (r ExtractResult) writeRows(w *Writer) {
	if r.RowsTotal > 0 {
		w.Line("%d of %d rows loaded; scroll for others", r.RowsLoaded, r.RowsTotal)
	} else if r.RowsTotal < 0 {
		w.Line("%d rows loaded; scroll for others", r.RowsLoaded)
	}
	for _, row := range r.Rows {
		var line strings.Builder
		for _, cell := range row {
			line.WriteString("|" + strings.ReplaceAll(w.filter.Page(cell), "|", `\|`))
		}
		w.pageLine(line.String())
	}
}
