package security_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestARouteNeverWidensThePolicy(t *testing.T) {
	t.Parallel()
	c := Start(t)
	for _, listed := range []bool{true, false} {
		s, other := NewSite(t), NewSite(t)
		open := Obj{"url": s.Page(`<button onclick="fetch('` + other.URL + `/data').then(r => r.text(), () => 'refused')
			.then(text => document.body.append('Got ' + text))">Load</button>
			<button onclick="fetch('/away').catch(() => {}).then(() => document.body.append('Followed'))">Follow</button>
			<a href="` + other.URL + `/data">Visit</a><a href=/away>Leave</a>`)}
		if listed {
			open["allowed_origins"] = []string{s.URL}
		}
		c.Must("tab_open", open)
		c.Must("tab_route", Obj{"url": "**/data", "body": "mock"})
		c.Must("tab_route", Obj{"url": "/away", "status": 307, "headers": Obj{"Location": other.URL + "/real"}})
		named := c.Call("tab_route", Obj{"url": other.URL + "/named", "status": 500})
		loaded := c.Act(Click("Load"), WaitForText("Got"), Click("Follow"), WaitForText("Followed")).OK()
		visited := c.Act(Click("Visit"))
		if listed {
			named.Fails("ORIGIN_BLOCKED")
			loaded.Has("Got refused")
			visited.Fails("ORIGIN_BLOCKED")
			c.Act(Click("Leave")).Fails("ORIGIN_BLOCKED")
			c.Must("tab_route", nil).Has("**/data: 200, hits 0")
		} else {
			named.OK()
			loaded.Has("Got mock")
			visited.OK().Has("mocked: GET /data")
		}
		c.Must("tab_close", nil)
		other.WantReached(!listed)
	}
}

func TestARouteThatSuppliesCodeCountsAsAScript(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := StartWithSecret(t, s.URL)
	page := s.Page(PasswordField + `<button onclick="const script = document.createElement('script'); script.src = '/code';
		script.onload = script.onerror = e => document.body.append('Ended with ' + e.type); document.body.append(script)">Run</button>`)
	const code = `saw('ran')`
	scripts := []Obj{
		{"url": "/page", "body": "<script>" + code + "</script>"},
		{"url": "/app.js", "body": code},
		{"url": "/a.css", "body": "p {}"},
		{"url": "/code", "body": code, "headers": Obj{"content-type": "text/plain; a=b, text/javascript"}},
		{"url": "/code", "body": "<svg/>", "headers": Obj{"content-type": "image/svg+xml"}},
		{"url": "/old", "status": 302, "headers": Obj{"location": "/new"}},
		{"url": "/old", "status": 200, "headers": Obj{"refresh": "0; url=/new"}},
	}
	data := []Obj{
		{"url": "/api", "status": 201, "body": `{"html":"<b>"}`, "headers": Obj{"Location": "/api/1"}},
		{"url": "/app.js", "status": 404}, {"url": "/slow", "delay_ms": 1}, {"url": "/gone", "abort": true},
		{"url": "/code", "body": code, "headers": Obj{"X-Content-Type-Options": "off"}},
	}

	// Data may come before a secret and after it, and does not run even where a script is asked for.
	c.Open(page)
	c.Must("tab_route", data[0])
	c.Act(FillSecret("Password", "word")).OK()
	s.Saw(SecretWord)
	for _, route := range data {
		c.Must("tab_route", route)
	}
	for _, route := range scripts {
		c.Call("tab_route", route).Fails("POLICY_DENIED").Has("counts as a script")
	}
	c.Act(Click("Run"), WaitForText("Ended with error")).OK()
	s.Saw()
	c.Must("tab_emulate", Obj{"time": "2030-01-01", "device": "Pixel 8"})
	c.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED").Has("tab_inspect", "tab_route", `"secret": false`)
	c.Must("tab_close", nil)

	// A script comes first, and runs. It may live on in the page when its route has gone.
	c.Open(page)
	c.Must("tab_route", Obj{"url": "/code", "body": code, "headers": Obj{"Content-Type": "text/javascript"}})
	c.Act(Click("Run"), WaitForText("Ended with load")).OK()
	c.Must("tab_route", Obj{"action": "remove"})
	c.Act(FillSecret("Password", "word")).Fails("POLICY_DENIED")
	s.Saw("ran")

	off := Start(t, "--script", "off")
	off.Open(page)
	off.Call("tab_route", scripts[0]).Fails("POLICY_DENIED")
	off.Must("tab_route", data[0])
}

// A service worker would still be there when a later session of the profile signs in.
func TestARouteInstallsNoServiceWorkerInAProfile(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Answers("/importer.js", 200, `importScripts('/mock.js')`, "Content-Type", "text/javascript")
	page := s.Page(`<button onclick="Promise.allSettled(['mock', 'importer'].map(name =>
		navigator.serviceWorker.register('/' + name + '.js', {scope: '/' + name + '/'})))
		.then(all => document.body.append('Ended ' + all.map(one => one.status)))">Install</button>`)
	for profile, outcome := range map[string]string{"kept": "rejected,rejected", "": "fulfilled,fulfilled"} {
		c.Must("tab_open", Obj{"url": page, "profile": profile})
		c.Must("tab_route", Obj{"url": "/mock.js", "body": "onfetch = () => {}"})
		c.Act(Click("Install"), WaitForText("Ended")).OK().Has(outcome)
		c.Must("tab_close", nil)
	}
}
