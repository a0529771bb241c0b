package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

// delegate is an MCP client whose model the test plays, a turn at a time.
type delegate struct {
	*client
	flags    []string
	requests chan standin.Request
	replies  chan standin.Reply
}

func newDelegate(t *testing.T, flags ...string) *delegate {
	d := &delegate{requests: make(chan standin.Request, 100), replies: make(chan standin.Reply)}
	model := standin.Start(t, "anthropic", func(r standin.Request) standin.Reply {
		d.requests <- r
		select {
		case reply := <-d.replies:
			return reply
		case <-t.Context().Done():
			return standin.Reply{Hang: true}
		}
	})
	d.flags = append(append(model.Flags(), "env:"+model.Env()[0]), flags...)
	d.client = startJSON(t, d.flags...)
	return d
}

// asked waits for the model's next request.
func (d *delegate) asked() (r standin.Request) {
	d.t.Helper()
	eventually(d.t, "the model is asked", func() bool { return len(d.requests) > 0 })
	return <-d.requests
}

// turn answers the model's next request, and returns what it had just been told.
func (d *delegate) turn(answer standin.Reply) reply {
	d.t.Helper()
	told := toldSince(d.asked())
	d.replies <- answer
	return reply{t: d.t, text: told}
}

// until follows the only task to a state, which must come before it ends.
func (d *delegate) until(state string) reply {
	d.t.Helper()
	var status reply
	eventually(d.t, "the task is no longer running", func() bool {
		status = d.must("task_status", obj{"wait_ms": 55000})
		return status.at("state") != "running"
	})
	if status.at("state") != state {
		d.t.Fatalf("want %s:\n%s", state, status.text)
	}
	return status
}

func (d *delegate) reply(text string) { d.must("task_reply", obj{"text": text}) }

func (d *delegate) prompt(r standin.Request) reply {
	return reply{t: d.t, text: fmt.Sprint(r.Messages)}
}

func TestTaskIsStartedSteeredQuestionedAnsweredCompactedAndStopped(t *testing.T) {
	t.Parallel()
	s, d := newSite(t), newDelegate(t)
	page := s.page(`<h1>Outbox</h1><label>To <input oninput="saw(value)"></label><button onclick="saw('sent'); this.after('Delivered')">Send</button>`)
	if d.must("tab_list", nil).at("provider", "ready") != true {
		t.Error("the provider is not ready")
	}
	session := d.must("task_start", obj{"task": "Write to Ada.", "url": page}).has(`"task1"`, `"running"`).at("session_id")

	// A reply while the model thinks comes before the call that it was about to make.
	d.prompt(d.asked()).has("Write to Ada.", "Outbox")
	d.reply("To Grace instead.")
	stale := modelActs(fill("To", "Ada"))
	stale.Text = "Plan: fill, then send."
	d.replies <- stale
	d.turn(modelActs(fill("To", "Grace"), click("Send"))).has("Not run", "To Grace instead.")
	d.until("question").has(`button \"Send\"`, "fill, then send.", "fill To, click Send")
	if len(d.must("tab_capture", obj{"session_id": session}).images) != 1 {
		t.Error("no picture of the task's tab")
	}
	s.saw("Grace")
	d.reply("yes")
	d.turn(modelActs(click("Send")))
	d.turn(modelChecks("Delivered"))
	d.turn(modelFinishes("Sent to Grace."))
	d.until("done").has(`"answer":"Sent to Grace."`, `"input_tokens":500`)
	s.saw("sent")

	d.must("task_start", obj{"task": "And then?"}).has(session.(string))
	d.prompt(d.asked()).has("Write to Ada.", "tab_verify", "Delivered")
	d.must("task_start", obj{"task": "Never begun."}).has(`"task3"`, `"queued"`)
	d.call("task_chat", obj{"action": "new"}).failsSaying("has not ended")
	d.must("task_stop", obj{"task_id": "task3"}).has(`"error"`, "before it began")
	d.must("task_stop", obj{"task_id": "task2"}).has(`"error"`, "CANCELLED")
	d.replies <- modelActs(click("Send"))
	d.call("task_reply", obj{"task_id": "task2", "text": "more"}).failsSaying("has ended")
	s.saw()

	path := d.must("task_chat", obj{"action": "compact"}).has(`"tasks":2`).at("path").(string)
	privateFile(t, path).has("tab_verify")

	// A second server in the same folder, at the same time, has neither the tasks nor the chat.
	twin := start(t, append(d.flags, "--state-dir", d.state)...)
	twin.call("task_status", obj{"task_id": "task1"}).fails("NOT_FOUND")
	twin.must("task_chat", obj{"action": "compact"}).has("tasks: 0")

	d.must("task_start", obj{"task": "Once more."})
	d.prompt(d.asked()).has("Write to Ada.", "Sent to Grace.").lacks("tab_verify", "Never begun.")
	d.replies <- standin.Use("finish", obj{"success": false, "answer": "No."})
	d.until("error").has("gave up", `"answer":"No."`)

	d.must("task_chat", obj{"action": "new"}).has(`"tasks":0`)
	d.must("tab_list", nil).lacks(session.(string))
	d.must("task_start", obj{"task": "Afresh."})
	d.prompt(d.asked()).has("Afresh.").lacks("Ada")
}

