package watch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestThePageNeedsItsTokenHostAndOrigin(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	w := u.watch()
	script := w.origin + "/" + w.token + "/main.js"
	for _, c := range []struct {
		url, host string
		header    http.Header
		want      int
	}{
		{url: w.url, want: 200},
		{url: script, header: http.Header{"Origin": {w.origin}, "Sec-Fetch-Site": {"same-origin"}}, want: 200},
		{url: w.url, host: "localhost:9", want: 200}, // forwarded
		{url: w.url, header: http.Header{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Dest": {"document"}}, want: 200},
		{url: w.origin + "/", want: 403},
		{url: w.origin + "/main.js", want: 403},
		{url: w.origin + "/socket", want: 403},
		{url: w.origin + "/?token=" + w.token[1:], want: 403},
		{url: w.url, host: "rebound.example", want: 403},
		{url: w.url, header: http.Header{"Origin": {"http://127.0.0.1:9"}}, want: 403},
		{url: w.url, header: http.Header{"Origin": {"null"}}, want: 403},
		{url: script, header: http.Header{"Sec-Fetch-Site": {"same-site"}, "Sec-Fetch-Dest": {"script"}}, want: 403},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil)
		if request.Host = c.host; c.header != nil {
			request.Header = c.header
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if response.StatusCode != c.want || !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v gave %s", c, response.Status)
		}
	}
	if _, err := websocket.Dial(w.socket(), "", "http://127.0.0.1:9"); err == nil {
		t.Error("a page of another origin got a socket")
	}
	taken, _ := u.command("watch", "--port", w.origin[strings.LastIndexByte(w.origin, ':')+1:]).CombinedOutput()
	Reply{T: t, Text: string(taken)}.Has("INVALID_ARGUMENT", "Give another --port")
}

func TestTheAddressOnACommandLineWorksOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	given := filepath.Join(dir, "given")
	if err := os.WriteFile(filepath.Join(dir, "xdg-open"), []byte("#!/bin/sh\necho \"$1\" >"+given+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	w := newUser(t).startWatch([]string{"PATH=" + dir, "DISPLAY=:99"}, "watch")
	var url []byte
	Eventually(t, "the browser is started", func() bool {
		url, _ = os.ReadFile(given)
		return strings.HasSuffix(string(url), "\n")
	})
	for _, want := range []int{200, 403} {
		response, err := http.Get(strings.TrimSpace(string(url)))
		if err != nil || response.StatusCode != want || strings.Contains(string(url), w.token) {
			t.Fatalf("%s gave %v, %v; want %d", url, response, err, want)
		}
		_ = response.Body.Close()
	}
}

// reach has the page, a worker and a service worker each ask for the address. Without CORS a page cannot tell a
// refusal by the watch from a refusal by its browser, so only the browser's own log does.
const reach = `<script>
const ask = url => fetch(url, {mode: 'no-cors'}).catch(() => {});
async function tryAll(url) {
  await ask(url + '&page');
  const worker = new Worker('/worker.js'), service = (await navigator.serviceWorker.ready).active;
  await new Promise(done => { worker.onmessage = done; worker.postMessage(url + '&worker') });
  await new Promise(done => { navigator.serviceWorker.onmessage = done; service.postMessage(url + '&service') });
  await new Promise(done => Object.assign(new Image, {onerror: done, onload: done, src: url + '&image'}));
}
navigator.serviceWorker.register('/worker.js');
</script>`

func TestNoSessionReachesThePort(t *testing.T) {
	t.Parallel()
	u, s := newUser(t), NewSite(t)
	s.Answers("/worker.js", 200, `onmessage = e => fetch(e.data, {mode: 'no-cors'}).catch(() => {})
	  .then(() => (e.source ?? self).postMessage(0))`,
		"Content-Type", "text/javascript")
	page := s.Page(reach)
	early := u.agent()
	early.Open(page)
	w := u.watch()
	late, listed := u.agent(), u.agent("--allow-origin", s.URL, "--allow-origin", w.origin)
	// The watch's own answer is refused for its Cross-Origin-Resource-Policy.
	const answered = "corp-not-same-origin"
	ask := func(c *Client, url string) Reply {
		c.Must("tab_evaluate", Obj{"expression": fmt.Sprintf("tryAll(%q)", url)})
		return c.Must("tab_network", nil).Has("&page", "&worker", "&service", "&image")
	}

	for _, c := range []*Client{early, late, listed} {
		c.Call("tab_open", Obj{"session_id": "direct", "url": w.url}).Fails("ORIGIN_BLOCKED").Has("tabrein watch")
		c.Open(page)
		ask(c, w.url).Lacks(answered)
	}
	for _, host := range []string{"localhost", "a.localhost", "0.0.0.0", "0x7f.1"} {
		early.Call("tab_navigate", Obj{"url": strings.Replace(w.url, "127.0.0.1", host, 1)}).FailsSaying("")
	}
	s.Mux.Handle("/redirect", http.RedirectHandler(w.url, http.StatusFound))
	early.Call("tab_navigate", Obj{"url": s.URL + "/redirect"}).Fails("ORIGIN_BLOCKED")
	early.Must("tab_evaluate", Obj{"expression": fmt.Sprintf("void open(%q)", w.url)})
	early.Must("tab_tabs", nil).Lacks("Tabrein watch")
	for _, c := range []*Client{early, late, listed} {
		c.WantNowhere(w.token)
	}

	// In the user's own browser, their tab of the page is out of reach too.
	b := StartUserBrowser(t, InstalledBrowser(t), w.url)
	b.Loaded("Tabrein watch")
	attached := u.agent("--cdp-url", "http://"+b.Address)
	attached.Open(page)
	attached.Must("tab_tabs", nil).Lacks("Tabrein watch", w.origin)
	attached.Call("tab_navigate", Obj{"url": w.url}).Fails("ORIGIN_BLOCKED")

	// The control: another user's session gets the watch's answers.
	other := newUser(t).agent()
	other.Open(page)
	if got := ask(other, w.url); strings.Count(got.Text, answered) != 4 {
		t.Errorf("the watch did not answer all four:\n%s", got.Text)
	}
	other = newUser(t).agent("--cdp-url", "http://"+b.Address)
	other.Open(page)
	other.Must("tab_tabs", nil).Has("Tabrein watch")
	// The port is free for others again.
	w.stop()
	Eventually(t, "the port is no longer closed", func() bool {
		return early.Call("tab_navigate", Obj{"url": w.url}).Code() == "NAVIGATION_FAILED"
	})
}

// listens reports whether one of the processes has a TCP socket that listens.
func listens(processes ...Process) bool {
	table, _ := os.ReadFile("/proc/net/tcp")
	table6, _ := os.ReadFile("/proc/net/tcp6")
	listening := map[string]bool{}
	for row := range strings.Lines(string(table) + string(table6)) {
		fields := strings.Fields(row)
		listening["socket:["+fields[9]+"]"] = fields[3] == "0A"
	}
	for _, p := range processes {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.PID))
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); listening[target] {
				return true
			}
		}
	}
	return false
}

