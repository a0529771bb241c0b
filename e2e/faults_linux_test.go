package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"
)

func TestServerLeavesNothingHoweverItEnds(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"stdin closes": 0, "SIGTERM": syscall.SIGTERM, "SIGKILL": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, temp := newSite(t), shortTempDir(t)
			w := startWire(t, "TMPDIR="+temp)
			w.ask(toolCall(1, "tab_open", obj{"session_id": "idle", "url": s.page("Idle"), "allowed_origins": []string{s.URL}})).ok()
			w.ask(toolCall(2, "tab_open", obj{"session_id": "busy", "url": s.page(`<button onclick="saw('looping'); for (;;);">Loop</button>`)})).ok()
			w.send(toolCall(3, "tab_act", obj{"session_id": "busy", "actions": []obj{click("Loop")}}))
			eventually(t, "the page loops", func() bool { return len(s.take()) > 0 })
			started := descendants(w.cmd.Process.Pid)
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
			wantEnded(t, started)
			if signal == syscall.SIGKILL {
				next := start(t, "env:TMPDIR="+temp)
				next.wantCleanExit(temp)
			}
			if left := entriesOf(temp); len(left) > 0 {
				t.Errorf("the server left %q", left)
			}
		})
	}
}

func TestWorkerThatAwaitsItsBrowserEndsWithAKilledServer(t *testing.T) {
	t.Parallel()
	silent := plantFile(t, filepath.Join(t.TempDir(), "chromium"), "#!/bin/sh\ncat <&3 >/dev/null\n", 0o700)
	w := startWire(t, "TMPDIR="+shortTempDir(t), "TABREIN_EXECUTABLE_PATH="+silent)
	w.send(toolCall(1, "tab_open", obj{"url": "about:blank"}))
	var started []process
	eventually(t, "a worker is confined", func() bool {
		started = descendants(w.cmd.Process.Pid)
		return slices.ContainsFunc(started, func(p process) bool { return strings.HasPrefix(p.command(), binary+" ") && p.addedFilter() })
	})

	_ = w.cmd.Process.Kill()
	_ = w.wait()
	wantEnded(t, started)
}

// twoSessions opens "main" and "other" on a server with JSON replies.
func twoSessions(t *testing.T, flags ...string) (*site, *client) {
	t.Helper()
	s, c := newSite(t), startJSON(t, flags...)
	c.open(s.page("First page"))
	c.must("tab_open", obj{"session_id": "other", "url": s.page("Other page")})
	return s, c
}

func inMain(args obj) obj { return with(args, "session_id", "main") }

// during runs fault while a batch of the session "main" waits, and returns the batch's reply.
func (c *client) during(fault func()) reply {
	c.t.Helper()
	params := &mcp.CallToolParams{Name: "tab_act", Arguments: inMain(obj{"timeout_ms": 60000, "actions": []obj{
		{"type": "wait", "ms": 0}, with(waitForText("Never there"), "timeout_ms", 60000),
	}})}
	params.SetProgressToken("during")
	replies := make(chan reply, 1)
	go func() {
		r, err := c.try(c.t.Context(), params)
		if err != nil {
			r = reply{t: c.t, text: err.Error()}
		}
		replies <- r
	}()
	select {
	case <-c.progress:
		fault()
		return <-replies
	case r := <-replies:
		return r
	}
}

// wantLost requires that "main" says why it ended until it is opened again on purpose.
func (c *client) wantLost(s *site, why string) {
	c.t.Helper()
	c.call("tab_snapshot", inMain(obj{})).fails("SESSION_CLOSED").has(why)
	c.call("tab_navigate", inMain(obj{"url": s.page("")})).fails("SESSION_CLOSED").has(why)
	c.must("tab_list", nil).has("lost", why)
	c.call("tab_open", inMain(obj{"url": s.page("")})).fails("SESSION_CLOSED").has(why)
	c.open(s.page("New page")).has("New page")
}

func TestKilledWorkerEndsOnlyItsSession(t *testing.T) {
	t.Parallel()
	s, c := twoSessions(t)
	worker := c.child("sessions", 0, "worker_pid")
	c.during(func() { worker.signal(syscall.SIGKILL) }).fails("SESSION_CLOSED").has("worker", "killed")
	c.wantLost(s, "its worker")
	c.must("tab_snapshot", obj{"session_id": "other"}).has("Other page")
}

