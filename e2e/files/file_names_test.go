package files_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func uploadTo(target string, files ...string) Obj {
	return Obj{"type": "upload", "target": target, "files": files}
}

func TestFileNamesSurviveAnyLocale(t *testing.T) {
	t.Parallel()
	for _, locale := range []string{
		"", "LANG=POSIX", "LANG=C.UTF-8 LC_ALL=C", "LANG=xx_XX.UTF-8", "LANG=C.UTF-8 LC_MESSAGES=xx_XX.UTF-8", "LANG=C.UTF-8",
	} {
		t.Run(locale, func(t *testing.T) {
			home := filepath.Join(t.TempDir(), "zoë")
			args := []string{"--state-dir", filepath.Join(home, "state")}
			args = append(args, "env:LANG=", "env:LC_ALL=", "env:LC_CTYPE=", "env:LC_MESSAGES=", "env:LANGUAGE=")
			for _, variable := range strings.Fields(locale) {
				args = append(args, "env:"+variable)
			}
			s, c, _ := Show(t, `<input type=file aria-label=Document onchange="saw(files[0].name + ' ' + files[0].size)">
				<a download="Résumé-履歴.csv" href="data:text/csv,a">Report</a><script>saw(navigator.language)</script>`, args...)
			if seen := s.Take(); runtime.GOOS == "linux" && seen[0] != "en-US" {
				t.Errorf("the page's language is %s", seen[0])
			}
			c.PutFile("Café.txt", "hello")
			c.Act(uploadTo("Document", "Café.txt")).OK()
			s.Saw("Café.txt 5")
			c.Act(Click("Report")).OK()
			path := c.Must("tab_downloads", Obj{"timeout_ms": 60_000}).Match(`completed, 1 bytes: (/.*/zoë/.*/Résumé-履歴\.csv)`)
			if _, err := os.Stat(path); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAnUploadIsReadBackBeforeThePageClearsIt(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<script>const take = input => { saw([...input.files].map(f => f.name)); input.value = '' };
		addEventListener('input', e => { if (e.target.id === 'early') { e.stopImmediatePropagation(); take(e.target) } }, true)</script>
		<input type=file multiple aria-label=Cleared onchange="take(this)"><input type=file aria-label=Early id=early>
		<input type=file aria-label=Replaced onchange="take(this); this.remove()"><input type=file aria-label=Folder webkitdirectory>
		<button onclick="Object.assign(document.createElement('input'), {type: 'file', oninput() { take(this) }}).click()">Choose</button>
		<form method=post><input type=file aria-label=Sent onchange="take(this); form.submit()"></form>`)
	c.PutFile("a.txt", "hello")
	c.PutFile("empty.txt", "")
	c.Act(uploadTo("Folder", "a.txt")).Fails("ACTION_FAILED").Has("takes one folder")
	c.Act(uploadTo("Cleared", "empty.txt", "a.txt"), uploadTo("Early", "a.txt"), uploadTo("Replaced", "a.txt"),
		uploadTo("Choose", "a.txt"), uploadTo("Sent", "a.txt")).OK()
	s.Saw("empty.txt,a.txt", "a.txt", "a.txt", "a.txt", "a.txt")
}
