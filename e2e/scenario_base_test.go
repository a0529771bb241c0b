package e2e

import (
	"strings"
	"testing"
)

func TestBaseURLMovesAnExport(t *testing.T) {
	t.Parallel()
	recorded, moved, other := newSite(t), newSite(t), newSite(t)
	for _, s := range []*site{recorded, moved, other} {
		s.at("/{page}", `<input type=password aria-label=Password oninput="saw(value)"><script>saw(location.pathname)</script>`)
	}
	c := start(t, "--allow-origin", recorded.URL, "--allow-origin", other.URL)
	d := newScenarioDir(t, "TABREIN_SECRET_PASSWORD=typed-s3cret")
	for _, beginsBlank := range []bool{false, true} {
		if beginsBlank {
			c.must("tab_open", nil)
			c.must("tab_dialog", obj{"action": "dismiss"})
			c.must("tab_verify", obj{"checks": []obj{{"kind": "url", "value": "about:blank"}}})
		}
		c.open(recorded.URL + "/login")
		c.act(fill("Password", "typed-s3cret"), obj{"type": "navigate", "url": recorded.URL + "/next"}).ok()
		c.must("tab_verify", obj{"checks": []obj{
			{"kind": "url", "value": recorded.URL + "/next"}, {"kind": "url", "origin": recorded.URL},
			{"kind": "url", "contains": recorded.URL + "/ne"}, {"kind": "url", "contains": strings.TrimPrefix(recorded.URL, "http://")},
		}})
		c.must("tab_tabs", obj{"action": "new", "url": recorded.URL + "/tab"})
		c.open(other.URL + "/stays")
		file := exportSession(c).path
		c.must("tab_close", nil)
		recorded.take()
		other.take()

		d.exits(0, "test", file, "--base-url", moved.URL)
		moved.saw("/login", "typed-s3cret", "/next", "/tab")
		other.saw("/stays")
		recorded.saw()

		d.exits(0, "test", file)
		recorded.saw("/login", "typed-s3cret", "/next", "/tab")
		moved.saw()
	}
}
