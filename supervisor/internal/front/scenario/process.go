package scenario

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// stopGrace is how long a process group has between SIGTERM and SIGKILL.
	stopGrace = 3 * time.Second
	// maxTailBytes is kept of a process's output. It is far more than a report shows, so that the
	// secret which this cut splits is not in the part shown.
	maxTailBytes = 128 << 10
	// guardScript ends its own process group when its input closes, as it does however we die.
	guardScript = `trap '' TERM INT HUP; read -r _; kill -s KILL 0`
)

// command is a hook's or a server's program.
type command struct {
	role      string
	line      int
	path, dir string
	argv      []string
	env       variables
	timeout   time.Duration
}

// process is a running command and the group that it leads.
type process struct {
	cmd     *exec.Cmd
	guard   *exec.Cmd // nil if there is no /bin/sh
	pipe    *os.File
	output  tail
	exited  chan struct{}
	drained chan struct{} // every holder of the output has closed it
}

// start adds the variables that c names to inherited.
func (c *command) start(inherited []string) (*process, error) {
	env := append([]string{}, inherited...) // never nil, which would inherit all
	for _, entry := range c.env {
		if strings.Contains(entry, "=") {
			env = append(env, entry)
		} else if value, set := os.LookupEnv(entry); set {
			env = append(env, entry+"="+value)
		}
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, c.cannotStart(err)
	}
	defer write.Close()
	p := &process{pipe: read, exited: make(chan struct{}), drained: make(chan struct{})}
	p.cmd = &exec.Cmd{Path: c.path, Args: c.argv, Dir: c.dir, Env: env, Stdout: write, Stderr: write}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.cmd.Start(); err != nil {
		read.Close()
		return nil, c.cannotStart(err)
	}
	p.guard = guard(p.cmd.Process.Pid)
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState has the outcome.
	}()
	go func() {
		defer close(p.drained)
		_, _ = io.Copy(&p.output, read)
	}()
	return p, nil
}

func (c *command) cannotStart(err error) error {
	return invalid("The %s cannot be started: %v.", c.role, err).WithHint("A script needs a first line such as #!/bin/sh.")
}

// guard joins a process group, to end it if we are killed. As a member it also keeps the group's id
// from going to another process after the leader has exited.
func guard(group int) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", guardScript)
	cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return nil
	}
	return cmd
}

// failed reports whether the command has exited with anything but 0.
func (p *process) failed() bool {
	select {
	case <-p.exited:
		return !p.cmd.ProcessState.Success()
	default:
		return false
	}
}

// stop ends the whole group, and must be called once.
func (p *process) stop() {
	group := -p.cmd.Process.Pid
	_ = syscall.Kill(group, syscall.SIGTERM)
	grace, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	// Children inherit the output, so its closing tells that they have gone too.
	for _, done := range []chan struct{}{p.exited, p.drained} {
		select {
		case <-done:
		case <-grace.Done():
		}
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	_ = p.cmd.Process.Kill() // It may have left its group.
	<-p.exited
	if p.guard != nil {
		_ = p.guard.Wait()
	}
	p.pipe.Close()
	<-p.drained
}

// runHook runs c to its end, with only the variables that it names, and returns the end of its output.
func (c *command) runHook(ctx context.Context) (output string, err error) {
	p, err := c.start(nil)
	if err != nil {
		return "", err
	}
	limit := time.NewTimer(c.timeout)
	defer limit.Stop()
	select {
	case <-p.exited:
		if p.failed() {
			err = fault.Errorf(fault.ActionFailed, "The %s ended with %s.", c.role, p.cmd.ProcessState).
				WithHint(`See its output. It gets only the variables in its "env", PATH included.`)
		}
	case <-limit.C:
		err = fault.Errorf(fault.ActionFailed, "The %s timed out after %s, and was stopped.", c.role, c.timeout).WithHint("Raise its timeout_ms.")
	case <-ctx.Done():
		err = errInterrupted()
	}
	p.stop()
	return p.output.String(), err
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, p...); len(t.kept) > 2*maxTailBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-maxTailBytes:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
