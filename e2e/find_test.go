package e2e

import "testing"

// virtualList draws only the rows in view, and reuses its row elements as it scrolls.
const virtualList = `<div id=box style="height:300px;overflow:auto"><div style="height:15000px;position:relative" id=rows></div></div><script>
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
	s, c := newSite(t), start(t, unhurried)
	c.open(s.page(`<p>Total <b>amo</b><i>unt</i> <a href=x>due</a> today<div>Second</div><div>half</div>` + ordersTable(2000) +
		`<iframe src="` + s.crossSitePage(`<button>In a frame</button>`) + `"></iframe>`))
	c.must("tab_find", obj{"text": "total AMOUNT due"}).has("1 match", "Total amount [1: due] today")
	c.must("tab_find", obj{"text": "Second half"}).has("Second\nhalf")
	c.must("tab_find", obj{"text": "in a frame"}).has("button: In a frame")
	c.must("tab_find", obj{"text": "Customer"}).has("2001 matches, the best").fitsOneReply()
	r := c.must("tab_find", obj{"text": "ORD-1777"}).has("|Order|Customer|Action\n|ORD-1777|Customer 28|")
	s.saw()
	c.act(clickRef(r.ref("Refund"))).ok()
	s.saw("refund 1777")
}

func TestFindScrollsAVirtualList(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startJSON(t)
	first := c.open(s.page(virtualList)).lacks("Item 200")
	limited := c.must("tab_find", obj{"text": "Item 200", "max_scrolls": 2})
	if limited.at("found") != false || limited.at("limit_reached") != true {
		t.Errorf("want a search that reached its limit, got %s", limited.text)
	}
	r := c.must("tab_find", obj{"text": "Item 200", "container_ref": first.match(`\[(\d+) scrollable`)})
	c.act(clickRef(r.match(`Item 200 \[(\d+)`))).ok()
	s.saw("Item 200")

	c.must("tab_find", obj{"text": "Item 3 Open", "max_scrolls": 100}).has(`"found":true`)
	absent := c.must("tab_find", obj{"text": "Item 9999", "max_scrolls": 100})
	if absent.at("found") != false || absent.at("limit_reached") != false {
		t.Errorf("want a search that covered the list, got %s", absent.text)
	}
	s.saw()
}
