package e2e

import (
	"image"
	"net/url"
	"strings"
	"testing"
)

// The two words differ in every character, so a picture that shows any of one differs from the other's.
const maskedWord, otherMaskedWord = "Kq7é wX3&vT9z", "m2Hüa 8N%cY4b"

// everyEcho shows the field's value in each way that a page can draw text. The link has a line to
// itself, since a PDF has no space where a line wraps.
const everyEcho = `<style>*{caret-color:transparent;outline:0}#pseudo::after{content:attr(data-word)}#cells b{display:inline-block}</style>
<input id=word type=password aria-label=Word style="transition: all 9s"> <button onclick="echo(word.value)">Echo</button>
<p id=plain></p><p id=cells></p><p id=broken></p><p id=pseudo></p><p id=editor contenteditable></p><div id=host></div>
<input id=copy><input id=hint><textarea id=area></textarea><select id=list></select><p><a id=link href=/>A link</a></p>FRAMES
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
	variable := "env:NO_SECRET="
	if isSecret {
		variable = "env:TABREIN_SECRET_W="
	}
	s, c := newSite(t), start(t, variable+word)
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

func TestTabListHasThePagesOwnTitleAfterACapture(t *testing.T) {
	s, c := newSite(t), start(t, "env:TABREIN_SECRET_W="+maskedWord)
	// The page's work delays each of our calls, and the browser answers for the title without waiting.
	c.open(s.page(`<input type=password aria-label=Word oninput="document.title = 'Hello ' + this.value">
		<script>setInterval(() => { for (const end = Date.now() + 20; Date.now() < end;); })</script>`))
	c.fillWord()
	for _, tool := range []string{"tab_capture", "tab_pdf", "tab_capture", "tab_evidence"} {
		c.must(tool, nil)
		c.must("tab_tabs", nil).has("Hello «w»")
	}
}

func TestUntitledPDFIsNotNamedByAnAddressWithASecret(t *testing.T) {
	s, c := newSite(t), start(t, "env:TABREIN_SECRET_W="+maskedWord)
	address := s.page(`<a href="">Again</a>`) + "?w=" + url.QueryEscape(maskedWord)
	control := start(t)
	control.open(address)
	control.printed().has("wX3")

	c.open(address)
	c.printed().has("Again").lacks("wX3")
}

func TestShortSecretStaysHiddenInItsRevealedField(t *testing.T) {
	const form = `<input id=word type=password aria-label=Word><button onclick="word.type='text'">Show</button>`
	_, c, _ := show(t, form, "env:TABREIN_SECRET_W=Zq81")
	// The control: a field that is not hidden prints its value.
	c.act(obj{"type": "navigate", "url": newSite(t).page(`<input aria-label=Word value=Zq82>`)}).ok()
	c.printed().has("Zq82")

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
