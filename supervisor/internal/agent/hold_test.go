package agent

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/ipc"
)

// submit is a click on a form's button. A field is type or type/autocomplete.
func submit(name, method string, fields ...string) ipc.Mutation {
	m := ipc.Mutation{Type: "click", Role: "button", Name: name, Form: &ipc.Form{Method: method, Submit: name}}
	for _, field := range fields {
		kind, autocomplete, _ := strings.Cut(field, "/")
		m.Form.Fields = append(m.Form.Fields, ipc.FormField{Type: kind, Autocomplete: autocomplete})
	}
	return m
}

func TestWhatIsHardToUndo(t *testing.T) {
	button := func(name string) ipc.Mutation { return ipc.Mutation{Type: "click", Role: "button", Name: name} }
	link := func(name string) ipc.Mutation { return ipc.Mutation{Type: "click", Role: "link", Name: name} }
	for want, all := range map[bool][]ipc.Mutation{
		true: {
			button("Pay $20"), button("Place your order"), button("ORDER"), button("Yes, delete it"), button("Send"), button("Cancel subscription"),
			button("Confirm"), button("Jetzt kaufen"), button("立即购买"), link("Delete"), link("Unsubscribe from all"),
			submit("Go", "POST", "text"), submit("", "POST"), submit("Continue", "POST", "text/cc-number"), submit("Save", "GET", "textarea"),
			submit("Delete account", "POST", "password"), submit("Join", "POST", "email", "password/new-password"), submit("Submit", "GET", "text", "email"),
			submit("Submit review", "POST", "textarea"), submit("Confirm and continue", "POST"), submit("Save", "POST", "text", "text", "text/username", "tel"),
			{Type: "press", Key: "Enter", Role: "textbox", Name: "Message #general"}, {Type: "press", Key: "Space", Role: "button", Name: "Delete"},
			{Type: ipc.MutationOfDialog}, {Type: ipc.MutationOfEvaluate},
		},
		false: {
			button("Cancel"), button("Sort order"), button("Accept all cookies"), button("Remove filter"), button("Add to cart"), button("Sign in"),
			link("Orders"), link("How to delete your account"), link("Sign up"), link("Payments"), link("Book of the month: a long read about trains"),
			submit("Sign in", "POST", "text", "password"), submit("Submit", "POST", "text", "password"), submit("Verify", "POST", "text/one-time-code"),
			submit("Next", "POST", "email"), submit("Go", "POST", "search"), submit("Search", "POST", "text"), submit("Go", "GET", "text"),
			submit("Add to cart", "POST", "number"), submit("Send code", "POST", "tel"),
			{Type: "fill", Role: "textbox", Name: "Reason to delete"}, {Type: "click", Role: "checkbox", Name: "I agree"},
			{Type: "press", Key: "Tab", Role: "button", Name: "Delete"}, {Type: "press", Key: "Enter", Role: "textbox", Name: "Search messages"},
		},
	} {
		for _, m := range all {
			if isHardToUndo(m) != want {
				t.Errorf("%+v %+v: want %v", m, m.Form, want)
			}
		}
	}
}

func TestOnlyAPlainYesApproves(t *testing.T) {
	for want, answers := range map[bool][]string{
		true:  {"y", "YES", " yes.\r\n", "OK, go ahead", "Do it", "yes, place the order", "I approve"},
		false: {"", "no", "yes?", "yes, but only one", "not ok", "ok stop", "yes 2", "place order", "do not", "go back", "yes, do not place the order", "yes ❌"},
	} {
		for _, answer := range answers {
			if isYes(answer, "Place order, do not wait") != want {
				t.Errorf("%q: want %v", answer, want)
			}
		}
	}
}

func TestAnApprovalOutlastsOnlyTheInputsThatAResumeRepeats(t *testing.T) {
	pay := input{hard: true, key: "pay", kind: "pay"}
	for redone, want := range map[string]bool{"": true, "a b": true, "b": true, "a a": false, "a c": false} {
		var c consent
		c.admit(&input{key: "a"}, false)
		c.admit(&input{key: "b"}, false)
		c.grant(approval{Key: "pay"}, true)
		for _, key := range strings.Fields(redone) {
			c.admit(&input{key: key}, false)
		}
		if got := c.admit(new(pay), false); got != want || c.admit(new(pay), false) {
			t.Errorf("after %q: %v", redone, got)
		}
	}
}

func TestWhichPagesAreLoadedAgain(t *testing.T) {
	const before = "http://a.test/cart"
	post := input{Mutation: ipc.Mutation{Form: &ipc.Form{Method: "POST", Action: "http://a.test/orders"}}, hard: true}
	get := input{Mutation: ipc.Mutation{Form: &ipc.Form{Method: "GET"}}, hard: true}
	for _, test := range []struct {
		url  string
		sent input
		safe bool
	}{
		{"http://a.test/next", input{}, true},
		{"http://a.test/receipt", post, true},
		{"http://a.test/orders?x=1", post, false},
		{"http://a.test/done?n=1", get, false},
		{"http://a.test/done", input{hard: true}, false},
		{"http://a.test/items/7/delete", input{}, false},
		{"http://a.test/?pin=«pin»", input{}, false},
	} {
		tabs := moved([]tab{{ID: "t1", URL: before, Safe: before}}, []ipc.Tab{{ID: "t1", URL: test.url}}, []input{test.sent})
		// A later call that stays on the page changes nothing.
		if tabs = moved(tabs, []ipc.Tab{{ID: "t1", URL: test.url}}, nil); tabs[0].Safe != map[bool]string{true: test.url, false: before}[test.safe] {
			t.Errorf("%s: %+v", test.url, tabs[0])
		}
	}
}
