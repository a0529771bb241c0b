package runs_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor"
)

const changedSinceYes = "Something has changed since the last yes"

// payer is a model that makes the given calls, and then the last until the page says Paid.
func payer(calls ...standin.Reply) func(standin.Request) standin.Reply {
	next := modelScript(calls...)
	return func(r standin.Request) standin.Reply {
		if strings.Contains(toldSince(r), "Paid") {
			return standin.Use("finish", Obj{"success": false, "answer": "paid"})
		}
		return next(r)
	}
}

func TestAYesLapsesIfWhatWasAskedAboutChanges(t *testing.T) {
	t.Parallel()
	const (
		pay    = `<button type=button onclick="saw('paid'); document.body.append('Paid')">Pay</button>`
		to900  = `x.textContent = x.textContent.replace('20', '900')`
		others = `<tr><td>Bob<td id=y>$20<td><input type=checkbox id=z aria-label=Keep><td><button type=button>Pay</button>`
	)
	click := modelActs(Click("Pay"))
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

	// says is what the second question has; with nothing, the first yes holds.
	for name, test := range map[string]struct {
		html, change, says string
		calls              []standin.Reply
	}{
		"a total in the form":     {html: `<form>Total <b id=x>$20</b>` + pay + `</form>`, change: to900, says: "were $20"},
		"a price beside the form": {html: `<p id=x>20,00 €</p><form>` + pay + `</form>`, change: to900, says: "900,00 €"},
		"a price in the section": {
			html:   `<section><p id=x>USD 20</p><form>Post: $1 ` + pay + `</form></section>`,
			change: to900, says: "USD 900",
		},
		"a bare total elsewhere": {
			html:   `<aside><dl><dt>Total<dd id=x>20</dl></aside><form>Post: $1 ` + pay + `</form>`,
			change: to900, says: "900",
		},
		"a count in the dialog": {
			html:   `<dialog open><p id=x>For 20 seats?</p>` + pay + `</dialog>`,
			change: to900, says: "were 20",
		},
		"the row's amount": {
			html:   `<table><tr><td>Ada<td id=x>$20<td>` + pay + others + `</table>`,
			change: to900, says: "$900",
			calls: payIn("Ada"),
		},
		"a field above the rows": {
			html:   `<input id=x aria-label=Sum value=5><table><tr><td>Ada<td>$20<td>` + pay + others + `</table>`,
			change: `x.value = 7`, says: `"Sum"`,
			calls: payIn("Ada"),
		},
		"the button's own amount": {
			html:   strings.Replace(pay, ">Pay", " id=x>Pay $20", 1),
			change: to900, says: "were $20",
			calls: payIn(""),
		},
		"a field": {
			html:   `<form><label>Sum <input id=x value=5></label>` + pay + `</form>`,
			change: `x.value = 7`, says: `"Sum"`,
		},
		"a hidden field": {
			html:   `<form><input id=x type=hidden name=to value=ada>` + pay + `</form>`,
			change: `x.value = 'bob'`, says: `"to"`,
		},
		"hidden fields that only look like tokens": {
			html: `<form id=x><input type=hidden name=payeeId value=3f2b8c1e-5d47-4a90-b6e3-0c9d1a7f5e21><input type=hidden name=token value=ETH>
				<input type=hidden name=amount value=1500000000><input type=hidden name=state value=open>` + pay + `</form>`,
			change: `for (const el of x.querySelectorAll('input')) el.value = el.value.slice(0, -1) + 7`,
			says:   `"amount" "payeeId" "state" "token"`,
		},
		"a field without a form": {
			html:   `<section><select id=x aria-label=Plan><option>A<option>B</select></section>` + pay,
			change: `x.value = 'B'`, says: `"Plan"`,
		},
		"a field behind a dialog": {
			html:   `<form><input id=x name=n value=1></form><dialog open>` + pay + `</dialog>`,
			change: `x.value = ''`, says: `"n"`,
		},
		"a switch": {
			html:   `<div id=x role=switch aria-checked=false>Renew</div>` + pay,
			change: `x.ariaChecked = true`, says: `"Renew"`,
		},
		"a field in a component": {
			html:   `<p id=x><template shadowrootmode=open><input name=n></template></p>` + pay,
			change: `x.shadowRoot.firstChild.value = 2`, says: `"n"`,
		},
		"another record under the same address": {
			html:   `<h2 id=x>Invoice 20</h2>` + pay,
			change: to900, says: "the heading above it",
		},
		"the last of many fields": {
			html:   strings.Repeat(`<input value=1 hidden>`, 600) + `<input id=x>` + pay,
			change: `x.value = 2`, says: "the rest of the page",
		},
		"as the pointer comes": {
			html:   `<p id=x>$20</p>` + pay,
			change: `onpointermove = () => ` + to900, says: "were $20",
		},
		"before Enter": {
			html:   `<p id=x>$20</p>` + pay,
			change: to900, says: "were $20",
			calls: []standin.Reply{modelActs(Obj{"type": "press", "target": "Pay", "key": "Enter"})},
		},
		"before a script": {
			html:   `<p id=x>$20</p>` + pay,
			change: to900, says: "were $20",
			calls: []standin.Reply{standin.Use("tab_evaluate", Obj{"expression": "saw('paid') ?? 'Paid'"})},
		},
		"the model's own question": {
			html:   `<p id=x>$20</p>` + pay,
			change: to900, says: "were $20",
			calls: []standin.Reply{standin.Use("ask_user", Obj{"question": "Pay?", "target": "Pay"}), click},
		},
		"the model changes it": {
			html: `<input aria-label=Sum value=5>` + pay, says: `"Sum"`,
			calls: []standin.Reply{click, modelActs(Fill("Sum", "7")), click},
		},

		"nothing, after the model's question": {
			html:  `<p>$20</p><input value=1>` + pay,
			calls: []standin.Reply{standin.Use("ask_user", Obj{"question": "Pay?", "target": "Pay"}), click},
		},
		"clocks": {html: `<dialog open><form>Total $20
			<p id=x>Held for 4:59, or 299 seconds. 10:00:01, 2 min ago</p>` + pay + `</form></dialog>`,
			change: `x.textContent = 'Held for 4:31, or 271 seconds. 10:00:29, 3 min ago'`},
		"a countdown on the button": {
			html:   strings.Replace(pay, ">Pay", " id=x>Pay (4:20)", 1),
			change: `x.textContent = 'Pay (3:07)'`,
			calls:  payIn(""),
		},
		"tokens": {html: `<form id=x><input type=hidden name=_csrf value=1><input type=hidden name=k value=0a1b2c3d4e5f60718293>
			<input type=hidden name=form_build_id value=form-0a1b2c3d4e5f6071><input type=hidden name=state value=a1b2c3d4>
			<input type=hidden name=at value=1760000000>` + pay + `</form>`,
			change: `for (const el of x.querySelectorAll('input')) el.value = el.value.slice(0, -1) + 7`},
		"other numbers":   {html: `<form>$5 <p id=x>20 people are looking</p>` + pay + `</form>`, change: to900},
		"a price outside": {html: `<p id=x>Gold $20</p><form>Total $5 ` + pay + `</form>`, change: to900},
		"another form": {
			html:   `<header><input id=x></header><form><input id=y></form><form>` + pay + `</form>`,
			change: `x.value = y.value = 1`,
		},
		"another row": {
			html:   `<table><tr><td>Ada<td>$20<td>` + pay + others + `</table>`,
			change: `y.textContent = '$9'; z.checked = true`,
			calls:  payIn("Ada"),
		},
		"typing a message": {
			html:  `<input aria-label=Message autofocus onkeydown="event.key == 'Enter' && (saw('paid'), this.after('Paid'))">`,
			calls: []standin.Reply{modelActs(Obj{"type": "type", "value": "hi\n"})},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewSite(t)
			if test.calls == nil {
				test.calls = []standin.Reply{click}
			}
			brain.Store(payer(test.calls...))
			var questions []string

			result, err := sup.Run(t.Context(), supervisor.Task{
				Goal: "Pay.", StartURL: s.Page(test.html + `<script>when('asked', () => {` + test.change + `})</script>`),
				Ask: func(_ context.Context, question string) (string, error) {
					s.Saw()
					if questions = append(questions, question); len(questions) == 1 {
						s.Trigger("asked")
					}
					return "yes", nil
				},
			})

			if string(result.Answer) != `"paid"` || len(questions) != 1+min(1, len(test.says)) {
				t.Fatalf("%v, after the questions %q:\n%s", err, questions, result.JSON)
			}
			if test.says != "" {
				Reply{T: t, Text: questions[1]}.Has(changedSinceYes, test.says)
			}
			s.Saw("paid")
		})
	}
}

