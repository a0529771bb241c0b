package history_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

var keepVideos = flag.String("keep-videos", "", "copy each video to this folder, to look at it")

// The pages write in magenta, 100 pixels high. Only the bars of the word are nearly so tall: dots and squares are not.
// Each scene has a colour of its own in the top left corner.
const (
	word       = "a|b|c|9Z"
	tallPixels = 88
	stage      = `<style>body { margin: 40px 0 0 } #corner { position: fixed; top: 0; left: 0; width: 40px; height: 40px }
		#out, #out *, #pw { font: bold 100px sans-serif; color: #f0f; background: #fff; border: 0 }
		input { width: 700px; caret-color: transparent }</style>
		<div id=corner></div><script>const colour = n => corner.style.background = 'rgb(' + (n % 4) * 85 + ',' + (n >> 2) * 85 + ',0)'</script>`
)

var small = Obj{"width": 800, "height": 480}

// frame is what a decoded frame shows.
type frame struct{ Scene, Tallest int }

const decode = `(async times => {
	const video = document.createElement('video'),
		at = name => new Promise((done, fail) => { video['on' + name] = done; video.onerror = fail });
	video.src = URL.createObjectURL(await (await fetch(location + '.mp4')).blob());
	await at('loadeddata');
	const frames = [], pen = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
	const shownAt = () => { try { const f = new VideoFrame(video), time = f.timestamp / 1e6; f.close(); return time } catch {} };
	for (const [began, length] of times) {
		video.currentTime = began + length / 2;
		await at('seeked');
		while (!(Math.abs(shownAt() - began) < 0.001)) await new Promise(requestAnimationFrame);
		const [width, height] = [pen.canvas.width, pen.canvas.height] = [video.videoWidth, video.videoHeight];
		pen.drawImage(video, 0, 0);
		const {data} = pen.getImageData(0, 0, width, height), corner = 4 * (20 * width + 20);
		let tallest = 0;
		for (let x = 0; x < width; x += 4) for (let y = 0, run = 0; y < height; y++) {
			const i = 4 * (y * width + x);
			tallest = Math.max(tallest, run = Math.min(data[i], data[i + 2]) - data[i + 1] > 100 ? run + 1 : 0);
		}
		frames.push([data[corner + 2] > 128 ? -1 : Math.round(data[corner] / 85) + 4 * Math.round(data[corner + 1] / 85), tallest]);
	}
	return frames.join(' ');
})(%s)`

// framesOf has a browser play the file, and looks at every one of its frames.
func framesOf(t *testing.T, path string) (frames []frame) {
	t.Helper()
	mp4 := []byte(PrivateFile(t, path).Text)
	if *keepVideos != "" {
		PlantFile(t, filepath.Join(*keepVideos, strings.ReplaceAll(t.Name(), "/", "-")+".mp4"), string(mp4), 0o600)
	}
	number := func(box string, at int) float64 {
		return float64(binary.BigEndian.Uint32(mp4[bytes.Index(mp4, []byte(box))+4+at:]))
	}
	var spans [][2]float64
	for i, began := 0, 0.0; i < int(number("stts", 4)); i++ {
		length := number("stts", 12+8*i) / number("mdhd", 20)
		spans, began = append(spans, [2]float64{began, length}), began+length
	}
	s, player := NewSite(t), StartJSON(t)
	s.Mux.HandleFunc("/film.mp4", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "film.mp4", time.Time{}, bytes.NewReader(mp4))
	})
	player.Open(s.At("/film", "<p>Player"))
	for some := range slices.Chunk(spans, 20) {
		times, _ := json.Marshal(some)
		seen := player.Must("tab_evaluate", Obj{"expression": fmt.Sprintf(decode, times), "timeout_ms": 60000}).At("value").(string)
		for pair := range strings.FieldsSeq(seen) {
			var f frame
			if _, err := fmt.Sscanf(pair, "%d,%d", &f.Scene, &f.Tallest); err != nil {
				t.Fatal(err)
			}
			frames = append(frames, f)
		}
	}
	return frames
}

// scenesOf returns the scenes that a video has, and those in which it shows the word.
func scenesOf(t *testing.T, path string) (all, withWord []int) {
	t.Helper()
	for _, f := range framesOf(t, path) {
		if !slices.Contains(all, f.Scene) {
			all = append(all, f.Scene)
		}
		if f.Tallest >= tallPixels && !slices.Contains(withWord, f.Scene) {
			withWord = append(withWord, f.Scene)
		}
	}
	return all, withWord
}

