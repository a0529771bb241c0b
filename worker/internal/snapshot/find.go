package snapshot

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	findBytes      = 1000
	defaultScrolls = 40
)

// search is one run of tab_find.
type search struct {
	args      protocol.FindArgs
	root      *page.Frame
	container locate.Subject // if the search keeps to one
	scrolls   int
	deadline  time.Time

	found protocol.Found
	lines []string
	shown int
	gaps  locate.Gaps
}

// Find serves tab_find.
func (o *Observer) Find(ctx context.Context, args protocol.FindArgs) (protocol.Found, error) {
	if err := o.RequireLatest(args.SnapshotID); err != nil {
		return protocol.Found{}, err
	}
	s, err := page.Read(ctx, o.browser, func(ctx context.Context, tab *page.Tab) (*search, error) {
		root, container, err := locate.Scope(ctx, tab, args.FrameID, protocol.Element{Ref: args.ContainerRef})
		if err != nil {
			return nil, err
		}
		s := &search{args: args, root: root, container: container, scrolls: defaultScrolls, deadline: time.Now().Add(scrollingTime)}
		s.found.Elements = []protocol.Control{}
		if args.MaxScrolls != nil {
			s.scrolls = *args.MaxScrolls
		}
		s.gaps, err = s.eachDocument(ctx, s.look)
		return s, err
	})
	if err == nil && s.found.Matches == 0 {
		err = s.scrollAll(ctx)
	}
	if err != nil {
		return protocol.Found{}, err
	}
	return s.result(), nil
}

func (s *search) eachDocument(ctx context.Context, visit locate.Visit) (locate.Gaps, error) {
	if s.container.Doc == nil {
		return locate.EachDocument(ctx, s.root, visit)
	}
	if err := visit(ctx, s.container.Doc); err != nil {
		return nil, err
	}
	return locate.EachDocumentIn(ctx, s.container, visit)
}

// scopeIn is the container in its own document. A frame inside it is searched whole.
func (s *search) scopeIn(doc *page.Document) inject.Subject {
	if s.container.Doc == doc {
		return s.container.ID
	}
	return inject.Subject{}
}

func (s *search) look(ctx context.Context, doc *page.Document) error {
	room := findBytes - cut.Len(strings.Join(s.lines, "\n"))
	hits, err := page.Call(ctx, doc, inject.FindLines(s.args.Text, s.scopeIn(doc), room))
	s.found.Matches += hits.Matches
	if err != nil || hits.Matches == 0 || room < 0 {
		return err
	}
	if doc.Frame.Parent() != nil {
		s.lines = append(s.lines, "frame "+doc.Frame.Name()+":")
	}
	s.lines, s.shown = append(s.lines, hits.Lines...), s.shown+hits.Shown
	s.found.Elements = append(s.found.Elements, hits.Controls...)
	return nil
}

func (s *search) result() protocol.Found {
	f := s.found
	f.Found = f.Matches > 0
	head := fmt.Sprintf("%d matches", f.Matches)
	switch {
	case f.Matches == 0:
		head = "not found"
	case f.Matches == 1:
		head = "1 match"
	case s.shown < f.Matches:
		head += fmt.Sprintf(", the best %d shown", s.shown)
	}
	if f.Scrolls > 0 {
		head += fmt.Sprintf(" after %d scrolls", f.Scrolls)
	}
	if f.LimitReached {
		head += "; limit reached: call again to search on from here, or use the list's own filter"
	}
	if len(s.gaps) > 0 {
		head += "; not searched: " + s.gaps.String()
	}
	for _, gap := range s.gaps {
		f.Unread = append(f.Unread, gap.Frame.Name())
	}
	f.Text = strings.Join(append([]string{head}, s.lines...), "\n")
	return f
}
