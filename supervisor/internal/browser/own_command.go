package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile"
)

// OwnCommand is what a person types to run this program. A client or npx may have started it from outside their PATH.
func OwnCommand() string {
	self, _ := os.Executable()
	return commandFor(self)
}

func commandFor(self string) string {
	const name = "tabrein"
	onPath, _ := exec.LookPath(name)
	switch {
	case filepath.Base(self) != name: // a program that uses the Go API
		return name
	case onPath != "" && userfile.Same(onPath, self):
		return name
	case regexp.MustCompile(`^[\w@+./-]+$`).MatchString(self):
		return self
	}
	return "'" + strings.ReplaceAll(self, "'", `'\''`) + "'"
}
