package capture

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"

	"github.com/tabrein/tabrein/worker/internal/inject"
)

// digits are 0 to 9, each seven rows of five dots.
const digits = "" +
	"\x0e\x11\x11\x11\x11\x11\x0e" + "\x04\x0c\x04\x04\x04\x04\x0e" + "\x0e\x11\x01\x02\x04\x08\x1f" + "\x1e\x01\x01\x0e\x01\x01\x1e" +
	"\x02\x06\x0a\x12\x1f\x02\x02" + "\x1f\x10\x1e\x01\x01\x11\x0e" + "\x06\x08\x10\x1e\x11\x11\x0e" + "\x1f\x01\x02\x04\x08\x08\x08" +
	"\x0e\x11\x11\x0e\x11\x11\x0e" + "\x0e\x11\x11\x0f\x01\x02\x0c"

const digitWidth, digitHeight, dotSize = 5, 7, 2

// annotate outlines each control, and tags it with its ref in the same colour. It draws on the
// picture, so the page never knows.
func annotate(img *image.RGBA, area inject.Box, labels []inject.Label) {
	inks := []color.RGBA{{200, 0, 40, 255}, {0, 70, 200, 255}, {0, 115, 50, 255}, {140, 0, 170, 255}}
	scale := float64(img.Rect.Dx()) / area.Width()
	pixel := func(x, y float64) image.Point { return image.Pt(int((x-area.Left)*scale), int((y-area.Top)*scale)) }
	outlines := make([]image.Rectangle, len(labels))
	for i, l := range labels {
		r := image.Rectangle{pixel(l.Box.Left, l.Box.Top), pixel(l.Box.Right, l.Box.Bottom)}.Canon()
		outlines[i] = r
		for _, edge := range []image.Rectangle{
			image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y),
			image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y),
		} {
			paint(img, edge, inks[i%len(inks)])
		}
	}
	var tags []image.Rectangle
	for i, l := range labels {
		number := strconv.Itoa(l.Ref)
		size := image.Pt(len(number)*(digitWidth+1)+1, digitHeight+2).Mul(dotSize)
		if tag, ok := freeSpot(img.Rect, outlines[i], size, tags, outlines); ok {
			tags = append(tags, tag)
			paint(img, tag, inks[i%len(inks)])
			write(img, tag.Min.Add(image.Pt(dotSize, dotSize)), number)
		}
	}
}

// freeSpot finds room for a tag at its control: never on another tag, and if it can, on no control.
func freeSpot(bounds, control image.Rectangle, size image.Point, tags, controls []image.Rectangle) (image.Rectangle, bool) {
	left, top, right, bottom := control.Min.X, control.Min.Y, control.Max.X, control.Max.Y
	beside := []image.Point{{left - size.X, top}, {left, top - size.Y}, {right, top}, {left, bottom}}
	inside := []image.Point{{right - size.X, top}, {left, top}, {right - size.X, bottom - size.Y}}
	for i, corner := range slices.Concat(beside, inside, beside) {
		tag := image.Rectangle{corner, corner.Add(size)}
		hides := func(other image.Rectangle) bool { return tag.Overlaps(other) && !control.In(other) }
		if i >= len(beside) {
			tag = tag.Add(image.Pt(max(0, -tag.Min.X)+min(0, bounds.Max.X-tag.Max.X), max(0, -tag.Min.Y)+min(0, bounds.Max.Y-tag.Max.Y)))
		} else if !tag.In(bounds) || slices.ContainsFunc(controls, hides) {
			continue
		}
		if !slices.ContainsFunc(tags, tag.Overlaps) {
			return tag, true
		}
	}
	return image.Rectangle{}, false
}

func write(img *image.RGBA, at image.Point, number string) {
	for i, digit := range number {
		for y, dots := range []byte(digits[(digit-'0')*digitHeight:][:digitHeight]) {
			for x := range digitWidth {
				if dots>>(digitWidth-1-x)&1 == 1 {
					dot := at.Add(image.Pt(i*(digitWidth+1)+x, y).Mul(dotSize))
					paint(img, image.Rect(dot.X, dot.Y, dot.X+dotSize, dot.Y+dotSize), color.White)
				}
			}
		}
	}
}

func paint(img *image.RGBA, r image.Rectangle, ink color.Color) {
	draw.Draw(img, r, image.NewUniform(ink), image.Point{}, draw.Src)
}
