package e2e

import "testing"

// The browser takes a host with an empty label, and the policy does not. It exists only behind the upstream.
func TestFrameWhoseHostThePolicyCannotReadIsPassedOverUnderAList(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.at("/inner", "Inner words")
	s.at("/outer", `<p>Outer words</p><iframe src="http://a..b.test/inner"></iframe>`)
	c := start(t, "--proxy", "http://"+newUpstream(t, s, "").address)
	c.open("http://app.test/outer")
	read := obj{"type": "read"}

	c.act(read).ok().has("Outer words", "Inner words")
	c.must("tab_act", obj{"actions": []obj{read}, "allowed_origins": []string{"http://app.test"}}).has("Outer words").lacks("Inner words")
}
