package provider

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// scripted returns a Codex whose `exec` runs the shell commands.
func scripted(t *testing.T, commands string) *rig {
	r := start(t, Codex)
	script := standin.Script(t, fmt.Sprintf("[ \"$1\" = exec ] || exec '%s' \"$@\"\n%s", r.server.Command, commands))
	return r.with(func(p *config.Provider) { p.CodexCommand = script })
}

func TestCodexGetsNoVariablesOfOursAndLeavesNoFiles(t *testing.T) {
	t.Setenv("APP_PASSWORD", "hunter2")
	t.Setenv("CODEX_HOME", t.TempDir())
	r := start(t, Codex, standin.Reply{Text: "ok"})
	r.say(user("Go"))
	body := r.server.Bodies()[0]
	if strings.Contains(body, "hunter2") || !strings.Contains(body, "CODEX_HOME="+os.Getenv("CODEX_HOME")) {
		t.Errorf("Codex got %s", body)
	}
	if _, err := os.Stat(regexp.MustCompile(`"TMPDIR=([^"]+)`).FindStringSubmatch(body)[1]); !os.IsNotExist(err) {
		t.Errorf("its folder is still there: %v", err)
	}
}

func TestCodexReportsHowItEndedAndNeverItsStandardError(t *testing.T) {
	t.Parallel()
	const answer = `echo '{"type":"item.completed","item":{"type":"agent_message","text":"hi"}}'; `
	const notice = `echo '{"type":"error","message":"Reconnecting"}'; `
	for _, c := range []struct{ commands, want, usage string }{
		{answer, "did not complete its turn. It exited with code 0.", `{"process":{"exit_code":0,"error_notices":0,"latency_ms":0}}`},
		{notice + answer + `printf '{"type":"turn.completed","usage":{"input_tokens":5}}'; exit 3`, "exited with code 3",
			`{"input_tokens":5,"process":{"exit_code":3,"terminal_event":"turn.completed","error_notices":1,"latency_ms":0}}`},
		{"kill -TERM $$", "was ended by SIGTERM", `{"process":{"signal":"SIGTERM","error_notices":0,"latency_ms":0}}`},
		{notice + notice + `echo '{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized: private"}}'; exit 1`,
			"codex login", `{"process":{"exit_code":1,"terminal_event":"turn.failed","error_notices":2,"latency_ms":0}}`},
	} {
		got, err := scripted(t, "echo private >&2; sleep 0.01; "+c.commands).try()
		if wantError(t, err, fault.ProviderFailed, c.want); strings.Contains(err.Error(), "private") {
			t.Error(err)
		}
		if got.Usage.Process.LatencyMS < 10 {
			t.Errorf("a process that slept took %d ms", got.Usage.Process.LatencyMS)
		}
		got.Usage.Process.LatencyMS = 0
		wantJSON(t, got.Usage, c.usage)
	}
}

func TestCodexAndItsChildrenAreStopped(t *testing.T) {
	for name, c := range map[string]struct {
		then string
		code fault.Code
		want string
	}{
		"on cancel":        {"", fault.Cancelled, "cancelled"},
		"when it runs one": {`echo '{"type":"item.started","item":{"type":"command_execution"}}'`, fault.ProviderFailed, "command_execution"},
		"when it floods":   {"head -c 9000000 /dev/zero", fault.ProviderFailed, "more than 8 MiB"},
		"when it exits":    {"exit 1", fault.ProviderFailed, "code 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The pipe ends when the last process that holds it does.
			pipe := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			r := scripted(t, fmt.Sprintf("exec 3>'%s'\nsleep 3600 >/dev/null &\necho >&3\n%s\nwait", pipe, c.then))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			outcome := make(chan error)
			go func() {
				_, err := r.Complete(ctx, Request{})
				outcome <- err
			}()
			held := must(os.Open(pipe))
			defer held.Close()
			if must(held.Read(make([]byte, 1))); c.code == fault.Cancelled {
				cancel()
			}
			wantError(t, <-outcome, c.code, c.want)
			must(io.ReadAll(held))
		})
	}
}

func TestCodexIsNotAskedUnlessItsToolsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	r := start(t, Codex, standin.Reply{Text: "ok"})
	for _, mute := range []string{"features", "debug"} {
		script := standin.Script(t, fmt.Sprintf("[ \"$1\" = %s ] || exec '%s' \"$@\"", mute, r.server.Command))
		_, err := r.with(func(p *config.Provider) { p.CodexCommand = script }).try()
		wantError(t, err, fault.ProviderFailed, "cannot be turned off")
	}
	if len(r.seen) != 0 {
		t.Error("the model was asked")
	}
	r.with(func(p *config.Provider) { p.CodexCommand = filepath.Join(t.TempDir(), "missing") })
	wantError(t, r.Ready(), fault.ProviderFailed, "--codex-command")
}