func payIn(row string) []standin.Reply {
	if row == "" {
		return []standin.Reply{modelActs(Obj{"type": "click", "selector": "#x"})}
	}
	return []standin.Reply{modelActs(Click("Pay in " + row))}
}

// donations serves a form whose %d is the number of the load, and notes what it sends.
func donations(s *Site, fields string) string {
	var loads atomic.Int64
	s.Mux.HandleFunc("GET /give", func(w http.ResponseWriter, _ *http.Request) {
		html := strings.ReplaceAll(fields, "%d", fmt.Sprint(loads.Add(1)))
		_, _ = io.WriteString(w, Prelude+`<form method=post>`+html+`<button>Donate</button></form>`)
	})
	s.Mux.HandleFunc("POST /give", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.Note(string(body))
		_, _ = io.WriteString(w, Prelude+"Paid")
	})
	return s.URL + "/give"
}

func TestAYesAfterAResumeCoversOnlyTheFormAsItWas(t *testing.T) {
	t.Parallel()
	const form = `<input type=hidden name=csrf value=%d><label>Amount <input name=amount value=500></label>
		<label><input type=radio name=often value=monthly checked>Monthly</label>
		<label><input type=radio name=often value=yearly>Yearly</label>
		<label><input type=radio name=often value=once>Once</label> Ends in 4:0%d`
	five, donate := Fill("Amount", "5"), Click("Donate")
	for name, test := range map[string]struct {
		again []Obj
		says  string
	}{
		"filled in again":       {[]Obj{five, Click("Once"), donate}, ""},
		"filled in another way": {[]Obj{Click("radio Once"), Fill("Amount", ""), TypeInto("Amount", "5"), donate}, ""},
		"left out":              {[]Obj{donate}, `"Amount" "often"`},
		"an earlier radio only": {[]Obj{five, Click("Yearly"), donate}, `of "often".`},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewSite(t)
			e := newErrand(t, "ollama", payer(modelActs(five, Click("Yearly"), Click("Once"), donate), modelActs(test.again...)))
			e.begin("--start-url", donations(s, form), "--checkpoint", "run.json").
				exits(3).Has(`\"Amount\" = \"5\", \"often\" = \"Once\"`)

			end := e.resume("run.json", "--answer", "yes")

			if test.says == "" {
				s.Saw("csrf=2&amount=5&often=once")
				return
			}
			s.Saw()
			Reply{T: t, Text: end.exits(3).At("question").(string)}.Has(changedSinceYes, test.says)
		})
	}
}

