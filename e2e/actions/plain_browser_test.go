package actions_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	cdproto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/tabrein/tabrein/cdp"
	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// plainTab is a tab of a browser that has nothing of Tabrein's in it.
type plainTab struct {
	t       *testing.T
	session cdp.Session
}

func openPlainTab(t *testing.T, path string) plainTab {
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ourIn, theirOut, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, append(PlainBrowserFlags(t.TempDir()), "--headless", "--remote-debugging-pipe", "--no-startup-window",
		"--hide-scrollbars", "--allow-pre-commit-input", "--disable-dev-shm-usage", "--no-proxy-server")...)
	// With an output to copy, Wait also waits for the browser's children, which write to its profile.
	cmd.ExtraFiles, cmd.Stderr = []*os.File{theirIn, theirOut}, &strings.Builder{}
	err = cmd.Start()
	_, _ = theirIn.Close(), theirOut.Close()
	if err != nil {
		t.Fatal(err)
	}
	conn := cdp.NewConn(cdp.NewPipe(ourIn, ourOut), func(cdp.Event) {})
	t.Cleanup(func() {
		_ = conn.Close() // The browser exits when its pipe closes.
		defer time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
	tab := plainTab{t, cdp.Session{Conn: conn}}
	target := tab.send("Target.createTarget", Obj{"url": "about:blank"})["targetId"]
	tab.session.ID, _ = tab.send("Target.attachToTarget", Obj{"targetId": target, "flatten": true})["sessionId"].(string)
	tab.send("Emulation.setFocusEmulationEnabled", Obj{"enabled": true})
	return tab
}

func (p plainTab) send(method string, params Obj) (result Obj) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), Patience)
	defer cancel()
	raw, err := cdp.Call(ctx, p.session, cdproto.Command[Obj, jsonv2.Value]{Method: method}, params)
	if err != nil || json.Unmarshal(raw, &result) != nil {
		p.t.Fatalf("%s: %v", method, err)
	}
	return result
}

// evaluate returns the expression's value if that is a string.
func (p plainTab) evaluate(expression string) string {
	p.t.Helper()
	result, _ := p.send("Runtime.evaluate", Obj{"expression": expression, "awaitPromise": true})["result"].(Obj)
	value, _ := result["value"].(string)
	return value
}

// mouse sends a move, a press or a release. Each of more adds fields to the event.
func (p plainTab) mouse(kind string, x, y float64, more ...Obj) {
	event := Obj{"type": kind, "x": x, "y": y}
	for _, fields := range more {
		for name, value := range fields {
			event[name] = value
		}
	}
	p.send("Input.dispatchMouseEvent", event)
}

func (p plainTab) click(x, y float64, button string, count, modifiers int) {
	keys := Obj{"modifiers": modifiers}
	p.mouse("mouseMoved", x, y, keys)
	for n := 1; n <= count; n++ {
		down := Obj{"buttons": map[string]int{"left": 1, "right": 2}[button], "force": 0.5}
		p.mouse("mousePressed", x, y, keys, Obj{"button": button, "clickCount": n}, down)
		p.mouse("mouseReleased", x, y, keys, Obj{"button": button, "clickCount": n})
	}
}

// dragDown presses at the first y, and lets go at the last.
func (p plainTab) dragDown(x float64, ys ...float64) {
	held, once := Obj{"button": "left", "buttons": 1, "force": 0.5}, Obj{"button": "left", "clickCount": 1}
	p.mouse("mouseMoved", x, ys[0])
	p.mouse("mousePressed", x, ys[0], held, once)
	for _, y := range ys[1:] {
		p.mouse("mouseMoved", x, y, held)
	}
	p.mouse("mouseReleased", x, ys[len(ys)-1], once)
}

// key presses a key, runs while, and releases it. A key without text types nothing.
func (p plainTab) key(key, code string, number int, text string, modifiers int, while ...func()) {
	event := Obj{"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers}
	if text != "" {
		event["type"], event["text"] = "keyDown", text
	}
	if len(while) > 0 {
		event["location"] = 1
	}
	p.send("Input.dispatchKeyEvent", event)
	for _, inner := range while {
		inner()
		event["modifiers"] = 0
	}
	delete(event, "text")
	event["type"] = "keyUp"
	p.send("Input.dispatchKeyEvent", event)
}