func TestOnlyWhatIsAskedForIsStreamed(t *testing.T) {
	t.Parallel()
	u, s := newUser(t), NewSite(t)
	c := u.agent("--log", "debug.log")
	c.Open(s.Page(`<button onclick="saw('click')">Go</button><canvas id=c width=1200 height=600></canvas><script>
	  const noise = new ImageData(1200, 600);
	  crypto.getRandomValues(noise.data.subarray(0, 65536));
	  for (let i = 65536; i < noise.data.length; i *= 2) noise.data.copyWithin(i, 0);
	  let n = 0; setInterval(() => c.getContext('2d').putImageData(noise, n++ % 9, 0), 100)</script>`))
	self, _ := ReadProcess(os.Getpid())
	if listens(append(Descendants(c.Cmd.Process.Pid), c.Server())...) || !listens(self) {
		t.Error("a session has a TCP port open, or this test's site has none")
	}
	w := u.watch()
	p := w.line(t).next()
	p.shows("view", s.URL)
	if strings.Contains(readLog(c), "creencast") {
		t.Fatal("a picture was streamed that nobody had asked for")
	}
	// The screencast rests when its frames are not taken.
	p.must("frame", Obj{"large": true})
	Eventually(t, "the screencast rests", func() bool {
		log := readLog(c)
		return strings.LastIndex(log, "Page.stopScreencast") > strings.LastIndex(log, "Page.startScreencast")
	})

	// A page that asks for far more than its connection holds, and reads nothing, holds up neither the agent nor another page.
	stuck, before := json.NewEncoder(w.dial(t)), strings.Count(readLog(c), "Page.startScreencast")
	Eventually(t, "the stuck page has asked", func() bool {
		for range 100 {
			_ = stuck.Encode(Obj{"call": 1, "subject": p.subject, "do": "frame", "args": Obj{"large": true}})
		}
		return strings.Count(readLog(c), "Page.startScreencast") > before
	})
	c.Act(Click("Go")).OK()
	s.Saw("click")
	p.must("frame", Obj{})
	c.Must("tab_close", nil)
}

func TestSessionsOfTheShellAndOfTestsAreShown(t *testing.T) {
	t.Parallel()
	u, s := newUser(t), NewSite(t)
	l := u.watch().line(t)
	shell := u.command("open", s.Page("Hello"), "--goal", "From the shell")
	stop := u.command("stop")
	stop.Dir = shell.Dir
	if out, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	defer func() { _ = stop.Run() }()
	l.next().shows("history", `"via":"shell","goal":"From the shell"`)

	test := u.command("test", "waits.json", Unhurried)
	page := s.Page(`<script>when('go', () => document.body.append('Ready'))</script>Wait`)
	scenario, _ := json.Marshal(Obj{"version": 1, "name": "Waits", "url": page, "steps": []Obj{WaitForText("Ready")}})
	if err := os.WriteFile(filepath.Join(test.Dir, "waits.json"), scenario, 0o600); err != nil || test.Start() != nil {
		t.Fatal("the test did not start")
	}
	seat := l.next()
	seat.shows("history", `"via":"test"`)
	close(s.Signal("go go"))
	if err := test.Wait(); err != nil {
		t.Errorf("the scenario failed while it was watched: %v", err)
	}
}
