package e2e

import "testing"

func TestTheHiddenTabOfAStateIsNoPopup(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<button>Nothing</button><a href=/p1 target=_blank>Pop</a><script>saw(localStorage.a); localStorage.a = 1</script>`)
	quiet := func(session string) {
		t.Helper()
		c.must("tab_act", obj{"session_id": session, "actions": []obj{click("Nothing")}}).lacks("popup", "tab closed")
	}
	path := c.must("tab_state", nil).match(`storage_state: (\S+)`)
	quiet("main")
	c.must("tab_open", obj{"session_id": "next", "url": s.URL + "/p1", "storage_state": path}).lacks("popup", "tab closed")
	quiet("next")
	s.saw("undefined", "1")

	for _, session := range []string{"main", "next"} {
		c.must("tab_act", obj{"session_id": session, "actions": []obj{click("Pop")}}).has("popup: t2")
	}
}
