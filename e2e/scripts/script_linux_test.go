package scripts_test

import (
	"fmt"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestScriptProcessIsConfinedAndEndsWithTheSupervisor(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, scriptButtons, "--script", "off")
	runScript(c, `await tab.evaluate("saw('ran')")`).Fails("SCRIPT_FAILED").Has("Line 1: POLICY_DENIED", "turned off")

	finish := scriptInBackground(t.Context(), c, `await tab.click("A"); for (;;);`)
	awaitScriptClick(s, "a")
	scripts := c.Processes(func(p Process) bool { return p.Command() == Binary+" __script " })
	if len(scripts) != 1 {
		t.Fatalf("the script has %d processes of its own", len(scripts))
	}
	Reply{T: t, Text: string(ReadSample(t, fmt.Sprintf("/proc/%d/status", scripts[0].PID)))}.Has("Seccomp:\t2", "NoNewPrivs:\t1")

	if err := c.Cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_, _ = finish()
	WantEnded(t, scripts)
}
