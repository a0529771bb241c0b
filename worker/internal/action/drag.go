package action

import (
	"context"
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// timePerPoint is what each point of a path adds to the step's time limit.
const timePerPoint = 200 * time.Millisecond

// route is where a drag goes.
type route struct {
	points []inject.Point  // in the tab; it ends at the last
	onto   *locate.Subject // the element there, if one was named
	doc    *page.Document  // the document there
}

func (s *step) drag(ctx context.Context) error {
	path, err := s.Points()
	if err != nil {
		return err
	}
	var points []inject.Point
	for _, p := range path {
		points = append(points, inject.Point{X: p[0], Y: p[1]})
	}
	s.limit += time.Duration(len(points)) * timePerPoint
	var source *page.Document
	if s.Named() {
		_, err = s.input(ctx, inject.UseText, inject.EffectEdit, func(ctx context.Context, subject locate.Subject) error {
			// The destination is looked at first, so that a missing one fails before anything is picked up.
			r, err := s.routeOver(ctx, subject, points)
			if err != nil {
				return err
			}
			source, s.earlyRead = subject.Doc, page.NewReadAfterSettle(subject.Doc, inject.ReadDrag())
			return s.dragging(ctx, subject, r.follow)
		})
	} else {
		source, err = s.dragFromPoint(ctx, points[0], points[1:])
	}
	if err != nil {
		return err
	}
	s.result.Note, err = readBack(ctx, s, source, inject.ReadDrag())
	if s.naming.column != nil {
		s.result.Note = strings.TrimSuffix("it let go in the column under that title; "+s.result.Note, "; ")
	}
	return err
}

// dragFromPoint returns the document in which it pressed.
func (s *step) dragFromPoint(ctx context.Context, from inject.Point, points []inject.Point) (*page.Document, error) {
	var source inputTarget
	var since time.Time
	err := s.retry(ctx, func(ctx context.Context) error {
		r, err := s.routeOver(ctx, locate.Subject{}, points)
		if err != nil {
			return err
		}
		if source, err = s.receiver(ctx, &from); err != nil {
			return err
		}
		sendPress := s.sendAnywhere
		if s.announces {
			subject, err := s.announceUntargeted(ctx, source, inject.EffectEdit)
			if err == nil {
				err = page.Do(ctx, source.doc, inject.GuardGrab(subject.ID))
			}
			if err != nil {
				return err
			}
			sendPress = s.send
		}
		if err := page.Do(ctx, source.doc, inject.FollowDraggedAt(*source.at)); err != nil {
			return err
		}
		since = time.Now()
		return s.dragFrom(ctx, source.doc, from, sendPress, r.follow)
	})
	if err != nil {
		return nil, err
	}
	return source.doc, s.settle(ctx, source.doc.Frame, since, 0)
}

// routeOver finds the step's destination, which must be one that may be acted in. points are those of its path.
func (s *step) routeOver(ctx context.Context, item locate.Subject, points []inject.Point) (route, error) {
	if s.X != nil {
		points = []inject.Point{s.point()}
	}
	if len(points) > 0 {
		end, err := s.receiver(ctx, &points[len(points)-1])
		return route{points: points, doc: end.doc}, err
	}
	subject, err := locate.One(ctx, s.tab.Main(), protocol.Element{Ref: s.TargetRef, Target: s.To}, inject.UseText)
	if err != nil {
		return route{}, err
	}
	s.naming.onto = locate.StartNaming(ctx, subject, inject.UseText, inject.NeedWords, protocol.Element{Target: s.To})
	s.naming.column = nil
	if item.Doc == subject.Doc {
		column, err := page.Call(ctx, item.Doc, inject.ColumnUnder(item.ID, subject.ID))
		if err != nil {
			return route{}, err
		}
		if column != 0 {
			subject = locate.Held(item.Doc, column)
			s.naming.column = locate.StartLocating(ctx, subject)()
		}
	}
	to, err := s.aim(ctx, subject, inject.GestureDrop)
	return route{points: []inject.Point{to}, onto: &subject, doc: subject.Doc}, err
}

// follow takes the pointer along the route, and rests at its end until the page is quiet.
func (r route) follow(ctx context.Context, p *heldPointer) error {
	if r.onto != nil {
		// Aiming at the source may have scrolled, and the page may change as the drag begins.
		if err := p.leave(ctx, r.points[0]); err != nil {
			return err
		}
		to, err := p.s.aim(ctx, *r.onto, inject.GestureDrop)
		if err != nil {
			return fault.AsError(err, fault.ActionFailed)
		}
		r.points = []inject.Point{to}
	}
	for _, to := range r.points {
		if err := p.glideTo(ctx, to); err != nil {
			return err
		}
	}
	if err := page.Do(ctx, r.doc, inject.RestDrag(r.onto != nil, false)); err != nil {
		return err
	}
	// The last move is repeated, for libraries that find their drop zone one event late.
	if err := p.moveTo(ctx, p.at); err != nil {
		return err
	}
	return page.Do(ctx, r.doc, inject.RestDrag(r.onto != nil, true))
}
