package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// removedShown is how many removed lines a diff quotes. Of more, it quotes two and counts the rest.
const removedShown = 5

// left is what a document's snapshot left out.
type left struct {
	inject.Remainder
	doc *page.Document
}

// snapshotBuilder joins the lines of a page and of its frames.
type snapshotBuilder struct {
	title    string
	lines    []string
	controls []protocol.Control
	removed  []string
	selected []string
	motion   []string
	rest     []left
	used     inject.Cost
	cut      bool
}

// add writes the document's lines, and in their places those of its frames, which share what the
// document leaves of the budget.
func (s *snapshotBuilder) add(ctx context.Context, doc *page.Document, v inject.View, indent int) error {
	d, err := page.CallEarly(ctx, doc, inject.Snapshot(v))
	if v.Unsearched = false; err == nil && d.SearchDue {
		if err = doc.Prepare(ctx); err == nil {
			d, err = page.CallEarly(ctx, doc, inject.Snapshot(v))
		}
	}
	if err != nil {
		return err
	}
	doc.Shown = doc.Shown || v.Scope == inject.Subject{} && v.Cursor == 0
	if indent == 0 {
		s.title = d.Title
	}
	own, frames := inject.Cost{Chars: d.Chars}, 0
	for _, line := range d.Lines {
		own.Bytes += cut.Len(line.Text) + indent + line.Indent + 1
		own.Controls += len(line.Controls)
		if line.Frame != "" {
			frames++
		}
	}
	before := s.used
	s.used = inject.Cost{Bytes: before.Bytes + own.Bytes, Chars: before.Chars + own.Chars, Controls: before.Controls + own.Controls}
	s.removed, s.cut = append(s.removed, d.Removed...), s.cut || d.Cut
	if s.motion = append(s.motion, d.Motion...); d.Selected != "" {
		s.selected = append(s.selected, d.Selected)
	}

	for _, line := range d.Lines {
		if !v.Diff || line.Mark != "" {
			s.write(line.Mark, indent+line.Indent, line.Text)
			s.controls = append(s.controls, line.Controls...)
		}
		if line.Frame == "" {
			continue
		}
		inner := v
		inner.Scope, inner.Cursor = inject.Subject{}, 0
		inner.Budget = inject.Cost{
			Bytes:    max((v.Budget.Bytes-(s.used.Bytes-before.Bytes))/frames, leastFrameBytes),
			Chars:    max((v.Budget.Chars-(s.used.Chars-before.Chars))/frames, min(v.Budget.Chars, leastFrameBytes)),
			Controls: max((v.Budget.Controls-(s.used.Controls-before.Controls))/frames, 1),
		}
		frames--
		if err := s.addFrame(ctx, doc.Frame.Tab(), line.Frame, inner, indent+line.Indent+1); err != nil {
			return err
		}
	}
	if doc.RootsUnread {
		s.write("", indent, "(some may be missing: the page "+locate.RootsUnread+")")
	}
	if d.Left != nil {
		s.rest = append(s.rest, left{*d.Left, doc})
		if indent > 0 {
			s.write("", indent, "…")
		}
	}
	return nil
}

func (s *snapshotBuilder) addFrame(ctx context.Context, tab *page.Tab, name string, v inject.View, indent int) error {
	own, cancel := locate.WithFrameWait(ctx)
	defer cancel()
	frame, err := tab.Frame(name)
	var doc *page.Document
	if err == nil {
		doc, err = frame.Prepared(own)
	}
	if err == nil {
		err = s.add(own, doc, v, indent)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case v.Diff && fault.HasCode(err, fault.PageUnresponsive) && !frame.ShowsNothing():
		s.write("~", indent-1, "frame "+name+": (not shown: it does not answer)")
	case err == nil || v.Diff:
	case frame != nil && frame.Unreadable() != nil:
		s.write("", indent, "("+frame.Summary()+")")
	default:
		s.write("", indent, "(not shown: it is loading or does not answer)")
	}
	return nil
}

func (s *snapshotBuilder) write(mark string, indent int, text string) {
	if mark != "" {
		mark += " "
	}
	s.lines = append(s.lines, mark+strings.Repeat(" ", indent)+text)
}

func (s *snapshotBuilder) leftOut() string {
	total := inject.Remainder{Exact: true}
	for _, part := range s.rest {
		total.Lines += part.Lines
		total.Controls += part.Controls
		total.Exact = total.Exact && part.Exact
	}
	switch {
	case total.Exact:
		return fmt.Sprintf("%d more lines, %d controls", total.Lines, total.Controls)
	case total.Controls > 0:
		return fmt.Sprintf("more lines, about %d controls", total.Controls)
	}
	return "more lines"
}

// finishDiff sorts the marked lines into a Diff, adds the removed ones, and tells whether it cut any.
func (s *snapshotBuilder) finishDiff(baseline string, bytes int) (*protocol.Diff, bool) {
	diff := &protocol.Diff{BaselineID: baseline, Added: []string{}, Changed: []string{}, Removed: append([]string{}, s.removed...)}
	if len(s.lines)+len(s.removed) > 0 {
		s.motion = nil
	}
	for _, note := range slices.Concat(s.selected, s.motion) {
		s.write("~", 0, "("+note+")")
	}
	partial := false
	for i, line := range s.lines {
		if bytes -= cut.Len(line) + 1; bytes < 0 && i > 0 {
			s.lines, partial = append(s.lines[:i], fmt.Sprintf("… %d more changed lines; take a snapshot", len(s.lines)-i)), true
			break
		}
		if text, isNew := strings.CutPrefix(line, "+ "); isNew {
			diff.Added = append(diff.Added, text)
		} else {
			diff.Changed = append(diff.Changed, strings.TrimPrefix(line, "~ "))
		}
	}
	if s.cut && !partial {
		s.lines, partial = append(s.lines, "… more of the page changed; take a snapshot"), true
	}
	for i, line := range s.removed {
		if bytes -= cut.Len(line) + 3; bytes < 0 || i >= 2 && len(s.removed) > removedShown {
			s.write("-", 0, fmt.Sprintf("… %d more lines", len(s.removed)-i))
			break
		}
		s.write("-", 0, line)
	}
	return diff, partial
}
