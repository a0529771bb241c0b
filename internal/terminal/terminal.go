// Package terminal asks a person questions. It must never take an interrupted answer for a yes.
package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-isatty"
	"golang.org/x/sys/unix"

	"github.com/tabrein/tabrein/internal/fault"
)

// maxAnswerBytes bounds what is read for a yes or a no.
const maxAnswerBytes = 256

// linePoll is how soon AwaitLine notices that its context has ended.
const linePoll = 50 * time.Millisecond

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// CanDraw reports whether a stream is a terminal that takes colours and moves its cursor.
func CanDraw(stream any) bool { return Is(stream) && os.Getenv("TERM") != "dumb" }

// ReadLine returns the next line without the space around it.
func ReadLine(ctx context.Context, in io.Reader) (string, error) {
	line, err := bufio.NewReader(Interruptible(ctx, in)).ReadString('\n')
	return strings.TrimSpace(line), err
}

// AwaitLine returns when a terminal has a line to read, or has closed. It reads nothing.
func AwaitLine(ctx context.Context, in *os.File) error {
	for ctx.Err() == nil {
		var ready unix.FdSet
		ready.Set(int(in.Fd()))
		wait := unix.NsecToTimeval(int64(linePoll))
		if n, err := unix.Select(int(in.Fd())+1, &ready, nil, nil, &wait); n > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
	}
	return ctx.Err()
}

// Agrees asks a question, to which Ctrl-C is a no.
func Agrees(ctx context.Context, in io.Reader, out io.Writer, question string) bool {
	fmt.Fprintf(out, "%s [y/N] ", question)
	answer, _ := ReadLine(ctx, io.LimitReader(in, maxAnswerBytes))
	return ctx.Err() == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(answer))
}

// Interruptible lets ctx end a read of standard input, which no system call would.
func Interruptible(ctx context.Context, in io.Reader) io.Reader { return interruptible{ctx, in} }

type interruptible struct {
	ctx context.Context
	in  io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	var n int
	buffer, done := make([]byte, len(p)), make(chan error, 1)
	// After Ctrl-C this is left to end with the process.
	go func() {
		var err error
		n, err = r.in.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer[:n]), err
	case <-r.ctx.Done():
		return 0, fault.Errorf(fault.Cancelled, "The call was cancelled while it read standard input.").WithHint("Nothing was done.")
	}
}
