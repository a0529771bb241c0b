package ipc

import "os"

// ownFile is opened at start-up, before an upgrade can replace it.
var ownFile, errOwnFile = func() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}()

// runningProgram returns a path that starts this very program, even after an upgrade has replaced its file.
func runningProgram() (path string, release func(), err error) {
	if errOwnFile != nil {
		return "", nil, errOwnFile
	}
	return pathOfProgram(ownFile)
}
