package security_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestOnlyWebAddressesCanBeOpened(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, "Here")
	file := c.PutFile("page.html", "On disk")
	for _, url := range []string{
		"data:text/html,x", "blob:" + s.URL + "/1", "file://" + file, " FILE://" + file, "javascript:saw(1)",
		"chrome://version", "view-source:" + s.URL, strings.Replace(s.Page(""), "//", "//user:word@", 1),
	} {
		c.Call("tab_open", Obj{"session_id": "other", "url": url}).Fails("POLICY_DENIED")
		c.Call("tab_navigate", Obj{"url": url}).Fails("POLICY_DENIED")
		c.Call("tab_tabs", Obj{"action": "new", "url": url}).Fails("POLICY_DENIED")
		c.Act(Obj{"type": "navigate", "url": url}).Fails("POLICY_DENIED")
	}
	s.Saw()
	c.Must("tab_snapshot", nil).Has("Here")
	c.Must("tab_navigate", Obj{"url": "about:blank"}).Lacks("Here")
}

func TestPageCannotLeadToAnAddressThatCannotBeOpened(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	c := Start(t, "--allow-origin", s.URL)
	file := c.PutFile("page.html", "On disk")
	c.Open(s.Page(`<body onclick="saw(event.target.text)"><a href="file://` + file + `">File</a> ` +
		`<a href="` + redirects(s, "/file", "file://"+file) + `">Redirect</a>`))
	c.Act(Click("File")).Lacks("On disk")
	c.Act(Click("Redirect")).Lacks("On disk")
	s.Saw("File", "Redirect")
	c.Call("tab_snapshot", nil).Lacks("On disk")
}

func TestBlockedNavigationKeepsThePage(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	away := other.Page("Elsewhere")
	bounce := redirects(s, "/bounce", away)
	page := s.Page(`<input aria-label=Note><a href="` + away + `">Link</a> <a href="/bounce">Bounce</a>
		<form method=post action="` + away + `"><button>Post</button></form>`)

	c := Start(t, "--allow-origin", s.URL)
	c.Call("tab_open", Obj{"url": bounce}).Fails("ORIGIN_BLOCKED")
	c.Open(page)
	c.Act(Fill("Note", "unsaved")).OK()
	for _, url := range []string{away, bounce} {
		c.Call("tab_navigate", Obj{"url": url}).Fails("ORIGIN_BLOCKED").Has(other.URL)
		c.Call("tab_tabs", Obj{"action": "new", "url": url}).Fails("ORIGIN_BLOCKED")
	}
	for _, control := range []string{"Link", "Bounce", "Post"} {
		c.Act(Click(control)).Fails("ORIGIN_BLOCKED").Has(other.URL)
	}
	c.Must("tab_snapshot", Obj{"mode": "full"}).Has(page, `Note="unsaved"`)
	other.WantReached(false)

	Start(t).Open(bounce).Has("Elsewhere")
}

func TestBlockedSubresourcesAreNamedOnceByOrigin(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	c := Start(t, "--allow-origin", s.URL)
	r := c.Open(s.Page(strings.ReplaceAll(`<script src="OTHER/a.js?token=1"></script><img src="OTHER/b"><img src="OTHER/c">
		<button onclick="fetch('OTHER/d').catch(() => this.textContent = 'Refused')">More</button>`, "OTHER", other.URL)))
	if n := strings.Count(r.Has("blocked origin: "+other.URL).Lacks("a.js").Text, other.URL); n != 1 {
		t.Errorf("the origin is named %d times:\n%s", n, r.Text)
	}
	c.Act(Click("More")).OK().Has("Refused").Lacks(other.URL)
	other.WantReached(false)
}

