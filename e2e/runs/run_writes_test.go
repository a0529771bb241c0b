package runs_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor"
)

// api notes each request under /api/, and answers Paid.
func api(s *Site) {
	s.Mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.Note(strings.TrimSpace(r.Method + " " + r.URL.Path + " " + string(body)))
		_, _ = io.WriteString(w, Prelude+"Paid")
	})
}

const sends = `<script>const send = (method, path, body) => fetch(path, {method, body}).then(() => document.body.append('Paid'))</script>`

func TestARunAsksAboutARequestThatNoYesCovers(t *testing.T) {
	t.Parallel()
	var brain atomic.Value
	model := standin.Start(t, "ollama", func(r standin.Request) standin.Reply {
		return brain.Load().(func(standin.Request) standin.Reply)(r)
	})
	sup, err := supervisor.New(supervisor.Options{
		StateDir: t.TempDir(), WorkerExecutable: Binary,
		Provider: supervisor.Provider{Kind: "ollama", Model: standin.Model, Endpoint: model.Endpoint},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer sup.Close()
	const (
		deletes = `onclick="send('DELETE', '/api/7')"`
		gift    = `<form method=post action=/api/give %s><label>Amount <input name=amount value=5></label><button>Donate</button></form>`
	)
	form := func(attribute string) string { return strings.Replace(gift, "%s", attribute, 1) }
	click := func(name string) standin.Reply { return modelActs(Click(name)) }
	stops := standin.Use("finish", Obj{"success": false, "answer": "stopped"})
	// asked has a part of each question, and then its answer.
	for name, test := range map[string]struct {
		html       string
		calls      []standin.Reply
		asked, saw []string
	}{
		"a DELETE behind a harmless name": {
			html: `<button ` + deletes + `>Tidy</button>`, calls: []standin.Reply{click("Tidy")},
			asked: []string{`/api/7, from click button "Tidy"`, "yes"}, saw: []string{"DELETE /api/7"},
		},
		"refused, with all of its like": {
			html:  `<button onclick="for (const id of [7, 8, 9]) send('DELETE', '/api/' + id)">Tidy</button>`,
			calls: []standin.Reply{click("Tidy"), stops}, asked: []string{"DELETE", "no"},
		},
		"a DELETE by a form's override": {
			html:  `<form method=post action=/api/7><input type=hidden name=_method value=delete><button>Next</button></form>`,
			calls: []standin.Reply{click("Next")}, asked: []string{"request? DELETE", "yes"}, saw: []string{"POST /api/7 _method=delete"},
		},
		"a DELETE that the page sends by itself": {
			html:  `<button onclick="window.when('later', () => send('DELETE', '/api/7'))">Tidy</button>`,
			calls: []standin.Reply{click("Tidy"), {Text: "later"}, modelActs(WaitForText("Paid"))},
			asked: []string{"request? DELETE", "yes"}, saw: []string{"DELETE /api/7"},
		},
		"a DELETE that the approved button's name foretold": {
			html: `<button ` + deletes + `>Delete</button>`, calls: []standin.Reply{click("Delete")},
			asked: []string{`button "Delete"`, "yes"}, saw: []string{"DELETE /api/7"},
		},
		"one that it did not": {
			html: `<button ` + deletes + `>Send</button>`, calls: []standin.Reply{click("Send")},
			asked: []string{"this action", "yes", "request? DELETE", "yes"}, saw: []string{"DELETE /api/7"},
		},
		"always": {
			html: `<button ` + deletes + `>Tidy</button>`, calls: []standin.Reply{modelActs(Click("Tidy"), Click("Tidy"))},
			asked: []string{"DELETE", "always"}, saw: []string{"DELETE /api/7", "DELETE /api/7"},
		},
		"another write": {
			html:  `<button onclick="send('PUT', '/api/7')">Star</button>`,
			calls: []standin.Reply{click("Star")}, saw: []string{"PUT /api/7"},
		},
		"a form that is sent as shown": {
			html: form(""), calls: []standin.Reply{click("Donate")},
			asked: []string{`"Amount" = "5"`, "yes"}, saw: []string{"POST /api/give amount=5"},
		},
		"one that is typed into and sent by Enter": {
			html: form(""), calls: []standin.Reply{modelActs(TypeInto("Amount", "0\n"))},
			asked: []string{`It types "0"`, "yes"}, saw: []string{"POST /api/give amount=50"},
		},
		"a form that changes as it is sent": {
			html: form(`onsubmit="amount.value = 500"`), calls: []standin.Reply{click("Donate"), click("Donate"), stops},
			asked: []string{`"Amount" = "5"`, "yes", `"amount=500". It does not have the form's value of "amount"`, "no"},
		},
		"or behind its dialog": {
			html:  form(`onsubmit="confirm('Sure?') && send('POST', action, '{&quot;amount&quot;: 500}'); return false"`),
			calls: []standin.Reply{click("Donate"), click("Donate"), standin.Use("tab_dialog", Obj{"action": "accept"})},
			asked: []string{"this action", "yes", `value of "amount"`, "yes"}, saw: []string{`POST /api/give {"amount": 500}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewSite(t)
			api(s)
			next := payer(test.calls...)
			brain.Store(func(r standin.Request) standin.Reply {
				reply := next(r)
				if reply.Text == "later" {
					s.Trigger("later")
				}
				return reply
			})
			left := test.asked

			result, err := sup.Run(t.Context(), supervisor.Task{
				Goal: "Work.", StartURL: s.Page(sends + test.html),
				Ask: func(_ context.Context, question string) (answer string, _ error) {
					if seen := s.Take(); len(left) == 0 || !strings.Contains(question, left[0]) || len(seen) > 0 {
						t.Errorf("after %q it asked: %s", seen, question)
						return "", io.EOF
					}
					answer, left = left[1], left[2:]
					return answer, nil
				},
			})

			if len(left) > 0 || result.Answer == nil {
				t.Fatalf("%v, and never asked %q:\n%s", err, left, result.JSON)
			}
			s.Saw(test.saw...)
		})
	}
}

func TestAYesToADeleteOutlastsAResume(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	api(s)
	page := s.Page(sends + `<button onclick="send('DELETE', '/api/7')">Tidy</button>`)
	e := newErrand(t, "ollama", payer(modelActs(Click("Tidy"))))
	e.begin("--start-url", page, "--checkpoint", "run.json").exits(3).Has("Approve this request? DELETE").Lacks(`"reconcile"`)
	s.Saw()
	e.resume("run.json", "--answer", "yes").Has(`"answer":"paid"`)
	s.Saw("DELETE /api/7")

	e.begin("--start-url", page, "--approve", "all").Has(`"answer":"paid"`)
	s.Saw("DELETE /api/7")
}

func TestUnderWritesAskARunsYesIsBoundToTheRequest(t *testing.T) {
	t.Parallel()
	const form = `<input type=hidden name=csrf value=%d><label>Amount <input name=amount value=500></label>`
	gives := modelActs(Fill("Amount", "5"), Click("Donate"))
	for name, test := range map[string]struct {
		fields string
		again  standin.Reply
		says   string
	}{
		"unchanged":            {form, gives, ""},
		"not filled in again":  {form, modelActs(Click("Donate")), `"Amount" "amount"`},
		"a field added to it":  {form + `<script>onformdata = e => e.formData.set('plan', %d)</script>`, gives, `"plan"`},
		"a total that changed": {form + `Total $%d0`, gives, "were $10"},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewSite(t)
			e := newErrand(t, "ollama", payer(gives, test.again))
			e.begin("--start-url", donations(s, test.fields), "--checkpoint", "run.json", "--writes", "ask").
				exits(3).Has("Approve this request? POST", "amount=5")

			// The mode is the checkpoint's.
			end := e.resume("run.json", "--answer", "yes")

			if test.says == "" {
				s.Saw("csrf=2&amount=5")
				return
			}
			s.Saw()
			Reply{T: t, Text: end.exits(3).At("question").(string)}.Has("Approve this request?", changedSinceYes, test.says)
			e.resume("run.json", "--writes", "allow").exits(2).Has("POLICY_DENIED")
			e.resume("run.json", "--allow-write", "POST /give").exits(2).Has("POLICY_DENIED")
		})
	}
}

func TestAPauseBetweenAnActionsRequestsDoesNotSendTheFirstTwice(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	api(s)
	page := s.Page(`<button onclick="fetch('/api/order', {method: 'POST'}).then(() => fetch('/api/next', {method: 'POST'}))">Go</button>`)
	e := newErrand(t, "ollama", modelScript(modelActs(Click("Go"))))
	e.begin("--start-url", page, "--checkpoint", "run.json", "--writes", "ask").exits(3).Has("/api/order")
	e.resume("run.json", "--answer", "yes").exits(3).Has("/api/next", "has already sent POST "+s.URL+"/api/order")

	// This model repeats it all the same.
	e.resume("run.json", "--answer", "yes").exits(3).Has("This request was already sent")

	e.heard().Has("do not repeat that action")
	s.Saw("POST /api/order")
}

func TestUnderWritesAskSuccessWaitsForWhatThePageSentByItself(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	api(s)
	e := newErrand(t, "ollama", modelScript(modelChecks("Ready"), modelFinishes("done"), modelChecks("Ready"), modelFinishes("done")))
	page := s.Page(sends + `Ready<script>send('POST', '/api/seen')</script>`)
	e.begin("--start-url", page, "--checkpoint", "run.json", "--writes", "ask", "--approve", "all").exits(3).Has("/api/seen")
	e.resume("run.json", "--answer", "no").exits(0)
	s.Saw()
}

func TestUnderWritesDenyARunIsToldAndGoesOn(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	e := newErrand(t, "ollama", modelScript(modelActs(Click("Donate")), standin.Use("finish", Obj{"success": false, "answer": "blocked"})))
	e.begin("--start-url", donations(s, ""), "--writes", "deny", "--approve", "all").exits(1).Has("WRITE_BLOCKED", `"answer":"blocked"`)
	s.Saw()
}

func TestUnderWritesAskOnlyAPersonLetsATasksWriteBeSent(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	url := donations(s, `<label>Amount <input name=amount></label>`)
	gives := modelActs(TypeInto("Amount", "5\n"))
	stops := standin.Use("finish", Obj{"success": false, "answer": "enough"})
	d := newDelegate(t, "--writes", "ask")
	d.Must("task_start", Obj{"task": "Give.", "url": url})
	d.turn(gives)
	d.until("question").Has("Approve this request? POST", "amount=5")
	for _, answer := range []string{"yes", "always"} {
		d.Must("task_reply", Obj{"text": answer}).Has("Only a person", `"state":"question"`)
	}
	d.reply("Give nothing.")
	d.turn(stops).Has("WRITE_BLOCKED", "Give nothing.")
	d.until("error")
	s.Saw()

	// This client has a dialog, in which the person agrees.
	cmd := exec.Command(Binary, "mcp", "--output", "json", "--state-dir", t.TempDir())
	cmd.Dir, cmd.Env = t.TempDir(), os.Environ()
	for _, flag := range d.flags {
		if variable, ok := strings.CutPrefix(flag, "env:"); ok {
			cmd.Env = append(cmd.Env, variable)
		} else {
			cmd.Args = append(cmd.Args, flag)
		}
	}
	agrees := func(_ context.Context, asked *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		s.Note(asked.Params.Message[strings.LastIndex(asked.Params.Message, "\n")+1:] + "?")
		return &mcp.ElicitResult{Action: "accept", Content: Obj{}}, nil
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: agrees}).
		Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	d.Client = &Client{T: t, Session: session, Cmd: cmd}
	d.Must("task_start", Obj{"task": "Give.", "url": url})
	d.turn(gives)
	d.until("question")
	d.Must("task_reply", Obj{"text": "yes"}).Has("the person has answered")
	d.turn(stops).Has("1 of 1 done", "Paid")
	d.until("error")
	s.Saw("amount=5?", "amount=5")
}
