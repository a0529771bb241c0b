package harness

import (
	"os"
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
