package security_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestAReadingCallKeepsToItsOwnOrigins(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	c := Start(t, "--allow-origin", s.URL, "--allow-origin", other.URL)
	c.Open(s.Page(`<h1>Own words</h1><iframe src="` + other.Page(`Framed words<script>console.log('Framed words')</script>`) + `"></iframe>`))
	c.Act(WaitForText("Framed words")).OK()
	for tool, args := range map[string]Obj{
		"tab_snapshot": {}, "tab_find": {"text": "words"}, "tab_extract": {"kind": "text"}, "tab_console": {},
	} {
		c.Must(tool, With(args, "allowed_origins", []string{s.URL})).Lacks("Framed words")
		c.Must(tool, With(args, "allowed_origins", []string{s.URL, other.URL})).Has("Framed words")
	}
	for tool, args := range map[string]Obj{
		"tab_snapshot": {}, "tab_capture": {}, "tab_pdf": {}, "tab_extract": {"kind": "text"}, "tab_inspect": {"selector": "h1"},
		"tab_evaluate": {"expression": "document.body.innerText"}, "tab_audit": {"kind": "layout"}, "tab_storage": {"action": "list"},
		"tab_verify":             {"checks": []Obj{{"kind": "text", "contains": "Own"}}, "timeout_ms": 0},
		"tab_extract_structured": {"fields": []Obj{{"name": "h", "selector": "h1"}}},
	} {
		c.Call(tool, With(args, "allowed_origins", []string{other.URL})).Fails("ORIGIN_BLOCKED").Lacks("Own words")
		c.Call(tool, With(args, "allowed_origins", []string{s.CrossSite})).Fails("POLICY_DENIED")
	}
	c.Must("tab_snapshot", nil).Has("Own words", "Framed words")

	elsewhere := other.Page(`<script>saw('loaded')</script>`)
	c.Call("tab_navigate", Obj{"url": elsewhere, "allowed_origins": []string{s.URL}}).Fails("ORIGIN_BLOCKED")
	other.Saw()
	c.Must("tab_navigate", Obj{"url": elsewhere})
	other.Saw("loaded")
}
