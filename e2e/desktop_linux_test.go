//go:build fullbrowser

package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// newDesktop starts an X server, and returns the variable that names it.
func newDesktop(t *testing.T) string {
	t.Helper()
	cmd := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return "DISPLAY=:" + strings.TrimSpace(number)
}

func TestDesktopUserKeepsTheFrontTabAndTheirDownloads(t *testing.T) {
	t.Parallel()
	s, home := newSite(t), t.TempDir()
	inbox, me := whoAmI(s)
	b := startTheirs(t, "chromium", inbox, newDesktop(t), "HOME="+home)
	other := b.open(s.page(`<title>Other</title>`))
	b.loaded("Inbox")
	b.loaded("Other")
	inFront := func() bool {
		return slices.ContainsFunc(b.targets("tab"), func(tab theirTab) bool { return tab.URL == inbox && tab.EmbedderData.TabActive })
	}
	c := start(t, "--attach", "--user-data-dir", b.dir)

	c.open(me).has("cookie: (user=ada)")
	c.must("tab_tabs", obj{"action": "new", "url": s.page(`<input aria-label=Name> <button onclick="saw(document.querySelector('input').value)">Send</button>
		<a target=_blank href="/me">More</a> <a download=note.txt href="data:,kept">Save</a>`)})
	c.act(fill("Name", "Ada"), click("Send")).ok()
	s.saw("Ada")
	c.must("tab_capture", obj{})
	c.must("tab_capture", obj{"full_page": true})
	c.must("tab_tabs", obj{"action": "switch", "tab_id": c.must("tab_tabs", obj{"query": "Other"}).match(`(u\d+) `)})
	c.must("tab_tabs", obj{"action": "switch", "tab_id": "t2"})
	if !inFront() {
		t.Error("the user's tab is no longer in front")
	}
	c.act(click("More")).ok()
	c.must("tab_tabs", obj{"action": "wait_popup"})
	eventually(t, "the user's tab is back in front", inFront)

	c.act(click("Save")).ok()
	path := c.must("tab_downloads", obj{"timeout_ms": 30000}).match(`(/\S+note\.txt)`)
	if content, _ := os.ReadFile(path); string(content) != "kept" || !strings.HasPrefix(path, home) {
		t.Errorf("%s holds %q, want it in the user's own folder", path, content)
	}
	c.must("tab_close", obj{})
	b.wantTabs(inbox, other.URL)

	c.must("tab_open", obj{"current_tab": true}).has("Inbox")
	c.act(click("Archive")).ok()
	s.saw("archived")
	b.wantTabs(inbox, other.URL)
}

func TestDesktopShowsAHeadedSession(t *testing.T) {
	t.Parallel()
	s, desktop := newSite(t), newDesktop(t)
	c := start(t, "--headed", "env:"+desktop, "--allow-origin", s.URL, "--start-url", s.page(`<title>Seen on screen</title><button onclick="saw('hi')">Greet</button>`))
	c.must("tab_open", obj{}).has("Greet")
	c.act(click("Greet")).ok()
	s.saw("hi")
	c.must("tab_capture", obj{})
	eventually(t, "a window has the page's title", func() bool {
		list := exec.Command("xwininfo", "-root", "-tree")
		list.Env = append(os.Environ(), desktop)
		windows, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(windows), "Seen on screen")
	})
}
