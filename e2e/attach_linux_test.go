package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// whoAmI serves a page that shows the request's cookie, and returns the address of one that sets it.
func whoAmI(s *site) (signIn, me string) {
	s.mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "%s<title>Me</title>cookie: (%s)", prelude, r.Header.Get("Cookie"))
	})
	s.mux.HandleFunc("/in", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "user=ada")
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, prelude+`<title>Inbox</title><button onclick="saw('archived')">Archive</button>`)
	})
	return s.URL + "/in", s.URL + "/me"
}

func TestAttachedSessionHasTheSignInsAndOnlyItsOwnTabs(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), newSite(t)
	inbox, me := whoAmI(s)
	b := startTheirs(t, installedBrowser(t), inbox)
	private := b.open(outside.page(`<title>Private</title>`))
	b.loaded("Inbox")
	b.loaded("Private")
	theirInbox := b.tab(inbox)
	size := b.evaluate(theirInbox.TargetID, `innerWidth + 'x' + innerHeight`)
	c := start(t, "--cdp-url", "http://"+b.address, "--allow-origin", s.URL, "--viewport", "500x400")

	c.open(me).has("cookie: (user=ada)", "not what pages connect to").lacks("Tabrein")
	if !b.hasBadge(b.tab(me).TargetID) {
		t.Error("the session's tab has no badge")
	}
	before := outside.requests.Load()
	popup := s.page(`<title>Popup</title>`)
	c.must("tab_navigate", obj{"url": s.page(`<a href="` + outside.URL + `/x">Away</a> <a target=_blank href="` + popup + `">More</a>`)})
	c.act(click("Away")).fails("ORIGIN_BLOCKED")
	if outside.requests.Load() != before {
		t.Error("a blocked navigation was requested")
	}
	c.act(click("More")).ok()
	c.must("tab_tabs", obj{"action": "wait_popup"}).has("Popup")

	c.must("tab_tabs", obj{}).has("u1 (user's): Inbox").lacks("Private", outside.URL)
	c.must("tab_tabs", obj{"query": "INBOX"}).has("u1").lacks("t1")
	c.call("tab_tabs", obj{"action": "close", "tab_id": "u1"}).fails("POLICY_DENIED")
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "u1"}).has("Archive")
	c.act(click("Archive")).ok()
	s.saw("archived")
	c.must("tab_capture", obj{})
	if now := b.evaluate(theirInbox.TargetID, `innerWidth + 'x' + innerHeight`); now != size || !b.hasBadge(theirInbox.TargetID) {
		t.Errorf("the user's tab went from %s to %s, or has no badge", size, now)
	}
	c.must("tab_open", obj{"session_id": "other"})
	c.must("tab_tabs", obj{"session_id": "other"}).lacks("Inbox", "Popup")
	c.must("tab_close", obj{"session_id": "other"})

	// Closing the user's tab only gives it back.
	c.must("tab_tabs", obj{"action": "close", "tab_id": "u1"})
	if b.hasBadge(theirInbox.TargetID) {
		t.Error("the badge stayed")
	}
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "u1"})
	c.server().signal(syscall.SIGTERM)
	b.wantTabs(inbox, private.URL)
	eventually(t, "the user's tab is let go", func() bool { return !b.tab(inbox).Attached })
	if b.wasTouched(private.TargetID) || !b.wasTouched(theirInbox.TargetID) {
		t.Error("the wrong tabs were attached to")
	}
}

func TestIsolatedSessionInAnAttachedBrowserHasNoSignInsAndTheProxy(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), newSite(t)
	inbox, me := whoAmI(s)
	b := startTheirs(t, installedBrowser(t), inbox)
	b.loaded("Inbox")
	leaky := s.page(`<img src="` + outside.URL + `/pixel">`)

	c := start(t, "--cdp-url", b.address, "--isolated", "--allow-origin", s.URL)
	c.open(me).has("cookie: ()", "but WebRTC")
	c.must("tab_navigate", obj{"url": leaky})
	c.must("tab_tabs", obj{}).lacks("Inbox")
	if outside.connections.Load() != 0 {
		t.Error("an isolated session reached another origin")
	}
	c.server().signal(syscall.SIGKILL)
	b.wantTabs(inbox)

	// The control, and the reason for the warning.
	start(t, "--cdp-url", b.address, "--allow-origin", s.URL).open(leaky)
	eventually(t, "the image is requested", func() bool { return outside.connections.Load() > 0 })
}

func TestSessionsInOneAttachedBrowserShareTheRuleOnScriptsAndSecrets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	login := s.page(`<input type=password aria-label=Password>`)
	b := startTheirs(t, installedBrowser(t), login)
	c := start(t, "--cdp-url", b.address, "env:PW=c0rrect-horse", "--credential", "pw=env:PW@"+s.URL)
	c.open(login)
	c.must("tab_evaluate", obj{"expression": "1"})
	c.must("tab_close", obj{})
	c.open(login)
	c.act(obj{"type": "fill", "target": "Password", "credential": "pw"}).fails("POLICY_DENIED").has("This browser has run a script")
	c.call("tab_open", obj{"profile": "work"}).fails("INVALID_ARGUMENT")
	c.call("tab_open", obj{"storage_state": "state.json"}).fails("POLICY_DENIED")
}

// approver stands in for a Chrome that asks its user about each connection: it has no /json/version,
// and holds the handshake until told.
type approver struct {
	dir         string
	connections atomic.Int64
	asked       chan struct{}
	approve     chan bool
}

