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

// Outward maps a box of the frame to what shows of it outside.
func (p Placement) Outward(b Box) Box {
	return Sized(p.X+b.Left*p.Scale, p.Y+b.Top*p.Scale, b.Width()*p.Scale, b.Height()*p.Scale).Intersect(p.Shown)
}

// Inward is the reverse of Outward.
func (p Placement) Inward(b Box) Box {
	b = b.Intersect(p.Shown)
	return Sized((b.Left-p.X)/p.Scale, (b.Top-p.Y)/p.Scale, b.Width()/p.Scale, b.Height()/p.Scale)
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
