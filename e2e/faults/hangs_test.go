package faults_test

import (
	"io"
	"net/http"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestPageThatHangsIsNamedAndOneNavigationRecovers(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"loop": "for (;;);", "alerts": "for (;;) alert('Again')", "confirms": "for (;;) confirm('Again')",
	} {
		for _, when := range []string{"load", "click"} {
			t.Run(name+" on "+when, func(t *testing.T) {
				t.Parallel()
				s, c, _ := Show(t, `<button onclick="`+script+`">Hang</button>`, Impatient)
				var r Reply
				if when == "click" {
					r = c.Act(Click("Hang"))
				} else {
					r = c.Call("tab_navigate", Obj{"url": s.Page("<script>" + script + "</script>")})
				}
				r.Match("PAGE_UNRESPONSIVE|DIALOG_OPEN")
				r.FitsOneReply()
				c.Must("tab_navigate", Obj{"url": s.Page("Recovered")}).Has("Recovered")
			})
		}
	}
}

func TestResponseThatNeverEndsGivesThePartialPageOrAnError(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, "First page", Impatient)
	s.Mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("begun") != "" {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, Prelude+"<p>The first part</p>")
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
	c.Call("tab_navigate", Obj{"url": s.URL + "/endless"}).Fails("NAVIGATION_FAILED").Has("did not answer")
	c.Must("tab_snapshot", nil).Has("First page")
	c.Must("tab_navigate", Obj{"url": s.URL + "/endless?begun=1"}).Has("The first part", "still loading")
	c.Must("tab_navigate", Obj{"url": s.Page("Recovered")}).Has("Recovered")
}
