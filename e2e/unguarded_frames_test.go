package e2e

import (
	"net/http"
	"slices"
	"testing"
)

func TestKeysStayOutOfAScriptlessFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), newSite(t)
	const link = `<a href=/used>Buy</a>`
	outside.mux.HandleFunc("/used", func(http.ResponseWriter, *http.Request) { outside.note("used") })
	outside.answers("/policy", http.StatusOK, link, "Content-Type", "text/html", "Content-Security-Policy", "sandbox")
	sandboxed := `sandbox src="` + outside.crossSitePage(link) + `"`
	tabAndEnter := func(c *client, frame string) reply {
		c.open(s.page(`<input aria-label=Name onchange="saw(value)"><iframe ` + frame + `></iframe>`))
		return c.act(click("Name"), obj{"type": "type", "value": "a\t\n"})
	}

	c := start(t, "--allow-origin", s.URL, "--resource-origin", outside.CrossSite, "--resource-origin", outside.URL)
	for _, frame := range []string{
		sandboxed,
		`sandbox=allow-same-origin src="` + outside.page(link) + `"`,
		`src="` + outside.URL + `/policy"`,
		`src="` + outside.crossSitePage(`<iframe sandbox srcdoc="`+link+`"></iframe>`) + `"`,
	} {
		tabAndEnter(c, frame)
		s.saw("a")
		outside.saw()
	}

	control := start(t)
	tabAndEnter(control, sandboxed)
	eventually(t, "the keys have reached the frame", func() bool {
		control.act(click("Name"), obj{"type": "type", "value": "\t\n"})
		return slices.Contains(outside.take(), "used")
	})
}

func TestAClickPassesByABusyFrameThatComesUnderIt(t *testing.T) {
	t.Parallel()
	const covering = `position:fixed;inset:0;width:100%;height:100%`
	for name, isNested := range map[string]bool{"in the page": false, "in an allowed frame that it holds up": true} {
		t.Run(name, func(t *testing.T) {
			s, outside := newSite(t), newSite(t)
			outside.mux.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
				close(outside.signal("holding"))
				select {
				case <-outside.signal("free"):
				case <-r.Context().Done():
				}
			})
			busy := outside.crossSitePage(`<button style="` + covering + `" onclick="saw('clicked')"></button>
				<script>when('hold', () => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); });
				when('ping', () => {})</script>`)
			if isNested {
				busy = s.crossSitePage(`<iframe style="` + covering + `" src="` + busy + `"></iframe>`)
			}
			c := start(t, "--allow-origin", s.URL, "--allow-origin", s.CrossSite, "--resource-origin", outside.CrossSite)
			// The scroll to the button tells the page that a click is coming, which then waits for the busy frame.
			c.open(s.page(`<iframe id=ad src="` + busy + `"></iframe><p style="height:3000px"></p>
				<button onclick="saw('saved')">Save</button><script>onscroll = () => ad.style = '` + covering + `'</script>`))
			save := c.must("tab_find", obj{"text": "Save", "max_scrolls": 0}).ref("Save")
			close(outside.signal("go hold"))
			<-outside.signal("holding")

			c.must("tab_act", obj{"actions": []obj{clickRef(save)}, "include_snapshot": false})

			close(outside.signal("free"))
			outside.trigger("ping")
			outside.saw()
			s.saw("saved")
			c.must("tab_verify", obj{"checks": []obj{{"kind": "count", "selector": "[inert]", "value": "0"}}})
		})
	}
}
