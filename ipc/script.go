package ipc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// ScriptArgument asks a program to run one script, when it is its only argument.
const ScriptArgument = "__script"

const (
	// MaxScriptCalls bounds the calls of one script.
	MaxScriptCalls = 1000
	// MaxScriptMemory bounds what a script holds at one time.
	MaxScriptMemory = 256 << 20
	// maxScriptMessage bounds one message from a script's process.
	maxScriptMessage = 4 << 20
)

// ScriptMessage is one line of JSON from a script's process, with one field set. The process reads
// JSON strings: its tools and then the code after it has sent Ready, and a tool's reply after each Call.
type ScriptMessage struct {
	Ready   *protocol.Confinement `json:",omitempty"`
	Call    *ScriptCall           `json:",omitempty"`
	Display *string               `json:",omitempty"`
	End     *ScriptEnd            `json:",omitempty"`
}

// ScriptCall asks for a tool. Args is JSON, and Line the place in the code.
type ScriptCall struct {
	Tool, Args string
	Line       int
}

// ScriptEnd is a script's last message.
type ScriptEnd struct {
	Value   string       // JSON, or empty for undefined
	Failure *fault.Error // without a code if the fault is the script's own
	Line    int          // of the failure; 0 if it is not known
	NotRun  int          // calls that were waiting behind the failure
}

// ScriptOutOfMemory is the failure of a script that holds more than MaxScriptMemory.
func ScriptOutOfMemory() *fault.Error {
	return fault.Errorf(fault.LimitExceeded, "The script needed more than %d MiB of memory.", MaxScriptMemory>>20).
		WithHint("Keep less, and smaller, data.")
}

// ScriptTooDeep is the failure of a script that overflows a stack.
func ScriptTooDeep() *fault.Error {
	return fault.Errorf(fault.LimitExceeded, "The script's calls or data are nested too deeply.").
		WithHint("Look for a recursion that does not end.")
}

// Script is a script's process, as the supervisor sees it. Nothing that it sends is trusted.
type Script struct {
	process *process
	stdin   io.Writer
	lines   *bufio.Scanner
	unwatch func() bool
}

// StartScript runs executable, or this very program if that is empty, with two pipes and nothing
// else. The process is killed when ctx ends.
func StartScript(ctx context.Context, executable string) (*Script, error) {
	p := newProcess(executable, ScriptArgument)
	p.cmd.Env = []string{}
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := p.Start(ctx); err != nil {
		p.close()
		return nil, err
	}
	s := &Script{process: p, stdin: stdin, lines: bufio.NewScanner(p.stdout)}
	s.lines.Buffer(nil, maxScriptMessage)
	s.unwatch = context.AfterFunc(ctx, p.kill)
	return s, nil
}

// Send gives the process its code, or a reply. If it has ended, Receive says why.
func (s *Script) Send(text string) { _ = json.NewEncoder(s.stdin).Encode(text) }

// Receive waits for the next message. After a failure the process has ended.
func (s *Script) Receive() (ScriptMessage, *fault.Error) {
	var m ScriptMessage
	if s.lines.Scan() && json.Unmarshal(s.lines.Bytes(), &m) == nil {
		return m, nil
	}
	s.process.kill()
	ending := s.process.ending()
	// Only the runtime's first lines name the cause; the rest is stacks.
	words, _, _ := strings.Cut(string(s.process.stderr), "\n\n")
	switch {
	case errors.Is(s.lines.Err(), bufio.ErrTooLong):
		return m, fault.Errorf(fault.LimitExceeded, "The script sent over %d MiB at once.", maxScriptMessage>>20).
			WithHint("Display, return or pass less.")
	case strings.Contains(words, "stack overflow"):
		return m, ScriptTooDeep()
	case strings.Contains(words, "out of memory"), strings.Contains(words, "allocate"),
		strings.Contains(words, "address space"): // as a build with the race detector puts it
		return m, ScriptOutOfMemory()
	}
	return m, &fault.Error{Message: fmt.Sprintf("The script's process %s.", ending), Hint: "Look at the page before you run it again."}
}

// Close kills and reaps the process.
func (s *Script) Close() {
	s.unwatch()
	s.process.close()
}
