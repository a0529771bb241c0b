package e2e

import "testing"

func TestChecks(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), startJSON(t)
	c.open(s.at("/shop", `<title>The shop</title><p style="text-transform:uppercase">Hello there<p hidden>Unseen</p><input aria-label=Name value=Typed>
		<input type=password aria-label=PIN value=1234><input type=hidden id=h value=x><input type=checkbox aria-label=On checked>
		<select aria-label=Size><option value=s>Small</select><button>Twin</button><button>Twin</button>`))
	for _, check := range []obj{
		{"kind": "url", "value": s.URL + "/shop"}, {"kind": "url", "contains": "/shop"}, {"kind": "url", "origin": s.URL},
		{"kind": "title", "value": "The shop"}, {"kind": "title", "contains": "shop"},
		{"kind": "text", "contains": "Hello there"}, {"kind": "text", "contains": "HELLO THERE"},
		{"kind": "text", "contains": "Unseen", "not": true}, {"kind": "text", "contains": "Typed", "not": true},
		{"kind": "visible", "target": "Name"}, {"kind": "visible", "selector": "p[hidden]", "not": true}, {"kind": "visible", "target": "Absent", "not": true},
		{"kind": "checked", "target": "On"}, {"kind": "value", "target": "Name", "value": "Typed"},
		{"kind": "value", "target": "Size", "value": "s"}, {"kind": "value", "target": "Size", "value": "Small"},
		{"kind": "count", "target": "Twin", "value": 2}, {"kind": "count", "selector": "video", "value": 0},
	} {
		c.must("tab_verify", obj{"checks": []obj{check}, "timeout_ms": 0})
		check["not"] = check["not"] == nil
		c.call("tab_verify", obj{"checks": []obj{check}, "timeout_ms": 0}).fails("CHECK_FAILED")
	}
	miss := c.call("tab_verify", obj{"checks": []obj{{"kind": "title", "contains": "shop"}, {"kind": "value", "target": "Name", "value": "Other"}}, "timeout_ms": 0})
	if miss.at("passed") != false || miss.at("checks", 0, "pass") != true || miss.at("checks", 1, "actual") != "Typed" {
		t.Errorf("got %s", miss.text)
	}
	c.call("tab_verify", obj{"checks": []obj{{"kind": "visible", "target": "Twin"}}, "timeout_ms": 0}).fails("AMBIGUOUS_TARGET")
	for _, secret := range []obj{{"kind": "value", "target": "PIN", "value": "1234"}, {"kind": "value", "selector": "#h", "contains": "y", "not": true}} {
		c.call("tab_verify", obj{"checks": []obj{secret}}).fails("SENSITIVE_VALUE")
	}
	c.act(obj{"type": "read", "target": "PIN"}).fails("SENSITIVE_VALUE")
	c.act(briefly(with(click("On"), "expect", obj{"kind": "checked", "target": "On"}))).fails("POSTCONDITION_FAILED").has(`"mutation":"done"`)
}
