package faults_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// standInName is the name of a link to this test binary, which a server then starts as its browser.
const standInName = "stand-in-browser"

// init is the stand-in. It hands the server's two pipes to the test, and becomes the real browser,
// which speaks to the test on a socket.
func init() {
	if filepath.Base(os.Args[0]) != standInName {
		return
	}
	dir := filepath.Dir(os.Args[0])
	browser, _ := os.Readlink(filepath.Join(dir, "real"))
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	for _, step := range []func() error{
		func() error { return unix.Connect(socket, &unix.SockaddrUnix{Name: filepath.Join(dir, "socket")}) },
		func() error { return unix.Sendmsg(socket, []byte{0}, unix.UnixRights(3, 4), nil, 0) },
		func() error { return unix.Dup2(socket, 3) },
		func() error { return unix.Dup2(socket, 4) },
		func() error { return unix.Exec(browser, append([]string{browser}, os.Args[1:]...), os.Environ()) },
	} {
		if err == nil {
			err = step()
		}
	}
	fmt.Fprintln(os.Stderr, "stand-in:", err)
	os.Exit(1)
}

// relay stands between a server and its browsers, and answers one call with an error.
type relay struct {
	executable string

	mu sync.Mutex
	// While armed, calls are counted and the nth fails. A spare is refused its context meanwhile,
	// so that the count is of one session's calls.
	armed         bool
	nth, count    int
	failed        string
	sessionIsMade bool
	// always is a method that fails every time.
	always string
	// code is that of the error, unless 0.
	code atomic.Int64
	// product, if set, is what the browser says that it is.
	product atomic.Pointer[string]
}

