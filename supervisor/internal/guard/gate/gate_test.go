package gate

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

func TestWorkerCannotReachAnotherSessionsTarget(t *testing.T) {
	g, _ := launch(t)
	site := serve(t)
	mine, theirs, pipe := connect(t, g, everywhere()), connect(t, g, everywhere()), direct(t, g)
	own, other := mine.open(""), theirs.open(site.page("<title>private</title>"))

	for _, from := range []string{"", own.session} {
		mine.wantRefused(from, "Target.getTargets", nil)
		mine.wantRefused(from, "Target.setDiscoverTargets", object{"discover": true})
		mine.wantRefused(from, "Target.attachToTarget", object{"targetId": other.id, "flatten": true})
		mine.wantRefused(from, "Target.createTarget", object{"url": "about:blank", "browserContextId": theirs.port.context})
		mine.wantRefused(from, "Storage.getCookies", object{"browserContextId": theirs.port.context})
		for _, method := range []string{"Target.getTargetInfo", "Target.activateTarget", "Target.closeTarget"} {
			mine.wantRefused(from, method, object{"targetId": other.id})
		}
	}
	mine.wantRefused("", "Target.setAutoAttach", object{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})
	if result, err := mine.try(other.session, "Runtime.evaluate", object{"expression": "document.title = 'touched'"}); err == nil {
		t.Errorf("a call to the other session gave %v", result)
	}
	if title := theirs.eval(other.session, "document.title"); title != "private" {
		t.Errorf("the other page's title is %q", title)
	}
	for _, id := range []string{other.id, other.session} {
		if e, ok := mine.take("", id); ok {
			t.Errorf("the worker was sent %s", e.Raw)
		}
	}
	mine.call("", "Target.getTargetInfo", object{"targetId": own.id})

	// The control: the same page session, without the gate.
	if listed := pipe.call(own.session, "Target.getTargets", nil); !strings.Contains(fmt.Sprint(listed), other.id) {
		t.Errorf("the control lists %v", listed)
	}
	pipe.call(own.session, "Target.attachToTarget", object{"targetId": other.id, "flatten": true})
	if title := pipe.eval(other.session, "document.title"); title != "private" {
		t.Errorf("the control read %q", title)
	}
	pipe.call(own.session, "Target.closeTarget", object{"targetId": other.id})
	theirs.await("Target.detachedFromTarget", other.session)
}

func TestWorkerCannotOpenOrUploadAFile(t *testing.T) {
	g, _ := launch(t)
	path := filepath.Join(t.TempDir(), "note.txt")
	if err := os.WriteFile(path, []byte("on disk"), 0o644); err != nil {
		t.Fatal(err)
	}
	c := connect(t, g, everywhere())
	page := c.open(serve(t).page("<input type=file id=f>"))
	url := "file://" + path

	for _, spelling := range []string{
		url, "FILE://" + path, " " + url, "fi\nle://" + path, "view-source:" + url, "chrome://version", "data:text/html,x", "javascript:1",
	} {
		c.wantRefused(page.session, "Page.navigate", object{"url": spelling})
	}
	c.wantRefused("", "Target.createTarget", object{"url": url})
	c.wantRefused(page.session, "Page.createIsolatedWorld", object{"frameId": page.id, "grantUniveralAccess": true})
	for _, data := range []object{{"files": []string{path}}, {"items": []object{{"mimeType": "text/uri-list", "data": "#\r\n" + url}}}} {
		c.wantRefused(page.session, "Input.dispatchDragEvent", object{"type": "drop", "x": 1, "y": 1, "data": data})
	}
	upload := object{"files": []string{path}, "objectId": c.evaluate(page.session, "f", false)["objectId"]}
	c.wantRefused(page.session, "DOM.setFileInputFiles", upload)

	c.port.SetGrant(Grant{Files: []string{path}})
	c.call(page.session, "DOM.setFileInputFiles", upload)
	if text := c.eval(page.session, "f.files[0].text()"); text != "on disk" {
		t.Errorf("the granted file holds %q", text)
	}
	c.port.SetGrant(Grant{})
	c.wantRefused(page.session, "DOM.setFileInputFiles", upload)

	loader := direct(t, g).call(page.session, "Page.navigate", object{"url": url})["loaderId"].(string)
	c.await("Page.lifecycleEvent", `"name":"load"`, loader)
	if text := c.eval(page.session, "document.body.innerText"); text != "on disk" {
		t.Errorf("the control read %q", text)
	}
	if c.port.MayRead([]string{page.id}).Allow {
		t.Error("a file: page may be released")
	}
}

