//go:build components

package components_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestComponentAxeAuditsEveryFrameAfterASignIn(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := StartWithSecret(t, s.URL, "env:XDG_CACHE_HOME="+t.TempDir(), Unhurried)
	packages, _ := filepath.Abs("testdata/node_modules")
	if err := os.Symlink(packages, filepath.Join(c.Dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	c.Open(s.Page(`<input type=password aria-label=Word oninput="echo.textContent = echo.className = value"><p id=echo style="color:#ccc"></p>
		<button style="padding:20px" onclick="saw(typeof axe)"></button>
		<iframe title=Inner src="` + s.CrossSitePage(`<input id=bare>`) + `"></iframe>
		<meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'">`))
	c.Act(Obj{"type": "fill", "target": "Word", "credential": "word"}).OK()
	r := c.Must("tab_audit", Obj{"kind": "accessibility"}).Has("color-contrast [", "in frame f2, input#bare (critical)")
	c.Act(ClickRef(r.Match(`^button-name \[(\d+)\]`))).OK()
	s.Saw("undefined")
	c.WantNowhere(Traces()...)
}
