package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func doubleClick(target string) Obj { return Obj{"type": "double_click", "target": target} }

func atPoint(kind string, x, y int) Obj { return Obj{"type": kind, "x": x, "y": y} }

// pageCase is a page, a batch, and what must come of it.
type pageCase struct {
	name, html  string
	actions     []Obj
	saw         []string
	code        string // of the failure, if it must fail
	says, lacks string
}

func runCases(t *testing.T, s *Site, c *Client, cases []pageCase) {
	for _, each := range cases {
		Subtest(t, c, s, each.name, func(*testing.T) {
			c.Open(s.Page(each.html))
			// The pointer would stay where it is for the next page.
			defer c.Act(atPoint("hover", 300, 600))
			r := c.Act(each.actions...).Fails(each.code).Has(each.says)
			if each.lacks != "" {
				r.Lacks(each.lacks)
			}
			s.Saw(each.saw...)
		})
	}
}

const (
	radios = `<p><label><input type=radio name=pay checked> Minimum</label><p><label><input type=radio name=pay> Statement</label>
		<p><label><input type=radio name=pay onclick="return false"> Full</label><div role=switch aria-checked=true>Alerts</div>`
	// shiftsOnBlur puts a message above its button as that is pressed, and tells all that the button gets.
	shiftsOnBlur = `<input aria-label=Name onblur="hint.hidden = false"><p id=hint hidden style="height:90px">Too short</p>
		<div onclick="event.target === b || saw('around')"><button id=b>Save</button></div>
		<script>for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
			b.addEventListener(type, () => saw(type))</script>`
)

func TestWhatAPressCausesIsThePagesAnswer(t *testing.T) {
	t.Parallel()
	grid := func(onClick string) string {
		return `<style>td{padding:8px;cursor:pointer}</style><table id=grid></table><script>let rows = ['Basic', 'Planned', 'Ready'];
			const draw = () => grid.innerHTML = rows.map(row => '<tr><td>' + row + '<td>Edit').join('');
			grid.onclick = e => { ` + onClick + ` }; grid.ondblclick = e => saw('opened ' + e.target.textContent); draw()</script>`
	}
	runCases(t, NewSite(t), Start(t), []pageCase{
		{name: "labels change under the pointer", saw: []string{"sent", "menu", "unfollowed", "left"},
			html: `<style>b, :hover > i { display: none } :hover > b { display: inline }</style>
				<button onmousedown="textContent = 'Sending…'" onclick="saw('sent')">Send</button>
				<button oncontextmenu="event.preventDefault(); textContent = 'Menu open'; saw('menu')">Row</button>
				<button onmouseenter="textContent = 'Unfollow'" onclick="saw('unfollowed')">Following</button>
				<button onclick="saw('left')"><i>Joined</i><b>Leave it</b></button>`,
			actions: []Obj{Click("Send"), With(Click("Row"), "button", "right"), Click("Following"), Click("Joined")}},
		{name: "a menu acts on the release", html: `<p role=menuitem onmouseup="saw('renamed'); this.remove()">Rename</p>`,
			actions: []Obj{Click("Rename")}, saw: []string{"renamed"}, lacks: "no click"},
		{name: "labels change in a row", saw: []string{"Bob", "Ada"}, actions: []Obj{Click("Following in Bob"), Click("Send in Ada")},
			html: `<ul><li>Ada <button>Following</button> <button onmousedown="textContent = 'Sending…'" onclick="saw('Ada')">Send</button>
				<li>Bob <button onmouseenter="textContent = 'Unfollow'" onclick="saw('Bob')">Following</button> <button>Send</button></ul>`},
		{name: "a cell is drawn anew between two clicks", html: grid(`if (e.detail === 1) draw()`),
			actions: []Obj{doubleClick("Planned")}, saw: []string{"opened Planned"}},
		{name: "the next row comes under the second click", html: grid(`saw(rows.splice(e.target.parentNode.rowIndex, 1)); draw()`),
			actions: []Obj{doubleClick("Edit in Planned")}, saw: []string{"Planned"}, code: "STALE_REFERENCE"},
		{name: "the first click opens an editor", html: `<p onclick="if (!children.length) innerHTML = '<input style=width:100%>'"
			ondblclick="saw('double')">Title</p>`, actions: []Obj{doubleClick("Title")}, saw: []string{"double"}},
		{name: "the layout shifts before the release", html: shiftsOnBlur, actions: []Obj{Fill("Name", "a"), Click("Save")},
			saw: []string{"pointerdown", "mousedown", "pointerup", "mouseup", "click"}},
		{name: "a menu that opens on the press keeps the click from its row",
			html: `<div onclick="saw('row')">Order 7 <button aria-expanded=false
				onpointerdown="ariaExpanded = true; document.body.style.pointerEvents = 'none'; saw('menu')">More</button></div>`,
			actions: []Obj{Click("More")}, saw: []string{"menu"}, lacks: "no click"},
		{name: "a button is disabled by its press", html: `<button onmousedown="disabled = true" onclick="saw('paid')">Pay</button>`,
			actions: []Obj{Click("Pay")}, code: "ACTION_FAILED", says: "no click"},
		{name: "a field is disabled by the focus", html: `<label>Town <input onfocus="disabled = true"></label>`,
			actions: []Obj{Briefly(Fill("Town", "Braga"))}, code: "ACTION_FAILED", says: "became disabled"},
		{name: "a radio button stays unchecked", html: radios, actions: []Obj{Click("Full")}, says: "is still unchecked"},
		{name: "a switch stays on", html: radios, actions: []Obj{Click("Alerts")}, says: "is still checked"},
		{name: "a radio button takes its click", html: radios, actions: []Obj{Click("Statement"), Click("Statement")}, lacks: "still"},
		{name: "a long press", saw: []string{"true", "true"},
			html:    `<button onpointerdown="since = event.timeStamp" onclick="saw(event.timeStamp - since >= 500)">Clear</button>`,
			actions: []Obj{With(Click("Clear"), "hold_ms", 600), With(atPoint("click_xy", 20, 15), "hold_ms", 600)}},
	})
}

