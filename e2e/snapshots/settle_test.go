package snapshots_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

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
		`{ const c = new MessageChannel; c.port1.onmessage = () => c.port2.postMessage(0); c.port2.postMessage(0) }`,
		`new MessageChannel().port1.postMessage(0)`,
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

func TestTheReplyWaitsForWorkInSlicesAndForAFirstDraw(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	const page = `<button id=b>Reports</button><main id=m></main><script>
		const channel = new MessageChannel, work = () => { for (const end = performance.now() + 5; performance.now() < end;); };
		const post = () => new Promise(done => { channel.port1.onmessage = done; channel.port2.postMessage(0) });
		async function render(pause, slices = 12) { while (slices--) { await pause(); work() } m.innerHTML = '<h1>Reports</h1>' }
		b.onclick = () => { m.textContent = 'Loading…';`
	s.Answers("/route.js", 200, `render(post)`, "Content-Type", "text/javascript")
	for _, script := range []string{
		`render(post)`, `render(() => scheduler.yield())`, `render(() => scheduler.postTask(work), 6)`, `import('/route.js')`,
	} {
		t.Log(script)
		c.Open(s.Page(page + script + `}</script>`))
		c.Act(Click("Reports")).OK().Has("# Reports").Lacks("Loading")
	}
	for _, splash := range []string{"", "Chargement…"} {
		c.Open(s.Page(`<div id=app>` + splash + `</div><script>setTimeout(() => app.innerHTML = '<h1>Desk</h1>', 700)</script>`)).Has("# Desk")
	}
}

// The batch's limit lies between the wait on an idle page and the step's own, so the error tells which applied.
func TestIdlePageRefusesSoonAndABusyOneIsWaitedFor(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	const page = `<button id=off disabled onclick="saw('off')">Off</button><p style="position:relative"><button>Under</button>
		<span style="position:absolute;inset:0"></span></p>`
	c.Open(s.Page(page))
	c.Act(Click("Off")).Fails("DISABLED")
	c.Act(Click("Under")).Fails("OBSCURED")
	c.Open(s.Page(page + `<script>setTimeout(() => off.disabled = false, 4000)</script>`))
	c.Act(Click("Off")).OK()
	s.Saw("off")
}

func TestATargetIsWaitedForWhileASkeletonPulses(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	// The draw comes later than a step waits on an idle page, and from a clock, which is no work.
	c.Open(s.Page(`<style>@keyframes pulse { to { opacity: .5 } }</style><button>Deploy</button>
		<div id=app><div style="height:30px;background:silver;animation:pulse 1s infinite"></div></div><script>
		const clock = setInterval(() => performance.now() > 4000 && draw(), 50);
		const draw = () => { clearInterval(clock); app.innerHTML = '<button onclick=saw(1)>Send</button>' }
		</script>`))
	c.Act(Click("Send")).OK()
	s.Saw("1")
}

func TestATargetIsWaitedForWhileItsCodeLoads(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Unhurried)
	s.Mux.HandleFunc("/form.js", func(w http.ResponseWriter, r *http.Request) {
		// Longer than a reply waits for scripts, and then a step on an idle page.
		select {
		case <-time.After(7 * time.Second):
		case <-r.Context().Done():
		}
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, `document.body.innerHTML = '<button onclick="saw(1)">Send</button>'`)
	})
	c.Open(s.Page(`<button onclick="import('/form.js')">Write</button>`))
	c.Act(Click("Write"), Click("Send")).OK()
	s.Saw("1")
}
