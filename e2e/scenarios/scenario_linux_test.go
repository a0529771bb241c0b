package scenarios_test

import (
	"strings"
	"syscall"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
			s, d, port := NewSite(t), newScenarioDir(t, "APP_PASSWORD="+password, "APP_MODE=inherited"), testport.Reserve(t)
			hooks := Obj{"cleanup": shellHook(c.cleanup, "PATH")}
			if !c.inStep {
				hooks["setup"] = shellHook("sleep 600 & echo > waiting; wait", "PATH")
			}
			// One child of the server will not end when asked.
			server := []string{
				"sh", "-c", `echo "[$APP_MODE$APP_PASSWORD]"; (trap '' TERM; exec sleep 600 >&- 2>&-) & "$0" fixtures --port $1; :`, Binary, port,
			}
			d.add("a", Obj{
				"url": s.Page(`<button onclick="saw('go')">Go</button>`), "hooks": hooks, "matrix": Obj{"n": []int{1, 2}}, "name": "run ${n}",
				"server": Obj{"argv": server, "ready_url": "http://127.0.0.1:" + port}, "credentials": Obj{"pw": Obj{"env": "APP_PASSWORD"}},
			}, Click("Go"), Obj{"type": "wait", "ms": 60000}, Click("Go"))
			var output LockedBuffer
			cmd := d.command("test", "a.json", "--report", "report.json")
			cmd.Stdout, cmd.Stderr = &output, &output
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = cmd.Process.Kill() })
			Eventually(t, "the scenario waits", func() bool { return d.read("waiting") != "" || len(s.Take()) > 0 })
			var started []Process
			for i, signal := range c.signals {
				Eventually(t, "the cleanup hangs", func() bool { return i == 0 || d.read("cleaned") != "" })
				// Each of the two groups has a guard, which starts a moment after it.
				Eventually(t, "the guards run", func() bool {
					guards := 0
					for _, p := range Descendants(cmd.Process.Pid) {
						guards += strings.Count(p.Command(), "kill -s KILL 0")
					}
					return c.inStep || guards == 2
				})
				started = append(started, Descendants(cmd.Process.Pid)...)
				_ = cmd.Process.Signal(signal)
			}
			_ = cmd.Wait()
			WantEnded(t, started)
			if len(c.signals) > 1 || c.signals[0] == syscall.SIGKILL {
				return
			}
			s.Saw()
			if cmd.ProcessState.ExitCode() != 1 || d.read("cleaned") == "" {
				t.Errorf("%v; cleaned: %q\n%s", cmd.ProcessState, d.read("cleaned"), &output)
			}
			Reply{T: t, Text: d.read("report.json")}.Has(`"interrupted": true`,
				`"failed": 2`, "CANCELLED", "before this scenario began", "[inherited]")
		})
	}
}
