package browser

import (
	"os"
	"path/filepath"
)

// environment is all that the browser inherits: what it needs to find its libraries, fonts,
// certificates and language, and for a window, the display. Secrets and proxy settings stay behind.
func environment(headless bool, dir string) []string {
	names := []string{
		"PATH", "HOME", "USER", "LOGNAME", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES",
		"LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX",
		"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS",
	}
	env := []string{
		"TMPDIR=" + dir,
		"MAC_CHROMIUM_TMPDIR=" + dir,
		// Crash dumps hold page content, and would otherwise go under the user's home.
		"BREAKPAD_DUMP_LOCATION=" + filepath.Join(dir, "crashes"),
		"CHROME_CONFIG_HOME=" + dir,
	}
	if headless {
		// Otherwise libdbus may start a bus of its own, and dconf writes under the home folder.
		env = append(env, "DBUS_SESSION_BUS_ADDRESS=disabled:", "GSETTINGS_BACKEND=memory")
	} else {
		names = append(names, "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR",
			"XDG_SESSION_TYPE", "DBUS_SESSION_BUS_ADDRESS")
	}
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
