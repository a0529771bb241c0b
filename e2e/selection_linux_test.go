package e2e

import "testing"

func TestMiddleClickDoesNotPasteTheUsersSelection(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := startTheirs(t, installedBrowser(t), s.page(`<title>Theirs</title>`))
	c := start(t, "--cdp-url", "http://"+b.address)
	c.open(s.page(`<input aria-label=Word value=private> <input aria-label=Box>`))
	c.act(click("Word"), obj{"type": "press", "key": "End"}, obj{"type": "press", "key": "Shift+Home"}).ok()

	c.act(with(click("Box"), "button", "middle")).fails("ACTION_FAILED").has("last selected")

	c.must("tab_verify", obj{"checks": []obj{{"kind": "value", "target": "Box", "value": ""}}})
}
