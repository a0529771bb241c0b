package snapshots_test

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestTheReplyShowsThePageOnceItHasSettled(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.At("/final", `<body><script>fetch('/api').then(r => r.text()).then(text => document.body.append('Final ' + text))</script>`)
	s.Mux.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "page") })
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
		c.Open(s.Page(`<button id=b>Go</button><p id=out style="transition:opacity .3s">Before</p><script>b.onclick = () => ` +
			effect + `</script>`))
		c.Act(Click("Go")).OK().Has("Final page")
	}
}

// What held a reply to its limit is reported as pending, so these need no clock.
func TestEndlessWorkDoesNotHoldAReply(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Mux.HandleFunc("/poll", func(http.ResponseWriter, *http.Request) {})
	s.Mux.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "first chunk")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	s.Mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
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
		c.Open(s.Page(page + endless + `</script>`)).Lacks("pending")
		c.Act(Click("Go")).OK().Lacks("pending")
		c.Open(s.Page(page + `b.onclick = () => ` + endless + `</script>`))
		c.Act(Click("Go")).OK().Lacks("pending")
	}
	// The controls: timers that never repeat themselves, and a request that never ends.
	c.Open(s.Page(`<button onclick="(function next(n) { setTimeout(() => next(n + 1), 100 + n) })(0)">Go</button>`))
	c.Act(Click("Go")).OK().Has("pending: the page's timers")
	c.Open(s.Page(`<button onclick="fetch('/silent')">Go</button>`))
	c.Act(Click("Go")).OK().Has("pending: no answer yet to GET /silent")
}

func TestOnABigTableOnlyChangesAreReported(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, OrdersTable(3000)+`<p id=out></p><script>when('finish', () => out.textContent = 'Export finished');
		onclick = e => e.target.closest('tr').remove()</script>`, Unhurried)
	if r := c.Act(Obj{"type": "wait", "ms": 10}).OK(); body(r) != "no visible change" {
		t.Errorf("got %s", r.Text)
	}
	s.Trigger("finish")
	if r := c.Act(Obj{"type": "wait", "text": "Export finished"}).OK(); body(r) != "+ Export finished" {
		t.Errorf("got %s", r.Text)
	}
	c.Act(Click("Refund in ORD-2000")).OK().Match(`^1 of 1 done\n- \|ORD-2000\|[^\n]*$`)
	s.Saw("refund 2000")
}
