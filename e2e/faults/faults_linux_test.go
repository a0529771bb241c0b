package faults_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestServerLeavesNothingHoweverItEnds(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"stdin closes": 0, "SIGTERM": syscall.SIGTERM, "SIGKILL": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, temp := NewSite(t), ShortTempDir(t)
			w := startWire(t, "TMPDIR="+temp)
			w.ask(toolCall(1, "tab_open", Obj{"session_id": "idle", "url": s.Page("Idle"), "allowed_origins": []string{s.URL}})).OK()
			w.ask(toolCall(2, "tab_open", Obj{
				"session_id": "busy", "url": s.Page(`<button onclick="saw('looping'); for (;;);">Loop</button>`),
			})).OK()
			w.send(toolCall(3, "tab_act", Obj{"session_id": "busy", "actions": []Obj{Click("Loop")}}))
			Eventually(t, "the page loops", func() bool { return len(s.Take()) > 0 })
			started := Descendants(w.cmd.Process.Pid)
			if len(started) < 4 || len(entriesOf(temp)) == 0 {
				t.Fatalf("the running server has %d processes and the folders %q", len(started), entriesOf(temp))
			}

			if signal == 0 {
				_ = w.in.Close()
			} else {
				_ = w.cmd.Process.Signal(signal)
			}
			if err := w.wait(); signal != syscall.SIGKILL && (err != nil || w.stderr.String() != "") {
				t.Errorf("the server ended with %v, and said %q", err, &w.stderr)
			}
			WantEnded(t, started)
			if signal == syscall.SIGKILL {
				next := Start(t, "env:TMPDIR="+temp)
				wantCleanExit(next, temp)
			}
			if left := entriesOf(temp); len(left) > 0 {
				t.Errorf("the server left %q", left)
			}
		})
	}
}

func TestWorkerThatAwaitsItsBrowserEndsWithAKilledServer(t *testing.T) {
	t.Parallel()
	silent := PlantFile(t, filepath.Join(t.TempDir(), "chromium"), "#!/bin/sh\ncat <&3 >/dev/null\n", 0o700)
	w := startWire(t, "TMPDIR="+ShortTempDir(t), "TABREIN_EXECUTABLE_PATH="+silent)
	w.send(toolCall(1, "tab_open", Obj{"url": "about:blank"}))
	var started []Process
	Eventually(t, "a worker is confined", func() bool {
		started = Descendants(w.cmd.Process.Pid)
		return slices.ContainsFunc(started, func(p Process) bool { return strings.HasPrefix(p.Command(), Binary+" ") && addedFilter(p) })
	})

	_ = w.cmd.Process.Kill()
	_ = w.wait()
	WantEnded(t, started)
}

// twoSessions opens "main" and "other" on a server with JSON replies.
func twoSessions(t *testing.T, flags ...string) (*Site, *Client) {
	t.Helper()
	s, c := NewSite(t), StartJSON(t, flags...)
	c.Open(s.Page("First page"))
	c.Must("tab_open", Obj{"session_id": "other", "url": s.Page("Other page")})
	return s, c
}

func inMain(args Obj) Obj { return With(args, "session_id", "main") }

// during runs fault while a batch of the session "main" waits, and returns the batch's reply.
func during(c *Client, fault func()) Reply {
	c.T.Helper()
	params := &mcp.CallToolParams{Name: "tab_act", Arguments: inMain(Obj{"timeout_ms": 60000, "actions": []Obj{
		{"type": "wait", "ms": 0}, With(WaitForText("Never there"), "timeout_ms", 60000),
	}})}
	params.SetProgressToken("during")
	replies := make(chan Reply, 1)
	go func() {
		r, err := c.Try(c.T.Context(), params)
		if err != nil {
			r = Reply{T: c.T, Text: err.Error()}
		}
		replies <- r
	}()
	select {
	case <-c.Progress:
		fault()
		return <-replies
	case r := <-replies:
		return r
	}
}

// wantLost requires that "main" says why it ended until it is opened again on purpose.
func wantLost(c *Client, s *Site, why string) {
	c.T.Helper()
	c.Call("tab_snapshot", inMain(Obj{})).Fails("SESSION_CLOSED").Has(why)
	c.Call("tab_navigate", inMain(Obj{"url": s.Page("")})).Fails("SESSION_CLOSED").Has(why)
	c.Must("tab_list", nil).Has("lost", why)
	c.Call("tab_open", inMain(Obj{"url": s.Page("")})).Fails("SESSION_CLOSED").Has(why)
	c.Open(s.Page("New page")).Has("New page")
}

func TestKilledWorkerEndsOnlyItsSession(t *testing.T) {
	t.Parallel()
	s, c := twoSessions(t)
	worker := child(c, "sessions", 0, "worker_pid")
	during(c, func() { worker.Signal(syscall.SIGKILL) }).Fails("SESSION_CLOSED").Has("worker", "killed")
	wantLost(c, s, "its worker")
	c.Must("tab_snapshot", Obj{"session_id": "other"}).Has("Other page")
}

