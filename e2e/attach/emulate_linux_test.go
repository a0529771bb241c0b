package attach_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestEmulationAndRoutesLeaveTheUsersOtherTabsAlone(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	s.Answers("/api", 200, "real")
	const probe = `<script>function probe() {
		const request = new XMLHttpRequest(); request.open('GET', '/api', false); request.send();
		return [innerWidth == 333, matchMedia('print').matches, new Date().getFullYear() == 2041, request.responseText].join();
	}</script>`
	const untouched, emulated = "false,false,false,real", "true,true,true,mock"
	lent, other, own := s.Page(`<title>Lent</title>`+probe), s.Page(`<title>Other</title>`+probe), s.Page(probe)
	b := StartUserBrowser(t, InstalledBrowser(t), lent)
	openTab(b, other)
	b.Loaded("Lent")
	b.Loaded("Other")
	want := func(url, belief string) {
		t.Helper()
		if got := evaluate(b, b.Tab(url).TargetID, "probe()"); got != belief {
			t.Errorf("%s gives %s, want %s", url, got, belief)
		}
	}
	c := Start(t, "--cdp-url", "http://"+b.Address)
	c.Open(own)
	c.Must("tab_route", Obj{"url": "/api", "body": "mock"})
	c.Must("tab_emulate", Obj{"viewport": Obj{"width": 333, "height": 500}, "media": "print", "time": "2041-06-01"})
	for name, value := range (Obj{"timezone": "Asia/Tokyo", "locale": "de", "cpu_slowdown": 2, "permissions": []string{"notifications"}}) {
		c.Call("tab_emulate", Obj{name: value}).Fails("POLICY_DENIED").Has(name)
	}
	want(own, emulated)
	want(lent, untouched)

	// A tab is the session's only while it is lent.
	id := c.Must("tab_tabs", Obj{"query": "Lent"}).Match(`u\d+`)
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": id})
	want(lent, emulated)
	want(other, untouched)
	c.Must("tab_close", nil)
	Eventually(t, "the user's tab is let go", func() bool { return !b.Tab(lent).Attached })
	want(lent, untouched)
}
