package actions_test

import (
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// widgetCase is one action on a page whose script has state(), which is what the page would save.
type widgetCase struct {
	name, html string
	action     Obj
	state      string
	// code is that of the failure, if it must fail; says is a part of the reply.
	code, says string
}

func runWidgetCases(t *testing.T, cases []widgetCase) {
	t.Helper()
	s, c := NewSite(t), Start(t)
	for _, test := range cases {
		Subtest(t, c, s, test.name, func(*testing.T) {
			c.Open(s.Page(`<button onclick="saw(state())">Report</button><hr>` + test.html))
			r := c.Act(test.action).Has(test.says)
			if test.code == "" {
				r.OK()
			} else {
				r.Fails(test.code)
			}
			c.Act(Click("Report")).OK()
			s.Saw(test.state)
		})
	}
}

// ariaSlider stands at 20 of 100, on a track of 400 pixels. It keeps its value when a key or the pointer is let go.
func ariaSlider(script string) string {
	return `<div id=track style="position:relative;width:400px;height:18px;margin:20px"><span id=s role=slider tabindex=0 aria-label=Zoom
		style="position:absolute;width:18px;height:18px;margin-left:-9px;background:#36c"></span></div><script>
		let now = 20, kept = 20, max = 100, step = 1, keys = {ArrowRight: 1, ArrowLeft: -1}, drags = false, text = () => null;
		const state = () => kept;
		function set(value) {
			now = Math.max(0, Math.min(max, Math.round(value / step) * step));
			Object.assign(s, {ariaValueMin: 0, ariaValueMax: max, ariaValueNow: now, ariaValueText: text()});
			s.style.left = 100 * now / max + '%';
		}
		s.onkeydown = e => set(now + step * (keys[e.key] ?? 0));
		onpointermove = e => drags && e.buttons && set(max * (e.clientX - track.getBoundingClientRect().left) / 400);
		onkeyup = onpointerup = () => kept = now;
		` + script + `; set(now)</script>`
}

func TestFillReadsOneSectionByItsNumber(t *testing.T) {
	t.Parallel()
	const month = `<span id=m role=spinbutton contenteditable aria-label=Month aria-valuenow=1 aria-valuetext="01 – January">01</span>
		<script>const state = () => m.ariaValueNow; m.onbeforeinput = e => {
			e.preventDefault();
			if (Number(e.data) === 3) Object.assign(m, {textContent: '03', ariaValueNow: 3, ariaValueText: '03 – March'});
		}</script>`
	runWidgetCases(t, []widgetCase{
		{name: "with its zero", html: month, action: Fill("Month", "03"), state: "3"},
		{name: "without", html: month, action: Fill("Month", "3"), state: "3"},
		{name: "not taken", html: month, action: Fill("Month", "7"), state: "1", code: "ACTION_FAILED", says: `it holds "01"`},
		{name: "out of range", html: month, action: Fill("Month", "13"), state: "1", code: "ACTION_FAILED", says: "in its range"},
	})
}

func TestFillMovesSliders(t *testing.T) {
	t.Parallel()
	native := func(attributes string) string {
		return `<label>Zoom <input id=r type=range ` + attributes + `></label><script>let kept = 50, changes = [];
			r.onchange = e => changes.push(e.isTrusted); r.onpointerup = r.onkeyup = () => kept = r.value;
			const state = () => kept + ' ' + changes</script>`
	}
	const sizes = `max = 3; now = kept = 1; text = () => `
	runWidgetCases(t, []widgetCase{
		{name: "native, kept when the gesture ends", html: native(``), action: Fill("Zoom", "80"), state: "80 true"},
		{name: "native, after editable text", action: Fill("Zoom", "80"), state: "80 true",
			html: `<p contenteditable id=p>Note</p><script>p.focus()</script>` + native(``)},
		{name: "native, right to left", html: native(`dir=rtl`), action: Fill("Zoom", "3"), state: "3 true"},
		{name: "native, upright", html: native(`style="writing-mode:vertical-lr"`), action: Fill("Zoom", "100"), state: "100 true"},
		{name: "native, in fractions", html: native(`max=1 step=0.01`), action: Fill("Zoom", "0.07"), state: "0.07 true"},
		{name: "native, out of range", html: native(``), action: Fill("Zoom", "101"), state: "50 ", code: "ACTION_FAILED", says: "0 to 100"},
		{name: "keys alone", html: ariaSlider(``), action: Fill("Zoom", "60"), state: "60"},
		{name: "inverted keys", html: ariaSlider(`keys = {ArrowRight: -1, ArrowLeft: 1}`), action: Fill("Zoom", "15"), state: "15"},
		{name: "pointer alone", html: ariaSlider(`keys = {}; drags = true`), action: Fill("Zoom", "73"), state: "73"},
		{name: "finer than a pixel", html: ariaSlider(`max = 20000; drags = true`), action: Fill("Zoom", "12345"), state: "12345"},
		{name: "named by its track", html: ariaSlider(`s.ariaLabel = null; track.ariaLabel = 'Zoom'`), action: Fill("Zoom", "22"), state: "22"},
		{name: "words", html: ariaSlider(sizes + `['S', 'M', 'L', 'XL'][now]`), action: Fill("Zoom", "XL"), state: "3"},
		{name: "a shown number before an index", html: ariaSlider(sizes + `now + 1`), action: Fill("Zoom", "3"), state: "2"},
		{name: "between two steps", html: ariaSlider(`step = 10`), action: Fill("Zoom", "55"), state: "20", code: "ACTION_FAILED",
			says: `now shows "20"`},
		{name: "a field of the same name comes first", action: Fill("Zoom", "7"), state: "20",
			html: `<input aria-label=Zoom>` + ariaSlider(``), says: `Zoom="7"`},
	})
}

// sectionedDate has sections that take digits only, and hand the focus on when they are full.
func sectionedDate(order ...string) string {
	var spans []string
	for _, name := range order {
		spans = append(spans, `<span role=spinbutton aria-label=`+name+` contenteditable>__</span>`)
	}
	return `<span id=l>Start date</span><div id=g role=group aria-labelledby=l>` + strings.Join(spans, "/") + `</div><script>
		let typed = '';
		const state = () => g.textContent;
		g.addEventListener('focusin', () => typed = '');
		g.onbeforeinput = e => {
			e.preventDefault();
			const section = document.activeElement, size = section.ariaLabel == 'Year' ? 4 : 2;
			if (!/^\d$/.test(e.data)) return;
			section.textContent = (typed += e.data).padStart(size, '0');
			if (typed.length == size) section.nextElementSibling?.focus();
		}</script>`
}

func TestFillSharesAValueOutAmongSections(t *testing.T) {
	t.Parallel()
	american, british := sectionedDate("Month", "Day", "Year"), sectionedDate("Day", "Month", "Year")
	code := func(script string) string {
		return `<div id=boxes></div><script>
			for (let i = 1; i <= 6; i++) boxes.insertAdjacentHTML('beforeend', '<input maxlength=1 size=1 aria-label="Digit ' + i + '">');
			const all = [...boxes.children], text = () => all.map(box => box.value).join(''), sent = [], state = () => sent;
			let moves = true;
			boxes.oninput = e => {
				if (moves && e.target.value) e.target.nextElementSibling?.focus();
				if (text().length == 6) sent.push(text());
			};` + script + `</script>`
	}
	const birthday = `<fieldset><legend>Born</legend><input aria-label=Day size=2 value=9><input aria-label=Month size=2>
		<input aria-label=Year size=4></fieldset><script>const state = () => [...document.querySelectorAll('input')].map(i => i.value)</script>`
	runWidgetCases(t, []widgetCase{
		{name: "as shown", html: american, action: Fill("Start date", "04/20/2027"), state: "04/20/2027"},
		{name: "digits alone", html: american, action: Fill("Start date", "04202027"), state: "04/20/2027"},
		{name: "ISO", html: american, action: Fill("Start date", "2027-04-05"), state: "04/05/2027"},
		{name: "ISO, day first", html: british, action: Fill("Start date", "2027-04-05"), state: "05/04/2027"},
		{name: "no such month", html: british, action: Fill("Start date", "04/20/2027"), state: "__/__/__", code: "ACTION_FAILED",
			says: `"Day", "Month", "Year"`},
		{name: "a date that is not taken", html: american + `<script>g.onbeforeinput = e => e.preventDefault()</script>`,
			action: Fill("Start date", "04/20/2027"), state: "__/__/__", code: "ACTION_FAILED", says: "did not take"},
		{name: "inputs in a fieldset", html: birthday, action: Fill("Born", "1990-12-31"), state: "31,12,1990"},
		{name: "a code", html: code(``), action: Fill("Digit 1", "482913"), state: "482913"},
		{name: "boxes that keep the focus", html: code(`moves = false`), action: Fill("Digit 1", "482 913"), state: "482913"},
		{name: "an old code is never mixed in", html: code(`for (const box of all) box.value = 1`), action: Fill("Digit 1", "482913"),
			state: "482913"},
		{name: "too few digits", html: code(``), action: Fill("Digit 1", "4829"), code: "ACTION_FAILED", says: "at most 1"},
	})
}

func TestAFieldIsClickedBeforeItIsWrittenIn(t *testing.T) {
	t.Parallel()
	const city = `<input id=i aria-label=City onclick="window.armed = true" onkeyup="if (window.armed) out.textContent = 'Lisbon'">
		<p id=out></p><script>const state = () => i.value</script>`
	runWidgetCases(t, []widgetCase{
		{name: "fill", html: city, action: Fill("City", "Lis"), state: "Lis", says: "Lisbon"},
		{name: "type", html: city, action: TypeInto("City", "Lis"), state: "Lis", says: "Lisbon"},
		{name: "type goes on at the end", html: city + `<script>i.value = 'm'.repeat(40)</script>`, action: TypeInto("City", "!"),
			state: strings.Repeat("m", 40) + "!"},
		{name: "the click replaces the field", action: Fill("City", "Lis"), state: "Lis",
			html: `<p><input aria-label=City onclick="outerHTML = '<input id=i aria-label=City>'"></p><script>const state = () => i.value</script>`},
		{name: "no button around it is pressed", action: Fill("City", "Lis"), state: "Lis",
			html: `<div role=button onclick="saw('pressed')"><input id=i aria-label=City></div><script>const state = () => i.value</script>`},
	})
}

func TestFillWritesACodeThatIsDrawnInBoxes(t *testing.T) {
	t.Parallel()
	code := func(field, row string) string {
		return `<style>i { position:relative; width:30px; height:36px; border:1px solid; background:white }</style>
			<div style="display:flex;position:relative;width:fit-content;` + row + `">
			<input id=f aria-label=Code style="position:absolute;opacity:0;padding:0;border:0;` + field + `">` +
			strings.Repeat(`<i onclick="f.focus()"></i>`, 4) + `</div><script>const state = () => 'code ' + f.value;
			f.oninput = () => document.querySelectorAll('i').forEach((box, n) => box.textContent = f.value[n] ?? '')</script>`
	}
	const speck = `left:50%;bottom:0;width:1px;height:1px;pointer-events:none`
	runWidgetCases(t, []widgetCase{
		{name: "a speck of a field", html: code(speck, ""), action: Fill("Code", "4829"), state: "code 4829"},
		{name: "typed", html: code(speck, ""), action: TypeInto("Code", "4829"), state: "code 4829"},
		{name: "a field under the boxes", html: code("inset:0", ""), action: Fill("Code", "4829"), state: "code 4829"},
		{name: "boxes that take no pointer either", html: code(speck, "pointer-events:none"), action: Briefly(Fill("Code", "4829")),
			code: "DISABLED", state: "code "},
	})
}
