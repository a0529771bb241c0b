package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTyped drops a terminal's unread input.
func discardTyped(terminal *os.File) error {
	return unix.IoctlSetInt(int(terminal.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
