package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

func TestTheReplyShowsThePageOnceItHasSettled(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	s.at("/final", `<body><script>fetch('/api').then(r => r.text()).then(text => document.body.append('Final ' + text))</script>`)
	s.mux.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "page") })
	const write = `out.textContent = 'Final page'`
	for _, effect := range []string{
		`setTimeout(() => ` + write + `, 500)`,
		`fetch('/api', {method: 'POST'}).then(() => location = '/final')`,
		`setTimeout(async () => { await (await fetch('/api')).text(); setTimeout(() => ` + write + `, 200) }, 200)`,
		`{ const x = new XMLHttpRequest(); x.open('GET', '/api'); x.onload = () => setTimeout(() => ` + write + `, 200); x.send() }`,
		`requestAnimationFrame(() => requestAnimationFrame(() => ` + write + `))`,
		`{ const due = Date.now() + 300; (function step() { Date.now() < due ? requestAnimationFrame(step) : ` + write + ` })() }`,
		`out.animate({opacity: [0, 1]}, 300).onfinish = () => ` + write,
		`{ out.ontransitionend = () => ` + write + `; out.style.opacity = 0.5 }`,
		`{ history.pushState(0, '', '/route'); setTimeout(() => ` + write + `, 100) }`,
	} {
		t.Log(effect)
		c.open(s.page(`<button id=b>Go</button><p id=out style="transition:opacity .3s">Before</p><script>b.onclick = () => ` + effect + `</script>`))
		c.act(click("Go")).ok().has("Final page")
	}
}

// What held a reply to its limit is reported as pending, so these need no clock.
func TestEndlessWorkDoesNotHoldAReply(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	s.mux.HandleFunc("/poll", func(http.ResponseWriter, *http.Request) {})
	s.mux.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "first chunk")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	s.mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, endless := range []string{
		`(function poll() { fetch('/poll?' + Date.now()).then(() => setTimeout(poll, 20)) })()`,
		`setInterval(() => fetch('/poll'), 10)`,
		`(function tick() { clock.textContent = new Date().toISOString().slice(11, 23); setTimeout(tick, 20) })()`,
		`(function spin() { clock.style.rotate = Date.now() + 'deg'; requestAnimationFrame(spin) })()`,
		`clock.animate({rotate: ['0deg', '360deg']}, {duration: 300, iterations: Infinity})`,
		`fetch('/stream').then(r => r.body.getReader().read())`,
	} {
		t.Log(endless)
		const page = `<p id=clock></p><button id=b>Go</button><script>`
		c.open(s.page(page + endless + `</script>`)).lacks("pending")
		c.act(click("Go")).ok().lacks("pending")
		c.open(s.page(page + `b.onclick = () => ` + endless + `</script>`))
		c.act(click("Go")).ok().lacks("pending")
	}
	// The controls: timers that never repeat themselves, and a request that never ends.
	c.open(s.page(`<button onclick="(function next(n) { setTimeout(() => next(n + 1), 100 + n) })(0)">Go</button>`))
	c.act(click("Go")).ok().has("pending: the page's timers")
	c.open(s.page(`<button onclick="fetch('/silent')">Go</button>`))
	c.act(click("Go")).ok().has("pending: no answer yet to GET /silent")
}

func TestOnABigTableOnlyChangesAreReported(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, ordersTable(3000)+`<p id=out></p><script>when('finish', () => out.textContent = 'Export finished');
		onclick = e => e.target.closest('tr').remove()</script>`)
	if r := c.act(obj{"type": "wait", "ms": 10}).ok(); r.body() != "no visible change" {
		t.Errorf("got %s", r.text)
	}
	s.trigger("finish")
	if r := c.act(obj{"type": "wait", "text": "Export finished"}).ok(); r.body() != "+ Export finished" {
		t.Errorf("got %s", r.text)
	}
	c.act(click("Refund in ORD-2000")).ok().match(`^1 of 1 done\n- \|ORD-2000\|[^\n]*$`)
	s.saw("refund 2000")
}

