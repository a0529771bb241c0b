//go:build fullbrowser

package attach_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDesktopBrowserThatIsSetToShowAPDFDownloadsIt(t *testing.T) {
	t.Parallel()
	full, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	for name, flags := range map[string]func(*testing.T, *Site) []string{
		"a profile": func(t *testing.T, s *Site) []string {
			dir := t.TempDir()
			PlantFile(t, filepath.Join(dir, "Default", "Preferences"), "{}", 0o600)
			return []string{"--executable-path", full, "--user-data-dir", dir, "--allow-origin", s.URL}
		},
		"attached": func(t *testing.T, s *Site) []string {
			b := StartUserBrowser(t, full, s.Page(`Home`), NewDesktop(t), "HOME="+t.TempDir())
			return []string{"--cdp-url", "http://" + b.Address}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := NewSite(t)
			c := Start(t, append(flags(t, s), Unhurried)...)
			c.Open(s.Page(`<h1>Invoice 77</h1><form method=post action=/bill><button>Bill</button></form>
				<button onclick="fetch('/bill').then(r => r.blob()).then(pdf => location = window.URL.createObjectURL(pdf))">Preview</button>`))
			pdf := ReadSample(t, c.Must("tab_pdf", nil).Match(`(/\S+\.pdf)`))
			s.Mux.HandleFunc("/bill", func(w http.ResponseWriter, r *http.Request) {
				s.Note(r.Method)
				w.Header().Set("Content-Disposition", `inline; filename="bill 77.pdf"`)
				_, _ = w.Write(pdf)
			})
			c.Act(Click("Bill")).OK().Has("download: ").Lacks("warning")
			s.Saw("POST")
			path := c.Must("tab_downloads", Obj{"timeout_ms": 30000}).Match(`(/\S+bill.77\.pdf)`)
			if string(ReadSample(t, path)) != string(pdf) {
				t.Errorf("%s is not the PDF", path)
			}

			said := c.Act(Click("Preview")).OK()
			Eventually(t, "the viewer is named", func() bool {
				said.Text += c.Must("tab_snapshot", nil).Text
				return strings.Contains(said.Text, "A PDF is shown in the browser's viewer")
			})
			said.Lacks("chrome-extension: address")
		})
	}
}
