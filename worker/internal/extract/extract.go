// Package extract takes the visible content out of a page: text, Markdown, links, tables and
// fields. It never reads a password or a hidden value, and never changes the page.
package extract

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// maxChars bounds what one extraction reads, over all its frames and replies.
	maxChars = 1_000_000
	// tablesListed is how many tables an error offers.
	tablesListed = 12
)

// Extractor serves one session, and keeps what its cursors lead to.
type Extractor struct {
	browser *page.Browser
	host    protocol.Peer
	cursors []cursor // oldest first
}

// New returns an extractor for the session. It asks host where secrets show.
func New(browser *page.Browser, host protocol.Peer) *Extractor {
	return &Extractor{browser: browser, host: host}
}

// content is what is left to tell of one extraction.
type content struct {
	protocol.Extract
	doc *page.Document
	cut bool // the page has more than maxChars
}

// Extract serves tab_extract.
func (e *Extractor) Extract(ctx context.Context, args protocol.ExtractArgs) (protocol.Extract, error) {
	c, err := page.Read(ctx, e.browser, func(ctx context.Context, tab *page.Tab) (content, error) {
		if args.Cursor != "" {
			return e.resume(tab, args.Cursor)
		}
		return e.read(ctx, tab, args)
	})
	if err != nil {
		return protocol.Extract{}, err
	}
	return e.next(ctx, c, args.MaxItems)
}

func (e *Extractor) read(ctx context.Context, tab *page.Tab, args protocol.ExtractArgs) (c content, err error) {
	frame, scope, err := locate.Scope(ctx, tab, args.FrameID, protocol.Element{Ref: args.Ref, Selector: args.Selector})
	if err != nil {
		return c, err
	}
	if c.doc, err = frame.Document(ctx); err != nil {
		return c, err
	}
	c.Kind = args.Kind
	g := gathering{root: frame, scope: scope.ID, room: maxChars}
	var parts []string
	collect := func(_ *page.Document, part string) { parts = append(parts, part) }
	switch args.Kind {
	case "links":
		err = gather(ctx, &g, frame, inject.ContentLinks, func(_ *page.Document, links []protocol.Link) { c.Links = append(c.Links, links...) })
	case "table":
		err = c.readTable(ctx, &g)
	case "markdown":
		if err = gather(ctx, &g, frame, inject.ContentMarkup, collect); err == nil {
			c.Text, err = e.markdown(ctx, strings.Join(parts, "<div></div>"))
		}
	default:
		err = gather(ctx, &g, frame, inject.ContentText, collect)
		c.Text = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	}
	c.cut, c.Unread = c.cut || g.room < 0, g.unread
	return c, err
}

func (c *content) readTable(ctx context.Context, g *gathering) error {
	var tables []locate.Subject
	err := gather(ctx, g, g.root, inject.ContentTables, func(doc *page.Document, handles []int) {
		for _, handle := range handles {
			tables = append(tables, locate.Held(doc, handle))
		}
	})
	switch {
	case err != nil:
		return err
	case len(tables) == 0 && len(g.unread) > 0:
		return fault.Errorf(fault.NotFound,
			"There is no visible table or grid in what was read. Frames not read: %s.", strings.Join(g.unread, ", ")).
			WithHint("A snapshot says why.")
	case len(tables) == 0:
		return fault.Errorf(fault.NotFound, "There is no visible table or grid here.").WithHint("Use the kind text, or tab_extract_structured.")
	case len(tables) > 1:
		return severalTables(ctx, tables)
	}
	table, err := page.Call(ctx, tables[0].Doc, inject.ContentTable(tables[0].ID, maxChars))
	c.Rows, c.cut, c.Truncated, c.RowsLoaded, c.RowsTotal = table.Rows, table.Cut, table.Shortened, table.Loaded, table.Total
	return err
}

func severalTables(ctx context.Context, tables []locate.Subject) error {
	var listed []string
	for _, table := range tables[:min(len(tables), tablesListed)] {
		offer, err := page.Call(ctx, table.Doc, inject.DescribeTable(table.ID))
		if err != nil {
			return err
		}
		listed = append(listed, offer)
	}
	if len(tables) > len(listed) {
		listed = append(listed, "…")
	}
	return fault.Errorf(fault.AmbiguousTarget, "There are %d tables: %s.", len(tables), strings.Join(listed, ", ")).
		WithHint("Give the ref of the one you mean, or a selector.")
}
