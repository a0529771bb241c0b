package browser

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/cdp"
)

const (
	// exitGrace is how long a browser has to exit by itself once it is asked to.
	exitGrace = 500 * time.Millisecond
	// saveGrace takes its place for one that has data to save.
	saveGrace = 10 * time.Second
	// drainTimeout bounds the wait for the last of the browser's processes to let go of stderr.
	drainTimeout = 2 * time.Second
)

// Process is a running browser. One that we launched exits when its Transport closes, so it cannot
// outlive us.
type Process struct {
	Transport cdp.Transport
	// Path is the executable, or host:port for a browser that is not ours.
	Path      string
	Sandboxed bool
	// Ours is set if we started it, and so end it.
	Ours bool

	cmd *exec.Cmd
	app bool
	// quit, if set, asks a process without a pipe to exit.
	quit  syscall.Signal
	grace time.Duration
	// profile is the lasting folder, if it has one.
	profile     *dataDir
	diskWasFull chan error
	// cleanups run after it has exited, the last first.
	cleanups []func() error
	stderr   tail
	exited   chan struct{}
	close    func() error
}

func newProcess(path string, o Options) *Process {
	p := &Process{Path: path, Sandboxed: sandboxed(o), Ours: true, grace: exitGrace, exited: make(chan struct{})}
	p.close = sync.OnceValue(p.stop)
	return p
}

// start runs cmd, with the debugging pipe as descriptors 3 and 4 unless p.quit is set.
func (p *Process) start(cmd *exec.Cmd) error {
	stderr, theirStderr, err := os.Pipe()
	ours := []*os.File{stderr}
	defer closeAll(theirStderr)
	if p.quit == 0 {
		theirCalls, calls, err1 := os.Pipe()
		replies, theirReplies, err2 := os.Pipe()
		defer closeAll(theirCalls, theirReplies)
		err, ours = errors.Join(err, err1, err2), append(ours, calls, replies)
		cmd.ExtraFiles = append([]*os.File{theirCalls, theirReplies}, cmd.ExtraFiles...)
		p.Transport = cdp.NewPipe(replies, calls)
	}
	if err == nil {
		p.cmd, cmd.Stderr, cmd.SysProcAttr = cmd, theirStderr, ownGroup(p.quit)
		started := make(chan error)
		go p.watch(stderr, started)
		err = <-started
	}
	if err != nil {
		closeAll(ours...)
		return unavailable("The browser could not be started: %v.", err).
			WithHint("Check that it is built for this machine, give another with --executable-path, or run `tabrein setup`.")
	}
	if p.profile != nil {
		p.diskWasFull = make(chan error, 1)
		go func() { p.diskWasFull <- p.watchDisk() }()
	}
	return nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// watch starts the process, reaps it and ends what it leaves behind.
func (p *Process) watch(stderr *os.File, started chan<- error) {
	// The signal for a parent's death comes when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	if started <- err; err != nil {
		return
	}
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

func (p *Process) killGroup() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }

// Pid is the id of the started process, which may be a wrapper script, and of its process group.
// It is 0 for a browser that is not ours.
func (p *Process) Pid() int {
	if !p.Ours {
		return 0
	}
	return p.cmd.Process.Pid
}

// Exited is closed when the process has been reaped and the rest of its group killed. For a browser
// that is not ours, Close closes it.
func (p *Process) Exited() <-chan struct{} { return p.exited }

func (p *Process) exitsWithin(wait time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(wait):
		return false
	}
}

// Close ends a browser of ours, removes its temporary files and frees its profile. It only hangs up
// on any other. The error holds an UnsavedError if the profile could not be written. It may be called again.
func (p *Process) Close() error { return p.close() }

func (p *Process) stop() (err error) {
	if p.profile != nil {
		err = p.stopSaving()
	} else {
		p.end()
	}
	return errors.Join(err, p.cleanUp())
}

func (p *Process) end() (killed bool) {
	if p.Transport != nil {
		_ = p.Transport.Close()
	}
	if p.quit != 0 {
		_ = p.cmd.Process.Signal(p.quit)
	}
	if killed = !p.exitsWithin(p.grace); killed {
		p.killGroup()
		_ = p.cmd.Process.Kill() // It may have left its group.
		<-p.exited
	}
	return killed
}

func (p *Process) cleanUp() (err error) {
	for _, cleanup := range slices.Backward(p.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}
