package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// DiscardTyped drops a terminal's unread input.
func DiscardTyped(file *os.File) error {
	return unix.IoctlSetPointerInt(int(file.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
