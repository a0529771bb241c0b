package security_test

import (
	"net/http"
	"slices"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestKeysStayOutOfAScriptlessFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	const link = `<a href=/used>Buy</a>`
	outside.Mux.HandleFunc("/used", func(http.ResponseWriter, *http.Request) { outside.Note("used") })
	outside.Answers("/policy", http.StatusOK, link, "Content-Type", "text/html", "Content-Security-Policy", "sandbox")
	sandboxed := `sandbox src="` + outside.CrossSitePage(link) + `"`
	tabAndEnter := func(c *Client, frame string) {
		c.Open(s.Page(`<input aria-label=Name onchange="saw(value)"><iframe ` + frame + `></iframe>`))
		c.Act(Click("Name"), Obj{"type": "type", "value": "a\t\n"})
	}

	c := Start(t, "--allow-origin", s.URL, "--resource-origin", outside.CrossSite, "--resource-origin", outside.URL)
	for _, frame := range []string{
		sandboxed,
		`sandbox=allow-same-origin src="` + outside.Page(link) + `"`,
		`src="` + outside.URL + `/policy"`,
		`src="` + outside.CrossSitePage(`<iframe sandbox srcdoc="`+link+`"></iframe>`) + `"`,
	} {
		tabAndEnter(c, frame)
		s.Saw("a")
		outside.Saw()
	}

	control := Start(t)
	tabAndEnter(control, sandboxed)
	Eventually(t, "the keys have reached the frame", func() bool {
		control.Act(Click("Name"), Obj{"type": "type", "value": "\t\n"})
		return slices.Contains(outside.Take(), "used")
	})
}

func TestAClickPassesByABusyFrameThatComesUnderIt(t *testing.T) {
	t.Parallel()
	const covering = `position:fixed;inset:0;width:100%;height:100%`
	for name, isNested := range map[string]bool{"in the page": false, "in an allowed frame that it holds up": true} {
		t.Run(name, func(t *testing.T) {
			s, outside := NewSite(t), NewSite(t)
			outside.Mux.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
				close(outside.Signal("holding"))
				select {
				case <-outside.Signal("free"):
				case <-r.Context().Done():
				}
			})
			busy := outside.CrossSitePage(`<button style="` + covering + `" onclick="saw('clicked')"></button>
				<script>when('hold', () => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); });
				when('ping', () => {})</script>`)
			if isNested {
				busy = s.CrossSitePage(`<iframe style="` + covering + `" src="` + busy + `"></iframe>`)
			}
			c := Start(t, "--allow-origin", s.URL, "--allow-origin", s.CrossSite, "--resource-origin", outside.CrossSite)
			// The scroll to the button tells the page that a click is coming, which then waits for the busy frame.
			c.Open(s.Page(`<iframe id=ad src="` + busy + `"></iframe><p style="height:3000px"></p>
				<button onclick="saw('saved')">Save</button><script>onscroll = () => ad.style = '` + covering + `'</script>`))
			save := c.Must("tab_find", Obj{"text": "Save", "max_scrolls": 0}).Ref("Save")
			close(outside.Signal("go hold"))
			<-outside.Signal("holding")

			c.Must("tab_act", Obj{"actions": []Obj{ClickRef(save)}, "include_snapshot": false})

			close(outside.Signal("free"))
			outside.Trigger("ping")
			outside.Saw()
			s.Saw("saved")
			c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "count", "selector": "[inert]", "value": "0"}}})
		})
	}
}
