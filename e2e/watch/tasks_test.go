package watch_test

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

// model is played by the test, a turn at a time.
type model struct {
	*standin.Server
	t        *testing.T
	requests chan standin.Request
	replies  chan standin.Reply
}

func newModel(t *testing.T) *model {
	m := &model{t: t, requests: make(chan standin.Request, 100), replies: make(chan standin.Reply)}
	m.Server = standin.Start(t, "anthropic", func(r standin.Request) standin.Reply {
		m.requests <- r
		select {
		case reply := <-m.replies:
			return reply
		case <-t.Context().Done():
			return standin.Reply{Hang: true}
		}
	})
	return m
}

// asked waits for the model's next request, and returns all that it has been told.
func (m *model) asked() Reply {
	m.t.Helper()
	Eventually(m.t, "the model is asked", func() bool { return len(m.requests) > 0 })
	return Reply{T: m.t, Text: fmt.Sprint((<-m.requests).Messages)}
}

func (m *model) turn(reply standin.Reply) Reply {
	m.t.Helper()
	told := m.asked()
	m.replies <- reply
	return told
}

func (m *model) finishes(text, answer string) {
	m.t.Helper()
	m.turn(standin.Use("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": text}}}))
	m.turn(standin.Use("finish", Obj{"success": true, "answer": answer}))
}

func acts(actions ...Obj) standin.Reply { return standin.Use("tab_act", Obj{"actions": actions}) }

func asks(question string) standin.Reply { return standin.Use("ask_user", Obj{"question": question}) }

const outbox = `<h1>Outbox</h1><label>To <input oninput="saw(value)"></label>
	<button onclick="saw('sent'); this.after('Delivered')">Send</button><button onclick="saw('deleted')">Delete all</button>`

func TestAPersonStartsSteersAnswersAndStopsTasks(t *testing.T) {
	t.Parallel()
	workWithTasks(t, func(p person) { p.Must("tab_audit", Obj{"kind": "layout"}).Has("no findings") })
}

// workWithTasks goes through the states of the page's tasks, and has each audited.
func workWithTasks(t *testing.T, audit func(person)) {
	u, s, m := newUser(t), NewSite(t), newModel(t)
	url := s.Page(outbox)
	args := []string{"watch", "--no-open", "--state-dir", t.TempDir(), Unhurried, "--allow-origin", s.URL}
	w := u.startWatch(append(m.Env(), "WORD="+password), append(append(args, m.Flags()...), "--credential", "word=env:WORD@"+s.URL)...)
	p := w.person(t)
	p.do(Click("link Tasks"), WaitForText("No task yet"), WaitForText("may open only "+s.URL))
	audit(p)

	// A message that is sent while the model thinks comes before its call.
	const markup = `<img src=x onerror="document.title='ran'">`
	p.do(Fill("A new task", "Write to Ada."), Fill("Start at", url), Click("Start task"))
	m.asked().Has("Write to Ada.", "Outbox")
	p.do(Fill("Steer this task", "To Grace instead."), Press("Enter"), WaitForText("Not read yet"))
	stale := acts(Fill("To", "Ada"))
	stale.Text = markup + " I know " + password
	m.replies <- stale
	m.turn(acts(Fill("To", "Grace"), Click("Send"))).Has("To Grace instead.")
	p.sees("The model asks for your approval", `button "Send"`, markup+" I know «word»")
	s.Saw("Grace")
	audit(p)

	// The question also waits among the sessions' requests.
	p.do(Click("Watch its session"), WaitForText("Needs you"), Click("Approve"))
	m.turn(acts(Click("Send")))
	m.turn(acts(Click("Delete all")))
	p.do(Click("link Tasks"), WaitForText(`button "Delete all"`), Click("Refuse"))
	m.turn(asks("Anything else?")).Has("My answer: no", "not approved")
	p.do(WaitForText("The model has a question"), Fill("Your answer", "That is all."), Click("button Answer"))
	m.finishes("Delivered", "Sent to Grace.")
	p.sees("That task is done. Sent to Grace.", "That is all.")
	s.Saw("sent")

	// The next task continues the chat. One is stopped in the queue, and one at work.
	p.do(Fill("A new task", "And then?"), Press("Enter"))
	m.asked().Has("Sent to Grace.", "And then?")
	p.do(Fill("A new task", "Never begun."), Click("Queue task"), WaitForText("Queued"))
	p.Must("tab_emulate", Obj{"viewport": Obj{"width": 360, "height": 740}, "color_scheme": "dark"})
	audit(p)
	p.do(With(Click("Stop in Never begun."), "expect", Obj{"kind": "text", "contains": "Never begun.", "not": true}),
		Click("Stop"), WaitForText("The run was stopped."))
	m.replies <- acts(Click("Delete all"))

	// A client's chat is there too, and the page's answer reaches its task.
	client := u.agent(append(m.Flags(), "env:"+m.Env()[0])...)
	client.Must("task_start", Obj{"task": "Ask me.", "url": url})
	m.turn(asks("Which folder?"))
	p.do(WaitForText("Ask me."), Obj{"type": "click", "selector": ".choices [aria-pressed=false]"}, WaitForText("Which folder?"))
	audit(p)
	p.do(Fill("Your answer", "The outbox."), Press("Enter"))
	m.turn(standin.Use("finish", Obj{"success": false, "answer": "No."})).Has("My answer: The outbox.")
	Eventually(t, "the client hears of the end", func() bool { return strings.Contains(client.Must("task_status", nil).Text, "task1 error") })
	s.Saw()
	p.Must("tab_console", Obj{"level": "error"}).Lacks("Error", "Content Security")
	if got := p.evaluate(`document.querySelectorAll('img[src=x]').length`); got != "0" {
		t.Errorf("the model's words were taken for markup: %s", got)
	}
}

