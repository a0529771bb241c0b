package runs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

// errand runs `tabrein run`, again and again, in one folder and against one model.
type errand struct {
	t          *testing.T
	model      *standin.Server
	dir, state string
	env        []string

	mu      sync.Mutex
	running *exec.Cmd
}

func newErrand(t *testing.T, kind string, brain func(standin.Request) standin.Reply, env ...string) *errand {
	e := &errand{t: t, model: standin.Start(t, kind, brain), dir: t.TempDir(), state: t.TempDir()}
	e.env = append(append(os.Environ(), e.model.Env()...), env...)
	return e
}

func (e *errand) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(e.t.Context(), Patience)
	e.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, Binary, append([]string{"run", "--state-dir", e.state}, args...)...)
	cmd.Dir, cmd.Env = e.dir, e.env
	return cmd
}

// errandEnd is how one process ended. Its reply holds the JSON result, and both outputs as text.
type errandEnd struct {
	Reply
	code int
}

// begin starts a new run.
func (e *errand) begin(args ...string) errandEnd {
	e.t.Helper()
	return e.exec(append(append(e.model.Flags(), "--task", "Do the errand.", "--format", "json"), args...)...)
}

// resume gives nothing but the checkpoint and args.
func (e *errand) resume(checkpoint string, args ...string) errandEnd {
	e.t.Helper()
	return e.exec(append([]string{"--resume", checkpoint, "--format", "json"}, args...)...)
}

func (e *errand) exec(args ...string) errandEnd {
	e.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := e.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	e.mu.Lock()
	err := cmd.Start()
	e.running = cmd
	e.mu.Unlock()
	if err != nil {
		e.t.Fatal(err)
	}
	_ = cmd.Wait() // The exit code tells.
	end := errandEnd{Reply{T: e.t, Text: stdout.String() + stderr.String()}, cmd.ProcessState.ExitCode()}
	_ = json.Unmarshal(stdout.Bytes(), &end.Data)
	return end
}

// kill is kill -9.
func (e *errand) kill() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.running.Process.Kill(); err != nil {
		e.t.Error(err)
	}
}

func (end errandEnd) exits(code int) errandEnd {
	end.T.Helper()
	if end.code != code {
		end.T.Fatalf("exit code %d, want %d:\n%s", end.code, code, end.Text)
	}
	return end
}

// modelScript is a model that gives these replies in order, and then the last for ever.
func modelScript(replies ...standin.Reply) func(standin.Request) standin.Reply {
	return func(standin.Request) standin.Reply {
		next := replies[0]
		replies = replies[min(1, len(replies)-1):]
		return next
	}
}

func modelActs(actions ...Obj) standin.Reply { return standin.Use("tab_act", Obj{"actions": actions}) }

func modelChecks(text string) standin.Reply {
	return standin.Use("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": text}}})
}

func modelFinishes(answer any) standin.Reply {
	return standin.Use("finish", Obj{"success": true, "answer": answer})
}

// toldSince joins what the model was told after its last turn.
func toldSince(r standin.Request) string {
	var told []string
	for _, m := range r.Messages {
		if told = append(told, m.Text); m.Role == "assistant" {
			told = nil
		}
	}
	return strings.Join(told, "\n")
}
