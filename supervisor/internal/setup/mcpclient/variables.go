package mcpclient

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A client that withholds these would leave the server without the user's settings, and so without
// their list of origins, and nothing would say so.

// folderVariables find the settings and trust, the state, and a downloaded browser.
func folderVariables() []string {
	return []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}
}

// usualVariables are worth passing whenever they are set. The last ones find the user's screen.
func usualVariables() []string {
	return append(folderVariables(), "TABREIN_ALLOWED_ORIGINS", "TABREIN_ALLOW_ORIGIN", "TABREIN_WRITES",
		"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
}

// variable is one that is set while Tabrein is being registered.
type variable struct{ name, value string }

// variables returns the usual ones that are set, and all of Tabrein's own.
func (s Server) variables() (set []variable) {
	own := regexp.MustCompile(`^TABREIN_\w+$`)
	for _, entry := range slices.Sorted(slices.Values(s.Environ)) {
		if name, value, _ := strings.Cut(entry, "="); value != "" && (own.MatchString(name) || slices.Contains(usualVariables(), name)) {
			set = append(set, variable{name, value})
		}
	}
	return set
}

// forGemini refers to the client's own variable, since a value may be a secret.
func forGemini(v variable) string { return "${" + v.name + "}" }

// forCursor writes a folder out: an editor that is started from the desktop may lack the shell's variables.
func forCursor(v variable) string {
	if slices.Contains(folderVariables(), v.name) && filepath.IsAbs(v.value) {
		return v.value
	}
	return "${env:" + v.name + "}"
}
