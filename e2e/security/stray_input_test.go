package security_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestInputStaysOutOfAFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	// A new document swallows input for half a second by itself, so the frame says when that is over.
	const aged = `<script>setTimeout(() => saw('aged'), 600)</script>`
	form := s.Page(`<input aria-label=Name><iframe src="` +
		outside.Page(`<input aria-label=Card oninput="saw('card')"><button onclick="saw('paid')">Pay</button>`+aged) + `"></iframe>`)
	open := func(c *Client) {
		c.Open(form)
		Eventually(t, "the frame has aged", func() bool { return slices.Contains(outside.Take(), "aged") })
	}
	keys := func() Obj { return Obj{"type": "type", "value": "a\t" + strings.Repeat("z", 40) + "\t\n"} }

	c := Start(t, "--allow-origin", s.URL, "--resource-origin", outside.URL)
	open(c)
	c.Act(With(keys(), "target", "Name")).Fails("ACTION_FAILED").Has("Another frame took the focus")
	outside.Saw()
	open(c)
	c.Act(Click("Name"), keys()).Fails("ORIGIN_BLOCKED")
	outside.Saw()

	control := Start(t)
	open(control)
	control.Act(Click("Name"), keys()).OK()
	Eventually(t, "the keys have reached the frame", func() bool { return slices.Contains(outside.Take(), "card") })
}

func TestKeysWaitForABusyFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	outside.Mux.HandleFunc("/busy", func(_ http.ResponseWriter, r *http.Request) {
		outside.Note("busy")
		select {
		case <-outside.Signal("free"):
		case <-r.Context().Done():
		}
	})
	frame := outside.CrossSitePage(`<script>const r = new XMLHttpRequest(); ` +
		`onmessage = () => { r.open('GET', '/busy', false); r.send(); }</script>`)
	form := s.Page(`<input aria-label=Name oninput="saw(this.value)"><button onclick="frames[0].postMessage('', '*')">Stall</button>` +
		`<iframe src="` + frame + `"></iframe>`)
	stalled := func(flags ...string) *Client {
		c := Start(t, flags...)
		c.Open(form)
		c.Act(Click("Stall")).OK()
		Eventually(t, "the frame is busy", func() bool { return slices.Contains(outside.Take(), "busy") })
		return c
	}
	briefly := func(action Obj) Obj { return With(action, "timeout_ms", 1) }

	c := stalled("--allow-origin", s.URL, "--resource-origin", strings.Replace(outside.URL, "127.0.0.1", "localhost", 1))
	c.Act(briefly(Fill("Name", "a"))).Fails("ACTION_FAILED").Has("too busy") // Only its click is sent.
	c.Act(briefly(Obj{"type": "press", "key": "b"})).Fails("ACTION_FAILED").Has("too busy", "Nothing was done")
	s.Saw()

	control := stalled()
	control.Must("tab_act", Obj{"actions": []Obj{Fill("Name", "c")}, "include_snapshot": false})
	s.Saw("c")

	close(outside.Signal("free"))
	c.Act(Fill("Name", "d")).OK()
	s.Saw("d")
}

func TestTypingGoesOnOnceAFrameThatCameMeanwhileIsGuarded(t *testing.T) {
	t.Parallel()
	s, outside := NewSite(t), NewSite(t)
	frame := outside.CrossSitePage(`<script>for (const end = Date.now() + 1000; Date.now() < end;);</script>`)
	c := Start(t, Unhurried, "--allow-origin", s.URL, "--resource-origin", strings.Replace(outside.URL, "127.0.0.1", "localhost", 1))
	c.Open(s.Page(`<input aria-label=Name oninput="if (!frames.length) document.body.append(late.content);
		if (this.value.length === 200) saw('all')">
		<template id=late><iframe src="` + frame + `"></iframe></template>`))

	c.Act(Obj{"type": "type", "target": "Name", "value": strings.Repeat("a", 200)}).OK()

	s.Saw("all")
}