func TestBlockedDocumentKeepsThePageAndIsNeverRequested(t *testing.T) {
	g, _ := launch(t)
	site := serve(t)
	for name, script := range map[string]string{
		"location": `location.href = OUTSIDE`,
		"redirect": `location.href = '/redirect?to=' + OUTSIDE`,
		"frame":    `document.body.append(Object.assign(document.createElement('iframe'), {src: OUTSIDE}))`,
		"popup":    `void open(OUTSIDE)`,
		"link":     `Object.assign(document.createElement('a'), {href: OUTSIDE, target: '_blank'}).click()`,
	} {
		t.Run(name, func(t *testing.T) {
			outside := serve(t)
			reached := make(chan struct{}, 1)
			outside.mux.HandleFunc("/target", func(http.ResponseWriter, *http.Request) { reached <- struct{}{} })
			script := strings.ReplaceAll(script, "OUTSIDE", "'"+outside.URL+"/target'")

			c := connect(t, g, only(site.URL))
			page := c.open(site.page("<title>home</title><body>"))
			c.eval(page.session, script)
			c.await(protocol.GateBlocked, outside.URL)
			if title := c.eval(page.session, "document.title"); title != "home" || outside.connections.Load() > 0 {
				t.Errorf("title %q, %d connections outside", title, outside.connections.Load())
			}
			if blocked := c.port.TakeBlocked(); blocked[outside.URL] == 0 {
				t.Errorf("blocked: %v", blocked)
			}
			if e, ok := c.take("Fetch."); ok {
				t.Errorf("the worker was sent %s", e.Raw)
			}

			control := connect(t, g, everywhere())
			control.eval(control.open(site.page("<body>")).session, script)
			receive(t, reached)
		})
	}
}

func TestBlockedSubresourceIsExplained(t *testing.T) {
	g, _ := launch(t)
	site, outside := serve(t), serve(t)
	c := connect(t, g, only(site.URL))
	c.open(site.page(`<img src="` + outside.URL + `/x.png">`))
	c.await(protocol.GateProxyFailure, outside.URL, `"blocked":true`)
	if n := outside.connections.Load(); n > 0 {
		t.Errorf("%d connections outside", n)
	}
}

func TestNarrowedBatchGuardsOnlyWhileItRuns(t *testing.T) {
	g, _ := launch(t)
	site, outside := serve(t), serve(t)
	c := connect(t, g, everywhere())
	page := c.open(site.page(""))

	c.port.SetGrant(Grant{Allowed: new(only(site.URL).Allowed)})
	c.wantRefused(page.session, "Page.navigate", object{"url": outside.URL})
	c.eval(page.session, "location.href = '"+outside.URL+"/'")
	c.await(protocol.GateBlocked, outside.URL, page.id)
	if url := c.eval(page.session, "location.origin"); url != site.URL {
		t.Errorf("the page went to %v", url)
	}

	c.port.SetGrant(Grant{})
	c.navigate(page, outside.URL)
	if !c.port.MayRead([]string{page.id}).Allow {
		t.Error("the page is withheld after the batch")
	}
	c.port.SetGrant(Grant{Allowed: new(only(site.URL).Allowed)})
	if c.port.MayRead([]string{page.id}).Allow {
		t.Error("a page outside the batch's list may be released")
	}
}

