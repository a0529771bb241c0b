package scenarios_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestExportRunsInAnotherFolderAtAnotherAddress(t *testing.T) {
	t.Parallel()
	const form = `<label style="text-transform: uppercase">Your file <input type=file onchange="saw(this.files[0].name)"></label>`
	const list = `<div style="height: 200px; overflow: auto" onscroll="draw(this.scrollTop / 20 | 0)">
		<ul id=list style="margin: 0; height: 2000px; box-sizing: border-box"></ul></div><script>function draw(n) {
		list.style.paddingTop = n * 20 + 'px'; list.innerHTML = Array.from({length: 10}, (_, i) =>
		'<li style="height: 20px"><b>Item ' + (n + i) + '</b> <button onclick="confirm(1) && saw(' + (n + i) + ')">Open</button>').join('') }
		draw(0)</script>`
	own, other, c := NewSite(t), NewSite(t), Start(t)
	own.At("/list", list)
	other.At("/app/list", list)
	// The other machine is slow: its form comes when the page has long seemed idle.
	other.At("/app/form", `<template>`+form+`</template><script>
		let n = 0; setInterval(() => ++n == 30 && document.body.append(document.querySelector('template').content), 100)</script><body>`)
	other.Mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { other.Note("strayed to " + r.URL.Path) })

	c.PutFile("docs/a.txt", "a")
	ref := c.Open(own.At("/form", form)).Ref("YOUR FILE")
	c.Act(Obj{"type": "upload", "ref": ref, "files": []string{"docs/a.txt"}, "timeout_ms": 5000}).OK()
	c.Must("tab_navigate", Obj{"url": own.URL + "/list"})
	c.Must("tab_find", Obj{"text": "Item 1"})
	c.Must("tab_find", Obj{"text": "Item 42"})
	c.Act(Click("Open in Item 42")).Fails("DIALOG_OPEN")
	c.Must("tab_dialog", Obj{"action": "accept"})
	c.Must("tab_verify", Obj{"timeout_ms": 1, "checks": []Obj{{"kind": "url", "value": own.URL + "/list"}}})
	own.Saw("a.txt", "42")
	f := exportSession(c).hasSteps(`{upload,target:Your file,files:[docs/a.txt]}`, `{navigate,url:/list}`, `{find,text:Item 42}`,
		`{dialog,action:accept}`, `{click,target:Open in Item 42}`, `{verify,checks:[{kind:url,value:/list}]}`)
	if strings.Count(f.text, own.URL) != 1 {
		t.Errorf("the origin is not only in base_url:\n%s", f.text)
	}

	project := t.TempDir()
	PlantFile(t, filepath.Join(project, "docs/a.txt"), "a", 0o600)
	replay := func(text string, flags ...string) (string, error) {
		PlantFile(t, filepath.Join(project, "scenarios/a.json"), text, 0o600)
		cmd := BoundedCommand(t, Binary, append([]string{"test", "scenarios", "--base-url", other.URL + "/app"}, flags...)...)
		cmd.Dir = project
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := replay(f.text, "--timeout-ms", "30000"); err != nil {
		t.Fatal(out)
	}
	other.Saw("a.txt", "42")

	const absent = `{"version": 1, "url": "list", "steps": [{"type": "find", "text": "Item 420"}]}`
	if out, err := replay(absent, "--timeout-ms", "5000"); err == nil || !strings.Contains(out, "NOT_FOUND") {
		t.Errorf("a find of what is absent: %v\n%s", err, out)
	}
}