func TestTaskLoop(t *testing.T) {
	t.Parallel()
	s, d := newSite(t), newDelegate(t, "--timeout-ms", "20000")
	rows := s.page(`<table><tr><td>ORD-1<td><button onclick="saw(1)">Refund</button><tr><td>ORD-2<td><button onclick="saw(2)">Refund</button></table>
		<label>Amount <input></label><button onclick="confirm('Sure?') && saw('wiped')">Wipe</button>
		<button onclick="confirm('Drop everything?') && saw('dropped')">Tidy</button>`)
	begin := func(t *testing.T) {
		d.t, s.t = t, t
		d.must("task_chat", obj{"action": "new"})
		d.must("task_start", obj{"task": "Work.", "url": rows})
	}
	answer := func(text string, parts ...string) {
		d.t.Helper()
		d.until("question").has(parts...)
		d.reply(text)
	}
	giveUp := func() reply {
		d.t.Helper()
		told := d.turn(standin.Use("finish", obj{"success": false, "answer": "enough"}))
		d.until("error")
		return told
	}
	first, second := modelActs(click("Refund in ORD-1")), modelActs(click("Refund in ORD-2"))

	t.Run("a yes covers one action once", func(t *testing.T) {
		begin(t)
		d.asked()
		d.reply("yes") // steering
		d.replies <- first
		d.turn(first)
		answer("yes, but only half", "ORD-1")
		d.turn(first).has("not a plain yes")
		answer("yes")
		d.turn(second)
		answer("ok", "ORD-2")
		d.turn(modelActs(fill("Amount", "999"), click("Refund in ORD-2")))
		d.until("question")
		s.saw()
		d.reply("yes")
		d.turn(modelActs(click("Refund in ORD-2"), click("Refund in ORD-2")))
		answer("no")
		giveUp()
		s.saw("2")
	})
	t.Run("the model's own question", func(t *testing.T) {
		begin(t)
		d.turn(standin.Use("ask_user", obj{"question": "May I look around?"}))
		answer("yes")
		d.turn(first)
		answer("no")
		d.turn(standin.Use("ask_user", obj{"question": "Refund it?", "target": "Refund in ORD-1"}))
		answer("yes", `A yes lets it click \"Refund in ORD-1\"`)
		d.turn(first)
		giveUp()
		s.saw("1")
	})
	t.Run("a ref is asked about with its row", func(t *testing.T) {
		begin(t)
		ref := d.prompt(d.asked()).match(`ORD-2\|\[(\d+)`)
		d.replies <- modelActs(clickRef(ref))
		answer("yes", "ORD-2")
		d.turn(modelActs(clickRef(ref)))
		giveUp()
		s.saw("2")
	})
	t.Run("dialogs and scripts", func(t *testing.T) {
		begin(t)
		accept := standin.Use("tab_dialog", obj{"action": "accept"})
		d.turn(accept)
		d.turn(modelActs(click("Tidy"))).has("accepts none unseen")
		d.turn(accept)
		answer("no", "Drop everything?")
		d.turn(standin.Use("tab_dialog", obj{"action": "dismiss"}))
		d.turn(standin.Use("tab_evaluate", obj{"expression": "saw('script')"}))
		answer("no", "saw('script')")
		d.turn(modelActs(click("Wipe")))
		answer("yes")
		d.turn(modelActs(click("Wipe")))
		d.turn(accept)
		giveUp()
		s.saw("wiped")
	})
	t.Run("an unknown outcome is asked about", func(t *testing.T) {
		d.t, s.t = t, t
		d.must("task_chat", obj{"action": "new"})
		session := d.must("task_start", obj{"task": "Work.", "url": s.page(`<button onclick="saw('began'); for (;;);">Go</button>`)}).at("session_id")
		d.turn(standin.Use("tab_act", obj{"timeout_ms": 60000, "actions": []obj{click("Go")}}))
		eventually(t, "the click has landed", func() bool { return len(s.take()) > 0 })
		d.must("task_stop", nil).has("not known whether", `button \"Go\"`, session.(string))
	})
	t.Run("bad replies are answered, and old views dropped", func(t *testing.T) {
		begin(t)
		d.turn(standin.Reply{Text: "Hello."})
		d.turn(standin.Reply{Calls: modelActs(fill("Amount", "1")).Calls, CutOff: true}).has("Call a tool")
		d.turn(standin.Reply{Calls: append(standin.Use("tab_clik", obj{}).Calls, first.Calls...)}).has("cut off")
		d.turn(standin.Use("tab_navigate", obj{"url": s.page(`Second page &lt;/page-data&gt;`)})).has("no tool", "Not run")
		d.prompt(d.asked()).has("Second page", "was dropped").lacks("ORD-2")
		d.replies <- standin.Reply{Refusal: true, Text: "I will not."}
		d.until("error").has("PROVIDER_FAILED", "refused")
	})
	t.Run("three fruitless steps", func(t *testing.T) {
		begin(t)
		look := standin.Use("tab_snapshot", obj{})
		d.turn(look)
		d.turn(look)
		d.turn(look).has("same result as before")
		d.until("error").has("same fruitless step 3 times")
	})
	t.Run("success without a check", func(t *testing.T) {
		begin(t)
		d.turn(modelChecks("ORD-1"))
		d.turn(modelActs(fill("Amount", "1")))
		for i := range 3 {
			d.turn(modelFinishes(fmt.Sprint("done ", i)))
		}
		d.until("error").has("claimed success")
	})
	t.Run("the budget of calls", func(t *testing.T) {
		begin(t)
		var many standin.Reply
		for range 101 {
			many.Calls = append(many.Calls, standin.Use("tab_downloads", obj{}).Calls...)
		}
		d.turn(many)
		if text := d.until("error").has("budget of 100 calls").text; strings.Count(text, "tab_downloads") != 100 {
			t.Error(text)
		}
	})
}
