package snapshot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// Scrolling stops after this long, and reports that it reached its limit.
	scrollingTime = 25 * time.Second
	// wheelPercent is how much of its height one turn of the wheel moves a list.
	wheelPercent = 85
)

// errStandIns says that a list showed stand-ins where the search took its rows for loaded.
var errStandIns = errors.New("the list's rows came late")

// list is a region that may load its rows as it scrolls.
type list struct {
	doc *page.Document
	inject.Scroller
	movedAt time.Time
	// isHurried says that the page has not settled since then.
	isHurried bool
}

func (s *search) scrollAll(ctx context.Context) error {
	ctx, cancel := s.root.Tab().WithTimeout(ctx, scrollingTime+10*time.Second)
	defer cancel()
	var lists []*list
	var docs []*page.Document
	gaps, err := s.eachDocument(ctx, func(ctx context.Context, doc *page.Document) error {
		docs = append(docs, doc)
		scrollers, err := page.Call(ctx, doc, inject.ListScrollers(s.scopeIn(doc)))
		for _, found := range scrollers {
			lists = append(lists, &list{doc: doc, Scroller: found})
		}
		return err
	})
	if len(s.gaps) == 0 {
		s.gaps = gaps
	}
	if err == nil {
		err = s.searchEditors(ctx, docs)
	}
	for _, l := range lists {
		if err != nil || s.isOver() {
			return err
		}
		before := s.found.Scrolls
		if err = s.searchList(ctx, l); errors.Is(err, errStandIns) {
			s.scrolls += s.found.Scrolls - before
			err = s.searchList(ctx, l)
		}
	}
	if err != nil || s.isOver() || !slices.ContainsFunc(lists, func(l *list) bool { return l.ByWheel }) {
		return err
	}
	// A wheel that its list does not take scrolls what lies around it.
	for _, l := range slices.DeleteFunc(lists, func(l *list) bool { return l.ByWheel }) {
		err = errors.Join(err, l.putBack(ctx))
	}
	return err
}

func (s *search) isOver() bool { return s.found.Matches > 0 || s.found.LimitReached }

// searchList searches from where the list stands to its end, then from its top. If the list does
// not hold the words, it is put back; if the limit ends the search, a new one goes on from there.
func (s *search) searchList(ctx context.Context, l *list) error {
	if !l.ByWheel {
		err := s.scrollThrough(ctx, l)
		if errors.Is(err, errStandIns) {
			return errors.Join(err, l.putBack(ctx))
		}
		if err != nil || !l.ByWheel {
			return err
		}
	}
	return s.wheelThrough(ctx, l)
}

func (s *search) scrollThrough(ctx context.Context, l *list) error {
	var at inject.ScrollListResult
	scrollTo := func(top *float64) (bool, error) {
		return s.advance(ctx, l, func() (_ bool, err error) {
			at, err = page.Call(ctx, l.doc, inject.ScrollList(l.Handle, top))
			return at.Moved, err
		})
	}
	var to *float64 // nil is onward
	for wrapped := l.Top == 0; ; {
		moved, err := scrollTo(to)
		if l.ByWheel = at.IsHeld; err != nil || s.isOver() || l.ByWheel {
			return err
		}
		if wrapped && (!moved || l.Top > 0 && at.Top >= l.Top) {
			if err := s.lookAgain(ctx, l); err != nil || s.isOver() {
				return err
			}
			return l.putBack(ctx)
		}
		if to = nil; !moved {
			wrapped, to = true, new(0.0)
		}
	}
}

func (l *list) putBack(ctx context.Context) error {
	return page.Do(ctx, l.doc, inject.ScrollList(l.Handle, &l.Top))
}

// wheelThrough cannot know where the list stands, so it counts its turns, and undoes them in one.
func (s *search) wheelThrough(ctx context.Context, l *list) error {
	region, stride := inject.Subject{Handle: l.Handle}, max(l.Height*wheelPercent/100, 1)
	for _, way := range [][2]inject.Direction{{inject.DirectionDown, inject.DirectionUp}, {inject.DirectionUp, inject.DirectionDown}} {
		turns := 0
		for ; ; turns++ {
			moved, err := s.advance(ctx, l, func() (bool, error) {
				page.Send(l.doc, inject.NoteRows(l.Handle))
				return l.doc.Wheel(ctx, region, way[0], stride)
			})
			if errors.Is(err, errStandIns) {
				_, undone := l.doc.Wheel(ctx, region, way[1], max(turns, 1)*stride)
				return errors.Join(err, undone)
			}
			if err != nil || s.isOver() {
				return err
			}
			if !moved {
				break
			}
		}
		if turns > 0 {
			if _, err := l.doc.Wheel(ctx, region, way[1], turns*stride); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance moves the list once, and searches what it then shows. It goes on as soon as new rows are drawn, and lets the page
// settle only where none are, or where the list or the search seems to end.
func (s *search) advance(ctx context.Context, l *list, move func() (bool, error)) (moved bool, err error) {
	began := time.Now()
	isSpent := s.found.Scrolls >= s.scrolls || began.After(s.deadline)
	if !isSpent {
		if moved, err = move(); err != nil {
			return false, err
		}
	}
	switch {
	case moved:
		s.found.Scrolls++
		l.movedAt = began
		if l.isHurried, err = page.Call(ctx, l.doc, inject.AwaitRows(l.Handle)); err == nil && !l.isHurried {
			err = l.settle(ctx)
		}
		if err != nil {
			return true, err
		}
		return true, s.look(ctx, l.doc)
	case l.isHurried:
		if err := s.lookAgain(ctx, l); err != nil || s.isOver() {
			return false, err
		}
		return s.advance(ctx, l, move)
	}
	s.found.LimitReached = isSpent
	return false, nil
}

// lookAgain lets the page finish with the rows that the search has hurried to.
func (s *search) lookAgain(ctx context.Context, l *list) error {
	if !l.isHurried {
		return nil
	}
	l.isHurried = false
	if err := l.settle(ctx); err != nil {
		return err
	}
	if err := s.look(ctx, l.doc); err != nil || s.isOver() {
		return err
	}
	late, err := page.Call(ctx, l.doc, inject.HadStandIns(l.Handle))
	if late {
		return errStandIns
	}
	return err
}

func (l *list) settle(ctx context.Context) error {
	return l.doc.Frame.Tab().Settle(ctx, page.SettleOptions{
		Since: l.movedAt, Frame: l.doc.Frame, Requests: locate.FrameWait, Limit: locate.FrameWait,
	})
}
