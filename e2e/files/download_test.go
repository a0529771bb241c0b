package files_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDownloadStaysInTheSessionsFolder(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	s.Mux.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../../x"`)
		_, _ = w.Write([]byte("content"))
	})
	c.Open(s.Page(`<a href="/file">Header</a> <a href="data:,content" download="../../x">Attribute</a>`))
	c.Act(Click("Header"), Click("Attribute")).OK()
	Eventually(t, "both files are in the session's folder", func() bool {
		inside, _ := filepath.Glob(filepath.Join(c.State, "sessions", "*", "downloads", "*x*"))
		return len(inside) == 2
	})
	for path, content := range c.StateFiles() {
		if content == "content" && filepath.Base(filepath.Dir(path)) != "downloads" {
			t.Errorf("a download is at %s", path)
		}
	}
}

func TestACompletedDownloadOutlivesItsSessionAndAPendingOneIsCancelled(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<a href=/endless>Endless</a> <a href=/big>Big</a> <button onclick="Object.assign(document.createElement('a'),
		{href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'orders.csv'}).click()">Export</button>`,
		"--max-download-bytes", "100000")
	attachment := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=data.bin")
			fmt.Fprint(w, strings.Repeat("x", size))
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			s.Note("ended " + r.URL.Path)
		}
	}
	s.Mux.Handle("/endless", attachment(5000))
	s.Mux.Handle("/big", attachment(500_000))

	path := c.Act(Click("Export")).OK().Match(`download: \w+ completed (/\S+orders\.csv)`)
	c.Act(Click("Big")).OK().Has("too_large")
	Eventually(t, "the big download is cut off", func() bool { return len(s.Take()) == 1 })
	id := c.Act(Click("Endless")).OK().Match(`download: (\w+) in_progress`)
	c.Call("tab_downloads", Obj{"download_id": id, "timeout_ms": 50}).Lacks(c.State)
	c.Must("tab_downloads", nil).Has(path)
	c.Must("tab_close", nil)
	Eventually(t, "the pending download is cancelled", func() bool { return len(s.Take()) == 1 })

	if content, err := os.ReadFile(path); err != nil || string(content) != "a,b" {
		t.Errorf("the download holds %q, %v", content, err)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the downloads folder holds %v, want only the completed file", files)
	}
}
