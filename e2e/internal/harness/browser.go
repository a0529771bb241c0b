package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// InstalledBrowser is the path of the browser that tabrein finds by itself. The test fails if there is none.
func InstalledBrowser(t *testing.T) string {
	t.Helper()
	return StartJSON(t).BrowserPath()
}

// BrowserPath is the browser that this tabrein starts.
func (c *Client) BrowserPath() string {
	c.T.Helper()
	return c.Must("tab_list", nil).Lacks("BROWSER_UNAVAILABLE").At("browser", "path").(string)
}

// BrowserWithout returns an executable that runs the browser without the flags that match a shell pattern.
func BrowserWithout(t *testing.T, browser, pattern string) string {
	t.Helper()
	script := "#!/bin/sh\nfor flag; do shift; case $flag in " + pattern + ") ;; *) set -- \"$@\" \"$flag\";; esac; done\n" +
		"exec '" + browser + "' \"$@\"\n"
	return PlantFile(t, filepath.Join(t.TempDir(), "browser"), script, 0o700)
}

// PlainBrowserFlags keep a browser that tabrein did not set up on loopback.
func PlainBrowserFlags(dir string) []string {
	flags := []string{
		"--user-data-dir=" + dir, "--no-first-run", "--password-store=basic", "--disable-background-networking", "--disable-component-update",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}
