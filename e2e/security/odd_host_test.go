package security_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// The browser takes a host with an empty label, and the policy does not. It exists only behind the upstream.
func TestFrameWhoseHostThePolicyCannotReadIsPassedOverUnderAList(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.At("/inner", "Inner words")
	s.At("/outer", `<p>Outer words</p><iframe src="http://a..b.test/inner"></iframe>`)
	c := Start(t, "--proxy", "http://"+newUpstream(t, s, "").address)
	c.Open("http://app.test/outer")
	read := Obj{"type": "read"}

	c.Act(read).OK().Has("Outer words", "Inner words")
	c.Must("tab_act", Obj{"actions": []Obj{read}, "allowed_origins": []string{"http://app.test"}}).Has("Outer words").Lacks("Inner words")
}
