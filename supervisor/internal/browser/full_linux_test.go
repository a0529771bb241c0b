//go:build fullbrowser

package browser

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrein/tabrein/cdp"
)

func init() { headlessOf["full"] = false }

func TestWindowWithoutADisplayNamesTheFlag(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("XDG_SESSION_TYPE", "")
	full, err := Find(Options{})
	check(t, err)
	_, err = Probe(t.Context(), Options{ExecutablePath: wrap(t, full, keepAll)})
	wantUnavailable(t, err, "--headed")
	_, err = Probe(t.Context(), Options{})
	wantUnavailable(t, err, "there is no display")
}

func TestNoTabOfAnEarlierRunIsRestored(t *testing.T) {
	full, err := Find(Options{})
	check(t, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<title>loaded ", r.URL.Path, "</title>")
	}))
	defer site.Close()
	at := newPlaces(t)
	// visit opens a path, and returns the addresses of all tabs.
	visit := func(executable, path string) (urls string) {
		p := startAt(t, Options{Profile: "work", ExecutablePath: wrap(t, executable, keepAll), Headless: true}, at)
		root := cdp.Session{Conn: cdp.NewConn(p.Transport, nil)}
		_, err := cdp.Call(t.Context(), root, target.CreateTarget, target.CreateTargetParams{URL: site.URL + path})
		check(t, err)
		eventually(t, "the tab has loaded", func() bool {
			all, err := cdp.Call(t.Context(), root, target.GetTargets, target.GetTargetsParams{})
			check(t, err)
			urls = ""
			for _, info := range all.TargetInfos {
				urls += info.URL + " " + info.Title + " "
			}
			return strings.Contains(urls, "loaded "+path)
		})
		check(t, errors.Join(root.Conn.Close(), p.Close()))
		return urls
	}
	profile := filepath.Join(at.StateDir, "profiles/work/Default")
	unguarded := script(t, `cd '`+profile+`'; rm -f Sessions Sessions_Encrypted
for kept in *`+withheldSuffix+`; do mv "$kept" "${kept%.*}"; done; exec '`+full+`' "$@"`)

	visit(unguarded, "/first")
	if urls := visit(full, "/second"); strings.Contains(urls, "/first") {
		t.Errorf("the tabs are %s", urls)
	}
	if urls := visit(unguarded, "/third"); !strings.Contains(urls, "/first") || strings.Contains(urls, "/second") {
		t.Errorf("without the guard the tabs are %s", urls)
	}
}
