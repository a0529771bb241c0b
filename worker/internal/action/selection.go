package action

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// selectText drags the pointer over the words, since pages answer a selection when the button is released.
func (s *step) selectText(ctx context.Context) error {
	if strings.TrimSpace(s.Text) == "" {
		return fault.Errorf(fault.InvalidArgument, "text is blank.").WithHint("Give the words to select.")
	}
	var doc *page.Document
	var ends []inject.Point
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		if doc, err = s.findWords(ctx); err == nil {
			ends, err = aimAtWords(ctx, doc)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(ends) == 0 {
		since := time.Now()
		if err = s.unguarded(func() error { return page.Do(ctx, doc, inject.SelectWords(true)) }); err == nil {
			err = s.settle(ctx, doc.Frame, since, 1)
		}
	} else {
		err = s.sendUntargeted(ctx, &ends[0], inject.EffectClick, func(ctx context.Context) error {
			err := waitAll(ctx, s.mouse("mouseMoved", ends[0], false, 0), s.mouse("mousePressed", ends[0], true, 1),
				s.mouse("mouseMoved", ends[1], true, 0))
			// A pointer lands between characters only roughly. If the page has redrawn them, it is left at that.
			page.Send(doc, inject.SelectWords(false)).Succeeded(ctx)
			return cmp.Or(err, waitAll(ctx, s.mouse("mouseReleased", ends[1], false, 1)))
		})
	}
	if err == nil {
		_, err = readBack(ctx, s, doc, inject.RequireSelected(s.Text))
	}
	return err
}

// findWords returns the one document that shows the step's words, once.
func (s *step) findWords(ctx context.Context) (*page.Document, error) {
	var found *page.Document
	var best inject.TextMatches
	search := func(ctx context.Context, doc *page.Document, scope inject.Subject) error {
		matches, err := page.Call(ctx, doc, inject.FindWords(scope, s.Text))
		switch {
		case matches.Count == 0:
		case found == nil || matches.Rank < best.Rank:
			found, best = doc, matches
		case matches.Rank == best.Rank:
			best.Count += matches.Count
		}
		return err
	}
	whole := func(ctx context.Context, doc *page.Document) error { return search(ctx, doc, inject.Subject{}) }
	var err error
	var scope locate.Subject
	if !s.Named() {
		_, err = locate.EachDocument(ctx, s.tab.Main(), whole)
	} else if scope, err = s.locate(ctx, inject.UseText); err == nil {
		if err = search(ctx, scope.Doc, scope.ID); err == nil {
			_, err = locate.EachDocumentIn(ctx, scope, whole)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, page.Retryable(fault.Errorf(fault.NotFound, "The words %.100q are not shown there.", s.Text).
			WithHint("Give them as the page has them; tab_find searches it."))
	case best.Count > 1:
		return nil, page.Retryable(fault.Errorf(fault.AmbiguousTarget, "The words %.100q are shown %d times.", s.Text, best.Count).
			WithHint("Give more words, or the element that holds them."))
	}
	return found, nil
}

// aimAtWords returns the points in the tab where the words start and end, or none if a pointer cannot select them.
func aimAtWords(ctx context.Context, doc *page.Document) ([]inject.Point, error) {
	ends, err := page.Call(ctx, doc, inject.AimAtWords())
	for frame := doc.Frame; err == nil && frame.Parent() != nil; frame = frame.Parent() {
		// The browser routes input by the last frame drawn.
		_, _ = page.CallIn(ctx, frame.Parent().Document, inject.WaitFrames(2))
		for i, at := range ends {
			if ends[i], err = page.CallIn(ctx, frame.Parent().Prepared, inject.PointInParent(frame.Name(), at.X, at.Y)); err != nil {
				return nil, context.Cause(ctx)
			}
		}
	}
	return ends, err
}
