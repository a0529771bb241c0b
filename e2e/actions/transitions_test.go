package actions_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestOnlyATransitionThatMayShowSomethingIsWaitedFor(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	// Each transition starts the next, so one that is waited for ends as pending.
	page := func(words, from, to string) string {
		return s.Page(`<style>#x { height: 20px; transition: all .3s; ` + from + ` } #x.on { ` + to + ` }</style>
			<button onclick="turn()">Go</button><div id=x>` + words + `</div>
			<script>function turn() { x.classList.toggle('on'); x.getAnimations()[0].finished.then(turn) }</script>`)
	}
	for url, isAwaited := range map[string]bool{
		page("", "width: 0", "width: 20px"):     false,
		page("Hi", "opacity: 1", "opacity: .6"): true,
		page("Hi", "width: 0", "width: 20px"):   true,
		page("Hi", "opacity: 0", "opacity: 1"):  true,
	} {
		c.Open(url)
		if r := c.Act(Click("Go")).OK(); strings.Contains(r.Text, "pending:") != isAwaited {
			t.Errorf("%s: %s", url, r.Text)
		}
	}
}
