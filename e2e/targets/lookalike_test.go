package targets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// lookalike is a page on which an action could reach the wrong element, or be refused the right one.
type lookalike struct {
	name, html string
	// action gets the ref of the first control that the pattern in its "ref" finds. A script in the
	// page's `next` function runs between the snapshot and the action.
	action Obj
	// before are the steps of the same batch that lead up to it.
	before []Obj
	// code is the error that the action must end in, and says a part of the reply.
	code, says string
	saw        []string
}

func TestLookalikesAreToldApart(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	for i, each := range slices.Concat(keysUnderTitles(), innerControls(), coveredDrops(), doubtfulChoices()) {
		Subtest(t, c, s, each.name, func(t *testing.T) { each.run(t, c, s, fmt.Sprint("next", i)) })
	}

	c.Open(s.Page(`<p>We don’t ship to “remote” areas`))
	for _, text := range []string{`don’t ship`, `don't ship to "remote" areas`} {
		c.Must("tab_find", Obj{"text": text}).Has("1 match", "We don’t ship")
	}
}

// run tries the case. The signal's name must be new to the site.
func (each lookalike) run(t *testing.T, c *Client, s *Site, signal string) {
	html := each.html
	changes := strings.Contains(html, "function next()")
	if changes {
		html += `<script>when('` + signal + `', next)</script>`
	}
	page := c.Open(s.Page(html))
	actions := slices.Concat(each.before, []Obj{each.action})
	for _, action := range actions {
		if pattern, ok := action["ref"].(string); ok {
			action["ref"] = page.Match(`\[(\d+)[^\]\[]*` + pattern)
		}
	}
	if changes {
		s.Trigger(signal)
	}
	if each.code != "" && each.action["timeout_ms"] == nil {
		each.action["timeout_ms"] = 0
	}
	r := c.Call("tab_act", Obj{"actions": actions, "include_snapshot": false})
	if seen := s.Take(); !slices.Equal(seen, each.saw) {
		t.Errorf("the server saw %q, want %q:\n%s", seen, each.saw, r.Text)
	}
	if r.Code() != each.code || !strings.Contains(r.Text, each.says) {
		t.Errorf("want the code %q and %q in the reply:\n%s", each.code, each.says, r.Text)
	}
}