func TestKilledBrowserIsNamedAndStartedAgain(t *testing.T) {
	t.Parallel()
	s, c := twoSessions(t)
	browser, started := child(c, "browser", "pid"), Descendants(c.Cmd.Process.Pid)
	during(c, func() { browser.Signal(syscall.SIGKILL) }).Fails("SESSION_CLOSED").Has("its browser")
	WantEnded(t, started)
	wantLost(c, s, "its browser")
	c.Call("tab_snapshot", Obj{"session_id": "other"}).Fails("SESSION_CLOSED").Has("its browser")
}

func TestKilledRendererIsNamedAndOneNavigationRecovers(t *testing.T) {
	t.Parallel()
	s, c := twoSessions(t)
	before := renderers(c)
	c.Open(s.CrossSitePage("Doomed page"))
	during(c, func() {
		for _, renderer := range renderers(c) {
			if !slices.ContainsFunc(before, func(p Process) bool { return p.PID == renderer.PID }) {
				renderer.Signal(syscall.SIGKILL)
			}
		}
	}).Fails("PAGE_CRASHED")
	c.Call("tab_snapshot", inMain(Obj{})).Fails("PAGE_CRASHED")
	c.Call("tab_verify", inMain(Obj{"checks": []Obj{{"kind": "text", "contains": "Doomed", "not": true}}})).Fails("PAGE_CRASHED")
	c.Must("tab_snapshot", Obj{"session_id": "other"}).Has("Other page")
	c.Must("tab_navigate", inMain(Obj{"action": "reload"})).Has("Doomed page")
	c.Must("tab_open", Obj{"url": s.Page("New page")}).Has("New page")
}

func TestSpareThatCrashedGoesUnnoticed(t *testing.T) {
	t.Parallel()
	c := Start(t)
	for range 2 {
		c.Must("tab_open", nil)
		c.Must("tab_close", nil)
	}
	atRest(c)
	spare := renderers(c)
	spare[0].Signal(syscall.SIGKILL)
	WantEnded(t, spare)
	c.Must("tab_open", nil).Has("about:blank")
}

func TestFrozenWorkerIsKilledAndAFrozenBrowserCannotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	temp := ShortTempDir(t)
	s, c := twoSessions(t, "env:TMPDIR="+temp)
	child(c, "sessions", 0, "worker_pid").Signal(syscall.SIGSTOP)
	// The evidence of a batch that is refused has the shortest wait of any call to a worker.
	c.Call("tab_act", inMain(Obj{"actions": []Obj{{"type": "navigate", "url": "data:,"}}})).Fails("POLICY_DENIED").Has("missing")
	wantLost(c, s, "stopped answering")

	child(c, "browser", "pid").Signal(syscall.SIGSTOP)
	wantCleanExit(c, temp)
}

type usage struct{ descriptors, residentKiB int }

// atRest measures a server with no session, once it has only its browser and the spare.
func atRest(c *Client) usage {
	c.T.Helper()
	Eventually(c.T, "only the browser and the spare are left", func() bool {
		return len(c.Children()) == 2 && len(workers(c)) == 1 && len(renderers(c)) == 1
	})
	return usage{descriptors(c.Server()), c.Server().ResidentKiB}
}

func TestTwoServersShareTheirFolders(t *testing.T) {
	t.Parallel()
	s, temp := NewSite(t), ShortTempDir(t)
	first := Start(t, "env:TMPDIR="+temp)
	second := Start(t, "env:TMPDIR="+temp, "--state-dir", first.State)
	first.Open(s.Page("First"))
	second.Open(s.Page("Second"))
	first.Must("tab_snapshot", nil).Has("First")
	_ = first.Session.Close()
	second.Must("tab_snapshot", nil).Has("Second")
	second.Must("tab_open", Obj{"url": s.Page("Third")})
	wantCleanExit(second, temp)
}

// A limit of nothing on the size of files fails each write as a full disk does, and needs no mount.
func TestDiskThatTakesNothingIsSaidAndBrowsingGoesOn(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<button onclick="this.after('Clicked')">Save</button>`)
	var usual unix.Rlimit
	limit := func(to, old *unix.Rlimit) {
		if err := unix.Prlimit(c.Cmd.Process.Pid, unix.RLIMIT_FSIZE, to, old); err != nil {
			t.Fatal(err)
		}
	}
	limit(nil, &usual)
	limit(&unix.Rlimit{Max: usual.Max}, nil)
	c.Act(Click("Save")).OK().Has("Clicked", "The audit log is not being written")
	c.Act(Briefly(Click("Absent"))).Fails("NOT_FOUND").Has("evidence missing", "not saved")
	c.Call("tab_evidence", nil).FailsSaying("Nothing was saved")
	for path := range c.StateFiles() {
		if isLog := strings.HasSuffix(path, ".jsonl"); !isLog {
			t.Errorf("%s was left", path)
		}
	}

	limit(&usual, nil)
	c.Must("tab_evidence", nil).Has(".json")
	if log := c.AuditLog(); log[len(log)-1].Call != "tab_evidence" {
		t.Errorf("the log did not go on: %v", log)
	}
}
