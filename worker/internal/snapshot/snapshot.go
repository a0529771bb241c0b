package snapshot

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// The default budget. Its bytes leave room in an 8 KiB reply for the header, and for events.
const (
	defaultControls = 200
	defaultChars    = 6000
	defaultBytes    = 7400
	eventBytes      = 1500
	// A caller who raises a limit has chosen a bigger reply.
	maxBytes = 512 << 10
)

// A frame gets at least this much, so that it is never shown as empty.
const leastFrameBytes = 200

func viewOf(args protocol.SnapshotArgs) inject.View {
	v := inject.View{ViewportOnly: args.ViewportOnly, Urls: args.URLs, IncludeHidden: args.IncludeHidden}
	v.Budget = inject.Cost{Bytes: defaultBytes, Chars: defaultChars, Controls: defaultControls}
	if args.MaxElements != nil {
		v.Budget.Controls = *args.MaxElements
	}
	if args.TextLimit != nil {
		v.Budget.Chars = *args.TextLimit
	}
	if v.Budget.Controls > defaultControls || v.Budget.Chars > defaultChars {
		v.Budget.Bytes = maxBytes
	}
	v.ControlsGoOn = v.Budget.Chars < defaultChars || v.Budget.Controls > defaultControls && args.TextLimit == nil
	return v
}

// Snapshot serves tab_snapshot.
func (o *Observer) Snapshot(ctx context.Context, args protocol.SnapshotArgs) (protocol.Snapshot, error) {
	return page.Read(ctx, o.browser, func(ctx context.Context, tab *page.Tab) (protocol.Snapshot, error) {
		v := viewOf(args)
		if args.Cursor != "" {
			return o.resume(ctx, tab, args, v)
		}
		frame, scope, err := locate.Scope(ctx, tab, args.FrameID, protocol.Element{Ref: args.Ref, Selector: args.Selector})
		if err != nil {
			return protocol.Snapshot{}, err
		}
		v.Scope, v.Diff, v.Reveal = scope.ID, args.Mode == "diff", true
		return o.take(ctx, frame, v)
	})
}

// Options says how to show the page after an action.
type Options struct {
	Whole    bool // a snapshot, not what changed
	Scrolled bool // what came into view is news
	Focus    bool // where the focus went is news
	Reserved int  // bytes that the reply needs for other things
}

// Look shows the active tab after an action: what changed, or all of it if it is a new page.
func (o *Observer) Look(ctx context.Context, how Options) (protocol.Snapshot, error) {
	return page.Read(ctx, o.browser, func(ctx context.Context, tab *page.Tab) (protocol.Snapshot, error) {
		v := viewOf(protocol.SnapshotArgs{})
		if o.browser.HasEvents() || len(tab.AlertsSince(time.Time{})) > 0 {
			v.Budget.Bytes -= eventBytes
		}
		v.Budget.Bytes = max(v.Budget.Bytes-how.Reserved, defaultBytes/4)
		last, now := o.latest[tab].url, tab.Main().URL()
		v.Diff = !how.Whole && routeOf(last) == routeOf(now) && o.latest[tab].id == strconv.Itoa(o.lastSnapshot)
		v.Reveal, v.Focus = how.Scrolled || last != now, how.Focus
		if doc, err := tab.Main().Document(ctx); err == nil && doc.Shown && last != now {
			o.browser.Report(protocol.Event{Kind: protocol.EventNavigation, URL: now})
		}
		return o.take(ctx, tab.Main(), v)
	})
}

// routeOf is the part of an address whose change makes a page a new one, even within one document.
func routeOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	route, _, _ := strings.Cut(u.Fragment, "?")
	if !strings.Contains(route, "/") {
		route = ""
	}
	return u.Host + u.Path + "#" + route
}

func (o *Observer) take(ctx context.Context, frame *page.Frame, v inject.View) (protocol.Snapshot, error) {
	doc, err := frame.Document(ctx)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	v.Diff = v.Diff && doc.Shown
	var s snapshotBuilder
	unsearched := v
	unsearched.Unsearched = true
	if err := doc.PrepareAndRead(ctx, func() error {
		s = snapshotBuilder{}
		return s.add(ctx, doc, unsearched, 0)
	}); err != nil {
		return protocol.Snapshot{}, err
	}
	frame.Tab().ReportAlerts(ctx, v.Scope == inject.Subject{})
	return o.finish(frame, &s, v), nil
}

func (o *Observer) finish(frame *page.Frame, s *snapshotBuilder, v inject.View) protocol.Snapshot {
	tab := frame.Tab()
	if frame == tab.Main() && v.Cursor == 0 {
		tab.NoteTitle(s.title)
	}
	tab.NoteShown()
	o.lastSnapshot++
	snapshot := protocol.Snapshot{
		ID: strconv.Itoa(o.lastSnapshot), TabID: tab.ID(), URL: frame.URL(), Title: s.title,
		Elements: append([]protocol.Control{}, s.controls...), Frames: tab.ListFrames(), Tabs: o.browser.ListTabs(),
	}
	switch {
	case v.Diff:
		snapshot.Diff, snapshot.Truncated = s.finishDiff(o.latest[tab].id, v.Budget.Bytes)
	case len(s.rest) > 0:
		snapshot.Truncated, snapshot.Cursor = true, o.keep(cursor{s.rest, v})
		s.lines = append(s.lines, fmt.Sprintf("… %s (cursor %q)", s.leftOut(), snapshot.Cursor))
	case len(s.lines) == 0:
		s.lines = []string{"(nothing visible)"}
	}
	snapshot.Text = strings.Join(s.lines, "\n")

	open := o.browser.Tabs()
	maps.DeleteFunc(o.latest, func(t *page.Tab, _ look) bool { return !slices.Contains(open, t) })
	o.latest[tab] = look{snapshot.ID, tab.Main().URL()}
	return snapshot
}
