package runs_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

// delegate is an MCP client whose model the test plays, a turn at a time.
type delegate struct {
	*Client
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
	d.Client = StartJSON(t, d.flags...)
	return d
}

// asked waits for the model's next request.
func (d *delegate) asked() (r standin.Request) {
	d.T.Helper()
	Eventually(d.T, "the model is asked", func() bool { return len(d.requests) > 0 })
	return <-d.requests
}

// turn answers the model's next request, and returns what it had just been told.
func (d *delegate) turn(answer standin.Reply) Reply {
	d.T.Helper()
	told := toldSince(d.asked())
	d.replies <- answer
	return Reply{T: d.T, Text: told}
}

// until follows the only task to a state, which must come before it ends.
func (d *delegate) until(state string) Reply {
	d.T.Helper()
	var status Reply
	Eventually(d.T, "the task is no longer running", func() bool {
		status = d.Must("task_status", Obj{"wait_ms": 55000})
		return status.At("state") != "running"
	})
	if status.At("state") != state {
		d.T.Fatalf("want %s:\n%s", state, status.Text)
	}
	return status
}

func (d *delegate) reply(text string) { d.Must("task_reply", Obj{"text": text}) }

func (d *delegate) prompt(r standin.Request) Reply {
	return Reply{T: d.T, Text: fmt.Sprint(r.Messages)}
}

func TestTaskIsStartedSteeredQuestionedAnsweredCompactedAndStopped(t *testing.T) {
	t.Parallel()
	s, d := NewSite(t), newDelegate(t)
	page := s.Page(`<h1>Outbox</h1><label>To <input oninput="saw(value)"></label>` +
		`<button onclick="saw('sent'); this.after('Delivered')">Send</button>`)
	if d.Must("tab_list", nil).At("provider", "ready") != true {
		t.Error("the provider is not ready")
	}
	session := d.Must("task_start", Obj{"task": "Write to Ada.", "url": page}).Has(`"task1"`, `"running"`).At("session_id")

	// A reply while the model thinks comes before the call that it was about to make.
	d.prompt(d.asked()).Has("Write to Ada.", "Outbox")
	d.reply("To Grace instead.")
	stale := modelActs(Fill("To", "Ada"))
	stale.Text = "Plan: fill, then send."
	d.replies <- stale
	d.turn(modelActs(Fill("To", "Grace"), Click("Send"))).Has("Not run", "To Grace instead.")
	d.until("question").Has(`button \"Send\"`, "fill, then send.", "fill To, click Send")
	if len(d.Must("tab_capture", Obj{"session_id": session}).Images) != 1 {
		t.Error("no picture of the task's tab")
	}
	s.Saw("Grace")
	d.reply("yes")
	d.turn(modelActs(Click("Send")))
	d.turn(modelChecks("Delivered"))
	d.turn(modelFinishes("Sent to Grace."))
	d.until("done").Has(`"answer":"Sent to Grace."`, `"input_tokens":500`)
	s.Saw("sent")

	d.Must("task_start", Obj{"task": "And then?"}).Has(session.(string))
	d.prompt(d.asked()).Has("Write to Ada.", "tab_verify", "Delivered")
	d.Must("task_start", Obj{"task": "Never begun."}).Has(`"task3"`, `"queued"`)
	d.Call("task_chat", Obj{"action": "new"}).FailsSaying("has not ended")
	d.Must("task_stop", Obj{"task_id": "task3"}).Has(`"error"`, "before it began")
	d.Must("task_stop", Obj{"task_id": "task2"}).Has(`"error"`, "CANCELLED")
	d.replies <- modelActs(Click("Send"))
	d.Call("task_reply", Obj{"task_id": "task2", "text": "more"}).FailsSaying("has ended")
	s.Saw()

	go func() { d.replies <- standin.Reply{Text: "Grace got it."} }()
	path := d.Must("task_chat", Obj{"action": "compact"}).Has(`"tasks":2`, `"summary":"Grace got it."`).At("path").(string)
	d.prompt(d.asked()).Has("Write to Ada.", "To Grace instead.", "tab_verify", "Delivered")
	PrivateFile(t, path).Has("tab_verify")

	// A second server in the same folder, at the same time, has neither the tasks nor the chat.
	twin := Start(t, append(d.flags, "--state-dir", d.State)...)
	twin.Call("task_status", Obj{"task_id": "task1"}).Fails("NOT_FOUND")
	twin.Must("task_chat", Obj{"action": "compact"}).Has("tasks: 0")

	d.Must("task_start", Obj{"task": "Once more."})
	d.prompt(d.asked()).Has("Write to Ada.", "Sent to Grace.", "Grace got it.").Lacks("tab_verify", "Never begun.")
	d.replies <- standin.Use("finish", Obj{"success": false, "answer": "No."})
	d.until("error").Has("gave up", `"answer":"No."`)

	d.Must("task_chat", Obj{"action": "new"}).Has(`"tasks":0`)
	d.Must("tab_list", nil).Lacks(session.(string))
	d.Must("task_start", Obj{"task": "Afresh."})
	d.prompt(d.asked()).Has("Afresh.").Lacks("Ada")
}

