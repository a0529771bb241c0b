package background

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
)

// Command is the only argument of a background supervisor, and must lead to Serve.
const Command = "background-supervisor"

// What a supervisor inherits: its project's lock, and a socket to the process that starts it.
const (
	lockFD = 3 + iota
	starterFD
)

// startup is what a supervisor starts with. It is not a command line, which other users can read.
type startup struct {
	Root  string `json:"root"`
	Flags flags  `json:"flags"`
}

// launch hands the lock to a new supervisor, and returns when that listens.
func (s socket) launch(ctx context.Context, lock *os.File, b startup) error {
	cmd, starter, err := s.spawn(lock)
	if err != nil {
		return invalid("The background supervisor could not be started: %v.", err).WithHint("Check that tabrein may run itself again.")
	}
	defer starter.Close()
	_ = starter.SetDeadline(time.Now().Add(answerTimeout))
	defer context.AfterFunc(ctx, func() { starter.Close() })()
	var ready response
	if err = starter.send(b); err == nil {
		err = starter.receive(&ready)
	}
	if err == nil && ready.Error == nil {
		return cmd.Process.Release()
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	switch {
	case ready.Error != nil:
		return ready.failure()
	case ctx.Err() != nil:
		return fault.CallCancelled()
	}
	return fault.Errorf(fault.ActionFailed, "The background supervisor did not start: %v.", err).WithHint("See %s.", s.logFile())
}

func (s socket) spawn(lock *os.File) (*exec.Cmd, *link, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	// Only a crash writes here. The next call starts a supervisor, which must not wipe the cause.
	log, err := os.OpenFile(s.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer log.Close()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "starter")
	defer theirs.Close()
	starter, err := linkOn(pair[0])
	if err != nil {
		return nil, nil, err
	}
	withholdDescriptors()
	cmd := exec.Command(self, Command)
	cmd.Dir, cmd.Stderr, cmd.ExtraFiles = "/", log, []*os.File{lock, theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		starter.Close()
		return nil, nil, err
	}
	return cmd, starter, nil
}

// linkOn takes over the descriptor of a unix socket.
func linkOn(fd int) (*link, error) {
	file := os.NewFile(uintptr(fd), "starter")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	unix, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("it is no unix socket")
	}
	return newLink(unix), nil
}

// withholdDescriptors keeps what the shell passed us, as with 3>&1, from a child. Whoever reads such
// a pipe would wait for as long as the supervisor lives.
func withholdDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
