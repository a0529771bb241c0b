package writes_test

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestTheShellAndScenarios(t *testing.T) {
	t.Parallel()
	s, dir, env := newSite(t), t.TempDir(), []string{"TABREIN_SOCKET_DIR=" + ShortTempDir(t), "TABREIN_TIMEOUT_MS=60000"}
	page := s.Page(editor)
	run := func(args ...string) Reply {
		cmd := BoundedCommand(t, Binary, args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), env...)
		text, err := cmd.CombinedOutput()
		return Reply{T: t, Text: string(text), Failed: err != nil}
	}
	defer run("stop")

	run("open", page, "--writes", "ask", "--allow-write", "POST /w/timer").OK()
	run("click", "Save").Fails("WRITE_HELD")
	run("writes").OK().Has("w1 held: POST /w/fetch")
	run("click", "Later").OK()
	run("stop").OK()
	s.Saw("timer")

	const scenario = `{"version": 1, "name": "save", "url": %q, "steps": [{"type": "click", "target": "Save"}]}`
	PlantFile(t, filepath.Join(dir, "save.json"), fmt.Sprintf(scenario, page), 0o600)
	run("test", "save.json", "--writes", "deny").FailsSaying("WRITE_BLOCKED")
	s.Saw()
}
