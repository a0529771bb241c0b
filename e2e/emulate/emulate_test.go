package emulate_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// describes gives a page or worker describe(), which says what it believes.
const describes = `function describe() {
  const {locale, timeZone} = Intl.DateTimeFormat().resolvedOptions();
  const media = ['(prefers-color-scheme: dark)', '(prefers-reduced-motion)', 'print'].map(q => self.matchMedia?.(q).matches ?? '-');
  const years = [new Date().getFullYear(), new Date(Date.now()).getFullYear(), Date().split(' ')[3], Temporal.Now.plainDateISO().year,
    new Intl.DateTimeFormat('en', {year: 'numeric'}).format()];
  return [locale, navigator.language, timeZone, ...media, new Set(years.map(String)).size > 1 ? years : years[0] == 2041].join(' ');
}`

// reporter is a document whose button tells the server what it believes.
func reporter(name string) string {
	return `<script>` + describes + `</script><button onclick="saw(describe())">` + name + `</button>`
}

func TestEmulationHoldsInEveryTabFrameAndWorkerOfOneSession(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "env:TZ=UTC", "env:LANG=en_US.UTF-8", "env:LANGUAGE=en_US")
	s.Answers("/worker.js", 200, describes+`onmessage = () => postMessage(describe())`, "Content-Type", "text/javascript")
	popup := s.Page(reporter("Popup"))
	page := s.Page(reporter("Top") + `<iframe src="` + s.CrossSitePage(reporter("Frame")) + `"></iframe>
		<script>const worker = new Worker('/worker.js'); worker.onmessage = e => { saw(e.data); document.body.append('Answered') }</script>
		<button onclick="worker.postMessage(1)">Worker</button><button onclick="window.open('` + popup + `')">Open</button>`)
	call := func(tool string, args Obj) Reply { return c.Must(tool, With(args, "session_id", "main")) }
	click := func(name string) { call("tab_act", Obj{"actions": []Obj{Click(name)}}) }
	want := func(belief string) {
		t.Helper()
		click("Top")
		click("Frame")
		s.Saw(belief, belief)
	}
	c.Open(page)
	click("Top")
	usual := s.Take()[0]
	const emulated = "de-DE de-DE Asia/Tokyo true true true true"

	call("tab_emulate", Obj{"locale": "de-DE", "timezone": "Europe/Paris", "color_scheme": "dark", "time": "2039-06-01"})
	call("tab_emulate", Obj{"timezone": "Asia/Tokyo", "reduced_motion": true, "media": "print", "time": "2041-06-01T12:00:00Z"}).
		Has("emulating: dark, reduced motion, media print, locale de-DE, timezone Asia/Tokyo, time 2041-06-01T21:0")
	want(emulated)
	call("tab_navigate", Obj{"action": "reload"})
	want(emulated)
	call("tab_act", Obj{"actions": []Obj{Click("Worker"), WaitForText("Answered")}})
	s.Saw("de-DE de-DE Asia/Tokyo - - - true")

	c.Must("tab_open", Obj{"session_id": "other", "url": page})
	c.Must("tab_act", Obj{"session_id": "other", "actions": []Obj{Click("Top"), Click("Frame")}})
	s.Saw(usual, usual)

	call("tab_emulate", Obj{"reset": true}).Has("as it was opened")
	want(usual)
	call("tab_navigate", Obj{"action": "reload"})
	want(usual)

	// The popup shares the process of its opener, which owns the zone there until it closes.
	call("tab_emulate", Obj{
		"locale": "de_DE", "timezone": "Asia/Tokyo", "color_scheme": "dark", "reduced_motion": "reduce", "media": "print", "time": "2041-06-01",
	})
	click("Open")
	call("tab_tabs", Obj{"action": "switch", "tab_id": "t2"})
	click("Popup")
	call("tab_tabs", Obj{"action": "close", "tab_id": "t1"})
	click("Popup")
	s.Saw(emulated, emulated)
}

