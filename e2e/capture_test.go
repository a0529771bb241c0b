package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/ledongthuc/pdf"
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
func (r reply) picture() image.Image {
	r.t.Helper()
	if len(r.ok().images) != 1 {
		r.t.Fatalf("the reply has %d images:\n%s", len(r.images), r.text)
	}
	return decodePNG(r.t, r.images[0])
}

// savedFile returns the content of the private file that a reply names.
func (r reply) savedFile() []byte {
	r.t.Helper()
	return []byte(privateFile(r.t, r.ok().match(`(/[^\s"]+\.(?:png|pdf))`)).text)
}

// readPDF gives a PDF's title, and each page's size, text and link addresses.
func readPDF(t *testing.T, data []byte) reply {
	t.Helper()
	doc, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	fmt.Fprintln(&out, "Title:", doc.Trailer().Key("Info").Key("Title").Text())
	for n := 1; n <= doc.NumPage(); n++ {
		page := doc.Page(n)
		size, links := page.V.Key("MediaBox"), page.V.Key("Annots")
		text, err := page.GetPlainText(nil)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&out, "%.0f x %.0f\n%s\n", size.Index(2).Float64(), size.Index(3).Float64(), strings.ReplaceAll(text, "\n", ""))
		for i := range links.Len() {
			fmt.Fprintln(&out, links.Index(i).Key("A").Key("URI").Text())
		}
	}
	return reply{t: t, text: out.String()}
}

