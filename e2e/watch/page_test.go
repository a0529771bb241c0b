package watch_test

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

const password, code = "Vq7-horse&Zk93", "493817"

// serveSignIn asks for the password and then for the code, and repeats both wherever it can.
func serveSignIn(s *Site) string {
	s.Mux.HandleFunc("/code", func(w http.ResponseWriter, r *http.Request) {
		s.Note("password " + r.FormValue("word"))
		fmt.Fprintf(w, `%s%s<form action=/home><input name=c aria-label="The six digits" autofocus><input type=hidden name=word value=%q></form>`,
			Prelude, rows, r.FormValue("word"))
	})
	s.Mux.HandleFunc("/home", func(w http.ResponseWriter, r *http.Request) {
		s.Note("code " + r.FormValue("c"))
		http.SetCookie(w, &http.Cookie{Name: "signed", Value: "in"})
		fmt.Fprintf(w, `%s%s<button onclick="saw('refund')">Refund</button><p>Signed in with %s and %s</p>
		  <script>console.error(location.href)</script>`,
			Prelude, rows, r.FormValue("word"), r.FormValue("c"))
	})
	return s.Page(rows + `<form method=post action=/code><input type=password name=word aria-label=Password></form>`)
}

func TestAPersonWatchesAndHelpsInThePage(t *testing.T) {
	t.Parallel()
	watchAndHelp(t, func(p person) { p.Must("tab_audit", Obj{"kind": "layout"}).Has("no findings") })
}

// watchAndHelp goes through the page's states, and has each audited.
func watchAndHelp(t *testing.T, audit func(person)) {
	u, s := newUser(t), NewSite(t)
	first, second := u.agent("--log", "debug.log", "--allow-origin", s.URL), u.agent("--writes", "ask")
	w := u.watch()
	p := w.person(t)
	p.sees("No session is running")
	audit(p)

	// Two sessions of two servers, with their pictures and steps.
	const markup = `<img src=x onerror="document.title='ran'">`
	first.Must("tab_open", Obj{"goal": "Refund an order", "url": s.Page(`<body bgcolor=red>`)})
	second.Must("tab_open", Obj{"goal": markup, "url": s.Page(`<body bgcolor=blue><button onclick="document.bgColor='lime'">Paint</button>`)})
	p.sees("Refund an order", markup)
	p.until(colours + ` == 'red,blue'`)
	second.Act(Click("Paint")).OK()
	p.sees("click Paint")
	p.until(colours + ` == 'red,green'`)
	if got := p.evaluate(`document.title + document.querySelectorAll('img[src=x]').length`); got != `"Tabrein watch0"` {
		t.Errorf("a goal was taken for markup: %s", got)
	}

	// One write is approved and one refused, and then their endpoint is allowed.
	s.Mux.HandleFunc("POST /refunds", func(_ http.ResponseWriter, r *http.Request) { s.Note("refund " + r.FormValue("order")) })
	second.Open(s.Page(`<input id=order aria-label=Order><button onclick="fetch('/refunds', {method: 'POST',
	  body: new URLSearchParams({order: order.value, password: 'Hx4-unseen'})})">Refund</button>`))
	answer := func(order, press string) Reply {
		second.Act(Fill("Order", order), Click("Refund")).Fails("WRITE_HELD")
		p.sees("POST "+s.URL+"/refunds", "order="+order, "password=«hidden»")
		s.Saw()
		audit(p)
		p.do(Click(press))
		return second.Must("tab_writes", Obj{"timeout_ms": 55000})
	}
	answer("1", "Approve").Has("w1 sent")
	awaitSeen(s, "refund 1")
	answer("2 & ü", "Refuse").Has("w2 refused")
	answer("3", "Allow this endpoint")
	awaitSeen(s, "refund 3")
	second.Act(Fill("Order", "4"), Click("Refund")).OK()
	s.Saw("refund 4")

	// A hand-off, in which the person types a password and a code.
	first.Must("tab_navigate", Obj{"url": serveSignIn(s)})
	handoff := later(first, "tab_handoff", Obj{"reason": "Please sign in", "timeout_ms": 600000})
	p.sees("Please sign in")
	audit(p)
	p.do(Click("Take over in Please sign in"), WaitForText("You have control"))
	first.Call("tab_snapshot", nil).Fails("HUMAN_IN_CONTROL")
	first.Call("tab_close", nil).Fails("HUMAN_IN_CONTROL")
	second.Must("tab_snapshot", nil)
	audit(p)
	p.do(append(append([]Obj{p.clickInPicture(100, 20)}, keys(password+"x")...), Press("Backspace"), Press("Enter"))...)
	awaitSeen(s, "password "+password)
	p.until(`document.querySelector('.address input').value.endsWith('/code')`)
	p.do(append(append([]Obj{p.clickInPicture(100, 20)}, keys(code)...), Press("Enter"))...)
	awaitSeen(s, "code "+code)
	p.until(`document.querySelector('.address input').value.includes('/home')`)
	// Escape twice leaves the picture for Hand back.
	p.evaluate(`[0, 1].forEach(() => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape'})))`)
	p.do(Press("Enter"))
	signedIn := handoff().OK().Has("done\n", "person: handed back", "Signed in with «typed password» and «typed code»")
	first.Must("tab_storage", Obj{"action": "list"}).Has("signed")
	first.Must("tab_console", nil)
	first.Must("tab_network", Obj{"request_id": first.Must("tab_network", nil).Match(`(r\d+) POST /code`)})
	first.Must("tab_export", nil).Has("a person")
	first.Call("tab_evaluate", Obj{"expression": "1"}).Fails("POLICY_DENIED")
	first.WantNowhere("Vq7", "Zk93", code)
	Reply{T: t, Text: readLog(first)}.Has("Input.dispatchKeyEvent").Lacks("Vq7", "Zk93", `"V"`, "KeyV")

	// Pointing gives the agent a ref that it can act on.
	p.do(Click("Point at an element"))
	p.do(p.clickInPicture(100, 20), WaitForText(`button "Refund"`), Fill("Note", "This one, please"), Click("Send"), WaitForText("1 note for"))
	s.Saw()
	ref := signedIn.Ref("Refund")
	first.Must("tab_tabs", nil).Has(`person: points at button "Refund" [` + ref + `] and says: This one, please`)
	first.Act(ClickRef(ref)).OK().Lacks("person:")
	s.Saw("refund")

	// The steps keep to their end when a request takes room from them.
	first.Must("tab_handoff", Obj{"reason": "Once more", "timeout_ms": 0})
	p.sees("The agent asks for your help")
	p.until(`(el => el.scrollTop > 0 && el.scrollHeight - el.scrollTop - el.clientHeight < 2)(document.querySelector('.scroller'))`)

	// On a phone in the dark, to the end.
	p.Must("tab_emulate", Obj{"viewport": Obj{"width": 360, "height": 740}, "color_scheme": "dark"})
	audit(p)
	first.Must("tab_close", nil)
	p.sees("This session was closed")
	p.do(Click("Sessions (1)"), WaitForText("Ended"))
	audit(p)
	p.Must("tab_console", Obj{"level": "error"}).Lacks("Error", "Content Security")
	w.stop()
	p.sees("Disconnected")
	audit(p)
	first.WantNowhere(w.token)
}
