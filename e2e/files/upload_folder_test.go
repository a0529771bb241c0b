package files_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestUploadGivesAFolderUnderTheSameRules(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<input type=file webkitdirectory aria-label=Folder id=folder
			onchange="saw([...files].map(f => f.webkitRelativePath + '=' + f.size).sort())">
		<button onclick="folder.click()">Import</button><input type=file aria-label=File onchange="saw('file')">
		<button onclick="showOpenFilePicker().then(() => saw('picked'), () => {})">Open</button>`)
	upload := func(target string, files ...string) Reply {
		return c.Act(Obj{"type": "upload", "target": target, "files": files})
	}
	for _, name := range []string{"d/a.txt", "d/sub/b.txt", "d/.env", "d/.git/config", "linked/a.txt", "empty/.keep"} {
		c.PutFile(name, "text")
	}
	c.PutFile("keyed/notes.txt",
		"-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW\n")
	if err := os.Symlink(t.TempDir(), filepath.Join(c.Dir, "linked/outside")); err != nil {
		t.Fatal(err)
	}

	for _, target := range []string{"Folder", "Import"} {
		upload(target, "d").OK().Has("2 were left out")
		s.Saw("d/a.txt=4,d/sub/b.txt=4")
	}
	upload("Folder", "d/a.txt").Fails("ACTION_FAILED").Has("takes one folder")
	upload("File", "d").Fails("ACTION_FAILED").Has("not a folder")
	upload("Folder", "empty").Fails("INVALID_ARGUMENT")
	for _, denied := range []string{"linked", "keyed", "d/.git", ".."} {
		upload("Folder", denied).Fails("POLICY_DENIED")
	}

	c.Act(Click("Open")).OK().Has("showOpenFilePicker", "cannot be given a file").Lacks("use the action upload")
	upload("Open", "d/a.txt").Fails("ACTION_FAILED").Has("showOpenFilePicker", "cannot be given a file").Lacks("input[type=file]")
	s.Saw()
}
