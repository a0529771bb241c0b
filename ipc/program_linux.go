package ipc

// runningProgram returns a path that starts this very program, even after an upgrade has replaced its file.
func runningProgram() (path string, release func(), err error) {
	return "/proc/self/exe", func() {}, nil
}
