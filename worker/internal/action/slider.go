package action

import (
	"context"
	"math"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/worker/internal/inject"
	"github.com/tabrein/tabrein/worker/internal/locate"
	"github.com/tabrein/tabrein/worker/internal/page"
)

const (
	// nearPresses is the distance past which a person takes the pointer.
	nearPresses = 20
	// maxSliderPresses bounds one run of arrow keys.
	maxSliderPresses = 500
	// sliderCorrections bounds how often the keys, or the pointer, are aimed anew from where the slider has got to.
	sliderCorrections = 10
)

// slide is a slider on its way to a value. Nothing says how far a key or a pixel moves it, so each move is measured.
type slide struct {
	*step
	doc  *page.Document
	goal string
	now  inject.Slider
}

// fillSlider moves the slider that PrepareFill has found. One that does not get there is put back.
func (s *step) fillSlider(ctx context.Context, doc *page.Document, value string) error {
	there := &slide{step: s, doc: doc, goal: value}
	if err := there.read(ctx); err != nil {
		return err
	}
	back := &slide{step: s, doc: doc, goal: there.now.Value}
	if err := there.move(ctx); err != nil || there.now.IsThere {
		return err
	}
	if err := back.read(ctx); err != nil {
		return err
	}
	if err := back.move(ctx); err != nil {
		return err
	}
	return fault.Errorf(fault.ActionFailed, "%s does not stop at that value; it got to %s, and now shows %s.",
		there.now.Name, there.now.Shown, back.now.Shown).WithHint("Give one of its steps, or move first the thumb that is in the way.")
}

func (s *slide) read(ctx context.Context) (err error) {
	s.now, err = readBack(ctx, s.step, s.doc, inject.ReadSlider(s.goal))
	s.now.IsThere = s.now.IsThere || !s.doc.IsCurrent()
	return err
}

func (s *slide) move(ctx context.Context) error {
	if s.now.Gap == 0 {
		return s.tryEachStep(ctx)
	}
	if err := s.byKeys(ctx, nearPresses); err != nil || s.now.IsThere {
		return err
	}
	if err := s.byPointer(ctx); err != nil {
		return err
	}
	return s.byKeys(ctx, maxSliderPresses)
}

// tryEachStep looks for a value that is words.
func (s *slide) tryEachStep(ctx context.Context) error {
	for _, key := range s.now.Keys {
		for presses, before := 0, ""; presses < maxSliderPresses && !s.now.IsThere && s.now.Value != before; presses++ {
			before = s.now.Value
			if err := s.pressArrow(ctx, key, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// byKeys stops where more than most presses are left, or less than one.
func (s *slide) byKeys(ctx context.Context, most int) error {
	var stride float64
	var isInverted bool
	for range sliderCorrections {
		gap, presses := s.now.Gap, 1
		if stride > 0 {
			presses = int(min(math.Abs(gap)/stride+0.25, float64(most+1)))
		}
		if s.now.IsThere || len(s.now.Keys) == 0 || presses == 0 || presses > most {
			break
		}
		key := s.now.Keys[0]
		if gap > 0 != isInverted {
			key = s.now.Keys[1]
		}
		if err := s.pressArrow(ctx, key, presses); err != nil {
			return err
		}
		moved := gap - s.now.Gap
		if moved == 0 && (stride > 0 || isInverted) {
			break
		}
		stride, isInverted = math.Abs(moved)/float64(presses), isInverted != (moved*gap <= 0)
	}
	return nil
}

func (s *slide) pressArrow(ctx context.Context, key string, times int) error {
	if err := s.part(ctx, s.doc, func(ctx context.Context) error {
		return s.keysInto(ctx, locate.Held(s.doc, s.now.Handle), false, func(ctx context.Context) (err error) {
			if times == 1 {
				err = page.Do(ctx, s.doc, inject.LengthenNextStep(s.goal))
			}
			for ; times > 0 && err == nil; times-- {
				err = s.pressNamed(ctx, key)
			}
			return err
		})
	}); err != nil {
		return err
	}
	return s.read(ctx)
}

// byPointer is one gesture, which lets go when the slider shows the value or comes no closer.
func (s *slide) byPointer(ctx context.Context) error {
	look := func(ctx context.Context) error {
		if err := page.Do(ctx, s.doc, inject.WaitFrames(2)); err != nil {
			return err
		}
		return s.read(ctx)
	}
	if err := s.part(ctx, s.doc, func(ctx context.Context) error {
		return s.dragging(ctx, locate.Held(s.doc, s.now.Thumb), func(ctx context.Context, p *heldPointer) error {
			from, offset, pixels, err := p.at, 0.0, s.now.Pixels, look(ctx)
			for n := 0; n < sliderCorrections && err == nil && !s.now.IsThere; n++ {
				gap, next := s.now.Gap, max(-s.now.Length, min(offset+s.now.Gap*pixels, s.now.Length))
				if math.Abs(next-offset) < 0.5 {
					break
				}
				to := inject.Point{X: from.X + next, Y: from.Y}
				if s.now.IsVertical {
					to = inject.Point{X: from.X, Y: from.Y + next}
				}
				if err = p.glideTo(ctx, to); err == nil {
					err = look(ctx)
				}
				if moved := gap - s.now.Gap; moved != 0 {
					pixels = (next - offset) / moved
				}
				offset = next
			}
			return err
		})
	}); err != nil {
		return err
	}
	return s.read(ctx)
}
