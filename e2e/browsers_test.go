package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// installedBrowser is the path of the browser that tabrein finds by itself. The test fails if there is none.
func installedBrowser(t *testing.T) string {
	t.Helper()
	return startJSON(t).browserPath()
}

// browserPath is the browser that this tabrein starts.
func (c *client) browserPath() string {
	c.t.Helper()
	return c.must("tab_list", nil).lacks("BROWSER_UNAVAILABLE").at("browser", "path").(string)
}

// browserWithout returns an executable that runs the browser without the flags that match a shell pattern.
func browserWithout(t *testing.T, browser, pattern string) string {
	t.Helper()
	script := "#!/bin/sh\nfor flag; do shift; case $flag in " + pattern + ") ;; *) set -- \"$@\" \"$flag\";; esac; done\n" +
		"exec '" + browser + "' \"$@\"\n"
	return plantFile(t, filepath.Join(t.TempDir(), "browser"), script, 0o700)
}

// plainBrowserFlags keep a browser that tabrein did not set up on loopback.
func plainBrowserFlags(dir string) []string {
	flags := []string{
		"--user-data-dir=" + dir, "--no-first-run", "--password-store=basic", "--disable-background-networking", "--disable-component-update",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}
