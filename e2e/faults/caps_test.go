package faults_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestIdleSessionEndsAndSaysWhy(t *testing.T) {
	t.Parallel()
	_, c, _ := Show(t, "Here", "--idle-timeout-ms", "300")
	Eventually(t, "the session has expired", func() bool { return strings.Contains(c.Must("tab_list", nil).Text, "main: lost") })
	c.Call("tab_snapshot", nil).Fails("SESSION_CLOSED").Has("idle", "--idle-timeout-ms")
}

func TestSessionsAreCapped(t *testing.T) {
	t.Parallel()
	c := Start(t, "--max-sessions", "2")
	c.Must("tab_open", nil)
	c.Must("tab_open", nil)
	c.Call("tab_open", nil).Fails("LIMIT_EXCEEDED").Has("--max-sessions")
	c.Must("tab_close", Obj{"session_id": "main"})
	c.Must("tab_open", nil)
}

func TestTabsAreCappedEvenForAPageThatOpensThem(t *testing.T) {
	t.Parallel()
	const maxTabs = 20
	s, c := NewSite(t), StartJSON(t)
	c.Open(s.Page(`<button onclick="for (let i = 0; i < 25; i++) window.open(); saw('opened')">Open</button>`))
	c.Call("tab_act", Obj{"timeout_ms": 60000, "actions": []Obj{With(Click("Open"), "timeout_ms", 60000)}})
	Eventually(t, "the page has opened its popups", func() bool { return len(s.Take()) > 0 })
	if tabs := c.Must("tab_tabs", Obj{"action": "list"}).At("tabs").([]any); len(tabs) != maxTabs {
		t.Errorf("the session has %d tabs", len(tabs))
	}
	c.Call("tab_tabs", Obj{"action": "new"}).Fails("LIMIT_EXCEEDED")
	if !strings.Contains(c.Transcript.String(), "A popup was closed") {
		t.Error("no reply says that popups were closed")
	}
}

func TestInputPastALimitIsRefusedBeforeAnythingHappens(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="saw('clicked')">Save</button>`)
	long := func(n int) string { return strings.Repeat("x", n+1) }
	batch := func(second Obj) Obj { return Obj{"actions": []Obj{Click("Save"), second}} }
	origins, bindings := make([]string, 257), Obj{}
	for i := range origins {
		origins[i] = fmt.Sprintf("https://h%d.test", i)
	}
	for i := range 51 {
		bindings[fmt.Sprint("c", i)] = "literal"
	}
	for _, call := range []struct {
		tool string
		args Obj
	}{
		{"tab_open", Obj{"url": s.URL + "/" + long(16384)}},
		{"tab_open", Obj{"allowed_origins": origins}},
		{"tab_open", Obj{"session_id": long(64)}},
		{"tab_open", Obj{"viewport": Obj{"width": 100000, "height": 720}}},
		{"tab_navigate", Obj{"url": s.URL + "/" + long(16384)}},
		{"tab_tabs", Obj{"action": "new", "url": s.URL + "/" + long(16384)}},
		{"tab_snapshot", Obj{"max_elements": 2001}},
		{"tab_snapshot", Obj{"text_limit": 40001}},
		{"tab_snapshot", Obj{"selector": long(100000)}},
		{"tab_snapshot", Obj{"cursor": long(1 << 20)}},
		{"tab_find", Obj{"text": long(100000)}},
		{"tab_find", Obj{"text": "x", "max_scrolls": 101}},
		{"tab_act", Obj{"actions": slices.Repeat([]Obj{Click("Save")}, 51)}},
		{"tab_act", With(batch(Click("Save")), "timeout_ms", 60001)},
		{"tab_act", With(batch(Click("Save")), "credentials", bindings)},
		{"tab_act", batch(Fill("Save", long(100000)))},
		{"tab_act", batch(Click(long(100000)))},
		{"tab_act", batch(Obj{"type": "press", "key": long(1 << 20)})},
		{"tab_act", batch(Obj{"type": "select", "target": "Save", "values": slices.Repeat([]string{"x"}, 100000)})},
		{"tab_act", batch(Obj{"type": "wait", "ms": 60001})},
		{"tab_act", batch(Obj{"type": "upload", "target": "Save", "files": slices.Repeat([]string{"a"}, 201)})},
		{"tab_verify", Obj{"checks": slices.Repeat([]Obj{{"kind": "text", "contains": "Save"}}, 21)}},
		{"tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": long(1 << 20)}}}},
		{"tab_dialog", Obj{"action": "accept", "prompt_text": long(1 << 20)}},
		{"tab_evaluate", Obj{"expression": long(2 << 20)}},
		{"tab_evidence", Obj{"reason": long(1000)}},
	} {
		if r := c.Call(call.tool, call.args); !strings.HasPrefix(r.Text, "LIMIT_EXCEEDED") || len(r.Text) > 500 {
			t.Errorf("%s %.100s: %.600s", call.tool, fmt.Sprint(call.args), r.Text)
		}
	}
	s.Saw()
}
