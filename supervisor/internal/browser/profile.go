package browser

import (
	"strings"

	"github.com/tabrein/tabrein/internal/ipc"
)

// maxProfileName is the length of the longest name of a managed profile.
const maxProfileName = 64

// CheckProfileName refuses what cannot name a managed profile.
func CheckProfileName(name string) error {
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
	}
	if name == "" || len(name) > maxProfileName || strings.ContainsFunc(name, foreign) || strings.ContainsAny(name[:1], "._-") {
		return ipc.Errorf(ipc.InvalidArgument, "%.80q cannot name a profile.", name).
			WithHint("Use a name such as \"work\", not a path: up to %d ASCII letters, digits, dots, dashes and underscores, starting with a letter or digit.", maxProfileName)
	}
	return nil
}
