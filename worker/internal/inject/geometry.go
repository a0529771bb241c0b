package inject

import "math"

// Sized returns the box with that corner and size.
func Sized(x, y, width, height float64) Box { return Box{x, y, x + width, y + height} }

// Width is negative for the intersection of boxes that lie apart.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height is like Width.
func (b Box) Height() float64 { return b.Bottom - b.Top }

// IsEmpty reports whether the box has no area.
func (b Box) IsEmpty() bool { return b.Width() <= 0 || b.Height() <= 0 }

// Intersect returns what both boxes cover.
func (b Box) Intersect(o Box) Box {
	return Box{max(b.Left, o.Left), max(b.Top, o.Top), min(b.Right, o.Right), min(b.Bottom, o.Bottom)}
}

// Everywhere holds any other box.
func Everywhere() Box { return Box{-math.MaxInt32, -math.MaxInt32, math.MaxInt32, math.MaxInt32} }

// Outward maps a box of the frame to the bounds of what shows of it outside.
func (p Placement) Outward(b Box) Box { return b.through(p.Out).Intersect(p.Shown) }

// Inward is the reverse of Outward.
func (p Placement) Inward(b Box) Box { return b.Intersect(p.Shown).through(p.Into) }

// through returns the bounds of the box's image under a 3×3 projective matrix.
func (b Box) through(m []float64) Box {
	if b.IsEmpty() || len(m) != 9 {
		return Box{}
	}
	bounds := Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, p := range []Point{{b.Left, b.Top}, {b.Right, b.Top}, {b.Left, b.Bottom}, {b.Right, b.Bottom}} {
		w := m[6]*p.X + m[7]*p.Y + m[8]
		if w <= 0 {
			return Everywhere() // The corner lies past the horizon.
		}
		x, y := (m[0]*p.X+m[1]*p.Y+m[2])/w, (m[3]*p.X+m[4]*p.Y+m[5])/w
		bounds = Box{min(bounds.Left, x), min(bounds.Top, y), max(bounds.Right, x), max(bounds.Bottom, y)}
	}
	return bounds
}

// Distance is in CSS pixels.
func (p Point) Distance(to Point) float64 { return math.Hypot(to.X-p.X, to.Y-p.Y) }

// Towards is the point that far along the way, or its end.
func (p Point) Towards(to Point, far float64) Point {
	whole := p.Distance(to)
	if far >= whole {
		return to
	}
	return Point{p.X + (to.X-p.X)*far/whole, p.Y + (to.Y-p.Y)*far/whole}
}
