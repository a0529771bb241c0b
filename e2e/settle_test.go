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
		onclick = e => e.target.closest('tr').remove()</script>`, unhurried)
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
