package e2e

import "testing"

func TestDialogsAreReportedAtOnce(t *testing.T) {
	t.Parallel()
	s, c, r := show(t, `<script>alert('Welcome')</script><button onclick="saw(out.textContent = confirm('Sure?'))">Now</button>
		<button onclick="setTimeout(() => saw(confirm('Later?')))">Timer</button><button onclick="saw(prompt('Name?', 'x'))">Ask</button><p id=out></p>`, "--timeout-ms", "60000")
	r.has(`alert "Welcome"`)
	c.act(click("Now"), click("Timer")).fails("DIALOG_OPEN").has("Sure?", "1 skipped", "mutation done")
	c.call("tab_snapshot", nil).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "accept"}).has("+ true")
	c.act(click("Timer")).fails("DIALOG_OPEN").has("Later?")
	c.must("tab_dialog", obj{"action": "dismiss"})
	c.must("tab_dialog", obj{"action": "accept", "prompt_text": "Ada"})
	c.act(click("Ask")).ok().has(`prompt "Name?" accepted`)
	s.saw("true", "false", "Ada")

	for answer, want := range map[string]string{"accept": "true", "dismiss": "false"} {
		c.must("tab_open", obj{"session_id": answer, "url": s.URL + "/p1", "dialogs": answer})
		c.must("tab_act", obj{"session_id": answer, "actions": []obj{click("Now")}})
		s.saw(want)
	}
}

func TestBeforeUnloadIsAcceptedOnlyWhenTheCallerAskedToLeave(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<title>Draft</title><a href=/away>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`)
	away := s.at("/away", `<title>Away</title>`)
	c.act(click("Leave")).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "dismiss"})
	c.must("tab_snapshot", nil).has("Draft | ")
	c.must("tab_navigate", obj{"url": away}).has("Away | ", "beforeunload")
	c.must("tab_navigate", obj{"action": "back"})
	c.act(click("Leave")).fails("DIALOG_OPEN")
	c.must("tab_dialog", obj{"action": "accept"}).has("Away | ")
}
