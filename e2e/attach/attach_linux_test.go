package attach_test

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
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAttachedSessionHasTheSignInsAndOnlyItsOwnTabs(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	inbox, me := WhoAmI(s)
	b := StartUserBrowser(t, InstalledBrowser(t), inbox)
	private := openTab(b, outside.Page(`<title>Private</title>`))
	b.Loaded("Inbox")
	b.Loaded("Private")
	theirInbox := b.Tab(inbox)
	size := evaluate(b, theirInbox.TargetID, `innerWidth + 'x' + innerHeight`)
	c := Start(t, "--cdp-url", "http://"+b.Address, "--allow-origin", s.URL, "--viewport", "500x400")

	c.Open(me).Has("cookie: (user=ada)", "not what pages connect to").Lacks("Tabrein")
	if !hasBadge(b, b.Tab(me).TargetID) {
		t.Error("the session's tab has no badge")
	}
	before := outside.Requests.Load()
	popup := s.Page(`<title>Popup</title>`)
	c.Must("tab_navigate", Obj{"url": s.Page(`<a href="` + outside.URL + `/x">Away</a> <a target=_blank href="` + popup + `">More</a>`)})
	c.Act(Click("Away")).Fails("ORIGIN_BLOCKED")
	if outside.Requests.Load() != before {
		t.Error("a blocked navigation was requested")
	}
	c.Act(Click("More")).OK()
	c.Must("tab_tabs", Obj{"action": "wait_popup"}).Has("Popup")

	c.Must("tab_tabs", Obj{}).Has("u1 (user's): Inbox").Lacks("Private", outside.URL)
	c.Must("tab_tabs", Obj{"query": "INBOX"}).Has("u1").Lacks("t1")
	c.Call("tab_tabs", Obj{"action": "close", "tab_id": "u1"}).Fails("POLICY_DENIED")
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "u1"}).Has("Archive")
	c.Act(Click("Archive")).OK()
	s.Saw("archived")
	c.Must("tab_capture", Obj{})
	if now := evaluate(b, theirInbox.TargetID, `innerWidth + 'x' + innerHeight`); now != size || !hasBadge(b, theirInbox.TargetID) {
		t.Errorf("the user's tab went from %s to %s, or has no badge", size, now)
	}
	c.Must("tab_open", Obj{"session_id": "other"})
	c.Must("tab_tabs", Obj{"session_id": "other"}).Lacks("Inbox", "Popup")
	c.Must("tab_close", Obj{"session_id": "other"})

	// Closing the user's tab only gives it back.
	c.Must("tab_tabs", Obj{"action": "close", "tab_id": "u1"})
	if hasBadge(b, theirInbox.TargetID) {
		t.Error("the badge stayed")
	}
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "u1"})
	c.Server().Signal(syscall.SIGTERM)
	wantTabs(b, inbox, private.URL)
	Eventually(t, "the user's tab is let go", func() bool { return !b.Tab(inbox).Attached })
	if b.WasTouched(private.TargetID) || !b.WasTouched(theirInbox.TargetID) {
		t.Error("the wrong tabs were attached to")
	}
}

func TestIsolatedSessionInAnAttachedBrowserHasNoSignInsAndTheProxy(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	inbox, me := WhoAmI(s)
	b := StartUserBrowser(t, InstalledBrowser(t), inbox)
	b.Loaded("Inbox")
	leaky := s.Page(`<img src="` + outside.URL + `/pixel">`)

	c := Start(t, "--cdp-url", b.Address, "--isolated", "--allow-origin", s.URL)
	c.Open(me).Has("cookie: ()", "but WebRTC")
	c.Must("tab_navigate", Obj{"url": leaky})
	c.Must("tab_tabs", Obj{}).Lacks("Inbox")
	if outside.Connections.Load() != 0 {
		t.Error("an isolated session reached another origin")
	}
	c.Server().Signal(syscall.SIGKILL)
	wantTabs(b, inbox)

	// The control, and the reason for the warning.
	Start(t, "--cdp-url", b.Address, "--allow-origin", s.URL).Open(leaky)
	Eventually(t, "the image is requested", func() bool { return outside.Connections.Load() > 0 })
}