func TestResourceOriginLoadsButCannotBeOpenedReadOrActedIn(t *testing.T) {
	t.Parallel()
	s, cdn := NewSite(t), NewSite(t)
	cdn.Mux.HandleFunc("/lib.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`document.write('Library ran')`)) })
	widget := cdn.CrossSitePage(`<body style="margin:0">` +
		`<button style="width:300px;height:150px" onclick="saw('clicked')">Private words</button><script>saw('loaded')</script>`)
	page := s.Page(`<iframe style="position:fixed;left:0;top:200px" src="` + widget +
		`"></iframe><p><script src="` + cdn.CrossSite + `/lib.js"></script> <a href="` + widget + `">Widget</a>`)

	c := Start(t, "--allow-origin", s.URL, "--resource-origin", cdn.CrossSite)
	c.Open(page).Has("Library ran")
	Eventually(t, "the frame has loaded", func() bool { return len(cdn.Take()) > 0 })
	c.Must("tab_snapshot", Obj{"mode": "full"})
	c.Call("tab_snapshot", Obj{"frame_id": "f2"}).Fails("ORIGIN_BLOCKED")
	c.Call("tab_find", Obj{"text": "Private"})
	c.Call("tab_inspect", Obj{"selector": "button"}).Fails("NOT_FOUND")
	c.Call("tab_verify", Obj{"checks": []Obj{{"kind": "text", "contains": "Private"}}, "timeout_ms": 0}).Fails("CHECK_FAILED")
	c.Act(Obj{"type": "read"}).OK()
	c.Act(Briefly(Click("Private*"))).Fails("NOT_FOUND")
	c.Act(Briefly(Obj{"type": "click_xy", "x": 100, "y": 280})).Fails("ORIGIN_BLOCKED")
	c.Act(Click("Widget")).Fails("ORIGIN_BLOCKED")
	c.Call("tab_navigate", Obj{"url": widget}).Fails("ORIGIN_BLOCKED")
	cdn.Saw()
	if all := c.Transcript.String(); strings.Contains(all, "Private words") {
		t.Errorf("the frame was read:\n%s", all)
	}

	c = Start(t, "--allow-origin", s.URL, "--allow-origin", cdn.CrossSite)
	c.Open(page)
	c.Act(Click("Private*"), Obj{"type": "click_xy", "x": 100, "y": 280}).OK()
	c.Must("tab_snapshot", Obj{"mode": "full"}).Has("Private words")
	cdn.Saw("loaded", "clicked", "clicked")
}

func TestResourceWildcardDoesNotReachLoopback(t *testing.T) {
	t.Parallel()
	s, other := NewSite(t), NewSite(t)
	page := s.Page(`<script src="` + other.URL + `/a"></script><script src="` + other.CrossSite + `/a"></script>`)
	Start(t, "--allow-origin", s.URL, "--resource-origin", "*").Open(page).
		Has("blocked origin: "+other.URL, "blocked origin: "+other.CrossSite)
	other.WantReached(false)
	Start(t, "--allow-origin", s.URL, "--resource-origin", other.URL).Open(page)
	other.WantReached(true)
}

func TestSessionNarrowsTheOperatorsListAndNeverWidensIt(t *testing.T) {
	t.Parallel()
	s, second, unlisted := NewSite(t), NewSite(t), NewSite(t)
	page := s.Page(`<script src="` + second.URL + `/a"></script>`)
	c := Start(t, "--allow-origin", s.URL, "--allow-origin", second.URL)
	for _, wider := range [][]string{{s.URL, unlisted.URL}, {"*"}} {
		c.Call("tab_open", Obj{"url": page, "allowed_origins": wider}).Fails("POLICY_DENIED")
	}
	c.Must("tab_open", Obj{"session_id": "narrow", "url": page, "allowed_origins": []string{s.URL}}).Has("blocked origin")
	c.Call("tab_navigate", Obj{"url": second.Page("")}).Fails("ORIGIN_BLOCKED")
	c.Call("tab_act", Obj{"allowed_origins": []string{second.URL}, "actions": []Obj{{"type": "read"}}}).Fails("POLICY_DENIED")
	c.Call("tab_open", Obj{"session_id": "narrow", "allowed_origins": []string{s.URL, second.URL}}).Fails("INVALID_ARGUMENT")
	second.WantReached(false)

	c.Must("tab_open", Obj{"session_id": "wide", "url": page}).Lacks("blocked origin")
	second.WantReached(true)
}

func TestBatchNarrowsOnlyItself(t *testing.T) {
	t.Parallel()
	for _, listed := range []bool{false, true} {
		s, other := NewSite(t), NewSite(t)
		var flags []string
		if listed {
			flags = []string{"--allow-origin", s.URL, "--allow-origin", other.URL}
		}
		c := Start(t, flags...)
		narrowly := func(actions ...Obj) Reply {
			return c.Call("tab_act", Obj{"allowed_origins": []string{s.URL}, "actions": actions})
		}
		away := other.Page(`<button onclick="saw('clicked')">Elsewhere</button>`)
		c.Open(s.Page(`<a href="` + redirects(s, "/bounce", away) + `">Leave</a>`))
		narrowly(Obj{"type": "navigate", "url": away}).Fails("ORIGIN_BLOCKED")
		narrowly(Click("Leave")).Fails("ORIGIN_BLOCKED")
		other.WantReached(false)

		c.Act(Click("Leave")).OK().Has("Elsewhere")
		narrowly(Obj{"type": "read"}).Fails("ORIGIN_BLOCKED").Lacks("Elsewhere")
		narrowly(Briefly(Click("Else*"))).Fails("ORIGIN_BLOCKED").Lacks("Elsewhere")
		narrowly(Briefly(Obj{"type": "press", "key": "Tab"}), Obj{"type": "press", "key": "Enter"}).Fails("ORIGIN_BLOCKED")
		other.Saw()
		c.Act(Click("Elsewhere")).OK()
		other.Saw("clicked")
	}
}

func redirects(s *Site, path, to string) string {
	s.Mux.Handle(path, http.RedirectHandler(to, http.StatusFound))
	return s.URL + path
}