func TestResourceFrameLoadsButIsNotReleased(t *testing.T) {
	g, _ := launch(t)
	site, widget := serve(t), crossSite(t)
	reach := only(site.URL)
	reach.Resources = must(policy.ParseResources([]string{widget.URL}))
	c := connect(t, g, reach)
	embedded := widget.page("<iframe name=inner srcdoc=x></iframe>")
	page := c.open(site.page(`<iframe name=own srcdoc=x></iframe><iframe id=w src="` + embedded + `"></iframe>`))
	frame := c.attached(`"type":"iframe"`)
	named := func(name string) string {
		return must(cdp.Decode[struct {
			Frame frameInfo `json:"frame"`
		}](c.await("Page.frameNavigated", `"name":"`+name+`"`))).Frame.ID
	}
	own, inner := named("own"), named("inner")
	want := func(when string) {
		t.Helper()
		for id, allowed := range map[string]bool{page.id: true, own: true, frame.id: false, inner: false, "unknown": false} {
			if got := c.port.MayRead([]string{id}); got.Allow != allowed {
				t.Errorf("%s, frame %s: %+v", when, id, got)
			}
		}
	}
	want("loaded")

	c.eval(page.session, "location.href = '"+widget.URL+"/'")
	c.await(protocol.GateBlocked, widget.URL, page.id)
	c.navigate(page, site.page("other"))
	want("gone")
}

