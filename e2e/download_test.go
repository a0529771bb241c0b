package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDownloadStaysInTheSessionsFolder(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startJSON(t)
	s.mux.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../../x"`)
		_, _ = w.Write([]byte("content"))
	})
	c.open(s.page(`<a href="/file">Header</a> <a href="data:,content" download="../../x">Attribute</a>`))
	c.act(click("Header"), click("Attribute")).ok()
	eventually(t, "both files are in the session's folder", func() bool {
		inside, _ := filepath.Glob(filepath.Join(c.state, "sessions", "*", "downloads", "*x*"))
		return len(inside) == 2
	})
	for path, content := range c.stateFiles() {
		if content == "content" && filepath.Base(filepath.Dir(path)) != "downloads" {
			t.Errorf("a download is at %s", path)
		}
	}
}

func TestACompletedDownloadOutlivesItsSessionAndAPendingOneIsCancelled(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<a href=/endless>Endless</a> <a href=/big>Big</a> <button onclick="Object.assign(document.createElement('a'),
		{href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'orders.csv'}).click()">Export</button>`, "--max-download-bytes", "100000")
	attachment := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=data.bin")
			fmt.Fprint(w, strings.Repeat("x", size))
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			s.note("ended " + r.URL.Path)
		}
	}
	s.mux.Handle("/endless", attachment(5000))
	s.mux.Handle("/big", attachment(500_000))

	path := c.act(click("Export")).ok().match(`download: \w+ completed (/\S+orders\.csv)`)
	c.act(click("Big")).ok().has("too_large")
	eventually(t, "the big download is cut off", func() bool { return len(s.take()) == 1 })
	id := c.act(click("Endless")).ok().match(`download: (\w+) in_progress`)
	c.call("tab_downloads", obj{"download_id": id, "timeout_ms": 50}).lacks(c.state)
	c.must("tab_downloads", nil).has(path)
	c.must("tab_close", nil)
	eventually(t, "the pending download is cancelled", func() bool { return len(s.take()) == 1 })

	if content, err := os.ReadFile(path); err != nil || string(content) != "a,b" {
		t.Errorf("the download holds %q, %v", content, err)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the downloads folder holds %v, want only the completed file", files)
	}
}
