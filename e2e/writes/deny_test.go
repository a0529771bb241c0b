package writes_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// editor has a control for each way in which a step writes. The page shows each answer.
const editor = `<h1>Editor</h1><p id=out>unsaved</p>
	<form method=post action=/w/form><input name=title aria-label=Title><button>Submit</button>
	<button formenctype=multipart/form-data formaction=/w/multipart>Upload</button>
	<button formtarget=_blank formaction=/w/popup>Preview</button></form>
	<form method=post action=/w/select><select name=size aria-label=Size onchange="form.submit()"><option>S<option>L</select></form>
	<button onclick="save('/w/fetch', '{&quot;amount&quot;:5}')">Save</button>
	<button onclick="setTimeout(() => save('/w/timer', 'late'), 200)">Later</button>
	<button onclick="navigator.sendBeacon('/w/beacon', 'b')">Beacon</button>
	<a href=# ping=/w/ping>Ping</a>
	<button onclick="const r = new XMLHttpRequest(); r.open('POST', '/w/sync', false); r.send('s'); out.textContent = r.response">Sync</button>
	<button onclick="socket.send('message')">Send</button>
	<button onclick="confirm('Sure?') && save('/w/confirmed', 'c')">Remove</button>
	<button onclick="save('/w/first', '1').then(() => save('/w/second', '2'))">Both</button>
	<button onclick="fetch('/w/slow').then(() => new Promise(done => setTimeout(done, 300)))
		.then(() => out.textContent = 'read')">Read</button>
	<script>
	const save = (url, body) => fetch(url, {method: 'POST', body}).then(r => r.text(), () => 'offline').then(text => out.textContent = text);
	const socket = new WebSocket('/socket');
	socket.onopen = () => document.body.append('connected');
	socket.onmessage = e => out.textContent = e.data;
	</script>`

func openEditor(c *Client, url string) {
	c.T.Helper()
	c.Open(url)
	c.Act(WaitForText("connected")).OK()
}