func TestARunsQuestionsWaitInThePage(t *testing.T) {
	t.Parallel()
	u, s, m := newUser(t), NewSite(t), newModel(t)
	url, w := s.Page(outbox), u.watch()
	run := func() *exec.Cmd {
		cmd := u.command("run", "--task", "Send it.", "--start-url", url, "--state-dir", t.TempDir(), Unhurried)
		cmd.Args = append(cmd.Args, m.Flags()...)
		cmd.Env = append(cmd.Env, m.Env()...)
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		return cmd
	}
	begin := func(cmd *exec.Cmd) *exec.Cmd {
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	exits := func(cmd *exec.Cmd, code int) {
		t.Helper()
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code {
			t.Fatalf("the run ended with %v, want %d", cmd.ProcessState, code)
		}
	}

	// With no page open, it pauses as it does without a watch.
	cmd := begin(run())
	m.turn(acts(Click("Send")))
	exits(cmd, 3)

	p := w.person(t)
	p.do(Click("link Tasks"), WaitForText("No model is connected"), Click("link Sessions*"))
	cmd = begin(run())
	m.turn(acts(Click("Send")))
	p.do(WaitForText("The model asks for your approval"), Click("Approve"))
	m.turn(acts(Click("Send")))
	m.finishes("Delivered", "Sent.")
	exits(cmd, 0)
	s.Saw("sent")

	// On a terminal, either may answer. A message or a late answer approves nothing.
	l := w.line(t)
	cmd = run()
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var printed LockedBuffer
	go func() { _, _ = io.Copy(&printed, terminal) }()
	m.turn(asks("To whom?"))
	chat := l.chatWith("To whom?")
	chat.must("answer", Obj{"question": 1, "text": "To Ada."})
	m.turn(acts(Click("Delete all"))).Has("My answer: To Ada.")
	chat.shows("chat", "Delete all")
	chat.fails("answer", Obj{"question": 1, "text": "yes"}, "NOT_FOUND")
	chat.must("steer", Obj{"text": "yes"})
	Eventually(t, "the terminal asks again", func() bool { return strings.Count(printed.String(), "pauses the run) >") == 2 })
	fmt.Fprintln(terminal, "not now")
	m.asked().Has("My answer: not now", "not approved")
	chat.must("stop", nil)
	exits(cmd, 1)
	s.Saw()

	// When the watch stops, a run that waits for it pauses.
	m.replies <- standin.Reply{}
	cmd = begin(run())
	m.turn(asks("Still there?"))
	p.sees("Still there?")
	w.stop()
	exits(cmd, 3)
}

// chatWith waits for the chat that has the text.
func (l *line) chatWith(text string) (s seat) {
	l.t.Helper()
	l.until("a chat has "+text, func() bool {
		for key, value := range l.topics {
			if subject, isChat := strings.CutSuffix(key, " chat"); isChat && strings.Contains(value, text) {
				s = seat{l, subject}
			}
		}
		return s.line != nil
	})
	return s
}

func TestAVideoPausesWhileAPersonHasControl(t *testing.T) {
	t.Parallel()
	u, s := newUser(t), NewSite(t)
	c := u.agent()
	c.Open(s.Page(`<input id=pw type=password value=x><script>let masked = false;
		new MutationObserver(() => { if (masked !== (masked = !!pw.style.webkitTextSecurity)) saw('masked ' + masked) })
			.observe(pw, {attributes: true})</script>`))
	session := u.watch().line(t).next()
	c.Must("tab_video", Obj{"action": "start"})
	awaitSeen(s, "masked true")
	session.must("take_over", nil)
	awaitSeen(s, "masked false")
	session.must("hand_back", nil)
	awaitSeen(s, "masked true")
}
