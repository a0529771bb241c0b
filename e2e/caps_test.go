package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestIdleSessionEndsAndSaysWhy(t *testing.T) {
	t.Parallel()
	_, c, _ := show(t, "Here", "--idle-timeout-ms", "300")
	eventually(t, "the session has expired", func() bool { return strings.Contains(c.must("tab_list", nil).text, "main: lost") })
	c.call("tab_snapshot", nil).fails("SESSION_CLOSED").has("idle", "--idle-timeout-ms")
}

func TestSessionsAreCapped(t *testing.T) {
	t.Parallel()
	c := start(t, "--max-sessions", "2")
	c.must("tab_open", nil)
	c.must("tab_open", nil)
	c.call("tab_open", nil).fails("LIMIT_EXCEEDED").has("--max-sessions")
	c.must("tab_close", obj{"session_id": "main"})
	c.must("tab_open", nil)
}

func TestTabsAreCappedEvenForAPageThatOpensThem(t *testing.T) {
	t.Parallel()
	const maxTabs = 20
	s, c := newSite(t), startJSON(t)
	c.open(s.page(`<button onclick="for (let i = 0; i < 25; i++) window.open(); saw('opened')">Open</button>`))
	c.call("tab_act", obj{"timeout_ms": 60000, "actions": []obj{with(click("Open"), "timeout_ms", 60000)}})
	eventually(t, "the page has opened its popups", func() bool { return len(s.take()) > 0 })
	if tabs := c.must("tab_tabs", obj{"action": "list"}).at("tabs").([]any); len(tabs) != maxTabs {
		t.Errorf("the session has %d tabs", len(tabs))
	}
	c.call("tab_tabs", obj{"action": "new"}).fails("LIMIT_EXCEEDED")
	if !strings.Contains(c.transcript.String(), "A popup was closed") {
		t.Error("no reply says that popups were closed")
	}
}

func TestInputPastALimitIsRefusedBeforeAnythingHappens(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button onclick="saw('clicked')">Save</button>`)
	long := func(n int) string { return strings.Repeat("x", n+1) }
	batch := func(second obj) obj { return obj{"actions": []obj{click("Save"), second}} }
	origins, bindings := make([]string, 257), obj{}
	for i := range origins {
		origins[i] = fmt.Sprintf("https://h%d.test", i)
	}
	for i := range 51 {
		bindings[fmt.Sprint("c", i)] = "literal"
	}
	for _, call := range []struct {
		tool string
		args obj
	}{
		{"tab_open", obj{"url": s.URL + "/" + long(16384)}},
		{"tab_open", obj{"allowed_origins": origins}},
		{"tab_open", obj{"session_id": long(64)}},
		{"tab_open", obj{"viewport": obj{"width": 100000, "height": 720}}},
		{"tab_navigate", obj{"url": s.URL + "/" + long(16384)}},
		{"tab_tabs", obj{"action": "new", "url": s.URL + "/" + long(16384)}},
		{"tab_snapshot", obj{"max_elements": 2001}},
		{"tab_snapshot", obj{"text_limit": 40001}},
		{"tab_snapshot", obj{"selector": long(100000)}},
		{"tab_snapshot", obj{"cursor": long(1 << 20)}},
		{"tab_find", obj{"text": long(100000)}},
		{"tab_find", obj{"text": "x", "max_scrolls": 101}},
		{"tab_act", obj{"actions": slices.Repeat([]obj{click("Save")}, 51)}},
		{"tab_act", with(batch(click("Save")), "timeout_ms", 60001)},
		{"tab_act", with(batch(click("Save")), "credentials", bindings)},
		{"tab_act", batch(fill("Save", long(100000)))},
		{"tab_act", batch(click(long(100000)))},
		{"tab_act", batch(obj{"type": "press", "key": long(1 << 20)})},
		{"tab_act", batch(obj{"type": "select", "target": "Save", "values": slices.Repeat([]string{"x"}, 100000)})},
		{"tab_act", batch(obj{"type": "wait", "ms": 60001})},
		{"tab_act", batch(obj{"type": "upload", "target": "Save", "files": slices.Repeat([]string{"a"}, 21)})},
		{"tab_verify", obj{"checks": slices.Repeat([]obj{{"kind": "text", "contains": "Save"}}, 21)}},
		{"tab_verify", obj{"checks": []obj{{"kind": "text", "contains": long(1 << 20)}}}},
		{"tab_dialog", obj{"action": "accept", "prompt_text": long(1 << 20)}},
		{"tab_evaluate", obj{"expression": long(2 << 20)}},
		{"tab_evidence", obj{"reason": long(1000)}},
	} {
		if r := c.call(call.tool, call.args); !strings.HasPrefix(r.text, "LIMIT_EXCEEDED") || len(r.text) > 500 {
			t.Errorf("%s %.100s: %.600s", call.tool, fmt.Sprint(call.args), r.text)
		}
	}
	s.saw()
}
