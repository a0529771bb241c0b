package browser

import "syscall"

// ownGroup gives a child its own process group and, unless orphaned is 0, that signal when we die.
func ownGroup(orphaned syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: orphaned}
}
