package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestOnlyWebAddressesCanBeOpened(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, "Here")
	file := c.putFile("page.html", "On disk")
	for _, url := range []string{
		"data:text/html,x", "blob:" + s.URL + "/1", "file://" + file, " FILE://" + file, "javascript:saw(1)",
		"chrome://version", "view-source:" + s.URL, strings.Replace(s.page(""), "//", "//user:word@", 1),
	} {
		c.call("tab_open", obj{"session_id": "other", "url": url}).fails("POLICY_DENIED")
		c.call("tab_navigate", obj{"url": url}).fails("POLICY_DENIED")
		c.call("tab_tabs", obj{"action": "new", "url": url}).fails("POLICY_DENIED")
		c.act(obj{"type": "navigate", "url": url}).fails("POLICY_DENIED")
	}
	s.saw()
	c.must("tab_snapshot", nil).has("Here")
	c.must("tab_navigate", obj{"url": "about:blank"}).lacks("Here")
}

func TestPageCannotLeadToAnAddressThatCannotBeOpened(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := start(t, "--allow-origin", s.URL)
	file := c.putFile("page.html", "On disk")
	c.open(s.page(`<body onclick="saw(event.target.text)"><a href="file://` + file + `">File</a> <a href="` + s.redirects("/file", "file://"+file) + `">Redirect</a>`))
	c.act(click("File")).lacks("On disk")
	c.act(click("Redirect")).lacks("On disk")
	s.saw("File", "Redirect")
	c.call("tab_snapshot", nil).lacks("On disk")
}

func TestBlockedNavigationKeepsThePage(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	away := other.page("Elsewhere")
	bounce := s.redirects("/bounce", away)
	page := s.page(`<input aria-label=Note><a href="` + away + `">Link</a> <a href="/bounce">Bounce</a>
		<form method=post action="` + away + `"><button>Post</button></form>`)

	c := start(t, "--allow-origin", s.URL)
	c.call("tab_open", obj{"url": bounce}).fails("ORIGIN_BLOCKED")
	c.open(page)
	c.act(fill("Note", "unsaved")).ok()
	for _, url := range []string{away, bounce} {
		c.call("tab_navigate", obj{"url": url}).fails("ORIGIN_BLOCKED").has(other.URL)
		c.call("tab_tabs", obj{"action": "new", "url": url}).fails("ORIGIN_BLOCKED")
	}
	for _, control := range []string{"Link", "Bounce", "Post"} {
		c.act(click(control)).fails("ORIGIN_BLOCKED").has(other.URL)
	}
	c.must("tab_snapshot", obj{"mode": "full"}).has(page, `Note="unsaved"`)
	other.wantReached(false)

	start(t).open(bounce).has("Elsewhere")
}

func TestBlockedSubresourcesAreNamedOnceByOrigin(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	c := start(t, "--allow-origin", s.URL)
	r := c.open(s.page(strings.ReplaceAll(`<script src="OTHER/a.js?token=1"></script><img src="OTHER/b"><img src="OTHER/c">
		<button onclick="fetch('OTHER/d').catch(() => this.textContent = 'Refused')">More</button>`, "OTHER", other.URL)))
	if n := strings.Count(r.has("blocked origin: "+other.URL).lacks("a.js").text, other.URL); n != 1 {
		t.Errorf("the origin is named %d times:\n%s", n, r.text)
	}
	c.act(click("More")).ok().has("Refused").lacks(other.URL)
	other.wantReached(false)
}

