package page

import (
	"sort"

	"github.com/tabrein/tabrein/internal/fault"
)

// refTable knows which document gave out each ref.
type refTable struct {
	next  int
	spans []refSpan
}

// refSpan gives the refs from the previous span's end up to, but not including, end.
type refSpan struct {
	end int
	doc *Document
}

// maxRefSpans bounds the table. Older refs are stale, as they nearly all would be anyway.
const maxRefSpans = 20_000

func (d *Document) gaveRefsUpTo(next int) {
	b := d.Frame.tab.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	table := &b.refs
	if next <= table.next {
		return
	}
	table.next, d.lastRef = next, next-1
	if last := len(table.spans) - 1; last >= 0 && table.spans[last].doc == d {
		table.spans[last].end = next
		return
	}
	table.spans = append(table.spans, refSpan{next, d})
	if len(table.spans) > maxRefSpans {
		table.spans = append([]refSpan{{end: table.spans[maxRefSpans/2-1].end}}, table.spans[maxRefSpans/2:]...)
	}
}

// DocumentOf returns the document in which the ref was given, if the tab still shows it.
func (t *Tab) DocumentOf(ref int) (*Document, error) {
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	spans := b.refs.spans
	at := sort.Search(len(spans), func(i int) bool { return spans[i].end > ref })
	if ref < 1 || at == len(spans) {
		return nil, fault.Errorf(fault.NotFound, "No reply of this session has shown a ref %d.", ref).
			WithHint("Use a ref from the latest snapshot, or name the control by target.")
	}
	doc := spans[at].doc
	switch {
	case doc == nil || doc.Frame.doc != doc:
		return nil, fault.Errorf(fault.StaleReference, "Ref %d was on a page that has since been left or reloaded.", ref).
			WithHint("Use a ref from the latest reply, or name the control by target.")
	case doc.Frame.tab != t:
		return nil, fault.Errorf(fault.StaleReference, "Ref %d is in tab %s, and tab %s is active.", ref, doc.Frame.tab.id, t.id).
			WithHint("Switch to it with tab_tabs.")
	}
	if err := doc.Frame.unreadable(); err != nil {
		return nil, err
	}
	return doc, nil
}
