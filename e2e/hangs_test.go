package e2e

import (
	"io"
	"net/http"
	"testing"
)

// impatient keeps the waits for pages that hang short, with room for a sound page on a busy machine.
const impatient = "--timeout-ms=5000"

// unhurried is for pages so big that a busy machine takes seconds over them.
const unhurried = "--timeout-ms=60000"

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
