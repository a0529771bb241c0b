package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func scrollOf(target, direction string) Obj {
	return Obj{"type": "scroll", "target": target, "direction": direction}
}

// wantValue requires what an expression gives in the page.
func wantValue(c *Client, expression, want string) {
	c.T.Helper()
	c.Must("tab_evaluate", Obj{"expression": `'<' + (` + expression + `) + '>'`}).Has("<" + want + ">")
}

func TestScrollTurnsTheWheel(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const tall = `<div style="height:3000px"></div>`
	down := func(pixels int) Obj { return Obj{"type": "scroll", "direction": "down", "pixels": pixels} }

	Subtest(t, c, s, "a map zooms, and the page stays", func(*testing.T) {
		c.Open(s.Page(`<canvas width=1000 height=600></canvas>` + tall + `<script>document.querySelector('canvas')
			.addEventListener('wheel', e => { e.preventDefault(); saw([e.deltaY, e.isTrusted]) }, {passive: false})</script>`))
		c.Act(With(down(100), "selector", "canvas"), With(With(down(70), "x", 200), "y", 150)).OK().Lacks("nothing moved")
		s.Saw("100,true", "70,true")
		wantValue(c, "scrollY", "0")
		c.Act(down(120)).OK()
		s.Saw()
		wantValue(c, "scrollY", "120")
		c.Act(With(With(With(down(1), "x", 1), "y", 1), "selector", "canvas")).Fails("INVALID_ARGUMENT")
	})

	Subtest(t, c, s, "a list that only the wheel moves", func(*testing.T) {
		c.Open(s.Page(tall + `<div id=box style="height:200px;width:200px;overflow:hidden"></div><script>let first = 0;
			const draw = () => box.innerHTML = [...Array(10)].map((_, k) => '<div style="height:20px">Row ' + (first + k) + '</div>').join('');
			box.addEventListener('wheel', e => { e.preventDefault(); first = Math.max(0, first + Math.round(e.deltaY / 20)); draw() });
			draw()</script>`))
		c.Act(scrollOf("Row 3", "up")).OK().Has("nothing moved")
		c.Act(scrollOf("Row 3", "down")).OK().Has("Row 18").Lacks("nothing moved")
	})

	Subtest(t, c, s, "the region that was named moves, and no other", func(*testing.T) {
		c.Open(s.Page(`<div id=outer aria-label=Outer style="height:600px;overflow:auto">
			<div id=inner aria-label=Inner style="height:400px;margin:90px;overflow:auto"><p style="height:900px;width:3000px">Text</div>` +
			tall + `</div>` + tall))
		const positions = "[scrollY, outer.scrollTop, inner.scrollTop, inner.scrollLeft]"
		c.Act(down(10), With(down(20), "target", "Outer"), With(down(30), "target", "Inner"), With(scrollOf("Inner", "right"), "pixels", 40)).OK()
		wantValue(c, positions, "10,20,30,40")
		c.Act(scrollOf("Inner", "up")).OK().Lacks("nothing moved")
		c.Act(scrollOf("Inner", "up")).OK().Has("nothing moved in it")
	})
}

func TestScrollLeavesWhatIsUnderADialog(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<body style="margin:0;overflow:hidden">
		<div onscroll="saw('behind')" style="height:100vh;overflow:auto"><p style="height:2000px">Orders</div>
		<div id=d style="position:fixed;inset:0;background:#0008"><div role=dialog><button onclick="d.remove()">OK</button></div></div>`)
	down := Obj{"type": "scroll", "direction": "down"}
	c.Act(down).OK().Has("nothing moved")
	s.Saw()
	c.Act(Click("OK"), down).OK().Lacks("nothing moved")
}
