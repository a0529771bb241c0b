package gate

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/protocol"
)

func TestDownloadsAreNamedBoundedAndCleanedUp(t *testing.T) {
	const limit = 1 << 20
	g, _ := launch(t)
	site := serve(t)
	attach := func(w http.ResponseWriter, name string, size int) {
		w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
		w.Header().Set("Content-Type", "application/octet-stream")
		fmt.Fprint(w, strings.Repeat("x", size))
	}
	site.mux.HandleFunc("/small", func(w http.ResponseWriter, _ *http.Request) { attach(w, "../../hunter22.txt", 5) })
	site.mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { attach(w, "large.bin", 2*limit) })
	site.mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		attach(w, "endless.bin", 8<<10)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	store := must(artifacts.Open(filepath.Join(t.TempDir(), "store"), artifacts.Limits{}))
	folder := store.Folder("test")
	defer folder.Close()
	c, other := connect(t, g, only(site.URL)), connect(t, g, everywhere())
	if err := c.port.SaveDownloads(folder, limit, strings.NewReplacer("hunter22", "hidden").Replace); err != nil {
		t.Fatal(err)
	}
	page := c.open(site.page(""))

	for i, step := range [][2]string{{"/small", Completed}, {"/large", TooLarge}, {"/endless", InProgress}} {
		c.eval(page.session, "location.href = '"+step[0]+"'")
		c.await(protocol.GateDownload, fmt.Sprintf(`"d%d"`, i+1), step[1], page.id)
		if list, _, _ := c.port.Downloads(); list[i].State != step[1] || (list[i].Path != "") != (step[1] == Completed) {
			t.Errorf("%s: %+v", step[0], list[i])
		}
	}
	if err := c.port.Close(); err != nil {
		t.Fatal(err)
	}

	list, _, _ := c.port.Downloads()
	saved := list[0].Path
	if list[2].State != Cancelled || string(must(os.ReadFile(saved))) != "xxxxx" || !strings.HasSuffix(saved, "hidden.txt") ||
		filepath.Dir(saved) != must(folder.Dir("downloads")) || must(os.Stat(saved)).Mode().Perm() != 0o600 {
		t.Errorf("downloads: %+v", list)
	}
	_ = filepath.WalkDir(must(folder.Dir("")), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && path != saved && !strings.HasPrefix(entry.Name(), ".") {
			t.Errorf("left behind: %s, %v", path, err)
		}
		return nil
	})
	if list, _, _ := other.port.Downloads(); len(list) > 0 {
		t.Errorf("the other session has %+v", list)
	}
}