func TestInputIsNeitherRepeatedNorSentOnElsewhere(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)

	for name, tt := range map[string]struct {
		field  string
		action Obj
	}{
		"list": {
			`<select aria-label=Plan onchange="parent.next()"><option>Free<option>Pro</select>`,
			Obj{"type": "select", "target": "Plan", "values": []string{"Pro"}},
		},
		"date": {`<input type=date aria-label=Day onchange="parent.next()">`, Fill("Day", "2030-01-01")},
	} {
		InTurn(t, c, s, "a "+name+" that replaces its frame is set once", func(*testing.T) {
			c.Open(s.Page(`<div id=holder><iframe src="` + s.Page(tt.field) + `"></iframe></div>
				<script>function next() { saw('changed'); holder.innerHTML += ''; }</script>`))
			c.Act(tt.action).Lacks("mutation none", "Nothing was done")
			s.Saw("changed")
		})
	}

	InTurn(t, c, s, "typing ends with its page", func(*testing.T) {
		next := s.Page(`<input autofocus aria-label=Other oninput="saw('next page')">`)
		form := s.Page(`<form action="` + next + `"><input aria-label=Query></form>`)
		c.Open(form)
		c.Act(Obj{"type": "type", "target": "Query", "value": "a\n" + strings.Repeat("b", 900)}).
			Fails("ACTION_FAILED").Has("which were not typed")
		s.Saw()
		c.Open(form)
		c.Act(Obj{"type": "type", "target": "Query", "value": "a\n"}).OK().Has("Other")
	})

	InTurn(t, c, s, "a line end is not filled in as Enter", func(*testing.T) {
		c.Open(s.Page(`<form onsubmit="saw('sent'); return false"><input aria-label=Query></form>`))
		c.Act(Fill("Query", "\n")).Fails("ACTION_FAILED").Has("takes no line end")
		s.Saw()
	})

	InTurn(t, c, s, "words for a popup that has closed do not act in its opener", func(t *testing.T) {
		popup := s.Page(`<button>Cancel</button><script>when('close', () => { fetch('/done?closed', {keepalive: true}); close(); })</script>`)
		c.Open(s.Page(`<button onclick="window.open('` + popup + `')">Open</button><button onclick="saw('opener')">Cancel</button>`))
		c.Act(Click("Open")).OK()
		c.Must("tab_tabs", Obj{"action": "wait_popup"})
		c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t2"})
		close(s.Signal("go close"))
		<-s.Signal("done closed")
		// Whether or not the worker has heard yet, the click must not be the opener's.
		c.Act(Click("Cancel"))
		s.Saw()
		Eventually(t, "the opener shows", func() bool { return strings.Contains(c.Call("tab_snapshot", Obj{}).Text, "Open") })
		c.Act(Click("Cancel")).OK()
		s.Saw("opener")
	})

	InTurn(t, c, s, "a diff says that it was cut", func(*testing.T) {
		c.Open(s.Page(`<button onclick="more.innerHTML = '<button>b</button>'.repeat(400)">Many</button>
			<button onclick="more.innerHTML = 'One'">Few</button><div id=more></div>`))
		c.Act(Click("Many")).OK().Has("take a snapshot")
		c.Act(Click("Few")).OK().Lacks("take a snapshot")
	})

	InTurn(t, c, s, "read includes frames", func(*testing.T) {
		c.Open(s.Page(`<p>Outer</p><iframe src="` + s.Page("Inner words") + `"></iframe>`))
		c.Act(Obj{"type": "read"}).OK().Has("Outer", "Inner words")
	})

	InTurn(t, c, s, "what an observer makes of a click is in its reply", func(*testing.T) {
		c.Open(s.Page(`<button onclick="pane.hidden = false">Show</button><p id=pane hidden>Waiting</p>
			<script>new IntersectionObserver(([seen]) => { if (seen.isIntersecting) pane.textContent = 'Loaded'; }).observe(pane)</script>`))
		c.Act(Click("Show")).OK().Has("Loaded")
	})
}

func TestFrameThatDoesNotAnswerHoldsUpNoClickAndPassesNoCheck(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	s.Mux.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		close(s.Signal("holding"))
		<-r.Context().Done()
	})
	busy := s.CrossSitePage(`<p>Payment failed</p><iframe srcdoc=x></iframe>
		<script>when('hold', () => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); })</script>`)
	c.Open(s.Page(`<button onclick="saw('saved')">Save</button><iframe src="` + busy + `"></iframe>`))
	close(s.Signal("go hold"))
	<-s.Signal("holding")

	for _, check := range []Obj{
		{"kind": "text", "contains": "Payment failed", "not": true}, {"kind": "count", "target": "Payment failed", "value": "0"},
	} {
		c.Call("tab_verify", Obj{"checks": []Obj{check}, "timeout_ms": 0}).Fails("CHECK_FAILED").Has("does not answer")
	}
	c.Must("tab_act", Obj{"actions": []Obj{Click("Save")}, "include_snapshot": false})
	s.Saw("saved")
}

func TestDialogOfAPopupIsNamedWhereItStallsTheOpener(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, Impatient)
	popup := s.Page(`<script>when('ask', () => confirm('Sure?'))</script>`)
	c.Open(s.Page(`<button onclick="window.open('` + popup + `')">Open</button>`))
	c.Act(Click("Open")).OK()
	close(s.Signal("go ask"))
	Eventually(t, "the dialog is open", func() bool { return strings.Contains(c.Call("tab_tabs", Obj{"action": "list"}).Text, "Sure?") })

	c.Call("tab_snapshot", Obj{}).Fails("DIALOG_OPEN").Has("Sure?")
}
