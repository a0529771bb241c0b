package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func dragOnto(target, to string) Obj { return Obj{"type": "drag", "target": target, "to": to} }

const cardAndBin = `<p draggable=true>Card</p><p style="margin-top:90px" ondragover="return false" ondrop="saw('drop')">Bin</p><p>Wall</p>`

func TestADragRestsAndSaysWhatMoved(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	const rows = `<style>#l div { width: 90px; height: 40px; border: 1px solid; cursor: grab; user-select: none }</style>
		<div id=l><div>North</div><div>East</div><div>South</div></div>`
	const needsHold = rows + `<script>let held, since, isOn;
		l.onpointerdown = e => { held = e.target; since = e.timeStamp; isOn = undefined };
		onpointermove = e => { if (held) isOn ??= e.timeStamp - since >= 900 };
		onpointerup = e => { if (isOn) document.elementFromPoint(e.x, e.y).after(held); held = isOn = null }</script>`
	runCases(t, s, Start(t), []pageCase{
		{name: "the page finds the row late", actions: []Obj{dragOnto("North", "South")}, saw: []string{"South"},
			html: rows + `<script>let over; l.onpointerdown = e => over = e.target; onpointerup = () => saw(over.textContent);
				onpointermove = e => e.buttons && setTimeout(() => over = document.elementFromPoint(e.x, e.y), 120)</script>`},
		{name: "rows swap past the middle", actions: []Obj{dragOnto("South", "East")}, says: `moved "South" after "North"`,
			html: rows + `<script>let held; l.onmousedown = e => held = e.target; onmouseup = () => held = null;
				onmousemove = e => { const above = held?.previousElementSibling, box = above?.getBoundingClientRect();
					if (above && e.y < box.top + box.height / 2 - 1) above.before(held) }</script>`},
		{name: "it needs a long press", html: needsHold, actions: []Obj{With(dragOnto("North", "South"), "hold_ms", 1000)},
			says: `moved "North" after "South"`},
		{name: "the next row takes its element", actions: []Obj{dragOnto("East", "North")}, says: `"East" was dropped, and is no longer shown`,
			html: rows + `<script>onpointerup = () => { l.children[1].textContent = 'South'; l.lastChild.remove() }</script>`},
		{name: "the drop makes something", actions: []Obj{dragOnto("North", "South")}, says: `"North" stayed, and the page added "A copy"`,
			html: rows + `<script>onpointerup = () => l.insertAdjacentHTML('afterend', '<p>A copy')</script>`},
		{name: "the drop changes other words", actions: []Obj{dragOnto("North", "South")}, says: `the page has changed around it`,
			html: rows + `<script>onpointerup = () => l.lastElementChild.append(' (1 inside)')</script>`},
		{name: "a link fills each row", actions: []Obj{dragOnto("draggable", "Checking")}, says: `moved "Wallet" before "Checking"`,
			html: `<style>a { display: block }</style><div id=c ondragover="event.preventDefault()" ondrop="c.before(w)"><a
				href=/c>Checking</a></div><div id=w draggable=true><a href=/w>Wallet</a></div>`},
		{name: "a dialog goes by its title", actions: []Obj{{"type": "drag", "target": "About", "x": 500, "y": 300}}, says: `moved "About`,
			html: `<div id=box role=dialog aria-labelledby=title style="position:absolute;width:300px"><div style="cursor:move"
				onmousedown="document.onmousemove = e => box.style.top = e.y + 'px'; return false"><span id=title>About</span><button
				style="float:right">Close</button></div><p>Version 1</div><script>onmouseup = () => document.onmousemove = null</script>`},
		{name: "the list is only drawn again", actions: []Obj{dragOnto("North", "South")}, says: `"North" is where it was`,
			html: rows + `<script>onpointerup = () => l.innerHTML += ''</script>`},
		{name: "the rows are numbered anew", actions: []Obj{dragOnto("Step 2", "Step 1")}, says: `moved "Step 2" before`,
			html: rows + `<script>const number = () => [...l.children].forEach((row, i) => row.textContent = 'Step ' + (i + 1));
				number(); onpointerup = () => { l.prepend(l.children[1]); number() }</script>`},
		{name: "to the titles of a board", saw: []string{"Review", "Doing", "title"}, says: "in the column under that title",
			actions: []Obj{dragOnto("North", "Review"), dragOnto("East", "Doing"), dragOnto("Doing", "Review")},
			html: `<style>td { width: 200px; vertical-align: top } .list { height: 300px } .card { height: 60px } table { user-select: none }</style>
				<table><tr><th>To do<th>Doing<th>Done<th>Review<tr><td><div class=list><p class=card>North<p class=card>East</div>
				<td><div class=list id=Doing><p class=card>South</div><td><div class=list id=Done></div><td><div class=list id=Review></div></table>
				<script>onmouseup = e => saw(e.target.closest('.list')?.id ?? 'title')</script>`},
		{name: "the rows stay, and their values move", says: "the fields in its place hold other values",
			actions: []Obj{{"type": "drag", "selector": "#grip", "x": 20, "y": 100}},
			html: `<p><span id=grip style="cursor:grab">::</span><input id=a value=a><p><input id=b value=b>
				<script>onpointerup = () => [a.value, b.value] = [b.value, a.value]</script>`},
		{name: "to a title that takes the drop", actions: []Obj{dragOnto("Report", "Projects")}, saw: []string{"Projects"},
			html: `<div style="display:flex;gap:40px" ondragover="return false" ondrop="saw(event.target.textContent)">
				<div><p class=item draggable=true>Report</div><div><h3>Projects</h3><p class=item>Old</div></div>`},
		{name: "the pressed row takes the destination's role", actions: []Obj{dragOnto("South", "North")}, saw: []string{"North"},
			html: rows + `<script>l.firstChild.role = 'button'; onpointerup = e => saw(e.target.textContent);
				onpointerdown = e => { l.firstChild.role = null; e.target.role = 'button' }</script>`},
		{name: "no drag begins", html: rows, actions: []Obj{dragOnto("North", "South")}, says: "no drag began"},
		{name: "the page scrolls as the pointer nears its edge", actions: []Obj{dragOnto("North", "Last")}, saw: []string{"Last"},
			html: rows + `<p style="height:500px"></p><p>Last</p><p style="height:3000px">Beyond</p><script>let y = 0;
				onpointermove = e => y = e.buttons && e.y; setInterval(() => y > 0.8 * innerHeight && scrollBy(0, 9), 5);
				onpointerup = e => saw(document.elementFromPoint(e.x, e.y).textContent)</script>`},
		{name: "a stroke", actions: []Obj{{"type": "drag", "path": "10,100 150,20 280,100"}}, saw: []string{"10,100 150,20 280,100"},
			lacks: "no drag", html: `<canvas id=c width=300 height=200></canvas><script>let start, peak;
				c.onmousedown = e => start = peak = [e.x, e.y]; c.onmousemove = e => { if (e.buttons && e.y < peak[1]) peak = [e.x, e.y] };
				c.onmouseup = e => saw([start, peak, [e.x, e.y]].join(' '))</script>`},
		{name: "a path from an element", actions: []Obj{{"type": "drag", "target": "North", "path": "400,300 254,129"}}, says: "by 200,100 px",
			html: rows + `<script>let from; l.onpointerdown = e => from = e; onpointerup = () => from = null;
				onpointermove = e => { if (from) from.target.style.translate = (e.x - from.x) + 'px ' + (e.y - from.y) + 'px' }</script>`},
		{name: "an HTML drag is taken", html: cardAndBin, actions: []Obj{dragOnto("Card", "Bin"), {"type": "drag", "path": "20,24 20,132"}},
			saw: []string{"drop", "drop"}, lacks: "nothing took"},
		{name: "an HTML drag is refused", html: cardAndBin, actions: []Obj{dragOnto("Card", "Wall")}, says: "nothing took the drop"},
		{name: "into a frame", actions: []Obj{dragOnto("Note", "Bin")}, saw: []string{"drop"},
			html: `<p draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'x')">Note</p>
				<iframe height=300 src="` + s.Page(cardAndBin) + `"></iframe>`},
	})
}

func TestAnHTMLDragThatIsCancelledEnds(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<style>#zone { position: relative; padding: 20px }
		.on #zone::before { content: ""; position: absolute; inset: 0; background: #09c3 }
		#hint { display: none; position: absolute; left: 0; right: 0; height: 200px; margin: -40px 0; background: tan }
		.on #hint { display: block }
		</style><body ondragover="return false">
		<p draggable=true ondragstart="document.body.className = 'on'" ondragend="document.body.className = ''; saw('end')">Card</p>
		<div id=zone ondrop="saw('drop')"><p>Tray</div><button onclick="saw('click')">Other</button>
		<div style="margin-top:100px"><div id=hint>Drop to upload</div><p>Bin</div>`)
	c.Act(dragOnto("Card", "Bin")).Fails("OBSCURED")
	c.Act(Click("Other"), dragOnto("Card", "Tray")).OK()
	s.Saw("end", "click", "drop", "end")
}
