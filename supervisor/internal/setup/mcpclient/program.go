package mcpclient

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/tabrein/tabrein/internal/userfile"
)

// LastingPath is an absolute path by which a client can start this program from now on. It prefers the link that
// the program was started by, which outlives an update that moves the program itself.
func LastingPath() (path string, isCopy bool, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	// npx and `go run` keep a program only until their caches are cleaned.
	if regexp.MustCompile(`/(_npx|go-build\d*)/`).MatchString(self) {
		path, err = keepCopy(self)
		return path, true, err
	}
	named, err := exec.LookPath(os.Args[0])
	if err == nil {
		named, err = filepath.Abs(named)
	}
	if err == nil && userfile.Same(named, self) {
		return named, false, nil
	}
	return self, false, nil
}

func keepCopy(self string) (string, error) {
	home, _ := os.UserHomeDir() // Find has needed it.
	dir := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "tabrein")
	program, err := os.ReadFile(self)
	path := filepath.Join(dir, serverName)
	if err = cmp.Or(err, os.MkdirAll(dir, 0o700)); err == nil {
		err = userfile.WriteProgram(path, program)
	}
	if err != nil {
		return "", invalid("This program is in a cache, and could not be copied to %s: %v.", dir, userfile.Cause(err)).
			WithHint("Install it for good, then run `tabrein setup` again.")
	}
	return filepath.Abs(path)
}
