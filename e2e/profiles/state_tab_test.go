package profiles_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestTheHiddenTabOfAStateIsNoPopup(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button>Nothing</button><a href=/p1 target=_blank>Pop</a><script>saw(localStorage.a); localStorage.a = 1</script>`)
	quiet := func(session string) {
		t.Helper()
		c.Must("tab_act", Obj{"session_id": session, "actions": []Obj{Click("Nothing")}}).Lacks("popup", "tab closed")
	}
	path := c.Must("tab_state", nil).Match(`storage_state: (\S+)`)
	quiet("main")
	c.Must("tab_open", Obj{"session_id": "next", "url": s.URL + "/p1", "storage_state": path}).Lacks("popup", "tab closed")
	quiet("next")
	s.Saw("undefined", "1")

	for _, session := range []string{"main", "next"} {
		c.Must("tab_act", Obj{"session_id": session, "actions": []Obj{Click("Pop")}}).Has("popup: t2")
	}
}
