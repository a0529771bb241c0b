package e2e

import (
	"net/http"
	"testing"
)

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
