package capture

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

const (
	// maxSide bounds a model's picture: a bigger one is shrunk by its provider, or refused.
	maxSide = 1568
	// maxModelBytes are 5 MiB in base64, which is the most that some providers take.
	maxModelBytes = 5 << 20 / 4 * 3
	jpegQuality   = 85
)

// renderPicture turns the browser's PNG of an area into a Picture, with the labels drawn on.
func renderPicture(taken []byte, area inject.Box, labels []inject.Label) (protocol.Picture, error) {
	size, err := png.DecodeConfig(bytes.NewReader(taken))
	if err != nil {
		return protocol.Picture{}, fault.Errorf(fault.ActionFailed, "The browser made no picture.").
			WithHint("Capture the viewport or one element.")
	}
	shrink := min(1, maxSide/float64(max(size.Width, size.Height)))
	picture := protocol.Picture{
		Full:  taken,
		Width: max(1, int(math.Round(float64(size.Width)*shrink))), Height: max(1, int(math.Round(float64(size.Height)*shrink))),
	}
	// The longer side loses less to rounding.
	picture.Scale = math.Round(1e4*float64(max(picture.Width, picture.Height))/max(area.Width(), area.Height())) / 1e4
	if shrink == 1 && len(labels) == 0 {
		return withJPEG(picture)
	}
	full, err := decode(taken)
	if err != nil {
		return protocol.Picture{}, err
	}
	if shrink < 1 {
		// Labels go on after shrinking, so that they stay legible.
		small := shrunk(full, picture.Width, picture.Height)
		annotate(small, area, labels)
		if picture.Small, err = encode(small); err != nil {
			return protocol.Picture{}, err
		}
	}
	if len(labels) > 0 {
		annotate(full, area, labels)
		if picture.Full, err = encode(full); err != nil {
			return protocol.Picture{}, err
		}
	}
	return withJPEG(picture)
}

// withJPEG adds one if the model's PNG is too large, as that of a photograph can be.
func withJPEG(picture protocol.Picture) (protocol.Picture, error) {
	shown := picture.Small
	if shown == nil {
		shown = picture.Full
	}
	if len(shown) <= maxModelBytes {
		return picture, nil
	}
	var out bytes.Buffer
	img, err := decode(shown)
	if err == nil {
		err = jpeg.Encode(&out, img, &jpeg.Options{Quality: jpegQuality})
	}
	picture.JPEG = out.Bytes()
	return picture, err
}

func decode(data []byte) (*image.RGBA, error) {
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if rgba, ok := decoded.(*image.RGBA); ok {
		return rgba, nil
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	return rgba, nil
}

func encode(img image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, img)
	return out.Bytes(), err
}

// shrunk averages the area that each new pixel covers. The scalers of x/image/draw either skip
// pixels, which breaks up text, or need hundreds of megabytes for a whole page.
func shrunk(src *image.RGBA, width, height int) *image.RGBA {
	dst := image.NewRGBA(image.Rect(0, 0, width, height))
	srcWidth, srcHeight := src.Rect.Dx(), src.Rect.Dy()
	row := make([]int, 4*srcWidth)
	for y := range height {
		clear(row)
		for from := y * srcHeight / height; from*height < (y+1)*srcHeight; from++ {
			weight := overlap(from, height, y, srcHeight)
			for i, value := range src.Pix[from*src.Stride:][:len(row)] {
				row[i] += weight * int(value)
			}
		}
		for x := range width {
			var sum [4]int
			for from := x * srcWidth / width; from*width < (x+1)*srcWidth; from++ {
				weight := overlap(from, width, x, srcWidth)
				for c := range sum {
					sum[c] += weight * row[4*from+c]
				}
			}
			for c, total := range sum {
				dst.Pix[y*dst.Stride+4*x+c] = uint8(total / (srcWidth * srcHeight))
			}
		}
	}
	return dst
}

// overlap is the length that the ith stretch of one size shares with the jth of another.
func overlap(i, iSize, j, jSize int) int {
	return min((i+1)*iSize, (j+1)*jSize) - max(i*iSize, j*jSize)
}
