package credential

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

const (
	// commandTimeout leaves a person the time to unlock a password manager.
	commandTimeout = 30 * time.Second
	// outputWait is how long an agent that the program has started may keep its output open.
	outputWait = 500 * time.Millisecond
)

// Command is a program that prints a credential. Only the operator's own files name one.
type Command struct {
	Args []string
	Dir  string
}

// IsCommand reports whether the credential can be read only after Run.
func (r Reference) IsCommand() bool { return r.source.Command != nil }

// Run returns the reference with what its command prints, if it has one. It is a step of its own because it may
// wait for a person, and so must not happen unless the credential is about to be used.
func (v *Vault) Run(ctx context.Context, ref Reference) (Reference, error) {
	if !ref.IsCommand() {
		return ref, nil
	}
	args := ref.source.Command.Args
	limited, cancel := context.WithTimeout(ctx, v.commandTimeout)
	defer cancel()
	output := &boundedOutput{full: cancel}
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = ref.source.Command.Dir, output, outputWait
	// It cannot take the terminal of an MCP client, and what it has started is stopped with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()

	// Its arguments and all that it prints may be secret, so an error has only its name.
	program := filepath.Base(args[0])
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return ref, fault.CallCancelled()
	case len(output.data) > maxFileBytes:
		return ref, unavailable(ref.Name, "%s printed more than %d KiB", program, maxFileBytes>>10).WithHint("Have it print only the value.")
	case err != nil && limited.Err() != nil:
		return ref, unavailable(ref.Name, "%s did not end within %s", program, v.commandTimeout).
			WithHint("It has no terminal to ask in. Have the operator unlock the password manager, then try again.")
	case hasExited:
		return ref, unavailable(ref.Name, "%s failed (%v)", program, exit.ProcessState).
			WithHint("What it printed is not shown. The operator can run the command in a terminal to see why.")
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return ref, unavailable(ref.Name, "its program was not found").
			WithHint(`No shell is used: "command" lists the program and each argument apart. Give a full path if it is not in the server's PATH.`)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return ref, unavailable(ref.Name, "%s cannot be started", program).WithHint("Check that it is a program, and that this user may run it.")
	}
	value, problem := valueIn(output.data, ref.source.Key)
	if problem != nil {
		return ref, unavailable(ref.Name, "the output of %s %s", program, problem.what).WithHint("Check what the command prints.")
	}
	ref.printed = &value
	return ref, nil
}

// boundedOutput keeps what a program prints, until that is too much.
type boundedOutput struct {
	data []byte
	full func()
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.data = append(b.data, p...); len(b.data) > maxFileBytes {
		b.full()
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}
