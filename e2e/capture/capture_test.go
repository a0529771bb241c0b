package capture_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

var (
	pureRed   = color.RGBA{255, 0, 0, 255}
	pureGreen = color.RGBA{0, 255, 0, 255}
)

func decodePNG(t *testing.T, data []byte) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// picture decodes a reply's only image.
func picture(r Reply) image.Image {
	r.T.Helper()
	if len(r.OK().Images) != 1 {
		r.T.Fatalf("the reply has %d images:\n%s", len(r.Images), r.Text)
	}
	return decodePNG(r.T, r.Images[0])
}

// savedFile returns the content of the private file that a reply names.
func savedFile(r Reply) []byte {
	r.T.Helper()
	return []byte(PrivateFile(r.T, r.OK().Match(`(/[^\s"]+\.(?:png|pdf))`)).Text)
}

// pixelsWhere returns the smallest rectangle around the pixels that pass.
func pixelsWhere(img image.Image, passes func(x, y int) bool) (found image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if passes(x, y) {
				found = found.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return found
}

func extentOf(img image.Image, ink color.RGBA) image.Rectangle {
	return pixelsWhere(img, func(x, y int) bool { return color.RGBAModel.Convert(img.At(x, y)) == ink })
}

// pixelsDiffer allows for rounding: the browser smooths a slanted edge a shade differently when it draws a part again.
func pixelsDiffer(a, b image.Image, within image.Rectangle) image.Rectangle {
	apart := func(p, q uint8) bool { return max(p, q)-min(p, q) > 8 }
	return pixelsWhere(a, func(x, y int) bool {
		p, q := color.RGBAModel.Convert(a.At(x, y)).(color.RGBA), color.RGBAModel.Convert(b.At(x, y)).(color.RGBA)
		return image.Pt(x, y).In(within) && (apart(p.R, q.R) || apart(p.G, q.G) || apart(p.B, q.B))
	})
}

func wantSize(t *testing.T, img image.Image, width, height int) {
	t.Helper()
	if got := img.Bounds().Size(); got != image.Pt(width, height) {
		t.Fatalf("the picture is %v, want %d×%d", got, width, height)
	}
}

func TestPictureShowsTheViewportWhereItIsScrolled(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<body style="margin:0;height:3000px">`+
		`<div style="position:absolute;left:100px;top:1050px;width:40px;height:30px;background:red"></div><script>scrollTo(0, 1000)</script>`)

	r := c.Must("tab_capture", nil).Has("1280×720, scale 1;")

	if got := extentOf(picture(r), pureRed); got != image.Rect(100, 50, 140, 80) {
		t.Errorf("the red box is at %v", got)
	}
	if saved := savedFile(r); !bytes.Equal(saved, r.Images[0]) {
		t.Error("the file is not the picture")
	}
}

func TestModelsPictureOfATallPageIsShrunkAndTheFileIsNot(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	c.Open(s.Page(`<body style="margin:0"><div style="height:19000px"></div><div style="height:1000px;background:red"></div>`))

	r := c.Must("tab_capture", Obj{"full_page": true})

	wantSize(t, picture(r), 100, 1568)
	if got := extentOf(picture(r), pureRed); got.Min.Y != 1490 || got.Max.Y != 1568 || r.At("scale") != 0.0784 {
		t.Errorf("the page's end is at %v, at scale %v", got, r.At("scale"))
	}
	saved := savedFile(r)
	full := decodePNG(t, saved)
	wantSize(t, full, 1280, 20000)
	if color.RGBAModel.Convert(full.At(5, 19999)) != pureRed {
		t.Error("the file lacks the page's end")
	}

	c.Open(s.Page(`<div style="height:26000px"></div>`))
	c.Call("tab_capture", Obj{"full_page": true}).Fails("CAPTURE_TOO_LARGE")
}

func TestScaleCountsPicturePixelsPerCSSPixelOnADenseScreen(t *testing.T) {
	t.Parallel()
	for name, head := range map[string]string{"fitted": `<meta name=viewport content="width=device-width">`, "zoomed out": ""} {
		t.Run(name, func(t *testing.T) {
			s, c := NewSite(t), StartJSON(t)
			page := s.Page(head + `<body style="margin:0;height:3000px">` +
				`<button aria-label=Box style="display:block;border:0;margin-left:100px;width:200px;height:100px;background:red"></button>`)
			opened := c.Must("tab_open", Obj{"url": page, "device": "iPhone 15"})
			for _, args := range []Obj{nil, {"full_page": true}, {"ref": opened.Ref("Box")}} {
				r := c.Must("tab_capture", args)
				img, scale := picture(r), r.At("scale").(float64)
				if size := img.Bounds().Size(); max(size.X, size.Y) > 1568 {
					t.Errorf("%v: the picture is %v", args, size)
				}
				if off := float64(extentOf(img, pureRed).Dx()) - 200*scale; off < -3 || off > 3 {
					t.Errorf("%v: at scale %v the box is %v", args, scale, extentOf(img, pureRed))
				}
			}
		})
	}
}

func TestPictureOfOneElementHasJustThatElement(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	button := func(name string, height int) string {
		return fmt.Sprintf(`<div style="height:900px"></div>`+
			`<button aria-label=%s style="display:block;border:0;margin-left:30px;width:120px;height:%dpx;background:red"></button>`, name, height)
	}
	frame := func(url string) string {
		return `<iframe style="display:block;margin-top:900px;border:5px solid;padding:7px" src="` + url + `"></iframe>`
	}
	opened := c.Open(s.Page(button("Top", 50) + button("Tall", 1000) +
		frame(s.Page(button("Same", 50))) + frame(s.CrossSitePage(button("Cross", 50)))))

	for name, height := range map[string]int{"Top": 50, "Tall": 1000, "Same": 50, "Cross": 50} {
		img := picture(c.Must("tab_capture", Obj{"ref": opened.Ref(name)}))
		wantSize(t, img, 120, height)
		if got := extentOf(img, pureRed); got != img.Bounds() {
			t.Errorf("%s fills %v of its picture", name, got)
		}
	}
	c.Call("tab_capture", Obj{"ref": "999"}).Fails("NOT_FOUND")
	c.Call("tab_capture", Obj{"ref": "1", "full_page": true}).Fails("INVALID_ARGUMENT")
}

func TestAnnotationMarksVisibleControlsAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const style = `<style>body{margin:0}button,iframe,div{position:absolute;border:0}button{width:80px;height:30px}</style>`
	inner := s.CrossSitePage(style + `<button style="left:100px;top:50px">Inner</button>`)
	c.Open(s.Page(style + `<button style="left:100px;top:100px">Outer</button>
		<iframe style="left:400px;top:300px" src="` + inner + `"></iframe>
		<button style="left:900px;top:100px">Covered</button><div style="left:800px;top:0;width:300px;height:300px;background:white"></div>
		<script>onload = () => new MutationObserver(() => saw('changed'))
			.observe(document, {subtree: true, childList: true, attributes: true})</script>`))

	plain := picture(c.Must("tab_capture", nil))
	marked := picture(c.Must("tab_capture", Obj{"annotate": true}))

	for _, button := range []image.Rectangle{image.Rect(100, 100, 180, 130), image.Rect(500, 350, 580, 380)} {
		if drawn := pixelsDiffer(plain, marked, button.Inset(-60)); !button.In(drawn) || drawn == button {
			t.Errorf("around the button at %v, %v is drawn on; want an outline and a tag", button, drawn)
		}
	}
	if drawn := pixelsDiffer(plain, marked, image.Rect(800, 0, 1100, 300)); !drawn.Empty() {
		t.Errorf("a covered button is marked at %v", drawn)
	}
	s.Saw()
	c.Must("tab_snapshot", Obj{"mode": "diff"}).Has("no visible change")
}

func TestLabelsAndCropsFollowATransformedFrame(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const lamp = `<button aria-label=Lamp style="position:absolute;left:30px;top:20px;width:80px;height:30px;border:0;background:red">` +
		`</button>`
	framed := func(url, transform string) string {
		return `<iframe style="margin:100px;width:400px;height:260px;transform:` + transform + `" src="` + url + `"></iframe>`
	}
	for name, html := range map[string]string{
		"rotated":        framed(s.CrossSitePage(lamp), "rotate(120deg)"),
		"in perspective": framed(s.Page(lamp), "perspective(600px) rotateY(35deg)"),
		"nested":         framed(s.Page(framed(s.Page(lamp), "scale(-1, 0.7) translateX(200px)")), "rotate(90deg)"),
	} {
		Subtest(t, c, s, name, func(t *testing.T) {
			ref := c.Open(s.Page(html)).Ref("Lamp")
			plain := picture(c.Must("tab_capture", nil))
			red := extentOf(plain, pureRed)
			drawn := pixelsDiffer(plain, picture(c.Must("tab_capture", Obj{"annotate": true})), plain.Bounds())
			if red.Empty() || !red.Inset(2).In(drawn) || !drawn.In(red.Inset(-40)) {
				t.Errorf("the button is at %v, and its label at %v", red, drawn)
			}
			crop := picture(c.Must("tab_capture", Obj{"ref": ref}))
			if shown := extentOf(crop, pureRed); !crop.Bounds().Inset(4).In(shown) || shown.Dx() < red.Dx()-2 {
				t.Errorf("the button of %v takes %v of its picture of %v", red.Size(), shown, crop.Bounds())
			}
		})
	}
}

func TestCaptureStepsPictureTheirOwnMoment(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<button style="display:block;border:0;width:90px;height:40px;background:red" aria-label=Lamp
			onclick="this.style.background='lime'"></button>`)

	r := c.Act(Obj{"type": "capture"}, Click("Lamp"), Obj{"type": "capture", "target": "Lamp"}).OK().Has("step 3 capture: 90×40, scale 1")

	if len(r.Images) != 2 || extentOf(decodePNG(t, r.Images[0]), pureRed).Dx() != 90 ||
		extentOf(decodePNG(t, r.Images[1]), pureGreen).Dx() != 90 {
		t.Errorf("want the lamp red, then green, in %d pictures", len(r.Images))
	}
}
