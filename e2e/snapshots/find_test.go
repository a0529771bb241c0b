package snapshots_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// virtualList draws only the rows in view, and reuses its row elements as it scrolls.
const virtualList = `<div id=box style="height:300px;overflow:auto">
<div style="height:15000px;position:relative" id=rows></div></div><script>
	const pool = Array.from({length: 12}, () => {
		const row = rows.appendChild(document.createElement('div'));
		row.style = 'position:absolute;height:30px';
		row.innerHTML = '<span></span> <button>Open</button>';
		row.lastChild.onclick = () => saw(row.firstChild.textContent);
		return row;
	});
	(box.onscroll = () => pool.forEach((row, i) => {
		const n = Math.min(488, Math.floor(box.scrollTop / 30)) + i;
		row.style.top = n * 30 + 'px';
		row.firstChild.textContent = 'Item ' + n;
	}))();
</script>`

func TestFindJoinsWordsThatAreSplitAcrossElements(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	c.Open(s.Page(`<p>Total <b>amo</b><i>unt</i> <a href=x>due</a> today<div>Second</div><div>half</div>` + OrdersTable(2000) +
		`<iframe src="` + s.CrossSitePage(`<button>In a frame</button>`) + `"></iframe>`))
	c.Must("tab_find", Obj{"text": "total AMOUNT due"}).Has("1 match", "Total amount [1: due] today")
	c.Must("tab_find", Obj{"text": "Second half"}).Has("Second\nhalf")
	c.Must("tab_find", Obj{"text": "in a frame"}).Has("button: In a frame")
	c.Must("tab_find", Obj{"text": "Customer"}).Has("2001 matches, the best").FitsOneReply()
	r := c.Must("tab_find", Obj{"text": "ORD-1777"}).Has("|Order|Customer|Action\n|ORD-1777|Customer 28|")
	s.Saw()
	c.Act(ClickRef(r.Ref("Refund"))).OK()
	s.Saw("refund 1777")
}

func TestFindScrollsAVirtualList(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	first := c.Open(s.Page(virtualList)).Lacks("Item 200")
	limited := c.Must("tab_find", Obj{"text": "Item 200", "max_scrolls": 2})
	if limited.At("found") != false || limited.At("limit_reached") != true {
		t.Errorf("want a search that reached its limit, got %s", limited.Text)
	}
	r := c.Must("tab_find", Obj{"text": "Item 200", "container_ref": first.Match(`\[(\d+) scrollable`)})
	c.Act(ClickRef(r.Match(`Item 200 \[(\d+)`))).OK()
	s.Saw("Item 200")

	c.Must("tab_find", Obj{"text": "Item 3 Open", "max_scrolls": 100}).Has(`"found":true`)
	absent := c.Must("tab_find", Obj{"text": "Item 9999", "max_scrolls": 100})
	if absent.At("found") != false || absent.At("limit_reached") != false {
		t.Errorf("want a search that covered the list, got %s", absent.Text)
	}
	s.Saw()
}

func TestFindGoesOnOnceRowsAreDrawnButNotPastStandIns(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const grid = `<div id=h style="height:400px;width:300px;overflow:auto"><div style="height:5200px;position:relative">
		<div id=i style="position:absolute"></div></div></div><script>let timer;
		function draw(text) {
			const first = h.scrollTop / 52 | 0;
			i.style.top = first * 52 + 'px';
			i.innerHTML = Array.from({length: Math.min(9, 100 - first)},
				(_, k) => '<div style="height:52px">' + text(first + k) + '</div>').join('');
		}
		const row = n => 'Row ' + n, later = (work, ms) => { clearTimeout(timer); timer = setTimeout(work, ms) }; draw(row);`
	c.Open(s.Page(grid + `h.onscroll = () => { draw(row); later(() => saw('rested'), 1000) }</script>`))
	c.Must("tab_find", Obj{"text": "Row 96"}).Has("1 match")
	if rests := len(s.Take()); rests > 5 {
		t.Errorf("the search waited for the grid's timer %d times in 11 scrolls", rests)
	}
	for _, standIn := range []string{`() => '<i></i>'`, `n => 'Item number ' + n`} {
		c.Open(s.Page(grid + `h.onscroll = () => { draw(` + standIn + `); later(() => draw(row), 100) }</script>`))
		c.Must("tab_find", Obj{"text": "Row 40"}).Has("1 match")
	}
}

func TestFindTurnsTheWheelWhereNothingElseMovesAList(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<div id=box style="height:200px;width:200px;overflow:hidden;border:1px solid"></div><script>let first = 0;
		const draw = () => box.innerHTML = [...Array(10)].map((_, k) => '<div style="height:20px">Row ' + (first + k) + ' here</div>').join('');
		draw();
		box.addEventListener('wheel', e => {
			e.preventDefault();
			first = Math.max(0, Math.min(160, first + Math.round(e.deltaY / 20)));
			draw();
		}, {passive: false})</script>`)
	c.Must("tab_find", Obj{"text": "Row 150"}).Has("1 match")
	c.Must("tab_find", Obj{"text": "Row 110"}).Has("1 match")
	c.Must("tab_find", Obj{"text": "Row 999"}).Has("not found").Lacks("limit")
}
