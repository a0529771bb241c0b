package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAListThatActsOnItsHighlightGetsTheItemThatWasClicked(t *testing.T) {
	t.Parallel()
	const (
		items = `<div onclick="saw(lit)">Mi</div><div onclick="saw(lit)">Gi</div><div onclick="saw(lit)">Ti</div></div>`
		late  = `<script>let lit = 'Mi'; const light = e => requestAnimationFrame(() => lit = e.target.textContent)</script>`
	)
	click, saw := []Obj{Click("Gi")}, []string{"Gi"}
	runCases(t, NewSite(t), Start(t), []pageCase{
		{name: "a listener above", html: late + `<div id=app>` + items + `<script>app.addEventListener('mouseover', light)</script>`,
			actions: click, saw: saw},
		{name: "a popup", html: late + `<div style="position:absolute;top:200px">` + items + `<script>onmousemove = light</script>`,
			actions: click, saw: saw},
	})
}
