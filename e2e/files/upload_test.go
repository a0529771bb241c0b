package files_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestUploadTakesOnlyPlainFilesOfTheUploadFolders(t *testing.T) {
	t.Parallel()
	shared, private := t.TempDir(), t.TempDir()
	s := NewSite(t)
	credential := filepath.Join(shared, "word.txt")
	c := Start(t, "--upload-dir", shared, "--credential", "word=file:"+credential+"@"+s.URL)
	c.PutFile(credential, "a long password")
	outside := c.PutFile(filepath.Join(private, "notes.txt"), "private")
	for _, err := range []error{
		os.Symlink(outside, filepath.Join(shared, "link.txt")), os.Symlink(private, filepath.Join(shared, "folder")),
		os.Link(credential, filepath.Join(shared, "twin.txt")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	c.Open(s.Page(`<input type=file aria-label=File onchange="saw(this.files[0].name)">`))
	upload := func(path string) Reply {
		return c.Act(Obj{"type": "upload", "target": "File", "files": []string{path}})
	}
	for _, path := range []string{
		outside, shared + "/../" + filepath.Base(private) + "/notes.txt", shared + "/link.txt", shared + "/folder/notes.txt",
		credential, shared + "/twin.txt", c.PutFile(filepath.Join(shared, ".env"), "A=b"),
	} {
		upload(path).Fails("POLICY_DENIED")
	}
	s.Saw()
	upload(c.PutFile(filepath.Join(shared, "report.txt"), "public")).OK()
	s.Saw("report.txt")
}

func TestUploadThroughAnInputOrADropZonesButton(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<form method=post action=/upload enctype=multipart/form-data>
		<label>Papers: <small>(2 MB)</small> <input type=file name=f multiple onchange="saw(files.length)"></label><button>Send</button></form>
		<div style="cursor:pointer" onclick="const f = Object.assign(document.createElement('input'),
			{type: 'file', onchange: async () => saw(await f.files[0].text())}); f.click()">Drop files here</div>
		<button>Inert</button>`)
	s.Mux.HandleFunc("/upload", func(_ http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("f")
		if err == nil {
			content, _ := io.ReadAll(file)
			s.Note(header.Filename + "=" + string(content))
		}
	})
	c.PutFile("my note.txt", "hello")
	upload := func(target string, files ...string) Obj {
		return Obj{"type": "upload", "target": target, "files": append([]string{}, files...)}
	}
	c.Act(upload("Drop files*", "my note.txt")).OK()
	Eventually(t, "the page has read the file", func() bool { return strings.Join(s.Take(), "") == "hello" })
	c.Act(upload("Inert", "my note.txt")).Fails("ACTION_FAILED")
	c.Act(Click("Drop files*")).OK().Has("file chooser:")
	c.Act(upload("Papers", "my note.txt"), upload("Papers"),
		With(upload("Papers", "my note.txt"), "type", "upload_chooser"), Click("Send")).OK()
	s.Saw("1", "0", "1", "my note.txt=hello")
}

func TestUploadByTheWordsBeforeAnInput(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<label for=f>File</label><p>old.png<br>Change it: <input type=file id=f onchange="saw(files[0].name)">
		<label class=face></label><style>.face::after { content: "Browse" }</style>`)
	for _, target := range []string{"Change it", "Browse", "Choose File"} {
		c.PutFile(target, "a")
		c.Act(Obj{"type": "upload", "target": target, "files": []string{target}}).OK()
		s.Saw(target)
	}
}

func TestUploadThroughAButtonUnderAnUnseenInput(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<div style="position:relative;display:inline-block"><button>Import</button>
		<input type=file title="Many types" style="position:absolute;inset:0;opacity:0" onchange="saw(files[0].name)"></div>`)
	c.PutFile("a.txt", "a")
	c.Act(Obj{"type": "upload", "target": "Import", "files": []string{"a.txt"}}).OK()
	s.Saw("a.txt")
}

func TestUploadByALabelThatIsAButton(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<label for=f role=button>Select a file</label><input id=f type=file hidden onchange="saw(files[0].name)">`)
	c.PutFile("a.txt", "a")
	c.Act(Obj{"type": "upload", "target": "Select a file", "files": []string{"a.txt"}}).OK()
	s.Saw("a.txt")
}
