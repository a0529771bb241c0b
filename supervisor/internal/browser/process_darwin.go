package browser

import "syscall"

// ownGroup gives a child its own process group. macOS has no signal for a parent's death.
func ownGroup(syscall.Signal) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
