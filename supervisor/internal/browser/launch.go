package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/cdp"
	"github.com/tabrein/tabrein/internal/ipc"
)

const (
	// exitGrace is how long a browser has to exit by itself once its pipe is closed.
	exitGrace = 500 * time.Millisecond
	// drainTimeout bounds the wait for the last of the browser's processes to let go of stderr.
	drainTimeout = 2 * time.Second
)

// Process is a running browser. It exits when its Transport closes, so it cannot outlive us.
type Process struct {
	Transport cdp.Transport
	Path      string
	Sandboxed bool

	cmd    *exec.Cmd
	dir    string
	stderr tail
	exited chan struct{}
	close  func() error
}

// Launch starts the browser with a fresh data folder in scratchDir, and returns without waiting
// for it to answer. The process is not bound to ctx; Close ends it.
func Launch(ctx context.Context, o Options, scratchDir string) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	path, err := Find(o)
	if err != nil {
		return nil, err
	}
	// Chromium refuses to run its sandbox as root.
	p := &Process{Path: path, Sandboxed: !o.NoSandbox && os.Geteuid() != 0, exited: make(chan struct{})}
	p.close = sync.OnceValue(p.stop)
	if p.dir, err = makeDataDir(scratchDir); err != nil {
		return nil, ipc.Errorf(ipc.BrowserUnavailable, "The browser's data folder could not be made: %v.", err).
			WithHint("Free some disk space, or set TMPDIR to a writable folder.")
	}
	if err := p.start(o); err != nil {
		_ = os.RemoveAll(p.dir)
		return nil, ipc.Errorf(ipc.BrowserUnavailable, "The browser could not be started: %v.", err).
			WithHint("Check that it is built for this machine, give another with --executable-path, or run `tabrein setup`.")
	}
	return p, nil
}

const profileName = "profile"

// makeDataDir makes the folder that is the browser's TMPDIR and holds its profile.
func makeDataDir(scratchDir string) (string, error) {
	dir, err := os.MkdirTemp(scratchDir, "")
	if err != nil {
		return "", err
	}
	settings := filepath.Join(dir, profileName, "Default")
	if err = os.MkdirAll(settings, 0o700); err == nil {
		err = os.WriteFile(filepath.Join(settings, "Preferences"), []byte(preferences), 0o600)
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

func (p *Process) start(o Options) error {
	theirCalls, calls, err1 := os.Pipe()
	replies, theirReplies, err2 := os.Pipe()
	stderr, theirStderr, err3 := os.Pipe()
	defer closeAll(theirCalls, theirReplies, theirStderr)
	err := errors.Join(err1, err2, err3)
	if err == nil {
		p.cmd = exec.Command(p.Path, flags(o, p.Sandboxed, filepath.Join(p.dir, profileName))...)
		p.cmd.Env = environment(o.Headless, p.dir)
		p.cmd.Dir = p.dir
		p.cmd.Stderr = theirStderr
		p.cmd.ExtraFiles = []*os.File{theirCalls, theirReplies} // descriptors 3 and 4
		p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		err = p.cmd.Start()
	}
	if err != nil {
		closeAll(calls, replies, stderr)
		return err
	}
	p.Transport = cdp.NewPipe(replies, calls)
	go p.watch(stderr)
	return nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// watch reaps the process and ends what it leaves behind.
func (p *Process) watch(stderr *os.File) {
	defer close(p.exited)
	defer stderr.Close()
	var draining sync.WaitGroup
	draining.Go(func() { _, _ = io.Copy(&p.stderr, stderr) })
	_ = p.cmd.Wait() // Diagnose reads the status.
	// At once, not in Close: after its last member has gone, a group's id may be given out again.
	p.killGroup()
	// Every process of the browser holds stderr, so its end means that none can still write a file.
	_ = stderr.SetReadDeadline(time.Now().Add(drainTimeout))
	draining.Wait()
}

func (p *Process) killGroup() { _ = syscall.Kill(-p.Pid(), syscall.SIGKILL) }

// Pid is the id of the started process, which may be a wrapper script, and of its process group.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Exited is closed when the process has been reaped and the rest of its group killed.
func (p *Process) Exited() <-chan struct{} { return p.exited }

func (p *Process) exitsWithin(wait time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(wait):
		return false
	}
}

// Close ends the browser and removes its data folder. It may be called again.
func (p *Process) Close() error { return p.close() }

func (p *Process) stop() error {
	_ = p.Transport.Close()
	if !p.exitsWithin(exitGrace) {
		p.killGroup()
		_ = p.cmd.Process.Kill() // It may have left its group.
		<-p.exited
	}
	if err := os.RemoveAll(p.dir); err != nil {
		return fmt.Errorf("removing the browser's data: %w", err)
	}
	return nil
}
