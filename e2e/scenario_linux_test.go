package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/tabrein/tabrein/internal/testport"
)

func TestScenarioProcessesEndWithTheRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// inStep waits in the browser, and else in the setup hook.
		inStep  bool
		signals []syscall.Signal
		cleanup string
	}{
		"Ctrl-C in a step": {true, []syscall.Signal{syscall.SIGINT}, "echo > cleaned"},
		"Ctrl-C in a hook": {false, []syscall.Signal{syscall.SIGINT}, "echo > cleaned"},
		"Ctrl-C twice":     {false, []syscall.Signal{syscall.SIGINT, syscall.SIGINT}, "sleep 600 & echo > cleaned; wait"},
		"kill -9":          {false, []syscall.Signal{syscall.SIGKILL}, "echo > cleaned"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const password = "only in a variable"
			s, d, port := newSite(t), newScenarioDir(t, "APP_PASSWORD="+password, "APP_MODE=inherited"), testport.Reserve(t)
			hooks := obj{"cleanup": shellHook(c.cleanup, "PATH")}
			if !c.inStep {
				hooks["setup"] = shellHook("sleep 600 & echo > waiting; wait", "PATH")
			}
			// One child of the server will not end when asked.
			server := []string{"sh", "-c", `echo "[$APP_MODE$APP_PASSWORD]"; (trap '' TERM; exec sleep 600 >&- 2>&-) & "$0" fixtures --port $1; :`, binary, port}
			d.add("a", obj{
				"url": s.page(`<button onclick="saw('go')">Go</button>`), "hooks": hooks, "matrix": obj{"n": []int{1, 2}}, "name": "run ${n}",
				"server": obj{"argv": server, "ready_url": "http://127.0.0.1:" + port}, "credentials": obj{"pw": obj{"env": "APP_PASSWORD"}},
			}, click("Go"), obj{"type": "wait", "ms": 60000}, click("Go"))
			var output lockedBuffer
			cmd := d.command("test", "a.json", "--report", "report.json")
			cmd.Stdout, cmd.Stderr = &output, &output
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = cmd.Process.Kill() })
			eventually(t, "the scenario waits", func() bool { return d.read("waiting") != "" || len(s.take()) > 0 })
			var started []process
			for i, signal := range c.signals {
				eventually(t, "the cleanup hangs", func() bool { return i == 0 || d.read("cleaned") != "" })
				// Each of the two groups has a guard, which starts a moment after it.
				eventually(t, "the guards run", func() bool {
					guards := 0
					for _, p := range descendants(cmd.Process.Pid) {
						guards += strings.Count(p.command(), "kill -s KILL 0")
					}
					return c.inStep || guards == 2
				})
				started = append(started, descendants(cmd.Process.Pid)...)
				_ = cmd.Process.Signal(signal)
			}
			_ = cmd.Wait()
			wantEnded(t, started)
			if len(c.signals) > 1 || c.signals[0] == syscall.SIGKILL {
				return
			}
			s.saw()
			if cmd.ProcessState.ExitCode() != 1 || d.read("cleaned") == "" {
				t.Errorf("%v; cleaned: %q\n%s", cmd.ProcessState, d.read("cleaned"), &output)
			}
			reply{t: t, text: d.read("report.json")}.has(`"interrupted": true`, `"failed": 2`, "CANCELLED", "before this scenario began", "[inherited]")
		})
	}
}