// printed reads the page's PDF.
func (c *client) printed() reply {
	c.t.Helper()
	data := c.must("tab_pdf", nil).savedFile()
	return readPDF(c.t, data)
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

func pixelsDiffer(a, b image.Image, within image.Rectangle) image.Rectangle {
	return pixelsWhere(a, func(x, y int) bool {
		return image.Pt(x, y).In(within) && color.RGBAModel.Convert(a.At(x, y)) != color.RGBAModel.Convert(b.At(x, y))
	})
}

func wantSize(t *testing.T, img image.Image, width, height int) {
	t.Helper()
	if got := img.Bounds().Size(); got != image.Pt(width, height) {
		t.Fatalf("the picture is %v, want %d×%d", got, width, height)
	}
}

func TestPictureShowsTheViewportWhereItIsScrolled(t *testing.T) {
	_, c, _ := show(t, `<body style="margin:0;height:3000px"><div style="position:absolute;left:100px;top:1050px;width:40px;height:30px;background:red"></div><script>scrollTo(0, 1000)</script>`)

	r := c.must("tab_capture", nil).has("1280×720, scale 1;")

	if got := extentOf(r.picture(), pureRed); got != image.Rect(100, 50, 140, 80) {
		t.Errorf("the red box is at %v", got)
	}
	if saved := r.savedFile(); !bytes.Equal(saved, r.images[0]) {
		t.Error("the file is not the picture")
	}
}

func TestModelsPictureOfATallPageIsShrunkAndTheFileIsNot(t *testing.T) {
	s, c := newSite(t), startJSON(t)
	c.open(s.page(`<body style="margin:0"><div style="height:19000px"></div><div style="height:1000px;background:red"></div>`))

	r := c.must("tab_capture", obj{"full_page": true})

	wantSize(t, r.picture(), 100, 1568)
	if got := extentOf(r.picture(), pureRed); got.Min.Y != 1490 || got.Max.Y != 1568 || r.at("scale") != 0.0784 {
		t.Errorf("the page's end is at %v, at scale %v", got, r.at("scale"))
	}
	saved := r.savedFile()
	full := decodePNG(t, saved)
	wantSize(t, full, 1280, 20000)
	if color.RGBAModel.Convert(full.At(5, 19999)) != pureRed {
		t.Error("the file lacks the page's end")
	}

	c.open(s.page(`<div style="height:26000px"></div>`))
	c.call("tab_capture", obj{"full_page": true}).fails("CAPTURE_TOO_LARGE")
}

func TestScaleCountsPicturePixelsPerCSSPixelOnADenseScreen(t *testing.T) {
	for name, head := range map[string]string{"fitted": `<meta name=viewport content="width=device-width">`, "zoomed out": ""} {
		t.Run(name, func(t *testing.T) {
			s, c := newSite(t), startJSON(t)
			page := s.page(head + `<body style="margin:0;height:3000px"><button aria-label=Box style="display:block;border:0;margin-left:100px;width:200px;height:100px;background:red"></button>`)
			opened := c.must("tab_open", obj{"url": page, "device": "iPhone 15"})
			for _, args := range []obj{nil, {"full_page": true}, {"ref": opened.ref("Box")}} {
				r := c.must("tab_capture", args)
				img, scale := r.picture(), r.at("scale").(float64)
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
	s, c := newSite(t), start(t)
	button := func(name string, height int) string {
		return fmt.Sprintf(`<div style="height:900px"></div><button aria-label=%s style="display:block;border:0;margin-left:30px;width:120px;height:%dpx;background:red"></button>`, name, height)
	}
	frame := func(url string) string {
		return `<iframe style="display:block;margin-top:900px;border:5px solid;padding:7px" src="` + url + `"></iframe>`
	}
	opened := c.open(s.page(button("Top", 50) + button("Tall", 1000) + frame(s.page(button("Same", 50))) + frame(s.crossSitePage(button("Cross", 50)))))

	for name, height := range map[string]int{"Top": 50, "Tall": 1000, "Same": 50, "Cross": 50} {
		img := c.must("tab_capture", obj{"ref": opened.ref(name)}).picture()
		wantSize(t, img, 120, height)
		if got := extentOf(img, pureRed); got != img.Bounds() {
			t.Errorf("%s fills %v of its picture", name, got)
		}
	}
	c.call("tab_capture", obj{"ref": "999"}).fails("NOT_FOUND")
	c.call("tab_capture", obj{"ref": "1", "full_page": true}).fails("INVALID_ARGUMENT")
}

func TestAnnotationMarksVisibleControlsAndLeavesNoTrace(t *testing.T) {
	s, c := newSite(t), start(t)
	const style = `<style>body{margin:0}button,iframe,div{position:absolute;border:0}button{width:80px;height:30px}</style>`
	inner := s.crossSitePage(style + `<button style="left:100px;top:50px">Inner</button>`)
	c.open(s.page(style + `<button style="left:100px;top:100px">Outer</button><iframe style="left:400px;top:300px" src="` + inner + `"></iframe>
		<button style="left:900px;top:100px">Covered</button><div style="left:800px;top:0;width:300px;height:300px;background:white"></div>
		<script>onload = () => new MutationObserver(() => saw('changed')).observe(document, {subtree: true, childList: true, attributes: true})</script>`))

	plain := c.must("tab_capture", nil).picture()
	marked := c.must("tab_capture", obj{"annotate": true}).picture()

	for _, button := range []image.Rectangle{image.Rect(100, 100, 180, 130), image.Rect(500, 350, 580, 380)} {
		if drawn := pixelsDiffer(plain, marked, button.Inset(-60)); !button.In(drawn) || drawn == button {
			t.Errorf("around the button at %v, %v is drawn on; want an outline and a tag", button, drawn)
		}
	}
	if drawn := pixelsDiffer(plain, marked, image.Rect(800, 0, 1100, 300)); !drawn.Empty() {
		t.Errorf("a covered button is marked at %v", drawn)
	}
	s.saw()
	c.must("tab_snapshot", obj{"mode": "diff"}).has("no visible change")
}

func TestCaptureStepsPictureTheirOwnMoment(t *testing.T) {
	_, c, _ := show(t, `<button style="display:block;border:0;width:90px;height:40px;background:red" aria-label=Lamp onclick="this.style.background='lime'"></button>`)

	r := c.act(obj{"type": "capture"}, click("Lamp"), obj{"type": "capture", "target": "Lamp"}).ok().has("step 3 capture: 90×40, scale 1")

	if len(r.images) != 2 || extentOf(decodePNG(t, r.images[0]), pureRed).Dx() != 90 || extentOf(decodePNG(t, r.images[1]), pureGreen).Dx() != 90 {
		t.Errorf("want the lamp red, then green, in %d pictures", len(r.images))
	}
}

func TestPDFHasThePagesTextOnTheChosenPaper(t *testing.T) {
	s, c := newSite(t), start(t)
	c.open(s.page(`<title>Invoice 7</title><h1>Amount due</h1><iframe src="` + s.page(`Framed words`) + `"></iframe>`))

	c.printed().has("Amount due", "Framed words", "Invoice 7", "596 x 842")

	r := c.must("tab_pdf", obj{"format": "letter", "landscape": true})
	data := r.savedFile()
	r.has(strconv.Itoa(len(data))+" bytes", fmt.Sprintf("%x", sha256.Sum256(data)))
	readPDF(t, data).has("792 x 612")
}

func TestPDFHasACrossSiteFrameOrSaysThatItLacksIt(t *testing.T) {
	s, c := newSite(t), start(t)
	c.open(s.page(`Own words <iframe src="` + s.crossSitePage(`Framed words`) + `"></iframe>`))

	said := strings.Contains(c.must("tab_pdf", nil).text, "cross-site frames left blank")

	if has := strings.Contains(c.printed().text, "Framed words"); has == said {
		t.Errorf("the PDF has the frame: %v; the reply says that it is blank: %v", has, said)
	}
}

func TestPDFOfAPageThatHangsInPrintingTimesOut(t *testing.T) {
	s, c, _ := show(t, `<script>onbeforeprint = () => { for (;;); }</script>`, "--timeout-ms=2000")

	c.call("tab_pdf", nil).fails("PDF_TIMEOUT")

	c.must("tab_navigate", obj{"url": s.page("Recovered")}).has("Recovered")
}

// The two words differ in every character, so a picture that shows any of one differs from the other's.
const maskedWord, otherMaskedWord = "Kq7é wX3&vT9z", "m2Hüa 8N%cY4b"

// everyEcho shows the field's value in each way that a page can draw text.
const everyEcho = `<style>*{caret-color:transparent;outline:0}#pseudo::after{content:attr(data-word)}#cells b{display:inline-block}</style>
<input id=word type=password aria-label=Word style="transition: all 9s"> <button onclick="echo(word.value)">Echo</button>
<p id=plain></p><p id=cells></p><p id=broken></p><p id=pseudo></p><p id=editor contenteditable></p><div id=host></div>
<input id=copy><input id=hint><textarea id=area></textarea><select id=list></select><a id=link href=/>A link</a>FRAMES
<script>
const root = host.attachShadow({mode: 'closed'}), state = () => document.documentElement.outerHTML + root.innerHTML + word.value + copy.value;
let before;
function echo(w) {
  word.type = 'text';
  plain.textContent = '😀 Before ' + w + ' after';
  cells.append(...[...w].map(c => Object.assign(document.createElement('b'), {textContent: c})));
  broken.append(w.slice(0, 3), Object.assign(document.createElement('i'), {hidden: true, textContent: 'x'}), w.slice(3).replace(' ', '\n   '));
  document.title = root.textContent = pseudo.dataset.word = editor.textContent = copy.value = hint.placeholder = area.value = w;
  list.add(new Option(w));
  link.href = '/?w=' + encodeURIComponent(w);
  for (const frame of Array.from(frames)) frame.postMessage(w, '*');
  before = state();
}
when('compare', () => saw(state() === before));
</script>`

// echoed fills the word, as a credential or as plain text, and has the page show it everywhere.
func echoed(t *testing.T, word string, isSecret bool) (*site, *client) {
	t.Helper()
	s, c := newSite(t), start(t, "env:TABREIN_SECRET_W="+word)
	const framed = `<body><script>onmessage = e => document.body.append('Framed ' + e.data + ' at ' + location.hostname)</script>`
	frames := `<iframe src="` + s.page(framed) + `"></iframe><iframe src="` + s.crossSitePage(framed) + `"></iframe>`
	c.open(s.page(strings.Replace(everyEcho, "FRAMES", frames, 1)))
	if isSecret {
		c.fillWord()
	} else {
		c.act(fill("Word", word)).ok()
	}
	c.act(click("Echo"), obj{"type": "wait", "text": "at 127"}, obj{"type": "wait", "text": "at localhost"}).ok()
	return s, c
}

func (c *client) fillWord() {
	c.t.Helper()
	c.must("tab_act", obj{"credentials": obj{"w": obj{"env": "TABREIN_SECRET_W"}}, "actions": []obj{{"type": "fill", "target": "Word", "credential": "w"}}})
}

func TestPicturesOfTwoSecretsAreTheSame(t *testing.T) {
	for _, isSecret := range []bool{true, false} {
		var pictures []image.Image
		for _, word := range []string{maskedWord, otherMaskedWord} {
			s, c := echoed(t, word, isSecret)
			pictures = append(pictures, c.must("tab_capture", nil).lacks("left blank").picture())
			c.must("tab_snapshot", obj{"mode": "diff"}).has("no visible change")
			s.trigger("compare")
			s.saw("true")
		}
		if differ := pixelsDiffer(pictures[0], pictures[1], pictures[0].Bounds()); differ.Empty() != isSecret {
			t.Errorf("as a secret: %v; the pictures differ in %v", isSecret, differ)
		}
	}
}

func TestPDFLacksASecretInItsTextTitleAndLinks(t *testing.T) {
	_, control := echoed(t, maskedWord, false)
	control.printed().has("Before "+maskedWord, "Framed "+maskedWord, "w=Kq7").match(`Title: +Kq7`)

	s, c := echoed(t, maskedWord, true)
	c.printed().has("Before", "after", "Framed", "A link").lacks("Kq7", "wX3", "vT9z")
	s.trigger("compare")
	s.saw("true")
}

func TestUntitledPDFIsNotNamedByAnAddressWithASecret(t *testing.T) {
	s, c, _ := show(t, `<input type=password aria-label=Word>`, "env:TABREIN_SECRET_W="+maskedWord)
	address := s.page(`<a href="">Again</a>`) + "?w=" + url.QueryEscape(maskedWord)
	form := s.page(`<input type=password aria-label=Word>`)
	c.open(address)
	c.printed().has("wX3")

	c.open(form)
	c.fillWord()
	c.open(address)
	c.printed().has("Again").lacks("wX3")
}

func TestShortSecretStaysHiddenInItsRevealedField(t *testing.T) {
	const form = `<input id=word type=password aria-label=Word><button onclick="word.type='text'">Show</button>`
	_, c, _ := show(t, form, "env:TABREIN_SECRET_W=Zq81")
	// The control: a field that is not hidden prints its value.
	c.act(obj{"type": "navigate", "url": newSite(t).page(`<input aria-label=Word value=Zq81>`)}).ok()
	c.printed().has("Zq81")

	c.act(obj{"type": "back"}).ok()
	c.fillWord()
	c.act(click("Show")).ok()
	c.printed().has("Show").lacks("Zq81")
}

func TestCaptureFailsWhenThePageShowsASecretDuringIt(t *testing.T) {
	for name, script := range map[string]string{
		"only in print": `onbeforeprint = () => out.textContent = word.value; onafterprint = () => out.textContent = ''`,
		"in a field":    `onbeforeprint = () => copy.value = word.value; onafterprint = () => copy.value = ''`,
		"put back":      `word.oninput = () => { const show = () => { if (out.textContent !== word.value) out.textContent = word.value; }; show(); new MutationObserver(show).observe(out, {subtree: true, characterData: true}); }`,
		"style removed": `word.oninput = () => { word.type = 'text'; new MutationObserver(() => word.removeAttribute('style')).observe(word, {attributes: true}); }`,
	} {
		t.Run(name, func(t *testing.T) {
			_, c, _ := show(t, `<input id=word type=password aria-label=Word><input id=copy><p id=out></p><script>`+script+`</script>`, "env:TABREIN_SECRET_W="+maskedWord)
			c.must("tab_pdf", nil)
			c.fillWord()
			c.call("tab_pdf", nil).fails("SENSITIVE_VALUE")
		})
	}
}

func TestBusyPageIsStillCapturedWhileSecretsAreHeld(t *testing.T) {
	_, c, _ := show(t, `<input type=password aria-label=Word><p id=clock></p><script>setInterval(() => clock.textContent = 'Now ' + performance.now(), 1)</script>`, "env:TABREIN_SECRET_W="+maskedWord)
	c.fillWord()

	c.must("tab_capture", nil).picture()
	c.printed().has("Now")
}

func TestFrameThatMayNotBeReadIsBlank(t *testing.T) {
	// Another port is another origin in the same process, which every browser prints.
	s, other := newSite(t), newSite(t)
	page := s.page(`Own words <iframe src="` + other.page(`<body style="background:red">Foreign words`) + `"></iframe>`)
	for allowed, flag := range map[bool]string{true: "--allow-origin=", false: "--resource-origin="} {
		c := start(t, "--allow-origin="+s.URL, flag+other.URL)
		c.open(page)
		if shows := !extentOf(c.must("tab_capture", nil).picture(), pureRed).Empty(); shows != allowed {
			t.Errorf("allowed: %v, in the picture: %v", allowed, shows)
		}
		if shows := strings.Contains(c.printed().has("Own words").text, "Foreign"); shows != allowed {
			t.Errorf("allowed: %v, in the PDF: %v", allowed, shows)
		}
	}
}

func TestFrameThatDoesNotAnswerIsBlank(t *testing.T) {
	s, c := newSite(t), start(t)
	frame := s.crossSitePage(`<body style="background:red">Stuck words<script>when('hang', () => setTimeout(() => { saw('hung'); for (;;); }, 50))</script>`)
	c.open(s.page(`Own words <iframe src="` + frame + `"></iframe>`))
	if extentOf(c.must("tab_capture", nil).picture(), pureRed).Empty() {
		t.Fatal("the frame does not show while it answers")
	}
	close(s.signal("go hang"))
	eventually(t, "the frame hangs", func() bool { return len(s.take()) > 0 })

	if got := extentOf(c.must("tab_capture", nil).has("frames left blank").picture(), pureRed); !got.Empty() {
		t.Errorf("the frame shows at %v", got)
	}
	c.printed().has("Own words").lacks("Stuck")
	c.must("tab_extract", nil).has("Own words", "frames not read: f")
}
