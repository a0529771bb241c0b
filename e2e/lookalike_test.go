package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// lookalike is a page on which an action could reach the wrong element, or be refused the right one.
type lookalike struct {
	name, html string
	// action gets the ref of the first control that the pattern in its "ref" finds. A script in the
	// page's `next` function runs between the snapshot and the action.
	action obj
	// before are the steps of the same batch that lead up to it.
	before []obj
	// code is the error that the action must end in, and says a part of the reply.
	code, says string
	saw        []string
}

func TestLookalikesAreToldApart(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	for i, each := range slices.Concat(recycledRecords(), steadyRecords(), changingTitles(), partialNames(), rowTitles(), borrowedCards(), partsOfRecords(),
		innerControls(), coveredDrops(), doubtfulChoices(), doubtfulEquals()) {
		name, html := fmt.Sprint("next", i), each.html
		changes := strings.Contains(html, "function next()")
		if changes {
			html += `<script>when('` + name + `', next)</script>`
		}
		page := c.open(s.page(html))
		actions := slices.Concat(each.before, []obj{each.action})
		for _, action := range actions {
			if pattern, ok := action["ref"].(string); ok {
				action["ref"] = page.match(`\[(\d+)[^\]\[]*` + pattern)
			}
		}
		if changes {
			s.trigger(name)
		}
		if each.code != "" && each.action["timeout_ms"] == nil {
			each.action["timeout_ms"] = 0
		}
		r := c.call("tab_act", obj{"actions": actions, "include_snapshot": false})
		if seen := s.take(); !slices.Equal(seen, each.saw) || r.failed != (each.code != "") || !strings.Contains(r.text, each.code) || !strings.Contains(r.text, each.says) {
			t.Errorf("%s: the server saw %q, want %q; want %q and %q in the reply:\n%s", each.name, seen, each.saw, each.code, each.says, r.text)
		}
	}

	c.open(s.page(`<p>We don’t ship to “remote” areas`))
	for _, text := range []string{`don’t ship`, `don't ship to "remote" areas`} {
		c.must("tab_find", obj{"text": text}).has("1 match", "We don’t ship")
	}
}
