package capture_test

import (
	"image"
	"net/url"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
const root = host.attachShadow({mode: 'closed'});
const state = () => document.documentElement.outerHTML + root.innerHTML + word.value + copy.value;
let before;
function echo(w) {
  word.type = 'text';
  plain.textContent = '😀 Before ' + w + ' after';
  cells.append(...[...w].map(c => Object.assign(document.createElement('b'), {textContent: c})));
  broken.append(w.slice(0, 3), Object.assign(document.createElement('i'), {hidden: true, textContent: 'x'}),
    w.slice(3).replace(' ', '\n   '));
  document.title = root.textContent = pseudo.dataset.word = editor.textContent = copy.value = hint.placeholder = area.value = w;
  list.add(new Option(w));
  link.href = '/?w=' + encodeURIComponent(w);
  for (const frame of Array.from(frames)) frame.postMessage(w, '*');
  before = state();
}
when('compare', () => saw(state() === before));
</script>`

// echoed fills the word, as a credential or as plain text, and has the page show it everywhere.
func echoed(t *testing.T, word string, isSecret bool) (*Site, *Client) {
	t.Helper()
	variable := "env:NO_SECRET="
	if isSecret {
		variable = "env:TABREIN_SECRET_W="
	}
	s, c := NewSite(t), Start(t, variable+word)
	const framed = `<body><script>onmessage = e => document.body.append('Framed ' + e.data + ' at ' + location.hostname)</script>`
	frames := `<iframe src="` + s.Page(framed) + `" style="border:0;rotate:-20deg"></iframe>
		<iframe src="` + s.CrossSitePage(framed) + `" style="border:0;transform:rotate(150deg) scale(0.8, 1.2)"></iframe>`
	c.Open(s.Page(strings.Replace(everyEcho, "FRAMES", frames, 1)))
	if isSecret {
		c.FillWord()
	} else {
		c.Act(Fill("Word", word)).OK()
	}
	c.Act(Click("Echo"), Obj{"type": "wait", "text": "at 127"}, Obj{"type": "wait", "text": "at localhost"}).OK()
	return s, c
}

func TestPicturesOfTwoSecretsAreTheSame(t *testing.T) {
	t.Parallel()
	for _, isSecret := range []bool{true, false} {
		var pictures []image.Image
		for _, word := range []string{maskedWord, otherMaskedWord} {
			s, c := echoed(t, word, isSecret)
			pictures = append(pictures, picture(c.Must("tab_capture", nil).Lacks("left blank")))
			c.Must("tab_snapshot", Obj{"mode": "diff"}).Has("no visible change")
			s.Trigger("compare")
			s.Saw("true")
		}
		if differ := pixelsDiffer(pictures[0], pictures[1], pictures[0].Bounds()); differ.Empty() != isSecret {
			t.Errorf("as a secret: %v; the pictures differ in %v", isSecret, differ)
		}
	}
}

func TestPDFLacksASecretInItsTextTitleAndLinks(t *testing.T) {
	t.Parallel()
	_, control := echoed(t, maskedWord, false)
	printed(control).Has("Before "+maskedWord, "Framed "+maskedWord, "w=Kq7").Match(`Title: +Kq7`)

	s, c := echoed(t, maskedWord, true)
	printed(c).Has("Before", "after", "Framed", "A link").Lacks("Kq7", "wX3", "vT9z")
	s.Trigger("compare")
	s.Saw("true")
}

func TestTabListHasThePagesOwnTitleAfterACapture(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "env:TABREIN_SECRET_W="+maskedWord)
	// The page's work delays each of our calls, and the browser answers for the title without waiting.
	c.Open(s.Page(`<input type=password aria-label=Word oninput="document.title = 'Hello ' + this.value">
		<script>setInterval(() => { for (const end = Date.now() + 20; Date.now() < end;); })</script>`))
	c.FillWord()
	for _, tool := range []string{"tab_capture", "tab_pdf", "tab_capture", "tab_evidence"} {
		c.Must(tool, nil)
		c.Must("tab_tabs", nil).Has("Hello «w»")
	}
}

func TestUntitledPDFIsNotNamedByAnAddressWithASecret(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "env:TABREIN_SECRET_W="+maskedWord)
	address := s.Page(`<a href="">Again</a>`) + "?w=" + url.QueryEscape(maskedWord)
	control := Start(t)
	control.Open(address)
	printed(control).Has("wX3")

	c.Open(address)
	printed(c).Has("Again").Lacks("wX3")
}

func TestShortSecretStaysHiddenInItsRevealedField(t *testing.T) {
	t.Parallel()
	const form = `<input id=word type=password aria-label=Word><button onclick="word.type='text'">Show</button>`
	_, c, _ := Show(t, form, "env:TABREIN_SECRET_W=Zq81")
	// The control: a field that is not hidden prints its value.
	c.Act(Obj{"type": "navigate", "url": NewSite(t).Page(`<input aria-label=Word value=Zq82>`)}).OK()
	printed(c).Has("Zq82")

	c.Act(Obj{"type": "back"}).OK()
	c.FillWord()
	c.Act(Click("Show")).OK()
	printed(c).Has("Show").Lacks("Zq81")
}

func TestCaptureFailsWhenThePageShowsASecretDuringIt(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"only in print": `onbeforeprint = () => out.textContent = word.value; onafterprint = () => out.textContent = ''`,
		"in a field":    `onbeforeprint = () => copy.value = word.value; onafterprint = () => copy.value = ''`,
		"put back": `word.oninput = () => { const show = () => { if (out.textContent !== word.value) out.textContent = word.value; }; ` +
			`show(); new MutationObserver(show).observe(out, {subtree: true, characterData: true}); }`,
		"style removed": `word.oninput = () => { word.type = 'text'; ` +
			`new MutationObserver(() => word.removeAttribute('style')).observe(word, {attributes: true}); }`,
	} {
		t.Run(name, func(t *testing.T) {
			_, c, _ := Show(t, `<input id=word type=password aria-label=Word><input id=copy><p id=out></p><script>`+script+`</script>`,
				"env:TABREIN_SECRET_W="+maskedWord)
			c.Must("tab_pdf", nil)
			c.FillWord()
			c.Call("tab_pdf", nil).Fails("SENSITIVE_VALUE")
		})
	}
}

func TestBusyPageIsStillCapturedWhileSecretsAreHeld(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<input type=password aria-label=Word><p id=clock></p>`+
		`<script>setInterval(() => clock.textContent = 'Now ' + performance.now(), 1)</script>`, "env:TABREIN_SECRET_W="+maskedWord)
	c.FillWord()

	picture(c.Must("tab_capture", nil))
	printed(c).Has("Now")
}