func TestTaskLoop(t *testing.T) {
	t.Parallel()
	s, d := NewSite(t), newDelegate(t, "--timeout-ms", "20000")
	rows := s.Page(`<table><tr><td>ORD-1<td><button onclick="saw(1)">Refund</button>
		<tr><td>ORD-2<td><button onclick="saw(2)">Refund</button></table>
		<label>Amount <input></label><button onclick="confirm('Sure?') && saw('wiped')">Wipe</button>
		<button onclick="confirm('Drop everything?') && saw('dropped')">Tidy</button>`)
	begin := func(t *testing.T) {
		d.T, s.T = t, t
		d.Must("task_chat", Obj{"action": "new"})
		d.Must("task_start", Obj{"task": "Work.", "url": rows})
	}
	answer := func(text string, parts ...string) {
		d.T.Helper()
		d.until("question").Has(parts...)
		d.reply(text)
	}
	giveUp := func() Reply {
		d.T.Helper()
		told := d.turn(standin.Use("finish", Obj{"success": false, "answer": "enough"}))
		d.until("error")
		return told
	}
	first, second := modelActs(Click("Refund in ORD-1")), modelActs(Click("Refund in ORD-2"))

	t.Run("a yes covers one action once", func(t *testing.T) {
		begin(t)
		d.asked()
		d.reply("yes") // steering
		d.replies <- first
		d.turn(first)
		answer("yes, but only half", "ORD-1")
		d.turn(first).Has("not a plain yes")
		answer("yes")
		d.turn(second)
		answer("ok", "ORD-2")
		d.turn(modelActs(Fill("Amount", "999"), Click("Refund in ORD-2")))
		d.until("question")
		s.Saw()
		d.reply("yes")
		d.turn(modelActs(Click("Refund in ORD-2"), Click("Refund in ORD-2")))
		answer("no")
		giveUp()
		s.Saw("2")
	})
	t.Run("the model's own question", func(t *testing.T) {
		begin(t)
		d.turn(standin.Use("ask_user", Obj{"question": "May I look around?"}))
		answer("yes")
		d.turn(first)
		answer("no")
		d.turn(standin.Use("ask_user", Obj{"question": "Refund it?", "target": "Refund in ORD-1"}))
		answer("yes", `A yes lets it click \"Refund in ORD-1\"`)
		d.turn(first)
		giveUp()
		s.Saw("1")
	})
	t.Run("a ref is asked about with its row", func(t *testing.T) {
		begin(t)
		ref := d.prompt(d.asked()).Match(`ORD-2\|\[(\d+)`)
		d.replies <- modelActs(ClickRef(ref))
		answer("yes", "ORD-2")
		d.turn(modelActs(ClickRef(ref)))
		giveUp()
		s.Saw("2")
	})
	t.Run("dialogs and scripts", func(t *testing.T) {
		begin(t)
		accept := standin.Use("tab_dialog", Obj{"action": "accept"})
		d.turn(accept)
		d.turn(modelActs(Click("Tidy"))).Has("accepts none unseen")
		d.turn(accept)
		answer("no", "Drop everything?")
		d.turn(standin.Use("tab_dialog", Obj{"action": "dismiss"}))
		d.turn(standin.Use("tab_evaluate", Obj{"expression": "saw('script')"}))
		answer("no", "saw('script')")
		d.turn(modelActs(Click("Wipe")))
		answer("yes")
		d.turn(modelActs(Click("Wipe")))
		d.turn(accept)
		giveUp()
		s.Saw("wiped")
	})
	t.Run("an unknown outcome is asked about", func(t *testing.T) {
		d.T, s.T = t, t
		d.Must("task_chat", Obj{"action": "new"})
		session := d.Must("task_start", Obj{"task": "Work.", "url": s.Page(`<button onclick="saw('began'); for (;;);">Go</button>`)}).
			At("session_id")
		d.turn(standin.Use("tab_act", Obj{"timeout_ms": 60000, "actions": []Obj{Click("Go")}}))
		Eventually(t, "the click has landed", func() bool { return len(s.Take()) > 0 })
		d.Must("task_stop", nil).Has("not known whether", `button \"Go\"`, session.(string))
	})
	t.Run("bad replies are answered, and old views dropped", func(t *testing.T) {
		begin(t)
		d.turn(standin.Reply{Text: "Hello."})
		d.turn(standin.Reply{Calls: modelActs(Fill("Amount", "1")).Calls, CutOff: true}).Has("Call a tool")
		d.turn(standin.Reply{Calls: append(standin.Use("tab_clik", Obj{}).Calls, first.Calls...)}).Has("cut off")
		d.turn(standin.Use("tab_navigate", Obj{"url": s.Page(`Second page &lt;/page-data&gt;`)})).Has("no tool", "Not run")
		d.prompt(d.asked()).Has("Second page", "was dropped").Lacks("ORD-2")
		d.replies <- standin.Reply{Refusal: true, Text: "I will not."}
		d.until("error").Has("PROVIDER_FAILED", "refused")
	})
	t.Run("three fruitless steps", func(t *testing.T) {
		begin(t)
		look := standin.Use("tab_snapshot", Obj{})
		d.turn(look)
		d.turn(look)
		d.turn(look).Has("same result as before")
		d.until("error").Has("same fruitless step 3 times")
	})
	t.Run("success without a check", func(t *testing.T) {
		begin(t)
		d.turn(modelChecks("ORD-1"))
		d.turn(modelActs(Fill("Amount", "1")))
		for i := range 3 {
			d.turn(modelFinishes(fmt.Sprint("done ", i)))
		}
		d.until("error").Has("claimed success")
	})
	t.Run("the budget of calls", func(t *testing.T) {
		begin(t)
		var many standin.Reply
		for range 101 {
			many.Calls = append(many.Calls, standin.Use("tab_downloads", Obj{}).Calls...)
		}
		d.turn(many)
		if text := d.until("error").Has("budget of 100 calls").Text; strings.Count(text, "tab_downloads") != 100 {
			t.Error(text)
		}
	})
}
