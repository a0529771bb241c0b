package files_test

import (
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAnUploadThatTheBrowserDropsIsNotDone(t *testing.T) {
	t.Parallel()
	wrapper := PlantFile(t, filepath.Join(t.TempDir(), "browser"), "#!/bin/sh\nLC_ALL=C exec '"+InstalledBrowser(t)+"' \"$@\"\n", 0o700)
	s, c, _ := Show(t, `<input type=file aria-label=Document id=f onchange="if (files.length) saw(files[0].name)">
		<button onclick="f.click()">Choose</button>`, "--executable-path", wrapper)
	c.PutFile("Café.txt", "hello")
	c.PutFile("Cafe.txt", "hello")
	for _, action := range []Obj{uploadTo("Document", "Café.txt"), With(uploadTo("Choose", "Café.txt"), "type", "upload_chooser")} {
		c.Act(action).Fails("ACTION_FAILED").Has(`not "Café.txt" (5 bytes)`, "UTF-8")
	}
	s.Saw()
	c.Act(uploadTo("Document", "Cafe.txt")).OK()
	s.Saw("Cafe.txt")
}