func TestKilledBrowserIsNamedAndStartedAgain(t *testing.T) {
	t.Parallel()
	s, c := twoSessions(t)
	browser, started := c.child("browser", "pid"), descendants(c.cmd.Process.Pid)
	c.during(func() { browser.signal(syscall.SIGKILL) }).fails("SESSION_CLOSED").has("its browser")
	wantEnded(t, started)
	c.wantLost(s, "its browser")
	c.call("tab_snapshot", obj{"session_id": "other"}).fails("SESSION_CLOSED").has("its browser")
}

func TestKilledRendererIsNamedAndOneNavigationRecovers(t *testing.T) {
	t.Parallel()
	s, c := twoSessions(t)
	before := c.renderers()
	c.open(s.crossSitePage("Doomed page"))
	c.during(func() {
		for _, renderer := range c.renderers() {
			if !slices.ContainsFunc(before, func(p process) bool { return p.pid == renderer.pid }) {
				renderer.signal(syscall.SIGKILL)
			}
		}
	}).fails("PAGE_CRASHED")
	c.call("tab_snapshot", inMain(obj{})).fails("PAGE_CRASHED")
	c.call("tab_verify", inMain(obj{"checks": []obj{{"kind": "text", "contains": "Doomed", "not": true}}})).fails("PAGE_CRASHED")
	c.must("tab_snapshot", obj{"session_id": "other"}).has("Other page")
	c.must("tab_navigate", inMain(obj{"action": "reload"})).has("Doomed page")
	c.must("tab_open", obj{"url": s.page("New page")}).has("New page")
}

func TestSpareThatCrashedGoesUnnoticed(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.must("tab_open", nil)
	c.must("tab_close", nil)
	c.atRest()
	spare := c.renderers()
	spare[0].signal(syscall.SIGKILL)
	wantEnded(t, spare)
	c.must("tab_open", nil).has("about:blank")
}

func TestFrozenWorkerIsKilledAndAFrozenBrowserCannotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	temp := shortTempDir(t)
	s, c := twoSessions(t, "env:TMPDIR="+temp)
	c.child("sessions", 0, "worker_pid").signal(syscall.SIGSTOP)
	// The evidence of a batch that is refused has the shortest wait of any call to a worker.
	c.call("tab_act", inMain(obj{"actions": []obj{{"type": "navigate", "url": "data:,"}}})).fails("POLICY_DENIED").has("missing")
	c.wantLost(s, "stopped answering")

	c.child("browser", "pid").signal(syscall.SIGSTOP)
	c.wantCleanExit(temp)
}

type usage struct{ descriptors, residentKiB int }

// atRest measures a server with no session, once it has only its browser and the spare.
func (c *client) atRest() usage {
	c.t.Helper()
	eventually(c.t, "only the browser and the spare are left", func() bool {
		return len(c.children()) == 2 && len(c.workers()) == 1 && len(c.renderers()) == 1
	})
	return usage{c.server().descriptors(), c.server().residentKiB}
}

func TestTwoServersShareTheirFolders(t *testing.T) {
	t.Parallel()
	s, temp := newSite(t), shortTempDir(t)
	first := start(t, "env:TMPDIR="+temp)
	second := start(t, "env:TMPDIR="+temp, "--state-dir", first.state)
	first.open(s.page("First"))
	second.open(s.page("Second"))
	first.must("tab_snapshot", nil).has("First")
	_ = first.session.Close()
	second.must("tab_snapshot", nil).has("Second")
	second.must("tab_open", obj{"url": s.page("Third")})
	second.wantCleanExit(temp)
}

// A limit of nothing on the size of files fails each write as a full disk does, and needs no mount.
func TestDiskThatTakesNothingIsSaidAndBrowsingGoesOn(t *testing.T) {
	t.Parallel()
	_, c, _ := show(t, `<button onclick="this.after('Clicked')">Save</button>`)
	var usual unix.Rlimit
	limit := func(to, old *unix.Rlimit) {
		if err := unix.Prlimit(c.cmd.Process.Pid, unix.RLIMIT_FSIZE, to, old); err != nil {
			t.Fatal(err)
		}
	}
	limit(nil, &usual)
	limit(&unix.Rlimit{Max: usual.Max}, nil)
	c.act(click("Save")).ok().has("Clicked", "The audit log is not being written")
	c.act(briefly(click("Absent"))).fails("NOT_FOUND").has("evidence missing", "not saved")
	c.call("tab_evidence", nil).failsSaying("Nothing was saved")
	for path := range c.stateFiles() {
		if !strings.HasSuffix(path, "audit.jsonl") {
			t.Errorf("%s was left", path)
		}
	}

	limit(&usual, nil)
	c.must("tab_evidence", nil).has(".json")
	if log := c.auditLog(); log[len(log)-1].Call != "tab_evidence" {
		t.Errorf("the log did not go on: %v", log)
	}
}
