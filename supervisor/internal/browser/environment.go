package browser

import (
	"os"
	"path/filepath"
)

// environment is all that a launched browser inherits. Its temporary files go in dir.
func environment(desktop bool, dir string) []string {
	env := append(inherited(desktop),
		"TMPDIR="+dir,
		"MAC_CHROMIUM_TMPDIR="+dir,
		// Crash dumps hold page content, and would otherwise go under the user's home.
		"BREAKPAD_DUMP_LOCATION="+filepath.Join(dir, "crashes"),
		"CHROME_CONFIG_HOME="+dir,
	)
	if !desktop {
		// Otherwise libdbus may start a bus of its own, and dconf writes under the home folder.
		env = append(env, "DBUS_SESSION_BUS_ADDRESS=disabled:", "GSETTINGS_BACKEND=memory")
	}
	return env
}

// inherited is what a program needs to find its libraries, fonts, certificates and language, and on
// the desktop, the display, input method and keyring. Secrets and proxy settings stay behind.
func inherited(desktop bool, more ...string) []string {
	names := append([]string{
		"PATH", "HOME", "USER", "LOGNAME", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES",
		"LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX",
		"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS",
	}, more...)
	if desktop {
		names = append(names, "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE",
			"DBUS_SESSION_BUS_ADDRESS", "XDG_CURRENT_DESKTOP", "DESKTOP_SESSION", "KDE_SESSION_VERSION",
			"GTK_IM_MODULE", "XMODIFIERS", "GDK_SCALE")
	}
	env := []string{} // A nil one would inherit everything.
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return withUTF8(env)
}
