package signin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// manager is a password manager that counts its runs beside itself, and is locked while a file says so.
func manager(t *testing.T) (program string, runs func() int) {
	dir := t.TempDir()
	program = PlantFile(t, filepath.Join(dir, "manager"), `#!/bin/sh
		cd "$(dirname "$0")"; printf x >> runs; echo "$APP_WORD"; echo "$APP_WORD" >&2; test ! -e locked`, 0o700)
	return program, func() int {
		marks, _ := os.ReadFile(filepath.Join(dir, "runs"))
		return len(marks)
	}
}

func TestCommandIsRunWhenItsCredentialIsUsed(t *testing.T) {
	t.Parallel()
	s, staging := NewSite(t), NewSite(t)
	program, runs := manager(t)
	c := startWith(t, s, `{"word": {"command": ["`+program+`"]},
		"site": {"command": ["`+program+`"], "header": "X-Access", "origins": ["`+staging.URL+`"]}}`)
	wantRuns := func(want int) {
		t.Helper()
		if got := runs(); got != want {
			t.Fatalf("the command ran %d times, want %d", got, want)
		}
	}
	c.Open(s.Page(PasswordField + `<p id=echo></p><script>oninput = e => echo.textContent = e.target.value</script>`))
	wantRuns(0)
	c.Act(FillSecret("Password", "word")).OK().Has("«word»")
	s.Saw(SecretWord)
	wantRuns(1)

	locked := PlantFile(t, filepath.Join(filepath.Dir(program), "locked"), "", 0o600)
	c.Act(FillSecret("Password", "word")).Fails("CREDENTIAL_UNAVAILABLE").Has("manager failed (exit status 1)")
	record(staging)
	page := staging.Page(everyRequest(staging.URL, ""))
	c.Call("tab_navigate", Obj{"url": page}).Fails("CREDENTIAL_UNAVAILABLE")
	if err := os.Remove(locked); err != nil {
		t.Fatal(err)
	}
	c.Open(page)
	wantSeen(staging, SecretWord, everyName()...)
	wantRuns(4)
	c.WantNowhere(Traces()...)

	c.Call("tab_act", Obj{"credentials": Obj{"own": Obj{"command": []string{program}}}, "actions": []Obj{FillSecret("Password", "own")}}).
		Fails("INVALID_ARGUMENT")
	wantRuns(4)
}

func TestProjectsCommandRunsOnlyOnceItIsTrusted(t *testing.T) {
	t.Parallel()
	program, runs := manager(t)
	project, home := t.TempDir(), t.TempDir()
	PlantFile(t, filepath.Join(project, ".tabrein", "config.json"), `{"credentials": {"word": {"command": ["`+program+`"]}}}`, 0o600)
	tabrein := func(args ...string) string {
		cmd := exec.Command(Binary, args...)
		cmd.Dir, cmd.Env = project, append(os.Environ(), "XDG_CONFIG_HOME="+home, "XDG_STATE_HOME="+home, "APP_WORD="+SecretWord)
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	if out := tabrein("doctor"); runs() != 0 || strings.Contains(out, "credential word") {
		t.Fatalf("it ran %d times:\n%s", runs(), out)
	}
	Reply{T: t, Text: tabrein("config", "trust", "--yes")}.Has(program)
	Reply{T: t, Text: tabrein("doctor")}.Has("credential word", "Available, for loopback").Lacks(Traces()...)
	if runs() != 1 {
		t.Errorf("it ran %d times", runs())
	}
}