func TestATotalThatRoseDuringThePauseIsNotPaid(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	var total atomic.Int64
	s.Mux.HandleFunc("/checkout", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			s.Note(fmt.Sprint("paid ", total.Load()))
			fmt.Fprint(w, Prelude, "Paid")
			return
		}
		fmt.Fprintf(w, Prelude+`<p>Total: $%d</p><form method=post><button>Pay</button></form>`, total.Load())
	})
	e := newErrand(t, "ollama", payer(modelActs(Click("Pay"))))
	total.Store(20)
	e.begin("--start-url", s.URL+"/checkout", "--checkpoint", "run.json").exits(3).Has("shows $20")
	total.Store(900)

	e.resume("run.json", "--answer", "yes").exits(3).Has(changedSinceYes, "shows $900", "were $20")
	s.Saw()
	e.resume("run.json", "--answer", "yes")

	s.Saw("paid 900")
}

func TestWhatKeepsChangingIsNotAskedAboutForEver(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	e := newErrand(t, "ollama", payer(modelActs(Click("Donate"))))
	url := donations(s, `<input type=hidden name=n value=%d>Total $20.0%d`)
	e.begin("--start-url", url, "--checkpoint", "run.json").exits(3).Has("shows $20.01")

	e.resume("run.json", "--answer", "yes").exits(3).Has(changedSinceYes, "shows $20.02", "were $20.01").Lacks("keep")
	e.resume("run.json", "--answer", "yes").exits(3).Has(`\"n\" keeps changing`, "up to 5% above $20.03")
	s.Saw()
	e.resume("run.json", "--answer", "yes")

	s.Saw("n=4")
}

func TestStakesTellNothingOfAPasswordOrAValue(t *testing.T) {
	t.Parallel()
	stakesWith := func(password string) string {
		s := NewSite(t)
		give := modelActs(Obj{"type": "fill", "target": "Password", "credential": "pw"}, Click("Donate"))
		e := newErrand(t, "ollama", payer(give), "PW="+password)
		url := donations(s, `<label>Password <input type=password oninput="form.total.value = form.copy.value = shown.textContent = value;
			form.turned.value = [...value].reverse().join('')"></label><input type=hidden name=total><input type=hidden name=turned>
			<input name=copy><p id=shown></p><input type=hidden name=price value=unseen-value> $20`)
		e.begin("--start-url", url, "--allow-origin", s.URL, "--credential", "pw=env:PW", "--checkpoint", "run.json").exits(3)
		e.heard().Lacks("unseen-value")
		return PrivateFile(t, filepath.Join(e.dir, "run.json")).Lacks("unseen-value").Match(`"stakes":(\{"fields":\{.+?\}.*?\})`)
	}
	if one, other := stakesWith("one $1234 horse"), stakesWith("other $77 cow"); one != other || !strings.Contains(one, "Password") {
		t.Errorf("the checkpoint depends on the password:\n%s\n%s", one, other)
	}
}

func TestARunDoesNotSelectAMenuCommand(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	e := newErrand(t, "ollama", modelScript(modelActs(Choose("Actions", "Delete account")), modelActs(Click("Delete account"))))
	e.begin("--start-url", s.Page(CommandMenu)).exits(3).Has(`menuitem \"Delete account\"`)
	s.Saw()
}