// isBlank reports whether a frame's corner is white or black, as it is before a scene and before the recorder's first picture.
func isBlank(scene int) bool { return scene < 1 }

// show plays a scene until it has been recorded, which on a busy machine may take more than one step's time.
func show(c *Client, button string) {
	c.Act(Click(button), WaitForText("Scene"), WaitForText("Scene")).OK()
}

func stopVideo(c *Client) string {
	return c.Must("tab_video", Obj{"action": "stop"}).Match(`(/\S+\.mp4)`)
}

// echoes are the ways in which a page shows the word. Those that last must be in the video, masked.
var echoes = []struct {
	name, script string
	lasts        bool
}{
	{"Reveal", `pw.type = 'text'; pw.setAttribute('style', '-webkit-text-security: none')`, true},
	{"Text", `pw.hidden = true; out.innerHTML = 'Hi <b></b>'; out.lastChild.append(w.slice(0, 3), w.slice(3))`, true},
	{"Selected", `out.innerHTML = '<style>::selection { color: #f0f; background: #fff }</style><span>' + w;
		setTimeout(() => getSelection().selectAllChildren(out.lastChild), 400)`, true},
	{"Shadowed", `out.innerHTML = '<p style="margin: 0; text-shadow: 0 130px #f0f">' + w`, true},
	{"Field", `out.innerHTML = '<input>'; out.firstChild.value = w`, true},
	{"List", `out.innerHTML = '<select><option>' + w`, true},
	{"Closed", `out.innerHTML = '<div></div>'; out.firstChild.attachShadow({mode: 'closed'}).append(w)`, true},
	{"Framed", `out.innerHTML = '<iframe width=700 height=200></iframe>'; out.firstChild.src = other + '#' + encodeURIComponent(w)`, true},
	{"Placeholder", `out.innerHTML = '<style>::placeholder { color: #f0f }</style><input placeholder="' + w + '">'`, false},
	{"Flicker", `out.innerHTML = '<input><span></span>'; const [field, span] = out.children, mine = scene;
		const next = () => requestAnimationFrame(() => {
			field.value = Math.random() < 0.3 ? w : ''; span.textContent = Math.random() < 0.3 ? w : '';
			if (scene === mine) next();
		}); next()`, false},
	{"Plain", `out.textContent = 'ok'`, true},
}

func TestASecretIsInNoFrameOfAVideo(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	other := s.CrossSitePage(stage + `<div id=out></div><script>out.textContent = decodeURIComponent(location.hash.slice(1))</script>`)
	page := stage + `<p>Scene</p><script>let scene = 0; const other = '` + other + `'</script>`
	var lasting []int
	for i, e := range echoes {
		page += fmt.Sprintf(`<button>%s</button><script>document.currentScript.previousSibling.onclick = () => {
			const w = pw.value; getSelection().empty(); colour(scene = %d); %s }</script>`, e.name, i+1, e.script)
		if e.lasts {
			lasting = append(lasting, i+1)
		}
	}
	record := func(t *testing.T, c *Client, kind string, fill Obj) (all, withWord []int) {
		c.Must("tab_open", Obj{"url": s.Page(page + `<br><input id=pw aria-label=Word type=` + kind + `><div id=out></div>`), "viewport": small})
		c.Must("tab_video", Obj{"action": "start"})
		c.Act(fill).OK()
		for _, e := range echoes {
			show(c, e.name)
			if e.name == "List" && kind == "password" {
				// The mask changes nothing that a step reads, and a picture can be taken under it.
				c.Must("tab_snapshot", nil).Has("«w»")
				c.Must("tab_capture", nil)
			}
		}
		return scenesOf(t, stopVideo(c))
	}

	t.Run("secret", func(t *testing.T) {
		t.Parallel()
		c := Start(t, "env:WORD="+word, "--credential", "w=env:WORD@"+s.URL)
		all, withWord := record(t, c, "password", FillSecret("Word", "w"))
		if len(withWord) > 0 || slices.ContainsFunc(lasting, func(scene int) bool { return !slices.Contains(all, scene) }) {
			t.Errorf("the word shows in scenes %v; the video has %v, and must have %v", withWord, all, lasting)
		}
	})
	t.Run("control", func(t *testing.T) {
		t.Parallel()
		_, withWord := record(t, Start(t), "text", Fill("Word", word))
		for scene := 1; scene <= len(echoes)-2; scene++ {
			if !slices.Contains(withWord, scene) {
				t.Errorf("the check does not see the word in scene %s, only in %v", echoes[scene-1].name, withWord)
			}
		}
	})
}