func startApprover(t *testing.T, b *theirs) *approver {
	t.Helper()
	a := &approver{dir: t.TempDir(), asked: make(chan struct{}, 10), approve: make(chan bool, 10)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		t.Cleanup(func() { _ = listener.Close() })
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		err = os.WriteFile(filepath.Join(a.dir, "DevToolsActivePort"), []byte(port+"\n"+b.path), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			a.connections.Add(1)
			go a.serve(conn, b)
		}
	}()
	return a
}

func (a *approver) serve(conn net.Conn, b *theirs) {
	defer conn.Close()
	req, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil || req.URL.Path != b.path {
		fmt.Fprint(conn, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
		return
	}
	if a.asked <- struct{}{}; !<-a.approve {
		fmt.Fprint(conn, "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
		return
	}
	browser, err := net.Dial("tcp", b.address)
	if err != nil || req.Write(browser) != nil {
		return
	}
	go func() {
		_, _ = io.Copy(browser, conn)
		_ = browser.Close()
	}()
	_, _ = io.Copy(conn, browser)
}

func TestAttachingAsksOnceAndTouchesNoneOfFiftyTabs(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := startTheirs(t, installedBrowser(t), s.page(`<title>First</title>`))
	// Popups of one page share its process, which keeps fifty of them cheap.
	many := s.page(`<title>One of many</title>`)
	b.inTab(b.open(many).TargetID, func(session string) {
		for i := range 47 {
			b.send(session, "Runtime.evaluate", obj{"expression": fmt.Sprintf("void open('?%d')", i), "userGesture": true}, nil)
		}
	})
	frozen := b.open(s.page(`<title>Frozen</title><script>onload = () => setTimeout(() => { saw('freezing'); for (;;); })</script>`))
	eventually(t, "a tab is frozen", func() bool { return len(s.take()) > 0 })
	usersTabs := b.targets("page")
	for _, tab := range usersTabs {
		b.wasTouched(tab.TargetID)
	}
	a := startApprover(t, b)
	c := start(t, "--attach", "--user-data-dir", a.dir)

	a.approve <- false
	c.call("tab_open", obj{}).fails("BROWSER_UNAVAILABLE")
	eventually(t, "the user has been asked", func() bool { return len(a.asked) > 0 })
	<-a.asked

	// A call that gives up leaves the question standing, for the next call.
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		<-a.asked
		giveUp()
	}()
	if _, err := c.try(ctx, &mcp.CallToolParams{Name: "tab_open", Arguments: obj{"session_id": "impatient"}}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the call did not wait for the user: %v", err)
	}
	a.approve <- true
	for _, name := range []string{"a", "b"} {
		c.must("tab_open", obj{"session_id": name, "url": s.crossSitePage(`mine`)}).has("mine")
		if listed := strings.Count(c.must("tab_tabs", obj{"session_id": name}).text, "(user's)"); listed != 50 {
			t.Errorf("%d of the user's tabs were listed", listed)
		}
		c.must("tab_close", obj{"session_id": name})
	}
	if n := a.connections.Load(); n != 2 {
		t.Errorf("%d connections, want the refused one and one more", n)
	}
	eventually(t, "only the user's tabs are left", func() bool { return len(b.targets("page")) == len(usersTabs) })
	for _, tab := range usersTabs {
		if b.wasTouched(tab.TargetID) {
			t.Errorf("%s was attached to", tab.URL)
		}
	}

	a.approve <- true
	hasty := start(t, "--attach", "--user-data-dir", a.dir, impatient)
	hasty.must("tab_open", obj{})
	id := hasty.must("tab_tabs", obj{"query": "Frozen"}).match(`(u\d+) `)
	hasty.call("tab_tabs", obj{"action": "switch", "tab_id": id}).fails("PAGE_UNRESPONSIVE").has("left as it is")
	hasty.must("tab_tabs", obj{}).has("t1 (active)")
	b.tab(frozen.URL)
}

func TestAppIsDrivenInItsOwnWindowAndEndedOnlyIfWeStartedIt(t *testing.T) {
	t.Parallel()
	window := filepath.Join(t.TempDir(), "index.html")
	settings := filepath.Join(t.TempDir(), "config.json")
	configure := func(app obj) {
		raw, _ := json.Marshal(obj{"version": 1, "browsers": obj{"notes": app}})
		plantFile(t, settings, string(raw), 0o600)
	}
	s, shell := newSite(t), installedBrowser(t)
	plantFile(t, window, `<title>Notes</title><button onclick="new Image().src = '`+s.URL+`/saved'">Save</button>`, 0o600)
	s.mux.HandleFunc("/saved", func(http.ResponseWriter, *http.Request) { s.note("saved") })
	drive := func() *client {
		c := start(t, "--config", settings)
		c.call("tab_open", obj{"browser": "note"}).fails("INVALID_ARGUMENT").has("notes")
		c.must("tab_open", obj{"browser": "notes"}).has("Notes", "Save")
		c.act(click("Save")).ok()
		eventually(t, "the app saved", func() bool { return len(s.take()) == 1 })
		c.call("tab_navigate", obj{"url": "file://" + settings}).fails("POLICY_DENIED")
		c.call("tab_evaluate", obj{"expression": "1"}).fails("POLICY_DENIED").has("--script always")
		return c
	}

	configure(obj{"mode": "app", "executable_path": shell, "args": append(plainBrowserFlags(shortTempDir(t)), "file://"+window)})
	c := drive()
	started := c.children()
	_ = c.session.Close()
	wantEnded(t, started)

	b := startTheirs(t, shell, "file://"+window)
	configure(obj{"mode": "app", "executable_path": shell, "cdp_url": b.address})
	_ = drive().session.Close()
	b.wantTabs("file://" + window)

	// The control: to a browser that is no app, a file is not to be read.
	plain := start(t, "--cdp-url", b.address)
	plain.must("tab_open", obj{})
	plain.must("tab_tabs", obj{}).lacks("Notes")
}
