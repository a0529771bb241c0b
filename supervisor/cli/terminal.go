package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/fault"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

func talksToPerson(cmd *cobra.Command) bool {
	return isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout())
}

// agrees asks a question, to which Ctrl-C is a no.
func agrees(cmd *cobra.Command, question string) bool {
	fmt.Fprintf(cmd.OutOrStdout(), "%s [y/N] ", question)
	line, _ := bufio.NewReader(interruptible{cmd.Context(), cmd.InOrStdin()}).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return cmd.Context().Err() == nil && (answer == "y" || answer == "yes")
}

// interruptible lets Ctrl-C end a read of standard input, which no system call would.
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