func newRelay(t *testing.T, browser string, nth int) *relay {
	dir := ShortTempDir(t)
	r := &relay{executable: filepath.Join(dir, standInName), armed: true, nth: nth}
	self, _ := os.Executable()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "socket"), Net: "unix"})
	if err != nil || os.Symlink(self, r.executable) != nil || os.Symlink(browser, filepath.Join(dir, "real")) != nil {
		t.Fatal("setting up the stand-in:", err)
	}
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := listener.AcceptUnix(); err == nil; conn, err = listener.AcceptUnix() {
			running.Go(func() { r.serve(conn) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return r
}

func (r *relay) serve(browser *net.UnixConn) {
	defer browser.Close()
	rights := make([]byte, unix.CmsgSpace(8))
	_, n, _, _, _ := browser.ReadMsgUnix(make([]byte, 1), rights)
	messages, _ := unix.ParseSocketControlMessage(rights[:n])
	if len(messages) == 0 {
		return
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	calls, replies := os.NewFile(uintptr(fds[0]), "calls"), os.NewFile(uintptr(fds[1]), "replies")
	defer calls.Close()
	var answering sync.WaitGroup
	// A file serialises its writes, so whole messages never mix.
	answering.Go(func() {
		defer replies.Close()
		eachMessage(browser, func(message []byte) {
			if product := r.product.Load(); product != nil {
				message = regexp.MustCompile(`"product":"[^"]*"`).ReplaceAllLiteral(message, fmt.Appendf(nil, `"product":%q`, *product))
			}
			_, _ = replies.Write(message)
		})
	})
	eachMessage(calls, func(message []byte) {
		var call struct {
			ID                int
			Method, SessionID string
		}
		if json.Unmarshal(message[:len(message)-1], &call) != nil || !r.fails(call.Method) {
			_, _ = browser.Write(message)
			return
		}
		answer := Obj{"id": call.ID, "error": Obj{"code": cmp.Or(r.code.Load(), -32000), "message": "Injected failure"}}
		if call.SessionID != "" {
			answer["sessionId"] = call.SessionID
		}
		raw, _ := json.Marshal(answer)
		_, _ = replies.Write(append(raw, 0))
	})
	_ = browser.Close()
	answering.Wait()
}

func eachMessage(from io.Reader, take func([]byte)) {
	in := bufio.NewReader(from)
	for message, err := in.ReadBytes(0); err == nil; message, err = in.ReadBytes(0) {
		take(message)
	}
}

func (r *relay) fails(method string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.armed || method == r.always {
		return r.armed
	}
	if method == "Target.createBrowserContext" {
		if r.sessionIsMade {
			return true
		}
		r.sessionIsMade = true
	}
	if r.count++; r.count == r.nth {
		r.failed = method
	}
	return r.count == r.nth
}

// disarm returns the method that failed, or "" if the session had fewer calls.
func (r *relay) disarm() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.armed = false
	return r.failed
}

var faultStride = flag.Int64("fault-stride", 7, "fail every nth CDP call of a session; 1 tries them all")

func TestEveryCDPCallOfASessionMayFail(t *testing.T) {
	t.Parallel()
	browser := InstalledBrowser(t)
	// A bound, for a fault that would keep every run from reaching its end.
	const mostCalls = 200
	var last atomic.Int64
	var finished atomic.Bool
	var running sync.WaitGroup
	// More than there are cores, because some failures are only found by a timeout.
	for range 4 {
		running.Go(func() {
			for ran := true; ran && !finished.Load() && last.Load() < mostCalls; {
				nth := int(last.Add(*faultStride))
				ran = false // It stays so if -run leaves this one out.
				t.Run(fmt.Sprint(nth), func(t *testing.T) {
					if ran = true; !failOneCall(t, browser, nth) {
						finished.Store(true)
					}
				})
			}
		})
	}
	running.Wait()
	if last.Load() >= mostCalls {
		t.Errorf("no run ended within %d calls", mostCalls)
	}
}

// failOneCall runs a whole session, and reports whether it had an nth call.
func failOneCall(t *testing.T, browser string, nth int) bool {
	s, other, temp, r := NewSite(t), NewSite(t), ShortTempDir(t), newRelay(t, browser, nth)
	c := StartWithSecret(t, s.URL, "--executable-path", r.executable, "--allow-origin", s.URL, "env:TMPDIR="+temp, "--timeout-ms=8000")
	defer func() { t.Logf("the call that failed: %q", r.disarm()) }()
	next := s.Page(`Signed in <a href="` + other.Page("Elsewhere") + `">Leave</a>`)
	login := s.Page(PasswordField + `<button onclick="saw('clicked'); location = '` + next + `'">Sign in</button>`)

	// Each reply either has what a sound session shows, or names an error. The first error ends the work.
	sound := true
	step := func(want, tool string, args Obj) {
		if !sound && tool != "tab_close" {
			return
		}
		got := c.Call(tool, args).Lacks("Tabrein failed", "Elsewhere")
		if !strings.Contains(got.Text, want) {
			sound = false
			if !regexp.MustCompile(`\b[A-Z]+(_[A-Z]+)+: `).MatchString(got.Text) {
				t.Errorf("%s neither shows %q nor names an error:\n%s", tool, want, got.Text)
			}
			t.Logf("%s: %s", tool, got.Text)
		}
	}
	step("Sign in", "tab_open", Obj{"url": login})
	step("Signed in", "tab_act", Obj{"actions": []Obj{FillSecret("Password", "word"), Click("Sign in")}})
	step("ORIGIN_BLOCKED", "tab_act", Obj{"actions": []Obj{Click("Leave")}})
	step("closed main", "tab_close", nil)
	failed := r.disarm()
	if failed == "" && !sound {
		t.Error("the session failed with no fault")
	}

	if seen, all := s.Take(), []string{SecretWord, "clicked"}; !slices.Equal(seen, all[:min(len(seen), len(all))]) {
		t.Errorf("the page saw %q", seen)
	}
	c.Must("tab_open", Obj{"session_id": "next", "url": next}).Has("Signed in")
	Eventually(t, "only the browser, the next session and a spare are left", func() bool { return len(c.Children()) <= 3 })
	wantCleanExit(c, temp)
	c.WantNowhere(Traces()...)
	other.WantReached(false)
	return failed != ""
}

func TestSessionWhoseGuardIsRefusedDoesNotRun(t *testing.T) {
	t.Parallel()
	browser := InstalledBrowser(t)
	for _, method := range []string{"Page.enable", "Fetch.enable", "Browser.setDownloadBehavior"} {
		s, r := NewSite(t), newRelay(t, browser, 0)
		r.mu.Lock()
		r.always = method
		r.mu.Unlock()
		c := Start(t, "--executable-path", r.executable, "--allow-origin", s.URL)
		c.Call("tab_open", Obj{"url": s.Page("Here")}).FailsSaying("refused " + method)
		s.WantReached(false)
		r.disarm()
		c.Open(s.Page("Here")).Has("Here")
	}
}

func TestBrowserThatIsTooOldIsRefusedUntilItIsUpdated(t *testing.T) {
	t.Parallel()
	s, r := NewSite(t), newRelay(t, InstalledBrowser(t), 0)
	r.disarm()
	c := Start(t, "--executable-path", r.executable)
	for product, why := range map[string]string{"HeadlessChrome/139.0.7258.154": "Chromium 139", "Other": "does not say"} {
		r.product.Store(&product)
		c.Call("tab_open", Obj{"url": s.Page("Here")}).Fails("BROWSER_UNAVAILABLE").Has(why, "140 or later", Binary+" setup --update")
	}
	s.WantReached(false)
	r.product.Store(new("Edg/140.0.3485.54"))
	c.Open(s.Page("Here")).Has("Here")
}

func TestABrowserWithoutARecorderSaysSo(t *testing.T) {
	t.Parallel()
	s, r := NewSite(t), newRelay(t, InstalledBrowser(t), 0)
	r.mu.Lock()
	r.always = "Page.stopScreenRecording"
	r.mu.Unlock()
	r.code.Store(-32601) // no such method
	c := Start(t, "--executable-path", r.executable)
	c.Open(s.Page(`<button onclick="saw('clicked')">Go</button>`))
	c.Call("tab_video", Obj{"action": "start"}).Fails("UNSUPPORTED_FLOW").Has("no video recorder")
	c.Act(Click("Go")).OK()
	s.Saw("clicked")
}