func TestSessionsInOneAttachedBrowserShareTheRuleOnScriptsAndSecrets(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	login := s.Page(`<input type=password aria-label=Password>`)
	b := StartUserBrowser(t, InstalledBrowser(t), login)
	c := Start(t, "--cdp-url", b.Address, "env:PW=c0rrect-horse", "--credential", "pw=env:PW@"+s.URL)
	c.Open(login)
	c.Must("tab_evaluate", Obj{"expression": "1"})
	c.Must("tab_close", Obj{})
	c.Open(login)
	c.Act(Obj{"type": "fill", "target": "Password", "credential": "pw"}).Fails("POLICY_DENIED").Has("This browser has run a script")
	c.Call("tab_open", Obj{"profile": "work"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_open", Obj{"storage_state": "state.json"}).Fails("POLICY_DENIED")
}

// approver stands in for a Chrome that asks its user about each connection: it has no /json/version,
// and holds the handshake until told.
type approver struct {
	dir         string
	connections atomic.Int64
	asked       chan struct{}
	approve     chan bool
}

func startApprover(t *testing.T, b *UserBrowser) *approver {
	t.Helper()
	a := &approver{dir: t.TempDir(), asked: make(chan struct{}, 10), approve: make(chan bool, 10)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		t.Cleanup(func() { _ = listener.Close() })
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		err = os.WriteFile(filepath.Join(a.dir, "DevToolsActivePort"), []byte(port+"\n"+b.Path), 0o600)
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

func (a *approver) serve(conn net.Conn, b *UserBrowser) {
	defer conn.Close()
	req, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil || req.URL.Path != b.Path {
		fmt.Fprint(conn, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
		return
	}
	if a.asked <- struct{}{}; !<-a.approve {
		fmt.Fprint(conn, "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
		return
	}
	browser, err := net.Dial("tcp", b.Address)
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
	s := NewSite(t)
	b := StartUserBrowser(t, InstalledBrowser(t), s.Page(`<title>First</title>`))
	// Popups of one page share its process, which keeps fifty of them cheap.
	many := s.Page(`<title>One of many</title>`)
	inTab(b, openTab(b, many).TargetID, func(session string) {
		for i := range 47 {
			b.Send(session, "Runtime.evaluate", Obj{"expression": fmt.Sprintf("void open('?%d')", i), "userGesture": true}, nil)
		}
	})
	frozen := openTab(b, s.Page(`<title>Frozen</title><script>onload = () => setTimeout(() => { saw('freezing'); for (;;); })</script>`))
	Eventually(t, "a tab is frozen", func() bool { return len(s.Take()) > 0 })
	usersTabs := b.Targets("page")
	for _, tab := range usersTabs {
		b.WasTouched(tab.TargetID)
	}
	a := startApprover(t, b)
	c := Start(t, "--attach", "--user-data-dir", a.dir)

	a.approve <- false
	c.Call("tab_open", Obj{}).Fails("BROWSER_UNAVAILABLE")
	Eventually(t, "the user has been asked", func() bool { return len(a.asked) > 0 })
	<-a.asked

	// A call that gives up leaves the question standing, for the next call.
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		<-a.asked
		giveUp()
	}()
	_, err := c.Try(ctx, &mcp.CallToolParams{Name: "tab_open", Arguments: Obj{"session_id": "impatient"}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the call did not wait for the user: %v", err)
	}
	a.approve <- true
	for _, name := range []string{"a", "b"} {
		c.Must("tab_open", Obj{"session_id": name, "url": s.CrossSitePage(`mine`)}).Has("mine")
		if listed := strings.Count(c.Must("tab_tabs", Obj{"session_id": name}).Text, "(user's)"); listed != 50 {
			t.Errorf("%d of the user's tabs were listed", listed)
		}
		c.Must("tab_close", Obj{"session_id": name})
	}
	if n := a.connections.Load(); n != 2 {
		t.Errorf("%d connections, want the refused one and one more", n)
	}
	Eventually(t, "only the user's tabs are left", func() bool { return len(b.Targets("page")) == len(usersTabs) })
	for _, tab := range usersTabs {
		if b.WasTouched(tab.TargetID) {
			t.Errorf("%s was attached to", tab.URL)
		}
	}

	a.approve <- true
	hasty := Start(t, "--attach", "--user-data-dir", a.dir, Impatient)
	hasty.Must("tab_open", Obj{})
	id := hasty.Must("tab_tabs", Obj{"query": "Frozen"}).Match(`(u\d+) `)
	hasty.Call("tab_tabs", Obj{"action": "switch", "tab_id": id}).Fails("PAGE_UNRESPONSIVE").Has("left as it is")
	hasty.Must("tab_tabs", Obj{}).Has("t1 (active)")
	b.Tab(frozen.URL)
}

func TestAppIsDrivenInItsOwnWindowAndEndedOnlyIfWeStartedIt(t *testing.T) {
	t.Parallel()
	window := filepath.Join(t.TempDir(), "index.html")
	settings := filepath.Join(t.TempDir(), "config.json")
	configure := func(app Obj) {
		raw, _ := json.Marshal(Obj{"version": 1, "browsers": Obj{"notes": app}})
		PlantFile(t, settings, string(raw), 0o600)
	}
	s, shell := NewSite(t), InstalledBrowser(t)
	PlantFile(t, window, `<title>Notes</title><button onclick="new Image().src = '`+s.URL+`/saved'">Save</button>`, 0o600)
	s.Mux.HandleFunc("/saved", func(http.ResponseWriter, *http.Request) { s.Note("saved") })
	drive := func() *Client {
		c := Start(t, "--config", settings)
		c.Call("tab_open", Obj{"browser": "note"}).Fails("INVALID_ARGUMENT").Has("notes")
		c.Must("tab_open", Obj{"browser": "notes"}).Has("Notes", "Save")
		c.Act(Click("Save")).OK()
		Eventually(t, "the app saved", func() bool { return len(s.Take()) == 1 })
		c.Call("tab_navigate", Obj{"url": "file://" + settings}).Fails("POLICY_DENIED")
		c.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED").Has("--script always")
		return c
	}

	configure(Obj{"mode": "app", "executable_path": shell, "args": append(PlainBrowserFlags(ShortTempDir(t)), "file://"+window)})
	c := drive()
	started := c.Children()
	_ = c.Session.Close()
	WantEnded(t, started)

	c = drive()
	app := c.Processes(func(p Process) bool { return strings.Contains(p.Command(), window) })
	c.Must("tab_close", Obj{})
	if !slices.ContainsFunc(app, Process.Runs) {
		t.Error("the app ended with its session")
	}
	c.Must("tab_open", Obj{"browser": "notes"})
	c.Must("tab_close", Obj{"kill": true}).Has("ended the app")
	WantEnded(t, app)

	b := StartUserBrowser(t, shell, "file://"+window)
	configure(Obj{"mode": "app", "executable_path": shell, "cdp_url": b.Address})
	c = drive()
	c.Must("tab_close", Obj{"kill": true}).Has("not killed: Tabrein did not start the app")
	_ = c.Session.Close()
	wantTabs(b, "file://"+window)

	// The control: to a browser that is no app, a file is not to be read.
	plain := Start(t, "--cdp-url", b.Address)
	plain.Must("tab_open", Obj{})
	plain.Must("tab_tabs", Obj{}).Lacks("Notes")
}