func TestThePointerReachesWhatAHandWould(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	letters := func(hidden, shown string) string {
		return `<style>.acts { ` + hidden + ` } li:hover .acts { ` + shown + ` }</style>
			<ul><li>Letter from Ann<div class=acts><button onclick="saw('Ann')">Archive</button></div>
			<li>Letter from Bob<div class=acts><button id=bob onclick="saw('Bob')">Archive</button></div></ul>`
	}
	archive, bob := []Obj{Click("Archive in Letter from Bob")}, []string{"Bob"}
	const shape = `<svg width=300 height=100><g style="cursor:move"><rect id=r x=10 y=10 width=120 height=30 fill=tan />
		<text x=20 y=30 style="pointer-events:none">Step A</text></g></svg>
		<script>r.addEventListener('mousedown', () => {}); r.addEventListener('dblclick', () => saw('opened'))</script>`
	cases := []pageCase{
		{name: "parked until hover", html: letters("position:relative;left:-9999em", "position:static"),
			actions: []Obj{Click("Archive in Bob")}, saw: bob},
		{name: "invisible until hover", html: letters("visibility:hidden", "visibility:visible"), actions: archive, saw: bob},
		{name: "not displayed until hover", html: letters("display:none", "display:block"),
			actions: []Obj{{"type": "click", "selector": "#bob"}}, saw: bob},
		{name: "a group's own shape", html: shape, saw: []string{"opened", "opened"},
			actions: []Obj{doubleClick("Step A"), {"type": "double_click", "selector": "g"}}},
		{name: "words in a button", saw: []string{"sent", "saved"},
			html: `<button onclick="saw('sent'); setTimeout(() => save.disabled = false, 1200)">
				<span style="pointer-events:none">Send</span></button>
				<button id=save disabled onclick="saw('saved')"><span>Save</span></button>`,
			actions: []Obj{{"type": "click", "selector": "text/Send"}, {"type": "click", "selector": "text/Save"}}},
		{name: "words in a button that takes no pointer", code: "DISABLED",
			html:    `<div onclick="saw('card')">Card <button style="pointer-events:none"><span>Send</span></button></div>`,
			actions: []Obj{Briefly(Obj{"type": "click", "selector": "text/Send"})}},
		{name: "a point", html: `<div style="height:200px" onmousemove="saw([event.x, event.y])"></div>`,
			actions: []Obj{atPoint("hover", 40, 60)}, saw: []string{"40,60"}},
		{name: "an option of a list box", html: `<select multiple aria-label=Tags onchange="saw(value)"><option>a<option id=o>b</select>`,
			actions: []Obj{{"type": "click", "selector": "#o"}}, saw: []string{"b"}},
	}
	const button = `<button style="margin:90px 0 0 230px;padding:0;font-size:8px" onclick="saw('hit')">Go</button>`
	for name, styles := range map[string][2]string{
		"rotated": {"", "transform:rotate(20deg)"}, "upside down": {"rotate:180deg", ""}, "mirrored": {"", "scale:-1 1;padding:9px"},
		"skewed and zoomed": {"transform:skewX(25deg);zoom:1.3", "rotate:-40deg;border:12px solid"},
		"in perspective":    {"perspective:400px", "transform:rotateY(45deg) rotateX(20deg)"},
	} {
		for site, url := range map[string]string{"a frame ": s.Page(button), "a cross-site frame ": s.CrossSitePage(button)} {
			cases = append(cases, pageCase{name: site + name, actions: []Obj{Click("Go")}, saw: []string{"hit"},
				html: `<div style="margin:120px;width:400px;` + styles[0] + `"><iframe style="` + styles[1] + `" src="` + url + `"></iframe></div>`})
		}
	}
	c := Start(t)
	runCases(t, s, c, cases)

	c.Act(ClickRef(c.Open(s.Page(letters("display:none", "display:block"))).Ref("Archive"))).OK()
	s.Saw("Ann")
}

