package e2e

import (
	"path/filepath"
	"testing"
)

func TestAnUploadThatTheBrowserDropsIsNotDone(t *testing.T) {
	t.Parallel()
	wrapper := plantFile(t, filepath.Join(t.TempDir(), "browser"), "#!/bin/sh\nLC_ALL=C exec '"+installedBrowser(t)+"' \"$@\"\n", 0o700)
	s, c, _ := show(t, `<input type=file aria-label=Document id=f onchange="if (files.length) saw(files[0].name)">
		<button onclick="f.click()">Choose</button>`, "--executable-path", wrapper)
	c.putFile("Café.txt", "hello")
	c.putFile("Cafe.txt", "hello")
	for _, action := range []obj{uploadTo("Document", "Café.txt"), with(uploadTo("Choose", "Café.txt"), "type", "upload_chooser")} {
		c.act(action).fails("ACTION_FAILED").has(`not "Café.txt" (5 bytes)`, "UTF-8")
	}
	s.saw()
	c.act(uploadTo("Document", "Cafe.txt")).ok()
	s.saw("Cafe.txt")
}
