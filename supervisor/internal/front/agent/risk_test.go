package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

// submit is a click on a form's button. A field is type or type/autocomplete.
func submit(name, method string, fields ...string) protocol.Mutation {
	m := protocol.Mutation{Type: "click", Role: "button", Name: name, Form: &protocol.Form{Method: method, Submit: name}}
	for _, field := range fields {
		kind, autocomplete, _ := strings.Cut(field, "/")
		m.Form.Fields = append(m.Form.Fields, protocol.FormField{Type: kind, Autocomplete: autocomplete})
	}
	return m
}

func TestWhatIsHardToUndo(t *testing.T) {
	button := func(name string) protocol.Mutation {
		return protocol.Mutation{Type: "click", Role: "button", Name: name}
	}
	link := func(name string) protocol.Mutation { return protocol.Mutation{Type: "click", Role: "link", Name: name} }
	for want, all := range map[bool][]protocol.Mutation{
		true: {
			button("Pay $20"), button("Place your order"), button("ORDER"), button("Yes, delete it"), button("Send"), button("Cancel subscription"),
			button("Confirm"), button("Jetzt kaufen"), button("立即购买"), link("Delete"), link("Unsubscribe from all"),
			submit("Go", "POST", "text"), submit("", "POST"), submit("Continue", "POST", "text/cc-number"), submit("Save", "GET", "textarea"),
			submit("Delete account", "POST", "password"), submit("Join", "POST", "email", "password/new-password"),
			submit("Submit", "GET", "text", "email"),
			submit("Submit review", "POST", "textarea"), submit("Confirm and continue", "POST"),
			submit("Save", "POST", "text", "text", "text/username", "tel"),
			{Type: "press", Key: "Enter", Role: "textbox", Name: "Message #general"}, {Type: "press", Key: "Space", Role: "button", Name: "Delete"},
			{Type: protocol.MutationOfDialog}, {Type: protocol.MutationOfEvaluate},
		},
		false: {
			button("Cancel"), button("Sort order"), button("Accept all cookies"), button("Remove filter"), button("Add to cart"), button("Sign in"),
			link("Orders"), link("How to delete your account"), link("Sign up"), link("Payments"),
			link("Book of the month: a long read about trains"),
			submit("Sign in", "POST", "text", "password"), submit("Submit", "POST", "text", "password"),
			submit("Verify", "POST", "text/one-time-code"),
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
		true: {"y", "YES", " yes.\r\n", "OK, go ahead", "Do it", "yes, place the order", "I approve"},
		false: {"", "no", "yes?", "yes, but only one", "not ok", "ok stop", "yes 2", "place order",
			"do not", "go back", "yes, do not place the order", "yes ❌"},
	} {
		for _, answer := range answers {
			if isYes(answer, "Place order, do not wait") != want {
				t.Errorf("%q: want %v", answer, want)
			}
		}
	}
}

// shopInputs are on two pages. Their keys are their names.
func shopInputs() map[string]input {
	inputs := map[string]input{}
	for key, m := range map[string]protocol.Mutation{
		"size":   {Type: "click", Name: "Large", URL: "http://a.test/item"},
		"name":   {Type: "fill", Name: "Add a name", URL: "http://a.test/checkout"},
		"plus":   {Type: "click", Role: "button", Name: "+", URL: "http://a.test/checkout"},
		"up":     {Type: "press", Key: "ArrowUp", Role: "spinbutton", Name: "Quantity", URL: "http://a.test/checkout"},
		"digit":  {Type: "type", Role: "textbox", Name: "Tip", URL: "http://a.test/checkout"},
		"toggle": {Type: "click", Role: "checkbox", Name: "Insure", URL: "http://a.test/checkout"},
		"open":   {Type: "click", Role: "tab", Name: "Details", URL: "http://a.test/checkout?step=2"},
		"add":    {Type: "click", Name: "Add to cart", URL: "http://a.test/checkout"},
		"coupon": {Type: "click", Name: "Apply", URL: "http://a.test/checkout", Form: &protocol.Form{Method: "POST"}},
		"new":    {Type: "fill", Name: "Note", URL: "http://a.test/checkout"},
		"pay":    {Type: "click", Name: "Pay", URL: "http://a.test/checkout"},
	} {
		inputs[key] = input{Mutation: m, key: key, kind: m.Name, what: key, hard: key == "pay"}
	}
	return inputs
}

// send reports whether the last of the inputs was let through.
func send(c *consent, keys string) (admitted bool) {
	for _, key := range strings.Fields(keys) {
		admitted = c.admit(new(shopInputs()[key]), false)
	}
	return admitted
}

// yesOnResume stores a question about paying, and answers it in another process.
func yesOnResume(t *testing.T, s *State) {
	s.Question = s.Consent.questionOn(shopInputs()["pay"])
	stored, _ := json.Marshal(s)
	*s = State{}
	if err := json.Unmarshal(stored, s); err != nil {
		t.Fatal(err)
	}
	s.resume()
	s.Answer("yes")
}

func TestAYesOutlastsOnlyTheWayBackAfterAResume(t *testing.T) {
	for between, want := range map[string]struct{ inPlace, resumed bool }{
		"": {true, true}, "name name new digit up toggle open": {false, true},
		"size": {false, true}, "size add name": {false, true}, "plus": {false, false}, "coupon": {false, false},
	} {
		for resumes, holds := range map[bool]bool{false: want.inPlace, true: want.resumed} {
			s := &State{}
			if send(&s.Consent, "size name add pay"); resumes {
				yesOnResume(t, s)
			} else {
				s.Question = s.Consent.questionOn(shopInputs()["pay"])
				s.Answer("yes")
			}
			if got := send(&s.Consent, between+" pay"); got != holds || send(&s.Consent, "pay") {
				t.Errorf("after %q, resumed %v: %v", between, resumes, got)
			}
		}
	}
}

func TestWhichPagesAreLoadedAgain(t *testing.T) {
	const before = "http://a.test/cart"
	post := input{Mutation: protocol.Mutation{Form: &protocol.Form{Method: "POST", Action: "http://a.test/orders"}}, hard: true}
	get := input{Mutation: protocol.Mutation{Form: &protocol.Form{Method: "GET"}}, hard: true}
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
		tabs := moved([]tab{{ID: "t1", URL: before, Safe: before}}, []protocol.Tab{{ID: "t1", URL: test.url}}, []input{test.sent}, false)
		// A later call that stays on the page changes nothing.
		if tabs = moved(tabs, []protocol.Tab{{ID: "t1", URL: test.url}}, nil,
			false); tabs[0].Safe != map[bool]string{true: test.url, false: before}[test.safe] {
			t.Errorf("%s: %+v", test.url, tabs[0])
		}
	}
}

func TestAPostsResponseStaysOneAfterAMove(t *testing.T) {
	post := input{Mutation: protocol.Mutation{Form: &protocol.Form{Method: "POST", Action: "http://a.test/orders"}}}
	// A path after < is reached through the history.
	for paths, resends := range map[string]bool{"orders#top": true, "orders#a orders#b": true,
		"help <orders": true, "help orders": false, "<cart": false} {
		tabs := moved(nil, []protocol.Tab{{URL: post.Form.Action}}, []input{post}, false)
		for _, path := range strings.Fields(paths) {
			path, returned := strings.CutPrefix(path, "<")
			tabs = moved(tabs, []protocol.Tab{{URL: "http://a.test/" + path}}, nil, returned)
		}
		if tabs[0].Resends != resends {
			t.Errorf("%s: %+v", paths, tabs[0])
		}
	}
}
