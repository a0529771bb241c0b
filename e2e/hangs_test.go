package e2e

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// impatient keeps the waits for pages that hang short, with room for a sound page on a busy machine.
const impatient = "--timeout-ms=5000"

func TestPageThatHangsIsNamedAndOneNavigationRecovers(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{"loop": "for (;;);", "alerts": "for (;;) alert('Again')", "confirms": "for (;;) confirm('Again')"} {
		for _, when := range []string{"load", "click"} {
			t.Run(name+" on "+when, func(t *testing.T) {
				t.Parallel()
				s, c, _ := show(t, `<button onclick="`+script+`">Hang</button>`, impatient)
				var r reply
				if when == "click" {
					r = c.act(click("Hang"))
				} else {
					r = c.call("tab_navigate", obj{"url": s.page("<script>" + script + "</script>")})
				}
				r.match("PAGE_UNRESPONSIVE|DIALOG_OPEN")
				r.fitsOneReply()
				c.must("tab_navigate", obj{"url": s.page("Recovered")}).has("Recovered")
			})
		}
	}
}

func TestResponseThatNeverEndsGivesThePartialPageOrAnError(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, "First page", impatient)
	s.mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("begun") != "" {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, prelude+"<p>The first part</p>")
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
	c.call("tab_navigate", obj{"url": s.URL + "/endless"}).fails("NAVIGATION_FAILED").has("did not answer")
	c.must("tab_snapshot", nil).has("First page")
	c.must("tab_navigate", obj{"url": s.URL + "/endless?begun=1"}).has("The first part", "still loading")
	c.must("tab_navigate", obj{"url": s.page("Recovered")}).has("Recovered")
}

func TestACancelledClickNeverLandsAndProgressIsReported(t *testing.T) {
	t.Parallel()
	for _, cancelled := range []bool{true, false} {
		s, c, _ := show(t, `<button disabled onclick="saw('clicked')">Pay</button>
			<script>when('enable', () => document.querySelector('button').disabled = false)</script>`)
		params := &mcp.CallToolParams{Name: "tab_act", Arguments: obj{"actions": []obj{{"type": "wait", "ms": 0}, with(click("Pay"), "timeout_ms", 30000)}}}
		params.SetProgressToken("click")
		ctx, cancel := context.WithCancel(t.Context())
		returned := make(chan error, 1)
		go func() {
			_, err := c.try(ctx, params)
			returned <- err
		}()
		eventually(t, "the click waits", func() bool { return len(c.progress) > 0 })
		if p := <-c.progress; p.Progress != 1 || p.Total != 2 {
			t.Errorf("progress is %v of %v, want 1 of 2", p.Progress, p.Total)
		}
		if cancelled {
			cancel()
			// Calls run in order, so this one is answered once the server has heard.
			c.must("tab_snapshot", nil).has("disabled")
		}
		s.trigger("enable")
		if err := <-returned; (err != nil) != cancelled {
			t.Errorf("cancelled: %v; the call ended with %v", cancelled, err)
		}
		cancel()
		c.must("tab_snapshot", obj{"mode": "full"}).lacks("disabled")
		if cancelled {
			s.saw()
		} else {
			s.saw("clicked")
		}
	}
}
