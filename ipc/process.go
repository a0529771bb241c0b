package ipc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxLastWords is how much of a worker's stderr is kept.
	maxLastWords = 16 << 10
	// stderrDelay bounds the wait for stderr, which only a stray child could hold open.
	stderrDelay = time.Second
)

// errNested stops a program that was run again as a worker, and went through its own main instead,
// from doing the same without end.
var errNested = errors.New("this program was itself started as a worker; its main must call worker.Serve first")

// process is a worker's or a script's process. For a worker it is go-plugin's Runner.
type process struct {
	cmd      *exec.Cmd
	startErr error
	stdout   *os.File
	stderr   head
	exited   chan struct{}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxLastWords-len(*h))]...)
	return len(p), nil
}

func newProcess(executable, argument string, inherited ...*os.File) *process {
	name := executable
	if executable == "" {
		name, _ = os.Executable()
	}
	p := &process{exited: make(chan struct{})}
	p.cmd = &exec.Cmd{
		Path:       executable, // Start fills in an empty one.
		Args:       []string{name, argument},
		Stderr:     &p.stderr,
		ExtraFiles: inherited, // from GateDescriptor on
		WaitDelay:  stderrDelay,
		// A terminal's Ctrl-C goes to the supervisor alone, which then ends its workers in order.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	return p
}

func (p *process) Start(context.Context) error {
	p.startErr = p.start()
	return p.startErr
}

func (p *process) start() (err error) {
	if len(os.Args) == 2 && (os.Args[1] == protocol.WorkerArgument || os.Args[1] == ScriptArgument) {
		return errNested
	}
	var theirs *os.File
	if p.stdout, theirs, err = os.Pipe(); err != nil {
		return err
	}
	defer theirs.Close()
	p.cmd.Stdout = theirs
	release := func() {}
	if p.cmd.Path == "" {
		if p.cmd.Path, release, err = runningProgram(); err != nil {
			return err
		}
	}
	if err := p.cmd.Start(); err != nil {
		release()
		return err
	}
	go func() {
		_ = p.cmd.Wait() // ending reads the status.
		release()
		close(p.exited)
	}()
	return nil
}

// ending waits for the process to exit, and says how it did.
func (p *process) ending() string {
	<-p.exited
	return "ended (" + p.cmd.ProcessState.String() + ")"
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

// close kills and reaps the process, if it ever started.
func (p *process) close() {
	if p.cmd.Process != nil {
		p.kill()
		<-p.exited
	}
	_ = p.stdout.Close()
}

func (p *process) Wait(context.Context) error {
	<-p.exited
	return nil
}

func (p *process) Kill(context.Context) error { return p.cmd.Process.Kill() }

// ID is empty if the process never started.
func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

func (p *process) Name() string                  { return pluginName }
func (p *process) Stdout() io.ReadCloser         { return p.stdout }
func (*process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*process) Diagnose(context.Context) string { return "" }

func (*process) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
