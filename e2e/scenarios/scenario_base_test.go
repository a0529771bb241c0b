package scenarios_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestBaseURLMovesAnExport(t *testing.T) {
	t.Parallel()
	recorded, moved, other := NewSite(t), NewSite(t), NewSite(t)
	for _, s := range []*Site{recorded, moved, other} {
		s.At("/{page}", `<input type=password aria-label=Password oninput="saw(value)"><script>saw(location.pathname)</script>`)
	}
	c := Start(t, "--allow-origin", recorded.URL, "--allow-origin", other.URL)
	d := newScenarioDir(t, "TABREIN_SECRET_PASSWORD=typed-s3cret")
	for _, beginsBlank := range []bool{false, true} {
		if beginsBlank {
			c.Must("tab_open", nil)
			c.Must("tab_dialog", Obj{"action": "dismiss"})
			c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "url", "value": "about:blank"}}})
		}
		c.Open(recorded.URL + "/login")
		c.Act(Fill("Password", "typed-s3cret"), Obj{"type": "navigate", "url": recorded.URL + "/next"}).OK()
		c.Must("tab_verify", Obj{"checks": []Obj{
			{"kind": "url", "value": recorded.URL + "/next"}, {"kind": "url", "origin": recorded.URL},
			{"kind": "url", "contains": recorded.URL + "/ne"}, {"kind": "url", "contains": strings.TrimPrefix(recorded.URL, "http://")},
		}})
		c.Must("tab_tabs", Obj{"action": "new", "url": recorded.URL + "/tab"})
		c.Open(other.URL + "/stays")
		file := exportSession(c).path
		c.Must("tab_close", nil)
		recorded.Take()
		other.Take()

		d.exits(0, "test", file, "--base-url", moved.URL)
		moved.Saw("/login", "typed-s3cret", "/next", "/tab")
		other.Saw("/stays")
		recorded.Saw()

		d.exits(0, "test", file)
		recorded.Saw("/login", "typed-s3cret", "/next", "/tab")
		moved.Saw()
	}
}