func TestFrameThatMayNotBeReadIsBlank(t *testing.T) {
	t.Parallel()
	// Another port is another origin in the same process, which every browser prints.
	s, other := NewSite(t), NewSite(t)
	page := s.Page(`Own words <iframe src="` + other.Page(`<body style="background:red">Foreign words`) + `"></iframe>`)
	for allowed, flag := range map[bool]string{true: "--allow-origin=", false: "--resource-origin="} {
		c := Start(t, "--allow-origin="+s.URL, flag+other.URL)
		c.Open(page)
		if shows := !extentOf(picture(c.Must("tab_capture", nil)), pureRed).Empty(); shows != allowed {
			t.Errorf("allowed: %v, in the picture: %v", allowed, shows)
		}
		if shows := strings.Contains(printed(c).Has("Own words").Text, "Foreign"); shows != allowed {
			t.Errorf("allowed: %v, in the PDF: %v", allowed, shows)
		}
	}
}

func TestFrameThatDoesNotAnswerIsBlank(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	frame := s.CrossSitePage(`<body style="background:red">Stuck words<script>when('hang', () => setTimeout(() => { saw('hung'); ` +
		`for (;;); }, 50))</script>`)
	c.Open(s.Page(`Own words <iframe src="` + frame + `"></iframe>`))
	if extentOf(picture(c.Must("tab_capture", nil)), pureRed).Empty() {
		t.Fatal("the frame does not show while it answers")
	}
	close(s.Signal("go hang"))
	Eventually(t, "the frame hangs", func() bool { return len(s.Take()) > 0 })

	if got := extentOf(picture(c.Must("tab_capture", nil).Has("frames left blank")), pureRed); !got.Empty() {
		t.Errorf("the frame shows at %v", got)
	}
	printed(c).Has("Own words").Lacks("Stuck")
	c.Must("tab_extract", nil).Has("Own words", "frames not read: f")
}
