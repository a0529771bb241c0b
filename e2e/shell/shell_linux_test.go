package shell_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// shellProject is a folder with a background supervisor of its own.
type shellProject struct {
	t                     *testing.T
	program, dir, sockets string
	env                   []string
}

func newShellProject(t *testing.T) *shellProject {
	p := &shellProject{t: t, program: Binary, dir: t.TempDir(), sockets: ShortTempDir(t)}
	p.env = append(os.Environ(), "TABREIN_SOCKET_DIR="+p.sockets, "XDG_STATE_HOME="+t.TempDir(), "NO_COLOR=", "TERM=xterm")
	t.Cleanup(func() {
		logs, _ := filepath.Glob(p.sockets + "/*/*.log")
		for _, path := range logs {
			if log, _ := os.ReadFile(path); len(log) > 0 {
				t.Errorf("the supervisor logged:\n%s", log)
			}
		}
		p.run("stop").OK()
	})
	return p
}

func (p *shellProject) command(args ...string) *exec.Cmd {
	cmd := BoundedCommand(p.t, p.program, args...)
	cmd.Dir, cmd.Env = p.dir, slices.Clone(p.env)
	return cmd
}

func (p *shellProject) run(args ...string) Reply {
	text, err := p.command(args...).CombinedOutput()
	return Reply{T: p.t, Text: string(text), Failed: err != nil}
}

// supervisors returns the living background supervisors that have this project's sockets.
func (p *shellProject) supervisors() (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.HasSuffix(string(line), "\x00background-supervisor\x00") {
			if lock, _ := os.Readlink(filepath.Dir(path) + "/fd/3"); strings.HasPrefix(lock, p.sockets+"/") {
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func (p *shellProject) supervisor() int {
	p.t.Helper()
	pids := p.supervisors()
	if len(pids) != 1 {
		p.t.Fatalf("the supervisors are %v", pids)
	}
	return pids[0]
}

func (p *shellProject) awaitExit() {
	Eventually(p.t, "the supervisor has gone", func() bool { return len(p.supervisors()) == 0 })
}

func TestShellFirstCallsAtOnceShareOneDetachedSupervisor(t *testing.T) {
	t.Parallel()
	p := newShellProject(t)
	read, write, _ := os.Pipe()
	defer read.Close()
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() {
			cmd := p.command("list", "--proxy", "http://ada:hunter2@127.0.0.1:1")
			cmd.ExtraFiles = slices.Repeat([]*os.File{write}, 5)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	calls.Wait()
	write.Close()
	_ = read.SetDeadline(time.Now().Add(Patience))
	if _, err := io.ReadAll(read); err != nil {
		t.Errorf("the supervisor holds a pipe of its caller: %v", err)
	}
	pid := p.supervisor()
	if session, _ := unix.Getsid(pid); session != pid {
		t.Error("the supervisor is in its caller's session")
	}
	files, _ := filepath.Glob(p.sockets + "/*/*")
	for _, path := range append(files, fmt.Sprintf("/proc/%d/cmdline", pid)) {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "hunter2") {
			t.Errorf("%s holds the proxy's password", path)
		}
	}
	p.run("list", "--script", "off").OK().Has("restarted", "--proxy")
	p.run("stop").OK()
	if left, _ := filepath.Glob(p.sockets + "/*/*"); len(left) > 0 || len(p.supervisors()) > 0 {
		t.Errorf("stop left %v and %v", left, p.supervisors())
	}
}

func TestShellAllowlistOutlastsACrashAndAnIdleExit(t *testing.T) {
	t.Parallel()
	p, origin := newShellProject(t), NewSite(t).URL
	p.run("list", "--allow-origin", origin).OK()
	_ = syscall.Kill(p.supervisor(), syscall.SIGKILL)
	p.awaitExit()
	p.run("list", "--idle-timeout-ms", "1").OK().Has("allowed origins: "+origin, "until `tabrein stop`: --allow-origin")
	p.awaitExit()
	p.run("list", "--idle-timeout-ms", "600000").OK().Has("allowed origins: " + origin)

	// One whose socket a cleaner has removed makes way.
	sockets, _ := filepath.Glob(p.sockets + "/*/*.sock")
	_ = os.Remove(sockets[0])
	p.run("list").OK().Has("allowed origins: " + origin)
}

func TestShellOnATerminal(t *testing.T) {
	t.Parallel()
	p, s := newShellProject(t), NewSite(t)
	url := s.Page(`<button onclick="saw('first')">First</button><p id=p></p><script>
		document.title = p.textContent = 'a\x1b]0;owned\x07b\x9b2Jc\u202ed';
		when('late', () => document.body.insertAdjacentHTML('beforeend', '<button onclick="saw(1)">Late</button>'))</script>`)
	p.run("open", url).OK().Lacks("\x1b")

	t.Run("has colour, and none of a page's control characters", func(t *testing.T) {
		for variable, colours := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
			cmd := p.command("snapshot")
			cmd.Env = append(cmd.Env, variable)
			tty, err := pty.Start(cmd)
			if err != nil {
				t.Fatal(err)
			}
			screen, _ := io.ReadAll(tty)
			_, _ = cmd.Wait(), tty.Close()
			plain := strings.NewReplacer("\x1b[36m", "", "\x1b[0m", "").Replace(string(screen))
			if plain != string(screen) != colours || strings.ContainsAny(plain, "\x1b\x07\u009b\u202e") || !strings.Contains(plain, "owned") {
				t.Errorf("with %s the terminal got %q", variable, screen)
			}
		}
	})

	t.Run("Ctrl-C cancels the call and keeps the session", func(t *testing.T) {
		cmd := p.command("act", `[{"type":"click","target":"First"},{"type":"click","target":"Late","timeout_ms":60000}]`,
			"--timeout-ms", "60000")
		tty, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		defer tty.Close()
		Eventually(t, "the batch runs", func() bool { return len(s.Take()) > 0 })
		_, _ = tty.WriteString("\x03")
		screen, _ := io.ReadAll(tty)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(screen), "CANCELLED") {
			t.Fatalf("%v: %s", cmd.ProcessState, screen)
		}
		s.Trigger("late")
		if out := p.run("verify", "Late"); out.Failed || len(s.Take()) > 0 {
			t.Errorf("the click landed, or the session is lost: %s", out.Text)
		}
	})
}

func TestStopCommitsAndSaysWhatItLoses(t *testing.T) {
	t.Parallel()
	s, p := NewSite(t), newShellProject(t)
	EndlessDownload(s)
	p.run("open", s.Page(SavingField+`<input aria-label=Draft><a href=/file>Get</a>`), "--idle-timeout-ms", IdleMS).OK()
	p.run("fill", "Draft", "private").OK()
	OutliveTheIdle(Start(t, "--idle-timeout-ms", IdleMS))
	p.run("click", "Get").OK()
	p.run("fill", "Note", "saved").OK()
	p.run("stop").OK().Has("Stopped.\nmain: Unsaved input was lost: Draft. Downloads were cancelled: data.bin.").Lacks("private")
	s.Saw("saved")
}
