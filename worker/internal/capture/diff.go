package capture

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"github.com/orisano/pixelmatch"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// tolerance is pixelmatch's threshold, here about 5 of 255 steps of grey. Its default of 0.1 misses a pale card on white.
	tolerance = 0.02
	// cellSide is the grid, in pixels, on which changes that touch are joined into an area.
	cellSide = 8
	// maxAreas bounds the areas whose elements are named; the largest are.
	maxAreas = 50
)

// changedInk marks a changed pixel in a diff, where all others are grey.
func changedInk() color.RGBA { return color.RGBA{R: 255, A: 255} }

// decodeEarlier reads a caller's PNG, whose header may promise far more than its bytes suggest.
func decodeEarlier(data []byte) (*image.RGBA, error) {
	const hint = "Give the path that tab_capture returned."
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err == nil && int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, fault.Errorf(fault.CaptureTooLarge, "The picture to compare with has %d×%d pixels, over the limit of %d million.",
			size.Width, size.Height, maxPixels/1_000_000).WithHint(hint).Because(fault.PictureUnreadable)
	}
	var img *image.RGBA
	if err == nil {
		img, err = decode(data)
	}
	if err != nil {
		return nil, fault.Errorf(fault.InvalidArgument, "The picture to compare with is not a whole PNG.").
			WithHint(hint).Because(fault.PictureUnreadable)
	}
	return img, nil
}

// difference is how a picture differs from an earlier one. Both are laid with their top left corners together.
type difference struct {
	pixels, total int
	size, was     image.Point
	// drawn has the newer picture's size. It is nil if nothing differs.
	drawn *image.RGBA
}

func differenceOf(now, earlier *image.RGBA) (difference, error) {
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	shared := now.Rect.Intersect(earlier.Rect)
	d := difference{size: now.Rect.Size(), was: earlier.Rect.Size(), total: area(now.Rect) + area(earlier.Rect) - area(shared)}
	var marked image.Image // stays nil for two that are the same
	pixels, err := pixelmatch.MatchPixel(now.SubImage(shared), earlier.SubImage(shared), pixelmatch.Threshold(tolerance),
		pixelmatch.WriteTo(&marked), pixelmatch.DiffColor(changedInk()), pixelmatch.AntiAliasedColor(color.Gray{Y: 230}), pixelmatch.Alpha(0.25))
	if d.pixels = pixels + d.total - area(shared); err != nil || d.pixels == 0 {
		return d, err
	}
	if d.drawn, _ = marked.(*image.RGBA); d.drawn == nil || shared != now.Rect {
		d.drawn = image.NewRGBA(now.Rect)
		paint(d.drawn, now.Rect, changedInk())
		draw.Draw(d.drawn, shared, cmp.Or[image.Image](marked, image.White), image.Point{}, draw.Src)
	}
	return d, nil
}

// areas returns the bounds of each group of changed pixels, the largest first, and whether there are more.
func (d difference) areas() (areas []image.Rectangle, more bool) {
	columns, rows := d.size.X/cellSide+1, d.size.Y/cellSide+1
	cells := make([]image.Rectangle, columns*rows)
	for y := range d.size.Y {
		for x := range d.size.X {
			if d.drawn.RGBAAt(x, y) == changedInk() {
				cell := &cells[y/cellSide*columns+x/cellSide]
				*cell = cell.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	for first := range cells {
		var area image.Rectangle
		for due := []int{first}; len(due) > 0; {
			i := due[len(due)-1]
			if due = due[:len(due)-1]; cells[i].Empty() {
				continue
			}
			area, cells[i] = area.Union(cells[i]), image.Rectangle{}
			for y := max(i/columns-1, 0); y < min(i/columns+2, rows); y++ {
				for x := max(i%columns-1, 0); x < min(i%columns+2, columns); x++ {
					due = append(due, y*columns+x)
				}
			}
		}
		if !area.Empty() {
			areas = append(areas, area)
		}
	}
	slices.SortStableFunc(areas, func(a, b image.Rectangle) int { return b.Dx()*b.Dy() - a.Dx()*a.Dy() })
	return areas[:min(len(areas), maxAreas)], len(areas) > maxAreas
}
