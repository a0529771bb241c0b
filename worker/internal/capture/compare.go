package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strconv"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// maxNamed bounds the elements that a difference names.
	maxNamed = 12
	// shotPause lies between the pictures of a check. A page that draws the same for restTime is at rest.
	shotPause = 100 * time.Millisecond
	restTime  = 500 * time.Millisecond
	// areaMargin, in CSS pixels, lets the strip that an element has left reach that element.
	areaMargin = 1
)

// Compare serves tab_capture with compare.
func (c Camera) Compare(ctx context.Context, args protocol.CompareArgs) (protocol.Comparison, error) {
	earlier, err := decodeEarlier(args.Earlier)
	if err != nil {
		return protocol.Comparison{}, err
	}
	s, err := c.take(ctx, args.CaptureArgs, protocol.Element{Ref: args.Ref})
	if err != nil {
		return protocol.Comparison{}, err
	}
	now, err := decode(s.png)
	if err != nil {
		return protocol.Comparison{}, err
	}
	result, err := c.compared(ctx, s, now, earlier)
	if err == nil {
		result.Picture, err = s.picture()
	}
	return result, err
}

// MatchBaseline serves a screenshot check. Its result has a picture only if the baseline was not matched.
func (c Camera) MatchBaseline(ctx context.Context, args protocol.BaselineArgs) (_ protocol.Comparison, err error) {
	m := matching{Camera: c, args: args, held: map[*page.Document]bool{}}
	if args.Baseline != nil {
		if m.baseline, err = decodeEarlier(args.Baseline); err != nil {
			return protocol.Comparison{}, err
		}
	}
	defer m.release()
	deadline := time.Now().Add(c.Browser.Timeout(args.TimeoutMS))
	for {
		// What a picture that began in time misses is worth another.
		isLast := time.Now().After(deadline)
		matched, err := m.look(ctx)
		_, isRetryable := errors.AsType[page.RetryableError](err)
		switch {
		case matched || err != nil && (isLast || !isRetryable):
			return protocol.Comparison{}, err
		case err != nil:
		case m.baseline == nil && m.isAtRest() && (!m.isLoading || isLast):
			return m.outcome(ctx)
		// A new baseline takes as long as it takes to tell whether the page is at rest.
		case isLast && (!args.Renews || m.isAtRest() || m.since.After(deadline) && m.before != nil):
			return m.outcome(ctx)
		}
		if err := page.Pause(ctx, shotPause); err != nil {
			return protocol.Comparison{}, err
		}
	}
}

// matching is a screenshot check while it runs.
type matching struct {
	Camera
	args     protocol.BaselineArgs
	baseline *image.RGBA // or nil
	held     map[*page.Document]bool

	latest      *shot
	now, before *image.RGBA // the latest picture, and the last that was unlike it
	since, seen time.Time   // when the page was first and last seen to look as it does
	isLoading   bool
}

func (m *matching) isAtRest() bool { return m.seen.Sub(m.since) >= restTime }

// look takes a picture, and reports whether it is like the baseline.
func (m *matching) look(ctx context.Context) (bool, error) {
	if err := m.hold(ctx); err != nil {
		return false, err
	}
	s, err := m.take(ctx, protocol.CaptureArgs{FrameID: m.args.FrameID}, m.args.Element)
	if err != nil {
		return false, err
	}
	isSame := m.latest != nil && bytes.Equal(s.png, m.latest.png)
	if m.latest, m.seen = s, time.Now(); isSame {
		return false, nil
	}
	now, err := decode(s.png)
	if err != nil {
		return false, err
	}
	if m.now == nil || !areAlike(now, m.now) {
		m.before, m.since = m.now, m.seen
	}
	m.now = now
	return m.baseline != nil && areAlike(now, m.baseline), nil
}

func areAlike(a, b *image.RGBA) bool {
	d, err := differenceOf(a, b)
	return err == nil && d.pixels == 0
}

// hold stops the animations that have begun since it was last called.
func (m *matching) hold(ctx context.Context) error {
	m.isLoading = false
	_, err := page.Read(ctx, m.Browser, func(ctx context.Context, tab *page.Tab) (locate.Gaps, error) {
		return locate.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
			m.held[doc] = true
			isLoading, err := page.Call(ctx, doc, inject.HoldStill())
			m.isLoading = m.isLoading || isLoading
			return err
		})
	})
	return err
}

func (m *matching) release() {
	for doc := range m.held {
		page.Send(doc, inject.ReleaseStill())
	}
}

// outcome tells how the latest picture differs from the baseline, or from the one before if it cannot be a baseline itself.
func (m *matching) outcome(ctx context.Context) (result protocol.Comparison, err error) {
	earlier, isRestless := m.baseline, m.args.Renews && !m.isAtRest()
	if isRestless {
		earlier = m.before
	}
	if earlier != nil {
		if result, err = m.compared(ctx, m.latest, m.now, earlier); err != nil {
			return result, err
		}
	}
	// The browser's own encoding is quick and large, and this one may be kept in a repository.
	var compact bytes.Buffer
	err = png.Encode(&compact, m.now)
	result.Picture, result.Restless = protocol.Picture{Full: compact.Bytes(), BlankFrames: m.latest.blanked}, isRestless
	return result, err
}

// compared tells how a shot, which now is decoded from, differs from an earlier picture.
func (c Camera) compared(ctx context.Context, s *shot, now, earlier *image.RGBA) (result protocol.Comparison, err error) {
	d, err := differenceOf(now, earlier)
	if err != nil || d.pixels == 0 {
		return result, err
	}
	result.Pixels, result.Changed = d.pixels, float64(d.pixels)/float64(d.total)
	if d.size != d.was {
		result.Resized = fmt.Sprintf("from %d×%d to %d×%d", d.was.X, d.was.Y, d.size.X, d.size.Y)
	}
	if result.Diff, err = encode(d.drawn); err != nil {
		return result, err
	}
	areas, more := d.areas()
	boxes, scale := make([]inject.Box, len(areas)), s.area.Width()/float64(d.size.X)
	for i, r := range areas {
		boxes[i] = inject.Sized(s.area.Left+float64(r.Min.X)*scale-areaMargin, s.area.Top+float64(r.Min.Y)*scale-areaMargin,
			float64(r.Dx())*scale+2*areaMargin, float64(r.Dy())*scale+2*areaMargin)
	}
	named, err := page.Read(ctx, c.Browser, func(ctx context.Context, tab *page.Tab) ([]protocol.ChangedElement, error) {
		return elementsIn(ctx, tab, boxes)
	})
	result.Elements, result.More = named[:min(len(named), maxNamed)], more || len(named) > maxNamed
	return result, err
}

// elementsIn names what shows in some areas of the top frame.
func elementsIn(ctx context.Context, tab *page.Tab, areas []inject.Box) (named []protocol.ChangedElement, _ error) {
	_, err := locate.EachDocument(ctx, tab.Main(), func(ctx context.Context, doc *page.Document) error {
		at, err := placeOf(ctx, doc.Frame)
		inside := make([]inject.Box, len(areas))
		for i, area := range areas {
			inside[i] = at.inward(area)
		}
		if inside = slices.DeleteFunc(inside, inject.Box.IsEmpty); err != nil || at.isOverlaid() || len(inside) == 0 {
			return err
		}
		found, err := page.Call(ctx, doc, inject.ChangedElements(inside, maxNamed+1))
		for _, el := range found {
			named = append(named, protocol.ChangedElement{Ref: strconv.Itoa(el.Ref), Name: el.Name})
		}
		return err
	})
	return named, err
}
