package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDialogsAreReportedAtOnce(t *testing.T) {
	t.Parallel()
	s, c, r := Show(t, `<script>alert('Welcome')</script><button onclick="saw(out.textContent = confirm('Sure?'))">Now</button>
		<button onclick="setTimeout(() => saw(confirm('Later?')))">Timer</button><button onclick="saw(prompt('Name?', 'x'))">Ask</button>
		<p id=out></p>`, "--timeout-ms", "60000")
	r.Has(`alert "Welcome"`)
	c.Act(Click("Now"), Click("Timer")).Fails("DIALOG_OPEN").Has("Sure?", "1 skipped", "mutation done")
	c.Call("tab_snapshot", nil).Fails("DIALOG_OPEN")
	c.Must("tab_dialog", Obj{"action": "accept"}).Has("+ true")
	c.Act(Click("Timer")).Fails("DIALOG_OPEN").Has("Later?")
	c.Must("tab_dialog", Obj{"action": "dismiss"})
	c.Must("tab_dialog", Obj{"action": "accept", "prompt_text": "Ada"})
	c.Act(Click("Ask")).OK().Has(`prompt "Name?" accepted`)
	s.Saw("true", "false", "Ada")

	for answer, want := range map[string]string{"accept": "true", "dismiss": "false"} {
		c.Must("tab_open", Obj{"session_id": answer, "url": s.URL + "/p1", "dialogs": answer})
		c.Must("tab_act", Obj{"session_id": answer, "actions": []Obj{Click("Now")}})
		s.Saw(want)
	}
}

func TestBeforeUnloadIsAcceptedOnlyWhenTheCallerAskedToLeave(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<title>Draft</title><a href=/away>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`)
	away := s.At("/away", `<title>Away</title>`)
	c.Act(Click("Leave")).Fails("DIALOG_OPEN")
	c.Must("tab_dialog", Obj{"action": "dismiss"})
	c.Must("tab_snapshot", nil).Has("Draft | ")
	c.Must("tab_navigate", Obj{"url": away}).Has("Away | ", "beforeunload")
	c.Must("tab_navigate", Obj{"action": "back"})
	c.Act(Click("Leave")).Fails("DIALOG_OPEN")
	c.Must("tab_dialog", Obj{"action": "accept"}).Has("Away | ")
}
