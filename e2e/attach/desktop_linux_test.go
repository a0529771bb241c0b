//go:build fullbrowser

package attach_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDesktopUserKeepsTheFrontTabAndTheirDownloads(t *testing.T) {
	t.Parallel()
	s, home := NewSite(t), t.TempDir()
	inbox, me := WhoAmI(s)
	b := StartUserBrowser(t, "chromium", inbox, NewDesktop(t), "HOME="+home)
	other := openTab(b, s.Page(`<title>Other</title>`))
	b.Loaded("Inbox")
	b.Loaded("Other")
	inFront := func() bool {
		return slices.ContainsFunc(b.Targets("tab"), func(tab UserTab) bool { return tab.URL == inbox && tab.EmbedderData.TabActive })
	}
	c := Start(t, "--attach", "--user-data-dir", b.Dir)

	c.Open(me).Has("cookie: (user=ada)")
	c.Must("tab_tabs", Obj{"action": "new", "url": s.Page(`<input aria-label=Name>
		<button onclick="saw(document.querySelector('input').value)">Send</button>
		<a target=_blank href="/me">More</a> <a download=note.txt href="data:,kept">Save</a>`)})
	c.Act(Fill("Name", "Ada"), Click("Send")).OK()
	s.Saw("Ada")
	c.Must("tab_capture", Obj{})
	c.Must("tab_capture", Obj{"full_page": true})
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": c.Must("tab_tabs", Obj{"query": "Other"}).Match(`(u\d+) `)})
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t2"})
	if !inFront() {
		t.Error("the user's tab is no longer in front")
	}
	c.Act(Click("More")).OK()
	c.Must("tab_tabs", Obj{"action": "wait_popup"})
	Eventually(t, "the user's tab is back in front", inFront)

	c.Act(Click("Save")).OK()
	path := c.Must("tab_downloads", Obj{"timeout_ms": 30000}).Match(`(/\S+note\.txt)`)
	if content, _ := os.ReadFile(path); string(content) != "kept" || !strings.HasPrefix(path, home) {
		t.Errorf("%s holds %q, want it in the user's own folder", path, content)
	}
	c.Must("tab_close", Obj{})
	wantTabs(b, inbox, other.URL)

	c.Must("tab_open", Obj{"current_tab": true}).Has("Inbox")
	c.Act(Click("Archive")).OK()
	s.Saw("archived")
	wantTabs(b, inbox, other.URL)
}

func TestDesktopUserWhoWatchesIsTakenAlongToTheNextTab(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	inbox, me := WhoAmI(s)
	b := StartUserBrowser(t, "chromium", inbox, NewDesktop(t))
	b.Loaded("Inbox")
	comesToFront := func(url string) {
		t.Helper()
		Eventually(t, url+" is in front", func() bool {
			return slices.ContainsFunc(b.Targets("tab"), func(tab UserTab) bool { return tab.URL == url && tab.EmbedderData.TabActive })
		})
	}
	c, second := Start(t, "--attach", "--user-data-dir", b.Dir), s.Page("Second")
	c.Open(me)
	b.Send("", "Target.activateTarget", Obj{"targetId": b.Tab(me).TargetID}, nil)
	comesToFront(me)
	c.Must("tab_tabs", Obj{"action": "new", "url": second})
	comesToFront(second)
	c.Must("tab_tabs", Obj{"action": "switch", "tab_id": "t1"})
	comesToFront(me)
}

func TestDesktopShowsAHeadedSession(t *testing.T) {
	t.Parallel()
	s, desktop := NewSite(t), NewDesktop(t)
	c := Start(t, "--headed", "env:"+desktop, "--allow-origin", s.URL,
		"--start-url", s.Page(`<title>Seen on screen</title><button onclick="saw('hi')">Greet</button>`))
	c.Must("tab_open", Obj{}).Has("Greet")
	c.Act(Click("Greet")).OK()
	s.Saw("hi")
	c.Must("tab_capture", Obj{})
	Eventually(t, "a window has the page's title", func() bool {
		list := exec.Command("xwininfo", "-root", "-tree")
		list.Env = append(os.Environ(), desktop)
		windows, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(windows), "Seen on screen")
	})
}

func TestDesktopClipboardStaysTheUsers(t *testing.T) {
	t.Parallel()
	wantClipboardsApart(t, NewSite(t), func(url string) *UserBrowser { return StartUserBrowser(t, "chromium", url, NewDesktop(t)) })
}

func TestDesktopPromptsHoldNothingUp(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t, `<button onclick="print(); saw('after print')">Print</button>
		<button onclick="Notification.requestPermission().then(saw)">Notify</button>
		<button onclick="navigator.geolocation.getCurrentPosition(saw, e => saw(e.code))">Locate</button>
		<button onclick="saw('next')">Next</button>`, "--headed", "env:"+NewDesktop(t))
	c.Act(Click("Print"), Click("Locate"), Click("Next")).OK().Has("dialog: print dismissed", "dialog: geolocation permission dismissed")
	s.Saw("after print", "1", "next")
	c.Act(Click("Notify")).OK()
	Eventually(t, "the page has its answer", func() bool { return len(s.Take()) == 1 })
}
