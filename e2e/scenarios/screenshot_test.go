package scenarios_test

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// livelyPage has a caret that blinks, and animations of each kind that never end, also in a shadow root and a frame.
const livelyPage = `<!doctype html><title>Cart</title>
<style>@keyframes turn { to { rotate: 1turn } } @keyframes come { from { translate: 300px } }
#pale { position: relative; width: 200px; height: 40px; background: #f3f3f3 } button { position: relative } %s</style>
<h1 style="animation: come 30s">Your cart</h1><label>Coupon <input></label><p><button>Pay now</button></p><div id="pale"></div>
<div style="width: 40px; height: 40px; background: teal; animation: turn .7s linear infinite"></div>
<svg width="60" height="20"><circle r="8" cy="10">
<animate attributeName="cx" from="0" to="60" dur="1s" repeatCount="indefinite"/></circle></svg>
<div id="host"></div><iframe
  srcdoc="<p>Wait</p><script>document.body.animate({opacity: [1, 0]}, {duration: 900, iterations: 1/0})</script>">
</iframe><script>host.attachShadow({mode: 'open'}).innerHTML = '<b>Live</b>';
host.shadowRoot.firstChild.animate({color: ['red', 'blue']}, {duration: 500, iterations: Infinity})</script>`

// changingPage serves what it was last given, at one address.
func changingPage(s *Site, path string) (url string, set func(html string)) {
	var page atomic.Pointer[string]
	s.Mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, *page.Load())
	})
	return s.URL + path, func(html string) { page.Store(&html) }
}

func looksLike(name string) Obj { return Obj{"kind": "screenshot", "value": name} }

func verifyStep(checks ...Obj) Obj { return Obj{"type": "verify", "checks": checks} }

func screenshotsOfALivelyPage(t *testing.T, runs int) {
	d := newScenarioDir(t)
	url, serve := changingPage(NewSite(t), "/cart")
	serve(fmt.Sprintf(livelyPage, ""))
	// With no time to try again, each run has one picture to match.
	d.add("cart", Obj{"url": url}, Fill("Coupon", "SPRING"), With(verifyStep(looksLike("whole")), "timeout_ms", 0))

	d.exits(1, "test", "cart.json").Has("There is no baseline cart.baselines/whole.png. Run with --update")
	d.exits(0, "test", "cart.json", "--update").Has("step 2: wrote cart.baselines/whole.png")
	baseline := d.read("cart.baselines/whole.png")
	d.exits(0, "test", "cart.json", "--repeat", fmt.Sprint(runs)).Has(fmt.Sprint(runs, " passed, 0 failed"))

	serve(fmt.Sprintf(livelyPage, "button { left: 2px }"))
	failed := scenarioIn(t, d.exits(1, "test", "cart.json", "--format", "json"), "cart")
	if got := fmt.Sprint(failed.At("steps", 1, "difference", "elements")); got != `[button "Pay now"]` {
		t.Errorf("the changed elements are %s", got)
	}
	diff, _ := os.ReadFile(failed.At("steps", 1, "difference", "diff").(string))
	if _, err := png.Decode(bytes.NewReader(diff)); err != nil {
		t.Errorf("the picture of the difference: %v", err)
	}
	serve(fmt.Sprintf(livelyPage, "#pale { left: 2px }"))
	d.exits(1, "test", "cart.json").Has("differs from cart.baselines/whole.png in 160 pixels", "at div#pale. If", "diff: ")
	if d.read("cart.baselines/whole.png") != baseline {
		t.Error("a run without --update changed the baseline")
	}
	d.exits(0, "test", "cart.json", "--update").Has("rewrote cart.baselines/whole.png, which differed in 160 pixels")
}

func TestScreenshotCheckIgnoresMotionAndNamesAShift(t *testing.T) {
	t.Parallel()
	screenshotsOfALivelyPage(t, 3)
}

func TestBaselinesAreWrittenOnlyWhereTheyMayBe(t *testing.T) {
	t.Parallel()
	s, d, outside := NewSite(t), newScenarioDir(t, "ONE=abcdefgh-1234", "OTHER=zyxwvuts-9876"), t.TempDir()
	plain := s.Page(`<h1>Hello</h1><button onclick="this.before('More ')">Add</button>`)
	add, shot := Click("Add"), With(verifyStep(looksLike("a")), "timeout_ms", 0)
	d.add("fails", Obj{"url": plain}, shot, Briefly(Click("Nothing")))
	d.add("twice", Obj{"url": plain}, shot, add, shot)
	d.add("linked", Obj{"url": plain}, shot)
	d.add("broken", Obj{"url": plain}, shot)
	d.add("restless", Obj{"url": s.Page(`<p id=n>0</p>
		<script>(function count() { n.textContent++; requestAnimationFrame(count) })()</script>`)}, shot)
	d.add("sizes", Obj{"url": plain, "matrix": Obj{"viewport": []Obj{{"width": 400, "height": 300}, {"width": 500, "height": 300}}}},
		With(add, "expect", With(looksLike("Added.PNG"), "target", "Add")))
	for name, variable := range map[string]string{"one": "ONE", "other": "OTHER"} {
		url := s.Page(`<input type=password aria-label=Key oninput="echo.textContent = value"><p id=echo style="font: 20px monospace">`)
		d.add(name, Obj{"url": url, "credentials": Obj{"key": Obj{"env": variable}}}, FillSecret("Key", "key"), shot)
	}
	d.write("broken.baselines/a.png", "version https://git-lfs.github.com/spec/v1\n")
	if err := os.Symlink(outside, filepath.Join(d.dir, "linked.baselines")); err != nil {
		t.Fatal(err)
	}

	report := d.exits(2, "test", ".", "--update", "--jobs", "2", "--format", "json")

	scenarioIn(t, report, "twice").Has("The page differs from twice.baselines/a.png")
	scenarioIn(t, report, "linked").Has("linked.baselines/a.png cannot be read")
	scenarioIn(t, report, "broken").Has("broken.baselines/a.png: The picture to compare with is not a whole PNG", "Git LFS")
	scenarioIn(t, report, "restless").Has("does not come to rest", `at text \"`)
	written, _ := filepath.Glob(filepath.Join(d.dir, "*.baselines", "*"))
	want := "/broken.baselines/a.png /one.baselines/a.png /other.baselines/a.png " +
		"/sizes.baselines/Added@400x300.png /sizes.baselines/Added@500x300.png"
	if got := strings.ReplaceAll(strings.Join(written, " "), d.dir, ""); got != want {
		t.Errorf("the baselines are %s\n%s", got, report.Text)
	}
	if d.read("one.baselines/a.png") != d.read("other.baselines/a.png") {
		t.Error("two secrets give different pictures, so they show")
	}

	for _, name := range []string{"../a", "/tmp/a", `a\b`, "..", ".png"} {
		d.add("fails", Obj{"url": plain}, verifyStep(looksLike(name)))
		d.exits(2, "test", "fails.json", "--update").Has("step 1: ", "cannot be a baseline's name")
	}
}
