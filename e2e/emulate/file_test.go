package emulate_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestLocalFile(t *testing.T) {
	t.Parallel()
	c := StartWithSecret(t, "http://localhost:1")
	plant := func(name, content string) string { return PlantFile(t, filepath.Join(c.Dir, name), content, 0o600) }
	plant("site/my report #1.html", `<title>Größe</title><link rel=stylesheet href=css/a.css><script type=module src=main.js></script>
		<p class=gone>Unstyled</p><a href="sub/">Next</a><input aria-label=Path id=path>`+loads+loader("Load", "path.value"))
	plant("site/css/a.css", `.gone {display: none}`)
	plant("site/main.js", `document.body.append('Script ran ' + isSecureContext)`)
	plant("site/sub/index.html", `<h1>Second page</h1>`)
	plant("site/data.txt", "plain data")
	plant("site/.env", "hidden data")
	plant("site/notes.txt", "the word is "+SecretWord)
	outside := plant("outside.txt", "outside data")
	if err := os.Symlink(outside, filepath.Join(c.Dir, "site/link.txt")); err != nil {
		t.Fatal(err)
	}
	open := Obj{"session_id": "main", "file": "site/my report #1.html"}
	address := c.Must("tab_open", open).Has("Größe", "Script ran true").Lacks("Unstyled", "request failed").Match(`https://\S+`)

	for path, answer := range map[string]string{
		"data.txt?v=1": "200 plain data", "absent.txt": "404", "css": "404", ".env": "403", "link.txt": "403", "notes.txt": "403",
		"../outside.txt": "404", "..%2Foutside.txt": "404", "/" + outside[1:]: "404",
	} {
		r := c.Act(Fill("Path", path), Click("Load"), WaitForText("Got "+answer)).OK().Lacks("hidden data", "outside data", "the word is")
		if answer == "403" {
			r.Has("refused a file")
		}
	}
	c.Act(Click("Next")).OK().Has("Second page")
	plant("site/main.js", `document.body.append('Edited')`)
	c.Must("tab_open", open).Has("Edited", address)
	c.WantNowhere(Traces()...)

	// Another session has another origin for the same folder.
	c.Must("tab_open", Obj{"session_id": "other", "file": open["file"]}).Has("Edited").Lacks(address)

	plant(".hidden/page.html", "text")
	for file, code := range map[string]string{
		PlantFile(t, filepath.Join(t.TempDir(), "page.html"), "text", 0o600): "POLICY_DENIED", ".hidden/page.html": "POLICY_DENIED",
		"absent.html": "INVALID_ARGUMENT", "outside.txt": "INVALID_ARGUMENT",
	} {
		c.Call("tab_open", Obj{"session_id": "third", "file": file}).Fails(code)
	}
	c.Call("tab_open", Obj{"session_id": "third", "file": open["file"], "url": "about:blank"}).Fails("INVALID_ARGUMENT")

	listed := Obj{"session_id": "listed", "allowed_origins": []string{"http://localhost:1"}}
	c.Call("tab_open", With(listed, "file", open["file"])).Fails("POLICY_DENIED")
	c.Must("tab_open", With(listed, "file", ""))
	c.Call("tab_open", Obj{"session_id": "listed", "file": open["file"]}).Fails("POLICY_DENIED")
}