func TestResourceOriginLoadsButCannotBeOpenedReadOrActedIn(t *testing.T) {
	t.Parallel()
	s, cdn := newSite(t), newSite(t)
	cdn.mux.HandleFunc("/lib.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`document.write('Library ran')`)) })
	widget := cdn.crossSitePage(`<body style="margin:0"><button style="width:300px;height:150px" onclick="saw('clicked')">Private words</button><script>saw('loaded')</script>`)
	page := s.page(`<iframe style="position:fixed;left:0;top:200px" src="` + widget + `"></iframe><p><script src="` + cdn.CrossSite + `/lib.js"></script> <a href="` + widget + `">Widget</a>`)

	c := start(t, "--allow-origin", s.URL, "--resource-origin", cdn.CrossSite)
	c.open(page).has("Library ran")
	eventually(t, "the frame has loaded", func() bool { return len(cdn.take()) > 0 })
	c.must("tab_snapshot", obj{"mode": "full"})
	c.call("tab_snapshot", obj{"frame_id": "f2"}).fails("ORIGIN_BLOCKED")
	c.call("tab_find", obj{"text": "Private"})
	c.call("tab_verify", obj{"checks": []obj{{"kind": "text", "contains": "Private"}}, "timeout_ms": 0}).fails("CHECK_FAILED")
	c.act(obj{"type": "read"}).ok()
	c.act(briefly(click("Private*"))).fails("NOT_FOUND")
	c.act(briefly(obj{"type": "click_xy", "x": 100, "y": 280})).fails("ORIGIN_BLOCKED")
	c.act(click("Widget")).fails("ORIGIN_BLOCKED")
	c.call("tab_navigate", obj{"url": widget}).fails("ORIGIN_BLOCKED")
	cdn.saw()
	if all := c.transcript.String(); strings.Contains(all, "Private words") {
		t.Errorf("the frame was read:\n%s", all)
	}

	c = start(t, "--allow-origin", s.URL, "--allow-origin", cdn.CrossSite)
	c.open(page)
	c.act(click("Private*"), obj{"type": "click_xy", "x": 100, "y": 280}).ok()
	c.must("tab_snapshot", obj{"mode": "full"}).has("Private words")
	cdn.saw("loaded", "clicked", "clicked")
}

func TestResourceWildcardDoesNotReachLoopback(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	page := s.page(`<script src="` + other.URL + `/a"></script><script src="` + other.CrossSite + `/a"></script>`)
	start(t, "--allow-origin", s.URL, "--resource-origin", "*").open(page).has("blocked origin: "+other.URL, "blocked origin: "+other.CrossSite)
	other.wantReached(false)
	start(t, "--allow-origin", s.URL, "--resource-origin", other.URL).open(page)
	other.wantReached(true)
}

func TestSessionNarrowsTheOperatorsListAndNeverWidensIt(t *testing.T) {
	t.Parallel()
	s, second, unlisted := newSite(t), newSite(t), newSite(t)
	page := s.page(`<script src="` + second.URL + `/a"></script>`)
	c := start(t, "--allow-origin", s.URL, "--allow-origin", second.URL)
	for _, wider := range [][]string{{s.URL, unlisted.URL}, {"*"}} {
		c.call("tab_open", obj{"url": page, "allowed_origins": wider}).fails("POLICY_DENIED")
	}
	c.must("tab_open", obj{"session_id": "narrow", "url": page, "allowed_origins": []string{s.URL}}).has("blocked origin")
	c.call("tab_navigate", obj{"url": second.page("")}).fails("ORIGIN_BLOCKED")
	c.call("tab_act", obj{"allowed_origins": []string{second.URL}, "actions": []obj{{"type": "read"}}}).fails("POLICY_DENIED")
	c.call("tab_open", obj{"session_id": "narrow", "allowed_origins": []string{s.URL, second.URL}}).fails("INVALID_ARGUMENT")
	second.wantReached(false)

	c.must("tab_open", obj{"session_id": "wide", "url": page}).lacks("blocked origin")
	second.wantReached(true)
}

func TestBatchNarrowsOnlyItself(t *testing.T) {
	t.Parallel()
	for _, listed := range []bool{false, true} {
		s, other := newSite(t), newSite(t)
		var flags []string
		if listed {
			flags = []string{"--allow-origin", s.URL, "--allow-origin", other.URL}
		}
		c := start(t, flags...)
		narrowly := func(actions ...obj) reply {
			return c.call("tab_act", obj{"allowed_origins": []string{s.URL}, "actions": actions})
		}
		away := other.page(`<button onclick="saw('clicked')">Elsewhere</button>`)
		c.open(s.page(`<a href="` + s.redirects("/bounce", away) + `">Leave</a>`))
		narrowly(obj{"type": "navigate", "url": away}).fails("ORIGIN_BLOCKED")
		narrowly(click("Leave")).fails("ORIGIN_BLOCKED")
		other.wantReached(false)

		c.act(click("Leave")).ok().has("Elsewhere")
		narrowly(obj{"type": "read"}).fails("ORIGIN_BLOCKED").lacks("Elsewhere")
		narrowly(briefly(click("Else*"))).fails("ORIGIN_BLOCKED").lacks("Elsewhere")
		narrowly(briefly(obj{"type": "press", "key": "Tab"}), obj{"type": "press", "key": "Enter"}).fails("ORIGIN_BLOCKED")
		other.saw()
		c.act(click("Elsewhere")).ok()
		other.saw("clicked")
	}
}
