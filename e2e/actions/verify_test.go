package actions_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestChecks(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), StartJSON(t)
	c.Open(s.At("/shop", `<title>The shop</title>
		<p style="text-transform:uppercase">Hello there<p hidden>Unseen</p><input aria-label=Name value=Typed>
		<input type=password aria-label=PIN value=1234><input type=hidden id=h value=x><input type=checkbox aria-label=On checked>
		<select aria-label=Size><option value=s>Small</select><button>Twin</button><button>Twin</button>`))
	for _, check := range []Obj{
		{"kind": "url", "value": s.URL + "/shop"}, {"kind": "url", "contains": "/shop"}, {"kind": "url", "origin": s.URL},
		{"kind": "title", "value": "The shop"}, {"kind": "title", "contains": "shop"},
		{"kind": "text", "contains": "Hello there"}, {"kind": "text", "contains": "HELLO THERE"},
		{"kind": "text", "contains": "Unseen", "not": true}, {"kind": "text", "contains": "Typed", "not": true},
		{"kind": "visible", "target": "Name"}, {"kind": "visible", "selector": "p[hidden]", "not": true},
		{"kind": "visible", "target": "Absent", "not": true},
		{"kind": "checked", "target": "On"}, {"kind": "value", "target": "Name", "value": "Typed"},
		{"kind": "value", "target": "Size", "value": "s"}, {"kind": "value", "target": "Size", "value": "Small"},
		{"kind": "count", "target": "Twin", "value": 2}, {"kind": "count", "selector": "video", "value": 0},
	} {
		c.Must("tab_verify", Obj{"checks": []Obj{check}, "timeout_ms": 0})
		check["not"] = check["not"] == nil
		c.Call("tab_verify", Obj{"checks": []Obj{check}, "timeout_ms": 0}).Fails("CHECK_FAILED")
	}
	miss := c.Call("tab_verify", Obj{
		"checks": []Obj{{"kind": "title", "contains": "shop"}, {"kind": "value", "target": "Name", "value": "Other"}}, "timeout_ms": 0,
	})
	if miss.At("passed") != false || miss.At("checks", 0, "pass") != true || miss.At("checks", 1, "actual") != "Typed" {
		t.Errorf("got %s", miss.Text)
	}
	c.Call("tab_verify", Obj{"checks": []Obj{{"kind": "visible", "target": "Twin"}}, "timeout_ms": 0}).Fails("AMBIGUOUS_TARGET")
	for _, secret := range []Obj{
		{"kind": "value", "target": "PIN", "value": "1234"}, {"kind": "value", "selector": "#h", "contains": "y", "not": true},
	} {
		c.Call("tab_verify", Obj{"checks": []Obj{secret}}).Fails("SENSITIVE_VALUE")
	}
	c.Act(Obj{"type": "read", "target": "PIN"}).Fails("SENSITIVE_VALUE")
	c.Act(Briefly(With(Click("On"), "expect", Obj{"kind": "checked", "target": "On"}))).Fails("POSTCONDITION_FAILED").Has(`"mutation":"done"`)
}
