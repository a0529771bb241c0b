package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// pipeGrace is how long a child that outlives Codex may keep its output open.
const pipeGrace = time.Second

// codexEnvironment is all that Codex inherits: what finds its account, its runtime and the network.
func codexEnvironment(dir string) []string {
	env := []string{"TMPDIR=" + dir}
	for _, name := range []string{
		"PATH", "HOME", "CODEX_HOME", "LANG", "LC_ALL", "TZ",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CODEX_CA_CERTIFICATE",
		"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// run runs Codex in an empty folder under dir and a process group of its own, which ends with it.
// An error from onLine stops it. Its standard error, which may repeat the prompt or a token, is discarded.
func (c *codex) run(ctx context.Context, dir string, args []string, input []byte, onLine func([]byte) error) (*Process, error) {
	path, err := c.executable()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, release := context.WithTimeoutCause(ctx, maxAnswerTime,
		failed("Codex did not answer within %s.", maxAnswerTime).WithHint("Try again, or lower --reasoning-effort."))
	defer release()

	output := &lineWriter{onLine: onLine, stop: stop}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = filepath.Join(dir, "empty"), codexEnvironment(dir)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), output
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, pipeGrace
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	started := time.Now()
	if err = os.MkdirAll(cmd.Dir, 0o700); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, failed("Codex could not be started: %v.", err).WithHint("Check --codex-command.")
	}
	err = cmd.Wait()
	_ = cmd.Cancel() // the group is usually gone
	if cmd.ProcessState == nil {
		return nil, errors.Join(context.Cause(ctx), err)
	}
	_, _ = output.Write([]byte("\n")) // ends a last line; a failure is the context's cause
	ended := &Process{LatencyMS: time.Since(started).Milliseconds()}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		ended.Signal = unix.SignalName(status.Signal())
	} else {
		ended.ExitCode = new(cmd.ProcessState.ExitCode())
	}
	return ended, context.Cause(ctx)
}

func (p Process) succeeded() bool { return p.ExitCode != nil && *p.ExitCode == 0 }

// String completes "It …".
func (p Process) String() string {
	if p.ExitCode == nil {
		return "was ended by " + p.Signal
	}
	return fmt.Sprint("exited with code ", *p.ExitCode)
}

// lineWriter hands on each line as it arrives, and calls stop at the first fault.
type lineWriter struct {
	onLine  func([]byte) error
	stop    func(error)
	partial []byte
	total   int
}

func (w *lineWriter) Write(p []byte) (int, error) {
	var err error
	if w.total += len(p); w.total > maxResponseBytes {
		err = failed("Codex was stopped: it wrote more than %d MiB.", maxResponseBytes>>20).WithHint("Check that --codex-command is Codex.")
	}
	for rest := p; err == nil && len(rest) > 0; {
		line, after, whole := bytes.Cut(rest, []byte("\n"))
		w.partial, rest = append(w.partial, line...), after
		if whole {
			err, w.partial = w.onLine(w.partial), nil
		}
	}
	if err != nil {
		w.stop(err)
		return 0, err
	}
	return len(p), nil
}