func TestAVideoFollowsTabsHidesWhatMayNotBeReadAndOutlastsItsSession(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	framed := outside.Page(stage + `<div id=out>` + word)
	popup := s.Page(stage + `<p>Scene</p><button onclick="colour(3)">Third</button><button onclick="window.close()">Done</button>`)
	first := s.Page(stage + `<p>Scene</p>
		<button onclick="colour(1); out.innerHTML = '<iframe width=700 height=200 src=` + framed + `>'">Frame</button>
		<button onclick="colour(2); pw.type = 'text'">Reveal</button><button onclick="window.open('` + popup + `')">Popup</button>
		<button onclick="colour(4)">Last</button><br><input id=pw type=password aria-label=Word><div id=out></div>`)
	c := Start(t, "--allow-origin", s.URL, "--resource-origin", outside.URL)
	c.Must("tab_open", Obj{"url": first, "color_scheme": "dark", "viewport": small})
	c.Must("tab_emulate", Obj{"timezone": "Asia/Tokyo"})
	c.Call("tab_video", Obj{"action": "stop"}).Fails("INVALID_ARGUMENT")
	c.Must("tab_video", Obj{"action": "start"})
	c.Call("tab_video", Obj{"action": "start"}).Fails("INVALID_ARGUMENT")
	show(c, "Frame")
	c.Act(Fill("Word", word)).OK() // It is no credential, but it is a password.
	show(c, "Reveal")
	c.Act(Click("Popup")).OK()
	c.Must("tab_tabs", Obj{"action": "wait_popup"})
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t2"})
	show(c, "Third")
	c.Act(Click("Done")).OK()
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t1"})
	show(c, "Last")
	all, withWord := scenesOf(t, stopVideo(c))
	if all = slices.DeleteFunc(all, isBlank); len(withWord) > 0 || !slices.Equal(all, []int{1, 2, 3, 4}) {
		t.Errorf("the video has scenes %v, and the word in %v", all, withWord)
	}
	// The page is as it would have been.
	c.Must("tab_evaluate", Obj{"expression": `[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, new Date().getTimezoneOffset(),
		document.hasFocus(), document.querySelectorAll('#pw[style], iframe[style]').length].join()`}).Has("800,true,-540,true,0")

	c.Must("tab_video", Obj{"action": "start"})
	show(c, "Last")
	all, _ = scenesOf(t, c.Must("tab_close", nil).Match(`recorded is in (\S+\.mp4)`))
	if all = slices.DeleteFunc(all, isBlank); !slices.Equal(all, []int{4}) {
		t.Errorf("the video of the closed session has scenes %v", all)
	}
}

func TestATestKeepsTheVideosOfItsFailures(t *testing.T) {
	t.Parallel()
	s, dir := NewSite(t), t.TempDir()
	second := s.Page(stage + `<p>Second</p><script>colour(2)</script>`)
	url := s.Page(stage + `<a href="` + second + `">Next</a><script>colour(1)</script>`)
	for name, text := range map[string]string{"passes": "Second", "fails": "Absent"} {
		PlantFile(t, filepath.Join(dir, "suite", name+".json"), `{"version": 1, "name": "`+name+`", "url": "`+url+`", "steps": [
			{"type": "click", "target": "Next"}, {"type": "wait", "text": "`+text+`", "timeout_ms": 500}]}`, 0o600)
	}
	state, page, junit := filepath.Join(dir, "state"), filepath.Join(dir, "out", "report.html"), filepath.Join(dir, "out", "junit.xml")
	out, code := RunCommand(t, "test", filepath.Join(dir, "suite"), "--video", "--state-dir", state, "--html", page, "--report", junit)
	path := out.Has("1 passed").Match(`video: (\S+)`)
	if kept, _ := filepath.Glob(filepath.Join(state, "sessions", "*", "*.mp4")); code != 1 || !slices.Equal(kept, []string{path}) {
		t.Fatalf("exit code %d, videos %q:\n%s", code, kept, out.Text)
	}
	if all, _ := scenesOf(t, path); !slices.Contains(all, 1) || all[len(all)-1] != 2 {
		t.Errorf("the video has scenes %v", all)
	}
	PrivateFile(t, junit).Has(path)
	html, _ := os.ReadFile(page)
	s.Answers("/report", http.StatusOK, string(html), "Content-Type", "text/html")
	reader := Start(t)
	reader.Open(s.URL + "/report")
	const play = `(v => (v.muted = true, v.play()).then(() => 'width ' + v.videoWidth))(document.querySelector('video'))`
	reader.Must("tab_evaluate", Obj{"expression": play}).Has("width 1280")
}
