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
		{name: "a cell that draws its box on arrival", actions: []Obj{{"type": "click", "selector": "#cell"}}, saw: []string{"click"},
			html: `<div id=app><div id=cell onclick="saw('click')" style="width:30px"><p>.</p></div></div><script>
				const draw = () => cell.querySelector('b') ?? (cell.innerHTML = '<p><b>x</b></p>'); onmousedown = draw;
				app.addEventListener('mouseover', () => requestAnimationFrame(draw))</script>`},
		{name: "a popup", html: late + `<div style="position:absolute;top:200px">` + items + `<script>onmousemove = light</script>`,
			actions: click, saw: saw},
	})
}

func TestSelectFailsIfAMenusButtonThenShowsAnotherItem(t *testing.T) {
	t.Parallel()
	menu := func(shows string) string {
		return `<button id=unit aria-label=Unit aria-haspopup=menu onclick="menu.hidden = false">Ki</button>
			<div id=menu role=menu hidden onclick="hidden = true; unit.textContent = '` + shows + `'; saw('click')">
			<div role=menuitem>Mi</div><div role=menuitem>Gi</div></div>`
	}
	choose, saw := []Obj{Choose("Unit", "Gi")}, []string{"click"}
	runCases(t, NewSite(t), Start(t), []pageCase{
		{name: "the item", html: menu("Gi"), actions: choose, saw: saw, lacks: "menu command"},
		{name: "another item", html: menu("Mi"), actions: choose, saw: saw, code: "ACTION_FAILED", says: `does not show "Gi"`},
		{name: "no item", html: menu("Working"), actions: choose, saw: saw, says: "menu command"},
	})
}
