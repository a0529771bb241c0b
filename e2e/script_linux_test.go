package e2e

import (
	"fmt"
	"testing"
)

func TestScriptProcessIsConfinedAndEndsWithTheSupervisor(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, scriptButtons, "--script", "off")
	c.runScript(`await tab.evaluate("saw('ran')")`).fails("POLICY_DENIED").has("turned off")

	finish := c.scriptInBackground(t.Context(), `await tab.click("A"); for (;;);`)
	s.awaitScriptClick("a")
	scripts := c.processes(func(p process) bool { return p.command() == binary+" __script " })
	if len(scripts) != 1 {
		t.Fatalf("the script has %d processes of its own", len(scripts))
	}
	reply{t: t, text: string(readSample(t, fmt.Sprintf("/proc/%d/status", scripts[0].pid)))}.has("Seccomp:\t2", "NoNewPrivs:\t1")

	if err := c.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_, _ = finish()
	wantEnded(t, scripts)
}
