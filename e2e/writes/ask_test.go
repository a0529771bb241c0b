package writes_test

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// person answers each elicitation with the next of its answers, and else cancels it.
type person struct {
	mu      sync.Mutex
	answers []string // once, always or decline
	asked   []string
}

func (p *person) will(answers ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answers, p.asked = answers, nil
}

func (p *person) wasShown(t *testing.T, questions ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, want := range questions {
		if len(p.asked) != len(questions) || !strings.Contains(p.asked[i], want) {
			t.Fatalf("the questions were %q, want %q", p.asked, questions)
		}
	}
}

func (p *person) answer(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asked = append(p.asked, req.Params.Message); len(p.answers) == 0 {
		return &mcp.ElicitResult{Action: "cancel"}, nil
	}
	answer := p.answers[0]
	if p.answers = p.answers[1:]; answer == "decline" {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	return &mcp.ElicitResult{Action: "accept", Content: Obj{"always": answer == "always"}}, nil
}

func (p *person) start(t *testing.T, protocol string, flags ...string) *Client {
	cmd := exec.Command(Binary, append([]string{"mcp", "--writes", "ask", Unhurried, "--state-dir", t.TempDir()}, flags...)...)
	cmd.Dir = t.TempDir()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: p.answer}).
		Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Client{T: t, Session: session, Cmd: cmd}
}

func TestElicitation(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			s, p := newSite(t), &person{}
			c := p.start(t, protocol)
			openEditor(c, s.Page(editor))

			p.will("once", "once", "once")
			c.Act(Click("Save"), Click("Both")).OK().Has("2 of 2 done", "saved 2")
			p.wasShown(t, "POST "+s.URL+"/w/fetch\n\n{\"amount\":5}", "/w/first", "/w/second")
			s.Saw("fetch", "first", "second")

			p.will("decline")
			c.Act(Click("Save")).Fails("WRITE_BLOCKED").Has("a person refused it")
			s.Saw()

			p.will("always")
			c.Act(Click("Save"), Click("Save")).OK()
			p.wasShown(t, "/w/fetch")
			s.Saw("fetch", "fetch")
			c.Act(Click("Later")).Fails("WRITE_HELD")
			s.Saw()
			p.will("once")
			c.Must("tab_writes", nil).Has("sent: POST /w/timer", "saved late")
			s.Saw("timer")
		})
	}
}

