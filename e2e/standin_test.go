package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// installedBrowser is the path of the browser that tabrein finds by itself.
func installedBrowser(t *testing.T) string {
	t.Helper()
	return startJSON(t).must("tab_list", nil).at("browser", "path").(string)
}

// browserWithout returns an executable that runs the browser without the flags that match a shell pattern.
func browserWithout(t *testing.T, browser, pattern string) string {
	t.Helper()
	script := "#!/bin/sh\nfor flag; do shift; case $flag in " + pattern + ") ;; *) set -- \"$@\" \"$flag\";; esac; done\n" +
		"exec '" + browser + "' \"$@\"\n"
	path := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(path, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}
