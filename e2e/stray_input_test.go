package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestInputStaysOutOfAFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), newSite(t)
	// A new document swallows input for half a second by itself, so the frame says when that is over.
	const aged = `<script>setTimeout(() => saw('aged'), 600)</script>`
	form := s.page(`<input aria-label=Name><iframe src="` + outside.page(`<input aria-label=Card oninput="saw('card')"><button onclick="saw('paid')">Pay</button>`+aged) + `"></iframe>`)
	open := func(c *client) {
		c.open(form)
		eventually(t, "the frame has aged", func() bool { return slices.Contains(outside.take(), "aged") })
	}
	keys := func() obj { return obj{"type": "type", "value": "a\t" + strings.Repeat("z", 40) + "\t\n"} }

	c := start(t, "--allow-origin", s.URL, "--resource-origin", outside.URL)
	open(c)
	c.act(with(keys(), "target", "Name")).fails("ACTION_FAILED").has("Another frame took the focus")
	outside.saw()
	open(c)
	c.act(click("Name"), keys()).fails("ORIGIN_BLOCKED")
	outside.saw()

	control := start(t)
	open(control)
	control.act(click("Name"), keys()).ok()
	eventually(t, "the keys have reached the frame", func() bool { return slices.Contains(outside.take(), "card") })
}

func TestKeysWaitForABusyFrameThatMayNotBeActedIn(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), newSite(t)
	outside.mux.HandleFunc("/busy", func(_ http.ResponseWriter, r *http.Request) {
		outside.note("busy")
		select {
		case <-outside.signal("free"):
		case <-r.Context().Done():
		}
	})
	frame := outside.crossSitePage(`<script>const r = new XMLHttpRequest(); onmessage = () => { r.open('GET', '/busy', false); r.send(); }</script>`)
	form := s.page(`<input aria-label=Name oninput="saw(this.value)"><button onclick="frames[0].postMessage('', '*')">Stall</button><iframe src="` + frame + `"></iframe>`)
	stalled := func(flags ...string) *client {
		c := start(t, flags...)
		c.open(form)
		c.act(click("Stall")).ok()
		eventually(t, "the frame is busy", func() bool { return slices.Contains(outside.take(), "busy") })
		return c
	}
	briefly := func(action obj) obj { return with(action, "timeout_ms", 1) }

	c := stalled("--allow-origin", s.URL, "--resource-origin", strings.Replace(outside.URL, "127.0.0.1", "localhost", 1))
	c.act(briefly(fill("Name", "a"))).fails("ACTION_FAILED").has("too busy", "Nothing was done")
	c.act(briefly(obj{"type": "press", "key": "b"})).fails("ACTION_FAILED").has("too busy", "Nothing was done")
	s.saw()

	control := stalled()
	control.must("tab_act", obj{"actions": []obj{fill("Name", "c")}, "include_snapshot": false})
	s.saw("c")

	close(outside.signal("free"))
	c.act(fill("Name", "d")).ok()
	s.saw("d")
}

func TestTypingGoesOnOnceAFrameThatCameMeanwhileIsGuarded(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), newSite(t)
	frame := outside.crossSitePage(`<script>for (const end = Date.now() + 1000; Date.now() < end;);</script>`)
	c := start(t, unhurried, "--allow-origin", s.URL, "--resource-origin", strings.Replace(outside.URL, "127.0.0.1", "localhost", 1))
	c.open(s.page(`<input aria-label=Name oninput="if (!frames.length) document.body.append(late.content); if (this.value.length === 200) saw('all')">
		<template id=late><iframe src="` + frame + `"></iframe></template>`))

	c.act(obj{"type": "type", "target": "Name", "value": strings.Repeat("a", 200)}).ok()

	s.saw("all")
}

