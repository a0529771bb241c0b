package inject

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

const (
	world = "tabrein"
	// patience bounds a wait for the browser. It detects a hang; it measures nothing.
	patience = 90 * time.Second
)

func findBrowser(t *testing.T) string {
	cache, _ := os.UserCacheDir()
	places := []string{
		"chromium-headless-shell", "chrome-headless-shell",
		"/usr/lib/chromium/chromium-headless-shell", "/usr/lib64/chromium-browser/headless_shell",
		filepath.Join(cache, "tabrein", "chrome-headless-shell", "chrome-headless-shell"),
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	t.Fatalf("no Chromium at any of %q: install one, or run tabrein setup", places)
	return ""
}

// startBrowser starts a Chromium that can reach nothing but loopback, and ends it with the test.
func startBrowser(t *testing.T, onEvent func(cdp.Event)) cdp.Session {
	cmd := exec.Command(findBrowser(t), "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(),
		"--no-startup-window", "--no-first-run", "--hide-scrollbars", "--allow-pre-commit-input", "--disable-dev-shm-usage",
		"--disable-back-forward-cache", "--disable-background-networking",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirIn, ourOut := pipe(t)
	ourIn, theirOut := pipe(t)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	// With an output to copy, Wait also waits for the browser's children, which write to its profile.
	var log strings.Builder
	cmd.Stderr = &log
	err := cmd.Start()
	_, _ = theirIn.Close(), theirOut.Close()
	if err != nil {
		t.Fatal(err)
	}
	conn := cdp.NewConn(cdp.NewPipe(ourIn, ourOut), onEvent)
	t.Cleanup(func() {
		// The browser exits when its pipe closes.
		_ = conn.Close()
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		if err := cmd.Wait(); err != nil && t.Failed() {
			t.Logf("the browser: %v\n%s", err, &log)
		}
	})
	return cdp.Session{Conn: conn}
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	return r, w
}

func send[P, R any](t *testing.T, s cdp.Session, command cdproto.Command[P, R], params P) R {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := cdp.Call(ctx, s, command, params)
	if err != nil {
		t.Fatalf("%s: %v", command.Method, err)
	}
	return result
}

// tab loads the hook and the bundle into each of its documents, as the worker does.
type tab struct {
	session cdp.Session
	loaded  chan cdproto.LoaderID
}

func openTab(t *testing.T) tab {
	loaded := make(chan cdproto.LoaderID, 16)
	browser := startBrowser(t, func(event cdp.Event) {
		if e, err := cdp.Decode[page.EventLifecycleEvent](event); event.Method == "Page.lifecycleEvent" && err == nil && e.Name == "load" {
			loaded <- e.LoaderID
		}
	})
	created := send(t, browser, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	attached := send(t, browser, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	s := cdp.Session{Conn: browser.Conn, ID: string(attached.SessionID)}
	send(t, s, page.Enable, page.EnableParams{})
	send(t, s, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{Enabled: true})
	send(t, s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	send(t, s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 1280, Height: 720, DeviceScaleFactor: 1})
	send(t, s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: Hook})
	send(t, s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: Bundle, WorldName: world})
	return tab{s, loaded}
}

// document is what the tab shows during one test.
type document struct {
	t        *testing.T
	session  cdp.Session
	isolated runtime.ExecutionContextID
	nextRef  int
}

func (tab tab) load(t *testing.T, url string) *document {
	navigation := send(t, tab.session, page.Navigate, page.NavigateParams{URL: url})
	for loader, hung := cdproto.LoaderID(""), time.After(patience); loader != navigation.LoaderID; {
		select {
		case loader = <-tab.loaded:
		case <-hung:
			t.Fatalf("%s did not load", url)
		}
	}
	isolated := send(t, tab.session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: navigation.FrameID, WorldName: world})
	d := &document{t: t, session: tab.session, isolated: isolated.ExecutionContextID, nextRef: 1}
	d.evaluate(d.isolated, `globalThis.tabreinNotice = text => text.startsWith('answer ') || (globalThis.lastNotice = text); ''`)
	return d
}

// mainWorld is the context of the page's own scripts.
const mainWorld runtime.ExecutionContextID = 0

// evaluate returns the value of an expression that yields a string.
func (d *document) evaluate(in runtime.ExecutionContextID, expression string) (value string) {
	d.t.Helper()
	reply := send(d.t, d.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ContextID: in, AwaitPromise: new(true)})
	if reply.ExceptionDetails != nil || cdp.Unmarshal(reply.Result.Value, &value) != nil {
		d.t.Fatalf("%s gave no string, but: %s", expression, reply.Result.Description)
	}
	return value
}

// problem is a page function's refusal.
type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (p *problem) Error() string { return p.Code + ": " + p.Message }

func call[R any](d *document, c Call[R]) (R, error) {
	d.t.Helper()
	list, err := cdp.Marshal(append([]any{c.Name, d.nextRef, d.nextRef - 1}, c.Args...))
	if err != nil {
		d.t.Fatal(err)
	}
	return answerOf[R](d, fmt.Sprintf("tabrein.serve(...%s)", list))
}

// answerOf decodes an answer or a notice.
func answerOf[R any](d *document, expression string) (R, error) {
	d.t.Helper()
	var answer struct {
		Value   R        `json:"value"`
		Problem *problem `json:"problem"`
		Next    int      `json:"next"`
	}
	if err := cdp.Unmarshal([]byte(d.evaluate(d.isolated, expression)), &answer); err != nil {
		d.t.Fatalf("%s: %v", expression, err)
	}
	d.nextRef = answer.Next
	if answer.Problem != nil {
		return answer.Value, answer.Problem
	}
	return answer.Value, nil
}