func TestAFailedStepStopsTheBatchAndSaysWhatWasDone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	url := s.page(`<button onclick="saw('a')">A</button>`)
	batch := []obj{click("A"), click("A"), click("A"), briefly(click("B")), click("A")}
	text := start(t)
	text.open(url)
	text.act(batch...).fails("NOT_FOUND").has("3 of 5 done, 1 skipped\nstep 4 click failed (mutation none)")
	s.saw("a", "a", "a")

	c := startJSON(t)
	c.open(url)
	r := c.act(batch...)
	got := fmt.Sprintln(r.at("ok"), r.at("completed"), r.at("batch_complete"), r.at("partial"), r.at("error", "code"),
		r.at("results", 2, "mutation"), r.at("results", 3, "status"), r.at("results", 3, "mutation"), r.at("results", 4, "status"))
	if want := "false 3 false true NOT_FOUND done failed none skipped\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestABatchThatRunsOutOfTimeSendsNoMoreInput(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button id=b disabled onclick="saw('clicked')">Go</button><script>when('enable', () => b.disabled = false)</script>`)
	c.call("tab_act", obj{"timeout_ms": 1000, "actions": []obj{click("Go")}}).fails("BATCH_TIMEOUT")
	s.trigger("enable")
	c.must("tab_snapshot", nil)
	s.saw()
	c.act(click("Go")).ok()
	s.saw("clicked")
}

func TestNavigation(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	second := s.at("/second", `<title>Second</title><form action=/third><button>On</button></form><a href="#end">Jump</a>`)
	s.at("/third", `<title>Third</title><script>saw('third')</script>`)
	c.open(s.page(`<title>First</title><a href=/second>Next</a>`))
	c.call("tab_navigate", obj{"action": "back"}).fails("NAVIGATION_FAILED")
	c.act(click("Next"), click("On"), obj{"type": "reload"}, obj{"type": "back"}).ok().has("\nSecond | ")
	s.saw("third", "third")
	c.act(click("Jump")).ok().has("navigated: /second#end")
	c.must("tab_navigate", obj{"action": "back"}).has(second + " |")
	c.must("tab_navigate", obj{"action": "back"}).has("First")
	c.must("tab_navigate", obj{"action": "forward", "wait_until": "load"}).has("Second")
	c.must("tab_navigate", obj{"url": s.URL + "/missing"}).has("404")
	c.must("tab_navigate", obj{"url": second, "wait_until": "commit"}).has(second)
}

// The answer of an input's guard races with the navigation that the input starts.
func TestAnInputThatLeavesThePageIsAlwaysKnownToHaveLanded(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	c.open(s.at("/again", `<form><a href=/again>Next</a><input name=q aria-label=Query>
		<input type=checkbox aria-label=Box onchange="form.submit()"><select aria-label=List onchange="form.submit()"><option>a<option>b</select></form><script>saw('loaded')</script>`))
	s.saw("loaded")
	for range 8 {
		c.act(click("Next"), obj{"type": "press", "target": "Query", "key": "Enter"}, typeInto("Query", "x\n"), obj{"type": "check", "target": "Box"}, choose("List", "b")).ok()
		s.saw("loaded", "loaded", "loaded", "loaded", "loaded")
	}
}

func TestOddNavigationsGetAPromptTrueAnswer(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t, "--timeout-ms", "60000")
	s.mux.Handle("/app", http.RedirectHandler("myapp://open", http.StatusFound))
	s.mux.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	s.at("/moved", `<title>Moved</title>Here now`)
	c.open(s.page(`<script>onload = () => setTimeout(() => location.replace('/moved'), 100)</script>Leaving`)).has("Moved | ", "Here now")

	c.open(s.page(`<title>Start</title><a href=/app>App</a> <a href="mailto:a@b.c">Mail</a> <a href=/empty>Nothing</a> <a href="javascript:void 0">Script</a>`))
	c.call("tab_navigate", obj{"url": s.URL + "/app"}).fails("UNSUPPORTED_FLOW").has("myapp:")
	c.act(click("App")).ok().has("myapp:")
	c.act(click("Mail")).ok().has("mailto:")
	c.act(click("Nothing"), click("Script")).ok().has("no visible change")
	c.must("tab_snapshot", nil).has("Start | ")
}
