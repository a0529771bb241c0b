package snapshot

import (
	"context"
	"strconv"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// cursorsKept is how many of a session's latest snapshot cursors still work.
const cursorsKept = 50

// cursor leads to what a snapshot left out: the rest of each document, one after another.
type cursor struct {
	rest []left
	view inject.View
}

func (o *Observer) keep(c cursor) string {
	o.lastCursor++
	delete(o.cursors, "c"+strconv.Itoa(o.lastCursor-cursorsKept))
	name := "c" + strconv.Itoa(o.lastCursor)
	o.cursors[name] = c
	return name
}

func (o *Observer) resume(ctx context.Context, tab *page.Tab, args protocol.SnapshotArgs, v inject.View) (protocol.Snapshot, error) {
	c, ok := o.cursors[args.Cursor]
	if !ok {
		return protocol.Snapshot{}, fault.Errorf(fault.InvalidArgument,
			"cursor %.20q is not from a recent snapshot of this session.", args.Cursor).
			WithHint("Take a new snapshot.")
	}
	first := c.rest[0]
	if !first.doc.IsCurrent() || first.doc.Frame.Tab() != tab {
		return protocol.Snapshot{}, fault.Errorf(fault.StaleSnapshot, "The cursor belongs to a page that is no longer shown.").
			WithHint("Take a new snapshot.")
	}
	if args.MaxElements == nil && args.TextLimit == nil {
		v.Budget = c.view.Budget
	}
	// Reading in order leaves no holes.
	v.Cursor, v.Urls, v.ControlsGoOn, v.ViewportOnly = first.Cursor, c.view.Urls, false, false
	v.IncludeHidden = c.view.IncludeHidden
	if _, err := first.doc.Frame.Prepared(ctx); err != nil {
		return protocol.Snapshot{}, err
	}
	var s snapshotBuilder
	indent := 0
	if first.doc.Frame != tab.Main() {
		s.write("", 0, "frame "+first.doc.Frame.Name()+":")
		indent = 1
	}
	if err := s.add(ctx, first.doc, v, indent); err != nil {
		return protocol.Snapshot{}, err
	}
	s.rest = append(s.rest, c.rest[1:]...)
	return o.finish(tab.Main(), &s, v), nil
}