func TestEmulation(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	emulate := func(args Obj) Reply { return c.Must("tab_emulate", args) }
	phone := Obj{"viewport": Obj{"width": 375, "height": 667}}

	InTurn(t, c, s, "a resize shows what changed and what overflows", func(*testing.T) {
		c.Open(s.Page(`<style>body {margin: 0} @media (min-width: 600px) {#menu {display: none}}</style><button id=menu>Menu</button>
			<div style="overflow: auto"><p style="width: 900px">Scrolls</p></div><p style="position: fixed; width: 2000px">Fixed</p>
			<main><table class=prices style="width: 500px"><tr><td>Cell</table></main><p id=out></p>
			<script>onresize = () => setTimeout(() => out.textContent = 'Width ' + innerWidth, 100)</script>`)).Lacks("Menu")
		emulate(phone).Has("375x667", "overflows by 125 px, at selector table.prices", "Menu", "Width 375")
		emulate(Obj{"viewport": Obj{"width": 800, "height": 600}}).Has("fits the width", "Width 800")
		c.Must("tab_open", Obj{"session_id": "main", "viewport": Obj{"width": 800, "height": 600}})
		c.Open(s.Page(`<body dir=rtl style="margin: 0"><p>Short</p><pre id=code>` + strings.Repeat("x", 100) + `</pre>`))
		emulate(phone).Has("at selector #code")
	})

	InTurn(t, c, s, "a device comes and goes", func(*testing.T) {
		const report = `<button onclick="saw([innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, /iPhone/.test(navigator.userAgent),
			matchMedia('(hover: hover)').matches])">Report</button>`
		page := s.Page(`<meta name=viewport content="width=device-width">` + report)
		c.Must("tab_open", Obj{"url": page, "viewport": Obj{"width": 900, "height": 700}})
		for _, change := range []Obj{{"device": "iPhone 15"}, {"viewport": Obj{"width": 320, "height": 600}}, {"reset": true}} {
			emulate(change).Lacks("meta tag")
			c.Act(Click("Report")).OK()
		}
		s.Saw("393,3,true,true,false", "320,3,true,true,false", "900,1,false,false,true")
		c.Must("tab_navigate", Obj{"url": s.Page(report + `<p style="height: 3000px">`)})
		emulate(Obj{"device": "iPhone 15"}).Has("980 px wide", "meta tag")
		c.Must("tab_capture", Obj{"full_page": true})
		c.Act(Click("Report")).OK()
		s.Saw("980,3,true,true,false")
	})

	InTurn(t, c, s, "offline", func(*testing.T) {
		const sender = `<button onclick="fetch('/saw', {method: 'POST', body: 'sent'}).catch(() => {})">NAME</button>`
		frame := s.CrossSitePage(strings.Replace(sender, "NAME", "Frame", 1))
		c.Open(s.Page(strings.Replace(sender, "NAME", "Top", 1) + `<iframe src="` + frame + `"></iframe>
			<script>onoffline = () => document.body.append('You are offline')</script>`))
		emulate(Obj{"network": "offline"}).Has("You are offline")
		c.Act(Click("Top"), Click("Frame")).OK().Has("ERR_INTERNET_DISCONNECTED")
		s.Saw()
		c.Call("tab_navigate", Obj{"action": "reload"}).Fails("NAVIGATION_FAILED")
		emulate(Obj{"network": "online"})
		c.Must("tab_navigate", Obj{"action": "reload"})
		c.Act(Click("Top"), Click("Frame")).OK()
		s.Saw("sent", "sent")
	})

	InTurn(t, c, s, "a slow network takes at least its latency", func(*testing.T) {
		c.Open(s.Page(`<button onclick="const t = performance.now();
			fetch('/absent').then(() => document.body.append('Slow ' + (performance.now() - t > 500)))">Load</button>`))
		emulate(Obj{"network": "slow", "cpu_slowdown": 2}).Has("network slow, CPU 2 times slower")
		emulate(Obj{"cpu_slowdown": 1}).Lacks("CPU")
		c.Act(Click("Load"), WaitForText("Slow true")).OK()
	})

	InTurn(t, c, s, "position and permissions", func(*testing.T) {
		page := s.Page(`<p id=out></p><button onclick="out.textContent = ''; navigator.geolocation.getCurrentPosition(
			p => out.textContent = 'At ' + p.coords.latitude + ' ' + p.coords.longitude, e => out.textContent = 'Error ' + e.code)">Locate</button>
			<button onclick="navigator.permissions.query({name: 'geolocation'}).then(p => out.textContent = 'State ' + p.state)">Ask</button>`)
		c.Open(page)
		emulate(Obj{"permissions": []string{"geolocation", "clipboard-read"}})
		c.Act(Click("Locate"), WaitForText("Error 2")).OK()
		emulate(Obj{"permissions": []string{}}).Has("permissions none")
		c.Act(Click("Locate"), WaitForText("Error 1")).OK()
		emulate(Obj{"geolocation": Obj{"latitude": 0, "longitude": -3.5}})
		c.Must("tab_tabs", Obj{"action": "new", "url": page})
		c.Act(Click("Locate"), WaitForText("At 0 -3.5")).OK()
		c.Must("tab_open", Obj{"session_id": "other", "url": page})
		c.Must("tab_act", Obj{"session_id": "other", "actions": []Obj{Click("Ask"), WaitForText("State")}}).Lacks("granted")
		c.Must("tab_close", Obj{"session_id": "other"})
		c.Act(Click("Ask"), WaitForText("State granted")).OK()
		emulate(Obj{"reset": true})
		c.Act(Click("Ask"), WaitForText("State")).OK().Lacks("State granted")
	})

	InTurn(t, c, s, "the clock runs on, and dates stay dates", func(*testing.T) {
		c.Open(s.Page(`<button onclick="class Day extends Date {}; const from = Date.now(); while (Date.now() == from);
			saw([new Day().getFullYear(), new Day() instanceof Date, new Date().constructor == Date, new Date(0).getTime(), Date.name,
			new Date().toISOString().slice(0, 13)])">Report</button>`))
		emulate(Obj{"timezone": "Asia/Tokyo", "time": "1999-06-01 09:00"})
		c.Act(Click("Report")).OK()
		s.Saw("1999,true,true,0,Date,1999-06-01T00")
	})

	InTurn(t, c, s, "bad input changes nothing", func(t *testing.T) {
		c.Open(s.Page(`<button onclick="saw(matchMedia('(prefers-color-scheme: dark)').matches)">Report</button>`))
		for field, values := range map[string][]any{
			"timezone": {"Mars/Olympus", "Local", "posix/Europe/Berlin", "../../etc/passwd"}, "locale": {"not a locale", "und"},
			"time": {"tomorrow"}, "device": {"Toaster"}, "permissions": {[]string{"camera"}}, "cpu_slowdown": {0}, "network": {"3G"},
			"geolocation": {Obj{"latitude": -91, "longitude": 0}, Obj{"latitude": 1}}, "reduced_motion": {"maybe"},
		} {
			for _, value := range values {
				c.Call("tab_emulate", Obj{field: value, "color_scheme": "dark"}).Fails("INVALID_ARGUMENT").Has(strings.TrimSuffix(field, "s"))
			}
		}
		if c.Act(Click("Report")).OK(); !slices.Equal(s.Take(), []string{"false"}) {
			t.Error("a call that was refused changed the scheme")
		}
	})
}
