package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestUploadTakesOnlyPlainFilesOfTheUploadFolders(t *testing.T) {
	t.Parallel()
	shared, private := t.TempDir(), t.TempDir()
	s := newSite(t)
	credential := filepath.Join(shared, "word.txt")
	c := start(t, "--upload-dir", shared, "--credential", "word=file:"+credential+"@"+s.URL)
	c.putFile(credential, "a long password")
	outside := c.putFile(filepath.Join(private, "notes.txt"), "private")
	for _, err := range []error{
		os.Symlink(outside, filepath.Join(shared, "link.txt")), os.Symlink(private, filepath.Join(shared, "folder")),
		os.Link(credential, filepath.Join(shared, "twin.txt")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	c.open(s.page(`<input type=file aria-label=File onchange="saw(this.files[0].name)">`))
	upload := func(path string) reply {
		return c.act(obj{"type": "upload", "target": "File", "files": []string{path}})
	}
	for _, path := range []string{
		outside, shared + "/../" + filepath.Base(private) + "/notes.txt", shared + "/link.txt", shared + "/folder/notes.txt",
		credential, shared + "/twin.txt", c.putFile(filepath.Join(shared, ".env"), "A=b"),
	} {
		upload(path).fails("POLICY_DENIED")
	}
	s.saw()
	upload(c.putFile(filepath.Join(shared, "report.txt"), "public")).ok()
	s.saw("report.txt")
}

func TestUploadThroughAnInputOrADropZonesButton(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<form method=post action=/upload enctype=multipart/form-data><input type=file name=f aria-label=Papers multiple onchange="saw(files.length)"><button>Send</button></form>
		<div style="cursor:pointer" onclick="const f = Object.assign(document.createElement('input'), {type: 'file', onchange: async () => saw(await f.files[0].text())}); f.click()">Drop files here</div>
		<button>Inert</button>`)
	s.mux.HandleFunc("/upload", func(_ http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("f")
		if err == nil {
			content, _ := io.ReadAll(file)
			s.note(header.Filename + "=" + string(content))
		}
	})
	c.putFile("my note.txt", "hello")
	upload := func(target string, files ...string) obj {
		return obj{"type": "upload", "target": target, "files": append([]string{}, files...)}
	}
	c.act(upload("Drop files*", "my note.txt")).ok()
	eventually(t, "the page has read the file", func() bool { return strings.Join(s.take(), "") == "hello" })
	c.act(upload("Inert", "my note.txt")).fails("ACTION_FAILED")
	c.act(click("Drop files*")).ok().has("file chooser:")
	c.act(upload("Papers", "my note.txt"), upload("Papers"), with(upload("Papers", "my note.txt"), "type", "upload_chooser"), click("Send")).ok()
	s.saw("1", "0", "1", "my note.txt=hello")
}

//nolint:staticcheck // Roots are deprecated, and clients still have nothing else.
func TestClientsRootsAreTheDefaultUploadFolders(t *testing.T) {
	t.Parallel()
	s, project, other := newSite(t), t.TempDir(), t.TempDir()
	page := s.page(`<input type=file aria-label=File onchange="saw(files[0].name)">`)
	for _, file := range []string{filepath.Join(project, "mine.txt"), filepath.Join(other, "theirs.txt")} {
		plantFile(t, file, "x", 0o600)
	}
	upload := func(c *client, file string) reply {
		return c.act(obj{"type": "upload", "target": "File", "files": []string{file}})
	}
	stdio := func(flags ...string) mcp.Transport {
		cmd := exec.Command(binary, append([]string{"mcp", "--state-dir", t.TempDir()}, flags...)...)
		cmd.Dir = other
		return &mcp.CommandTransport{Command: cmd}
	}
	rooted := func() *mcp.Client {
		who := plainClient()
		who.AddRoots(&mcp.Root{URI: "file:///"}, &mcp.Root{URI: "file://" + project})
		return who
	}
	for _, protocol := range []string{sessionsProtocol, statelessProtocol} {
		who := rooted()
		c := connectAs(t, who, stdio(), protocol)
		c.open(page)
		upload(c, "mine.txt").ok()
		s.saw("mine.txt")
		upload(c, filepath.Join(other, "theirs.txt")).fails("POLICY_DENIED")
		who.RemoveRoots("file://" + project)
		eventually(t, "the root is gone", func() bool { return strings.Contains(c.must("tab_list", obj{}).text, "upload folders: none") })
	}
	connectAs(t, rooted(), stdio("--upload-dir", other), sessionsProtocol).must("tab_list", obj{}).has(other).lacks(project)
	h, moved := startHTTP(t, nil), plainClient()
	connectAs(t, rooted(), h.transport(""), sessionsProtocol).must("tab_list", obj{}).has(project)
	// A name that comes back from another project leaves the first one's folders behind.
	moved.AddRoots(&mcp.Root{URI: "file://" + other})
	connectAs(t, rooted(), h.transport("/ada"), sessionsProtocol).must("tab_list", obj{}).has(project)
	connectAs(t, moved, h.transport("/ada"), sessionsProtocol).must("tab_list", obj{}).has(other).lacks(project)
}
