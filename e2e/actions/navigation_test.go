package actions_test

import (
	"net/http"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestNavigation(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	second := s.At("/second", `<title>Second</title><form action=/third><button>On</button></form><a href="#end">Jump</a>`)
	s.At("/third", `<title>Third</title><script>saw('third')</script>`)
	c.Open(s.Page(`<title>First</title><a href=/second>Next</a>`))
	c.Call("tab_navigate", Obj{"action": "back"}).Fails("NAVIGATION_FAILED")
	c.Act(Click("Next"), Click("On"), Obj{"type": "reload"}, Obj{"type": "back"}).OK().Has("\nSecond | ")
	s.Saw("third", "third")
	c.Act(Click("Jump")).OK().Has("navigated: /second#end")
	c.Must("tab_navigate", Obj{"action": "back"}).Has(second + " |")
	c.Must("tab_navigate", Obj{"action": "back"}).Has("First")
	c.Must("tab_navigate", Obj{"action": "forward", "wait_until": "load"}).Has("Second")
	c.Must("tab_navigate", Obj{"url": s.URL + "/missing"}).Has("404")
	c.Must("tab_navigate", Obj{"url": second, "wait_until": "commit"}).Has(second)
}

// The answer of an input's guard races with the navigation that the input starts.
func TestAnInputThatLeavesThePageIsAlwaysKnownToHaveLanded(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	c.Open(s.At("/again", `<form><a href=/again>Next</a><input name=q aria-label=Query>
		<input type=checkbox aria-label=Box onchange="form.submit()">
		<select aria-label=List onchange="form.submit()"><option>a<option>b</select></form><script>saw('loaded')</script>`))
	s.Saw("loaded")
	for range 8 {
		c.Act(Click("Next"), Obj{"type": "press", "target": "Query", "key": "Enter"},
			TypeInto("Query", "x\n"), Obj{"type": "check", "target": "Box"}, Choose("List", "b")).OK()
		s.Saw("loaded", "loaded", "loaded", "loaded", "loaded")
	}
}

func TestOddNavigationsGetAPromptTrueAnswer(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "--timeout-ms", "60000")
	s.Mux.Handle("/app", http.RedirectHandler("myapp://open", http.StatusFound))
	s.Mux.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	s.At("/moved", `<title>Moved</title>Here now`)
	c.Open(s.Page(`<script>onload = () => setTimeout(() => location.replace('/moved'), 100)</script>Leaving`)).Has("Moved | ", "Here now")

	c.Open(s.Page(`<title>Start</title><a href=/app>App</a> <a href="mailto:a@b.c">Mail</a>
		<a href=/empty>Nothing</a> <a href="javascript:void 0">Script</a>`))
	c.Call("tab_navigate", Obj{"url": s.URL + "/app"}).Fails("UNSUPPORTED_FLOW").Has("myapp:")
	c.Act(Click("App")).OK().Has("myapp:")
	c.Act(Click("Mail")).OK().Has("mailto:")
	c.Act(Click("Nothing"), Click("Script")).OK().Has("no visible change")
	c.Must("tab_snapshot", nil).Has("Start | ")
}

func TestANewAddressWithinAnAppWaitsForItsView(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	app := s.Page(`<p id=view></p><script>
		(onpopstate = () => setTimeout(() => { view.textContent = 'View ' + location.hash.slice(2) }, 300))()</script>`)
	c.Open(app + "#/orders").Has("View orders")
	c.Must("tab_navigate", Obj{"action": "goto", "url": app + "#/people"}).Has("View people")
	c.Must("tab_navigate", Obj{"action": "back"}).Has("View orders")
	c.Act(Obj{"type": "forward"}).OK().Has("View people")
}
