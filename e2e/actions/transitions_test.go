package actions_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestOnlyATransitionThatMayShowSomethingIsWaitedFor(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	// The page's own clock starts each transition long before the last ends, so one that is waited for ends as pending.
	page := func(tag, words, change string) string {
		return s.Page(`<button onclick="n = 1; step()">Go</button>
			<` + tag + ` id=x style="height: 20px; width: 20px; transition: all .95s">` + words + `</` + tag + `>
			<script>let n = 0; function step() { if (n && n++) x.style.` + change + ` } setInterval(step, 50)</script>`)
	}
	const widens, dims = `width = 20 + n + 'px'`, `opacity = .9 - n / 1000`
	for url, isAwaited := range map[string]bool{
		page("div", "", widens): false, page("button", "Hi", dims): false, page("div", "Hi", widens): true, page("div", "Hi", dims): true,
	} {
		c.Open(url)
		if r := c.Act(Click("Go")).OK(); strings.Contains(r.Text, "pending:") != isAwaited {
			t.Errorf("%s: %s", url, r.Text)
		}
	}
}

func TestAPointIsNotClickedWhileAViewFadesIn(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	c.Open(s.Page(`<style>::view-transition-group(*) { animation-duration: 1.2s }</style>
		<button style="width:300px;height:100px" onclick="saw('next')">Next</button><p><button onclick="document.startViewTransition()">On`))
	c.Act(Click("On"), Obj{"type": "click_xy", "x": 100, "y": 50}).OK()
	s.Saw("next")
}
