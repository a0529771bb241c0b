package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestScriptProcessIsConfinedAndEndsWithTheSupervisor(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, scriptButtons, "--script", "off")
	c.runScript(`await tab.evaluate("saw('ran')")`).fails("POLICY_DENIED").has("turned off")

	finish := c.scriptInBackground(t.Context(), `await tab.click("A"); for (;;);`)
	s.awaitScriptClick("a")
	var status string
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commands {
		if command, _ := os.ReadFile(path); string(command) != binary+"\x00__script\x00" {
			continue
		}
		path = filepath.Join(filepath.Dir(path), "status")
		if text, _ := os.ReadFile(path); strings.Contains(string(text), fmt.Sprintf("PPid:\t%d\n", c.cmd.Process.Pid)) {
			status = path
			reply{t: t, text: string(text)}.has("Seccomp:\t2", "NoNewPrivs:\t1")
		}
	}
	if status == "" {
		t.Fatal("the script has no process of its own")
	}

	if err := c.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_, _ = finish()
	eventually(t, "the busy script has ended", func() bool {
		text, err := os.ReadFile(status)
		return err != nil || strings.Contains(string(text), "State:\tZ")
	})
}
