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