func TestErrorPageMayBeReleased(t *testing.T) {
	g, _ := launch(t)
	site := serve(t)
	site.mux.HandleFunc("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	c := connect(t, g, only(site.URL))
	page := c.open("")
	c.call(page.session, "Page.navigate", object{"url": site.URL + "/broken"})
	c.await(protocol.GateProxyFailure, `"blocked":false`)
	c.await("Page.frameNavigated", "chrome-error:")
	if got := c.port.MayRead([]string{page.id}); !got.Allow {
		t.Error(got.Reason)
	}
}

func TestCookiesReachTheSupervisorButNotInExtraInfo(t *testing.T) {
	g, _ := launch(t)
	c, other := connect(t, g, everywhere()), connect(t, g, everywhere())
	page := c.open("")
	c.call(page.session, "Network.enable", nil)
	c.navigate(page, serve(t).page("<script>document.cookie='sid=abc123'</script>"))
	c.eval(page.session, "fetch('/?second').then(r => r.text())")
	c.await("Network.requestWillBeSent", "?second")
	c.mu.Lock()
	for _, e := range c.events {
		if strings.HasSuffix(e.Method, "ExtraInfo") || e.Method == "Network.dataReceived" {
			t.Errorf("the worker was sent %s", e.Method)
		}
	}
	c.mu.Unlock()
	if got := must(c.port.Cookies(deadline(t))); len(got) != 1 || got[0].Name != "sid" || got[0].Value != "abc123" {
		t.Errorf("cookies: %v", got)
	}
	if got := must(other.port.Cookies(deadline(t))); len(got) != 0 {
		t.Errorf("the other session has %v", got)
	}
}

func TestTabsBeyondTheLimitAreRefusedOrClosed(t *testing.T) {
	g, _ := launch(t)
	c := connect(t, g, everywhere())
	page := c.open(serve(t).page(""))
	for range protocol.MaxTabs - 1 {
		c.eval(page.session, "void open()")
		c.attached(`"type":"page"`)
	}
	c.wantRefused("", "Target.createTarget", object{"url": "about:blank"})
	if e, ok := c.take("Target.detachedFromTarget"); ok {
		t.Errorf("a tab within the limit was closed: %s", e.Raw)
	}
	c.eval(page.session, "void open()")
	c.await("Target.detachedFromTarget", c.attached(`"type":"page"`).session)
}

func TestPendingCallsFailWhenTheirTargetEnds(t *testing.T) {
	g, _ := launch(t)
	c := connect(t, g, everywhere())
	for method, event := range map[string]string{"Page.crash": "Inspector.targetCrashed", "Page.close": "Target.detachedFromTarget"} {
		page := c.open("")
		c.call(page.session, "Inspector.enable", nil)
		pending := c.start(page.session, "Runtime.evaluate", object{"expression": "window.kept = new Promise(() => {})", "awaitPromise": true})
		c.eval(page.session, "1")
		direct(t, g).start(page.session, method, nil)
		c.await(event, page.session)
		if r := receive(t, pending); r.Err == nil {
			t.Errorf("after %s the call gave %s", method, r.Result)
		}
	}
}

func TestBrowsersEndEndsEveryPort(t *testing.T) {
	g, process := launch(t)
	c := connect(t, g, everywhere())
	c.open("")
	if err := syscall.Kill(-process.Pid(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	receive(t, c.conn.Done())
	if err := c.port.Err(); !errors.Is(err, cdp.ErrClosed) {
		t.Errorf("the port ended with %v", err)
	}
}

func TestWorkerThatDoesNotReadHoldsNobodyUp(t *testing.T) {
	g, _ := launch(t)
	slow, other := connect(t, g, everywhere()), connect(t, g, everywhere())
	page := slow.open("")
	slow.call(page.session, "Runtime.enable", nil)

	slow.mu.Lock() // Its reader stops at the next event.
	direct(t, g).eval(page.session, fmt.Sprintf("for (let i = 0; i < 24; i++) console.log('x'.repeat(%d))", maxJournalBacklog/16))
	answer := other.eval(other.open("").session, "1 + 1")
	slow.mu.Unlock()

	if answer != 2.0 {
		t.Errorf("the other session got %v", answer)
	}
	if dropped := must(cdp.Decode[protocol.Dropped](slow.await(protocol.GateDropped))); dropped.Console == 0 {
		t.Errorf("dropped: %+v", dropped)
	}
	if answer := slow.eval(page.session, "2 + 2"); answer != 4.0 {
		t.Errorf("the slow session got %v", answer)
	}
}

func TestPasteCannotCarryTextBetweenSessions(t *testing.T) {
	g, _ := launch(t)
	site := serve(t)
	chord := func(letter rune) object {
		return object{"type": "rawKeyDown", "modifiers": 2, "windowsVirtualKeyCode": letter, "key": strings.ToLower(string(letter))}
	}
	first := connect(t, g, everywhere())
	source := first.open(site.page("<input id=a value=copied><input id=b>"))
	first.eval(source.session, "a.focus(); a.select()")
	for _, letter := range "CXV" {
		first.wantRefused(source.session, "Input.dispatchKeyEvent", chord(letter))
	}

	second := connect(t, g, everywhere())
	sink := second.open(site.page("<input id=b>"))
	second.eval(sink.session, "b.focus()")
	second.wantRefused(sink.session, "Input.dispatchKeyEvent", chord('V'))
	second.wantRefused(sink.session, "Input.dispatchKeyEvent", object{"type": "rawKeyDown", "modifiers": 8, "windowsVirtualKeyCode": 45})
	second.wantRefused(sink.session, "Input.dispatchKeyEvent", object{"type": "rawKeyDown", "commands": []string{"paste"}})
	second.call(sink.session, "Input.dispatchKeyEvent", object{"type": "rawKeyDown", "commands": []string{"selectAll"}})

	pipe := direct(t, g)
	pipe.call(source.session, "Input.dispatchKeyEvent", object{"type": "rawKeyDown", "commands": []string{"selectAll", "copy"}})
	pipe.call(sink.session, "Input.dispatchKeyEvent", object{"type": "rawKeyDown", "commands": []string{"paste"}})
	if got := second.eval(sink.session, "b.value"); got != "copied" {
		t.Errorf("the control pasted %q", got)
	}
}