func TestAPhoneIsTouched(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const fits = `<meta name=viewport content="width=device-width">`
	c.Must("tab_open", Obj{"session_id": "main", "url": s.Page(fits), "device": "iPhone 15"})
	const button = `<button ontouchstart="saw('touch')" onclick="saw(event.pointerType)" ondblclick="saw('double')">Buy</button>`
	runCases(t, s, c, []pageCase{
		{name: "taps", html: fits + button, actions: []Obj{Click("Buy"), atPoint("click_xy", 20, 18)},
			saw: []string{"touch", "touch", "touch", "touch"}},
		{name: "a page that is zoomed out", html: `<p style="height:900px"></p><p style="margin-left:800px">` + button,
			actions: []Obj{Click("Buy")}, saw: []string{"touch", "touch"}},
		{name: "the page handles the touch", html: fits + `<button ontouchend="event.preventDefault(); saw('end')">Buy</button>`,
			actions: []Obj{Click("Buy")}, saw: []string{"end"}, lacks: "no click"},
		{name: "what the touch uncovers gets no click", says: "no click event followed", actions: []Obj{Click("Close")},
			html: fits + `<button onclick="saw('delete')">Delete</button>
				<button style="position:absolute;left:8px" ontouchend="hidden = true">Close</button>`},
		{name: "the row is reused", code: "STALE_REFERENCE", actions: []Obj{Click("Delete in Ada")},
			html: fits + `<ul><li><span id=who>Ada</span> <button ontouchend="who.textContent = 'Cy'" onclick="saw('deleted')">Delete</button>
				<li><span>Bob</span> <button>Delete</button></ul>`},
		{name: "the layout shifts", actions: []Obj{Click("Buy")}, saw: []string{"start", "bought"},
			html: fits + `<p id=hint hidden style="height:90px"></p>
				<button ontouchstart="saw('start'); hint.hidden = false" onclick="saw('bought')">Buy</button>`},
		{name: "a swipe", actions: []Obj{{"type": "drag", "path": "300,100 40,100"}}, saw: []string{"40"},
			html: fits + `<div style="height:200px;touch-action:none" ontouchend="saw(event.changedTouches[0].clientX)"></div>`},
		{name: "an HTML drag", actions: []Obj{dragOnto("Card", "Bin")}, saw: []string{"drop"}, html: fits + cardAndBin},
		{name: "the page scrolls", actions: []Obj{{"type": "scroll", "direction": "down", "pixels": 200}}, saw: []string{"200"},
			html: fits + `<p style="height:3000px"><script>onscrollend = () => saw(scrollY)</script>`},
	})
}