func TestAsk(t *testing.T) {
	t.Parallel()
	s, p := newSite(t), &person{}
	c, page := p.start(t, "2025-11-25", "--ignore-https-errors"), s.Page(editor)

	Subtest(t, c, s, "each kind is sent once on a yes, at once or later", func(*testing.T) {
		for _, kind := range []struct {
			step        Obj
			seen, shown string
		}{
			{Click("Submit"), "form", "saved title="}, {Choose("Size", "L"), "select", "saved size=L"}, {Click("Sync"), "sync", "saved s"},
			{Click("Send"), "message", ""}, {Click("Beacon"), "beacon", ""},
		} {
			openEditor(c, page)
			p.will("once")
			c.Act(kind.step).OK().Has(kind.shown)
			awaitSeen(s.T, s, kind.seen)

			openEditor(c, page)
			c.Act(kind.step).Fails("WRITE_HELD")
			c.Must("tab_writes", Obj{"timeout_ms": 50}).Has(" held: ")
			s.Saw()
			p.will("once")
			c.Must("tab_writes", nil).Has(kind.shown).Lacks(" held: ")
			awaitSeen(s.T, s, kind.seen)
		}
	})

	Subtest(t, c, s, "a dialog's and a script's writes are asked about", func(*testing.T) {
		openEditor(c, page)
		c.Act(Click("Remove")).Fails("DIALOG_OPEN")
		p.will("once", "once")
		c.Must("tab_dialog", Obj{"action": "accept"}).Has("saved c")
		c.Must("tab_evaluate", Obj{"expression": `save('/w/script', 'e')`}).Has("saved e")
		s.Saw("confirmed", "script")
		p.will("once")
		c.Must("tab_script", Obj{"code": `await tab.click('Save')`})
		s.Saw("fetch")
		c.Call("tab_evaluate", Obj{"expression": `save('/w/script', 'e')`}).Fails("WRITE_HELD")
	})

	Subtest(t, c, s, "a form is shown a field a line", func(t *testing.T) {
		c.Open(s.Page(`<form method=post action=/w/form><textarea name=text>é & 1&#10;to=ada` + strings.Repeat("!", 3000) + `</textarea>
			<input name=to value="Bob B"><button>Mail</button></form>`))
		p.will("decline")
		c.Act(Click("Mail")).Fails("WRITE_BLOCKED")
		p.wasShown(t, "\n\ntext=é & 1"+`\r\nto=ada!!!`)
		p.wasShown(t, "!…\nto=Bob B\n\nThis is not all of it.")
	})

	Subtest(t, c, s, "a refused form keeps its page", func(*testing.T) {
		openEditor(c, page)
		c.Act(Fill("Title", "Draft"), Click("Submit")).Fails("WRITE_HELD").Has("title=Draft")
		c.Call("tab_snapshot", nil).Fails("WRITE_HELD")
		p.will("decline")
		c.Must("tab_writes", nil).Has("refused: POST /w/form")
		c.Must("tab_snapshot", nil).Has("Draft")
		s.Saw()
	})

	Subtest(t, c, s, "leaving the page drops its writes", func(t *testing.T) {
		for _, control := range []string{"Save", "Submit", "Send", "Sync"} {
			openEditor(c, page)
			c.Act(Click(control)).Fails("WRITE_HELD")
			c.Must("tab_navigate", Obj{"url": s.Page("Elsewhere")}).Has("Elsewhere")
			Eventually(t, "nothing is held", func() bool { return !strings.Contains(c.Must("tab_writes", nil).Text, " held: ") })
		}
		s.Saw()
	})

	Subtest(t, c, s, "a popup or frame that goes by itself sends nothing", func(t *testing.T) {
		holder := s.CrossSitePage(`<script>fetch('/w/kept', {method: 'POST', keepalive: true}); navigator.sendBeacon('/w/beacon');
			addEventListener('pagehide', () => navigator.sendBeacon('/w/last'))</script>`)
		c.Open(s.Page(`<iframe id=f src="` + holder + `"></iframe><script>const popup = open(f.src)</script>
			<button onclick="f.remove(); popup.close()">Close</button>`))
		Eventually(t, "all are held", func() bool { return strings.Count(c.Must("tab_writes", nil).Text, " held: ") == 4 })
		c.Call("tab_act", Obj{"actions": []Obj{Click("Close")}})
		Eventually(t, "none is held", func() bool {
			return !strings.Contains(c.Must("tab_writes", nil).Text, " held: POST "+s.CrossSite+"/w/kept")
		})
		c.Must("tab_close", nil)
		s.Saw()
	})

	Subtest(t, c, s, "a secure socket's messages are sent in order", func(t *testing.T) {
		c.Open(strings.Replace(page, s.URL, secureTwin(s), 1))
		c.Act(WaitForText("connected")).OK()
		p.will("always")
		c.Must("tab_evaluate", Obj{"expression": `for (const text of 'abc') socket.send(text)`})
		c.Act(Click("Send"), WaitForText("echo of 7")).OK()
		p.wasShown(t, "WS wss://")
		s.Saw("a", "b", "c", "message")
	})
}

func TestASocketWithABadCertificateDoesNotOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := Start(t, "--writes", "deny", "--allow-write", "WS **", Unhurried)
	c.Open(s.Page(`<body><script>const socket = new WebSocket('` + secureTwin(s) + `/socket');
		socket.onopen = socket.onerror = e => document.body.append('got ' + e.type)</script>`))
	c.Act(WaitForText("got ")).OK()
	c.Must("tab_snapshot", nil).Has("got error")
}
