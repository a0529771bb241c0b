package ipc

import (
	"errors"
	"os"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

func TestAProgramStartedAsAWorkerStartsNoOther(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	for argument, want := range map[string]error{protocol.WorkerArgument: errNested, ScriptArgument: errNested, "mcp": nil} {
		os.Args = []string{"program", argument}
		p := newProcess("/usr/bin/true", protocol.WorkerArgument)
		if err := p.Start(t.Context()); !errors.Is(err, want) {
			t.Errorf("run with %s: %v, want %v", argument, err, want)
		} else if err == nil {
			p.close()
		}
	}
}