func TestInputIsNeitherRepeatedNorSentOnElsewhere(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)

	for name, tt := range map[string]struct {
		field  string
		action obj
	}{
		"list": {`<select aria-label=Plan onchange="parent.next()"><option>Free<option>Pro</select>`, obj{"type": "select", "target": "Plan", "values": []string{"Pro"}}},
		"date": {`<input type=date aria-label=Day onchange="parent.next()">`, fill("Day", "2030-01-01")},
	} {
		inTurn(t, c, s, "a "+name+" that replaces its frame is set once", func(*testing.T) {
			c.open(s.page(`<div id=holder><iframe src="` + s.page(tt.field) + `"></iframe></div>
				<script>function next() { saw('changed'); holder.innerHTML += ''; }</script>`))
			c.act(tt.action).lacks("mutation none", "Nothing was done")
			s.saw("changed")
		})
	}

	inTurn(t, c, s, "typing ends with its page", func(*testing.T) {
		next := s.page(`<input autofocus aria-label=Other oninput="saw('next page')">`)
		form := s.page(`<form action="` + next + `"><input aria-label=Query></form>`)
		c.open(form)
		c.act(obj{"type": "type", "target": "Query", "value": "a\n" + strings.Repeat("b", 900)}).fails("ACTION_FAILED").has("which were not typed")
		s.saw()
		c.open(form)
		c.act(obj{"type": "type", "target": "Query", "value": "a\n"}).ok().has("Other")
	})

	inTurn(t, c, s, "a line end is not filled in as Enter", func(*testing.T) {
		c.open(s.page(`<form onsubmit="saw('sent'); return false"><input aria-label=Query></form>`))
		c.act(fill("Query", "\n")).fails("ACTION_FAILED").has("takes no line end")
		s.saw()
	})

	inTurn(t, c, s, "words for a popup that has closed do not act in its opener", func(t *testing.T) {
		popup := s.page(`<button>Cancel</button><script>when('close', () => { fetch('/done?closed', {keepalive: true}); close(); })</script>`)
		c.open(s.page(`<button onclick="window.open('` + popup + `')">Open</button><button onclick="saw('opener')">Cancel</button>`))
		c.act(click("Open")).ok()
		c.must("tab_tabs", obj{"action": "wait_popup"})
		c.must("tab_tabs", obj{"action": "switch", "tab_id": "t2"})
		close(s.signal("go close"))
		<-s.signal("done closed")
		// Whether or not the worker has heard yet, the click must not be the opener's.
		c.act(click("Cancel"))
		s.saw()
		eventually(t, "the opener shows", func() bool { return strings.Contains(c.call("tab_snapshot", obj{}).text, "Open") })
		c.act(click("Cancel")).ok()
		s.saw("opener")
	})

	inTurn(t, c, s, "a diff says that it was cut", func(*testing.T) {
		c.open(s.page(`<button onclick="more.innerHTML = '<button>b</button>'.repeat(400)">Many</button>
			<button onclick="more.innerHTML = 'One'">Few</button><div id=more></div>`))
		c.act(click("Many")).ok().has("take a snapshot")
		c.act(click("Few")).ok().lacks("take a snapshot")
	})

	inTurn(t, c, s, "read includes frames", func(*testing.T) {
		c.open(s.page(`<p>Outer</p><iframe src="` + s.page("Inner words") + `"></iframe>`))
		c.act(obj{"type": "read"}).ok().has("Outer", "Inner words")
	})

	inTurn(t, c, s, "what an observer makes of a click is in its reply", func(*testing.T) {
		c.open(s.page(`<button onclick="pane.hidden = false">Show</button><p id=pane hidden>Waiting</p>
			<script>new IntersectionObserver(([seen]) => { if (seen.isIntersecting) pane.textContent = 'Loaded'; }).observe(pane)</script>`))
		c.act(click("Show")).ok().has("Loaded")
	})
}

func TestFrameThatDoesNotAnswerHoldsUpNoClickAndPassesNoCheck(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t)
	s.mux.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		close(s.signal("holding"))
		<-r.Context().Done()
	})
	busy := s.crossSitePage(`<p>Payment failed</p><iframe srcdoc=x></iframe>
		<script>when('hold', () => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send(); })</script>`)
	c.open(s.page(`<button onclick="saw('saved')">Save</button><iframe src="` + busy + `"></iframe>`))
	close(s.signal("go hold"))
	<-s.signal("holding")

	for _, check := range []obj{{"kind": "text", "contains": "Payment failed", "not": true}, {"kind": "count", "target": "Payment failed", "value": "0"}} {
		c.call("tab_verify", obj{"checks": []obj{check}, "timeout_ms": 0}).fails("CHECK_FAILED").has("does not answer")
	}
	c.must("tab_act", obj{"actions": []obj{click("Save")}, "include_snapshot": false})
	s.saw("saved")
}

func TestDialogOfAPopupIsNamedWhereItStallsTheOpener(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t, impatient)
	popup := s.page(`<script>when('ask', () => confirm('Sure?'))</script>`)
	c.open(s.page(`<button onclick="window.open('` + popup + `')">Open</button>`))
	c.act(click("Open")).ok()
	close(s.signal("go ask"))
	eventually(t, "the dialog is open", func() bool { return strings.Contains(c.call("tab_tabs", obj{"action": "list"}).text, "Sure?") })

	c.call("tab_snapshot", obj{}).fails("DIALOG_OPEN").has("Sure?")
}
