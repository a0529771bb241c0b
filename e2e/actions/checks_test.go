package actions_test

import (
	"net/http"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// checker looks once.
func checker(c *Client) func(Obj) Reply {
	return func(check Obj) Reply { return c.Call("tab_verify", Obj{"checks": []Obj{check}, "timeout_ms": 0}) }
}

func TestCheckHoldsOnAnElementThatIsMadeAnewForEachFrame(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<div id=box></div><script>(function draw() {
		box.innerHTML = '<p id=dot>Live</p><input aria-label=Rate value=7>'; requestAnimationFrame(draw) })()</script>`)
	for range 40 {
		c.Must("tab_verify", Obj{"timeout_ms": 0, "checks": []Obj{
			{"kind": "visible", "selector": "#dot"}, {"kind": "value", "target": "Rate", "value": "7"},
			{"kind": "text", "selector": "#dot", "contains": "Dead", "not": true},
		}})
	}
}

func TestAnEditorsTextIsThePagesUntilItIsEdited(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<form onsubmit="event.preventDefault()"><div contenteditable aria-label=Code>retries = 3</div>
		<button>Send</button></form>`)
	c.Act(Obj{"type": "wait", "text": "retries"}, Fill("Code", "retries = 5"), Click("Send")).OK()
	c.Call("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": "retries", "not": true}}, "timeout_ms": 0}).OK()
}

func TestEnabledCheck(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, `<button>On</button><button disabled><b>Off</b></button><fieldset disabled><label>Name <input></label></fieldset>
		<div role=button aria-disabled=true>Grey</div>`)
	check := checker(c)
	check(Obj{"kind": "enabled", "target": "On"}).OK()
	check(Obj{"kind": "enabled", "target": "Off"}).Fails("CHECK_FAILED").Has("is not enabled")
	for _, target := range []string{"Off", "Name", "Grey"} {
		check(Obj{"kind": "enabled", "target": target, "not": true}).OK()
	}
	check(Obj{"kind": "enabled", "selector": "b", "not": true}).OK()
	check(Obj{"kind": "enabled", "target": "Absent", "not": true}).Fails("CHECK_FAILED")
}

func TestRequestAndConsoleChecks(t *testing.T) {
	t.Parallel()
	const secret = "tiger-lily-4471-quartz"
	s, c := NewSite(t), Start(t, "env:TABREIN_SECRET_KEY="+secret)
	s.Answers("/api/tickets", 201, "")
	c.Open(s.Page(`<button onclick="fetch('/api/tickets?note=` + secret + `', {method: 'POST'})">Send</button><button>Idle</button>
		<button onclick="console.error('Boom ` + secret + `')">Break</button>`))
	check := checker(c)
	c.Act(With(Click("Send"), "expect", Obj{"kind": "request", "contains": "POST /api/tickets", "value": "201"})).OK()
	check(Obj{"kind": "request", "contains": "/api/tickets", "value": "200"}).Fails("CHECK_FAILED").Has("POST", " 201").Lacks(secret)
	check(Obj{"kind": "request", "contains": "GET /api/tickets"}).Fails("CHECK_FAILED")
	check(Obj{"kind": "request", "contains": "note="}).OK()
	check(Obj{"kind": "request", "contains": "note=tig"}).Fails("CHECK_FAILED")
	check(Obj{"kind": "request", "value": "ok"}).Fails("INVALID_ARGUMENT")
	c.Act(With(Click("Idle"), "expect", Obj{"kind": "request", "contains": "/api", "not": true})).OK()

	check(Obj{"kind": "console", "not": true}).OK()
	c.Act(With(Click("Break"), "expect", Obj{"kind": "console", "contains": "Boom"}), Click("Idle")).OK()
	check(Obj{"kind": "console", "not": true}).Fails("CHECK_FAILED").Has("Boom").Lacks(secret)
	check(Obj{"kind": "console", "contains": "Boom tig"}).Fails("CHECK_FAILED")
	c.Act(With(Obj{"type": "reload"}, "expect", Obj{"kind": "console", "not": true})).OK()
}

func TestNavigateStepMayStopBeforeThePageSettles(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `Start`)
	s.Mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	url := s.Page(`Slow<script>fetch('/silent')</script>`)
	c.Act(Obj{"type": "navigate", "url": url, "wait_until": "domcontentloaded"}).OK().Has("Slow").Lacks("pending")
	c.Act(Obj{"type": "navigate", "url": url}).OK().Has("pending")
}