func TestDeny(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := StartWithSecret(t, s.URL, "--writes", "deny", "--script", "always", Unhurried,
		"--allow-write", "POST "+s.URL+"/w/login", "--allow-write", "WS ws://127.0.0.1:*/socket?allowed")
	page := s.Page(editor)

	Subtest(t, c, s, "a step fails, shows its write and keeps the page", func(*testing.T) {
		openEditor(c, page)
		c.Act(Fill("Title", "Draft 1"), Click("Submit"), Click("Read")).Fails("WRITE_BLOCKED").
			Has("1 of 3 done, 1 skipped", "POST "+s.URL+"/w/form was not sent", "title=Draft+1", "write blocked: w1 POST /w/form")
		for control, shown := range map[string]string{
			"Upload": "title=Draft+1", "Save": `{"amount":5}`, "Later": "late", "Beacon": "/w/beacon", "Ping": "/w/ping", "Sync": "/w/sync",
			"Send": "WS ws" + strings.TrimPrefix(s.URL, "http") + "/socket was not sent", "Preview": "/w/popup",
		} {
			c.Act(Click(control)).Fails("WRITE_BLOCKED").Has(shown).Lacks("request failed")
		}
		c.Act(Choose("Size", "L")).Fails("WRITE_BLOCKED").Has("size=L")
		c.Act(Click("Remove")).Fails("DIALOG_OPEN")
		c.Call("tab_dialog", Obj{"action": "accept"}).Fails("WRITE_BLOCKED").Has("/w/confirmed")
		c.Call("tab_evaluate", Obj{"expression": `save('/w/script', 'e')`}).Fails("WRITE_BLOCKED").Has("/w/script")
		c.Must("tab_snapshot", nil).Has("Editor", "Draft 1")
		c.Must("tab_writes", nil).Has("blocked: POST /w/script\n  e", "earlier writes").FitsOneReply()
		s.Saw()
	})

	Subtest(t, c, s, "background writes are told once and fail nothing", func(t *testing.T) {
		opened := c.Open(s.Page(editor + `<script>save('/w/load', 'l'); addEventListener('pagehide', () => navigator.sendBeacon('/w/bye'));
			setInterval(() => { fetch('/w/fetch?' + Math.random(), {method: 'POST'}).catch(() => {}); navigator.sendBeacon('/w/beat') }, 40)
			</script><a href="` + page + `">Leave</a>`))
		told := opened.Text + c.Act(Click("Read")).OK().Text + c.Act(Click("Read")).OK().Text
		if n := strings.Count(told, "background write blocked"); n != 3 {
			t.Errorf("%d events for 3 endpoints:\n%s", n, told)
		}
		c.Must("tab_writes", nil).Match(`blocked: POST /w/beat, in the background \(\d+ times\)`)
		c.Act(Click("Save")).Fails("WRITE_BLOCKED").Has(`{"amount":5}`).Lacks("Nor were")
		c.Act(Click("Leave")).OK()
		s.Saw()
	})

	Subtest(t, c, s, "secrets are hidden, and no body is stored", func(t *testing.T) {
		c.Open(s.Page(`<form method=post action=/w/in><input name=a type=password aria-label=Password><input name=password aria-label=Other>
			<input type=hidden name=csrf_token value=k3J9x0Qm7Lw2Zp8Rt5Vb><button>Plain</button>
			<button formenctype=multipart/form-data>Parts</button>
			<button type=button onclick="fetch('/w/in?a=' + encodeURIComponent(a.value),
				{method: 'POST', body: JSON.stringify([a.value])})">JSON</button>`))
		c.Act(FillSecret("Password", "word"), Fill("Other", "plainly-typed")).OK()
		for _, control := range []string{"Plain", "Parts", "JSON"} {
			c.Act(Click(control)).Fails("WRITE_BLOCKED").Has("«word»").Lacks("k3J9x0Qm", "password=plainly")
		}
		c.Must("tab_writes", nil).Has("«word»")
		c.WantNowhere(Traces()...)
		for name, content := range c.StateFiles() {
			if strings.Contains(content, "csrf_token") {
				t.Errorf("%s has a write's body", name)
			}
		}
	})

	Subtest(t, c, s, "reads and allowed writes pass", func(*testing.T) {
		c.Open(s.Page(`<p id=out></p><script>
			const graphql = query => fetch('/w/graphql',
				{method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify({query})});
			const socket = new WebSocket('/socket?allowed'), opened = new Promise(done => socket.onopen = done);
			socket.onmessage = e => out.textContent = e.data;
			</script><button onclick="graphql('{ me { name } }')">Query</button><button onclick="graphql('mutation { drop }')">Mutate</button>
			<button onclick="opened.then(() => socket.send('é'.repeat(200000)))">Send</button>
			<form method=post action="/w/login?next=/"><button>Sign in</button><button name=_method value=delete>Override</button></form>`))
		c.Act(Click("Query")).OK()
		s.Saw("graphql")
		c.Act(Click("Send"), WaitForText("echo of 400000")).OK()
		s.Saw(strings.Repeat("é", 40))
		c.Act(Click("Mutate")).Fails("WRITE_BLOCKED")
		c.Act(Click("Override")).Fails("WRITE_BLOCKED").Has("DELETE " + s.URL)
		c.Act(Click("Sign in")).OK().Has("saved")
		s.Saw("login")
	})

	Subtest(t, c, s, "a local page", func(*testing.T) {
		file := c.PutFile("local.html", `<button onclick="fetch('`+s.URL+`/w/local', {method: 'POST'})">Save</button>`)
		c.Must("tab_open", Obj{"session_id": "main", "file": file})
		c.Act(Click("Save")).Fails("WRITE_BLOCKED").Has("/w/local")
		s.Saw()
	})

	Subtest(t, c, s, "a route lets no write through", func(*testing.T) {
		c.Open(s.Page(editor + `<button onclick="save('/w/login', 'x')">Sign in</button>`))
		c.Must("tab_route", Obj{"url": "/w/fetch", "delay_ms": 1})
		c.Must("tab_route", Obj{"url": "/w/login", "status": 307, "headers": Obj{"Location": "/w/elsewhere"}})
		c.Act(Click("Save")).Fails("WRITE_BLOCKED")
		c.Act(Click("Sign in")).Fails("WRITE_BLOCKED").Has("/w/elsewhere")
		s.Saw()
	})

	Subtest(t, c, s, "a call cannot widen it", func(*testing.T) {
		for _, wider := range []string{"allow", "ask"} {
			c.Call("tab_open", Obj{"session_id": "wide", "writes": wider}).Fails("POLICY_DENIED")
		}
		c.Must("tab_list", nil).Has("writes: deny; always allowed: POST", ", running")
	})
}

func TestASessionNarrowsItselfAlone(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), Start(t, Unhurried)
	page, save := s.Page(editor), []Obj{Click("Save")}
	c.Must("tab_open", Obj{"session_id": "dry", "url": page, "writes": "deny"})
	c.Must("tab_open", Obj{"session_id": "real", "url": page})
	c.Call("tab_open", Obj{"session_id": "dry", "writes": "allow"}).Fails("INVALID_ARGUMENT")
	c.Call("tab_act", Obj{"session_id": "dry", "actions": save}).Fails("WRITE_BLOCKED")
	s.Saw()
	c.Must("tab_act", Obj{"session_id": "real", "actions": save})
	s.Saw("fetch")
}

func TestAnAttachedBrowserIsRefused(t *testing.T) {
	t.Parallel()
	endpoint := NewSite(t)
	Start(t, "--cdp-url", endpoint.URL).Call("tab_open", Obj{"writes": "deny"}).Fails("POLICY_DENIED").Has("cannot be enforced")
	endpoint.WantReached(false)
}

func TestAWriteOfAResourceOriginShowsOnlyThatOrigin(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := Start(t, "--writes", "deny", "--allow-origin", s.URL, "--resource-origin", s.CrossSite, Unhurried)
	frame := s.CrossSitePage(`<script>fetch('/w/private', {method: 'POST', body: 'private'})</script>`)
	c.Open(s.Page(fmt.Sprintf(`<iframe src=%q></iframe>`, frame)))
	Eventually(t, "it is listed", func() bool { return strings.Contains(c.Must("tab_writes", nil).Text, "blocked: POST "+s.CrossSite) })
	c.WantNowhere("private")
}
