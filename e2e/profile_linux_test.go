package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestSignInSurvivesARestartInAProfile(t *testing.T) {
	t.Parallel()
	s, first := newAccountSite(t), start(t)
	first.openUntil("stored", obj{"profile": "Work", "url": s.CrossSite + "/in"})
	first.openUntil("stored", obj{"session_id": "main", "url": s.URL + "/in"})
	_ = first.session.Close()

	c := start(t, "--state-dir", first.state)
	c.recalls(s, allRecalled, obj{"profile": "work"})
	c.recalls(s, nothingRecalled, obj{"profile": "other"})
	dir := filepath.Join(first.state, "profiles", "work")
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the profile's folder: %v, %v", info, err)
	}

	// Of a profile's jar, only the sites that the session opened are saved.
	c.must("tab_open", obj{"profile": "work", "url": s.page("")})
	saved := c.call("tab_state", obj{}).has("cookies: 3, origins: 1", "3 cookies of sites that this session did not open").statePath()
	c.must("tab_close", obj{})
	c.recalls(s, allRecalled, obj{"profile": "work", "storage_state": saved})

	out, _ := run(t, "profile", "remove", "work", "--state-dir", first.state)
	out.ok()
	out, _ = run(t, "profile", "list", "--json", "--state-dir", first.state)
	out.ok().has(`"name":"other"`, `"in_use":false`).lacks("work")
	out, _ = run(t, "profile", "remove", "work", "--state-dir", first.state)
	out.failsSaying("There is no profile")
}

func TestProfileHasOneHolderAndOutlivesIt(t *testing.T) {
	t.Parallel()
	s, outside, holder := newSite(t), newSite(t), start(t)
	other := start(t, "--state-dir", holder.state)
	page := s.page(`<script>saw(localStorage.visits = Number(localStorage.visits ?? 0) + 1)</script>
		<img src="` + outside.URL + `/picture"><a href="` + outside.URL + `/page">Leave</a>`)
	blank := s.page("")
	holder.must("tab_open", obj{"session_id": "plain", "url": blank})
	other.must("tab_open", obj{"session_id": "plain", "url": blank})
	holder.must("tab_open", obj{"session_id": "main", "profile": "work", "url": page, "allowed_origins": []string{s.URL}})
	s.saw("1")
	holder.call("tab_act", obj{"session_id": "main", "actions": []obj{click("Leave")}}).fails("ORIGIN_BLOCKED")

	pid := fmt.Sprintf("(pid %d)", holder.cmd.Process.Pid)
	for range 5 {
		other.call("tab_open", obj{"profile": "work", "url": page}).fails("PROFILE_IN_USE").has(pid)
	}
	out, _ := run(t, "profile", "list", "--state-dir", holder.state)
	out.ok().has("work", pid)
	out, _ = run(t, "profile", "remove", "work", "--state-dir", holder.state)
	out.fails("PROFILE_IN_USE").has(pid)
	holder.must("tab_tabs", obj{"session_id": "main"}).has("t1").lacks("t2")
	s.saw()
	if n := outside.connections.Load(); n != 0 {
		t.Errorf("the profile made %d connections outside its list", n)
	}

	holder.server().signal(syscall.SIGKILL)
	_ = holder.session.Close()
	other.must("tab_open", obj{"profile": "work", "url": page})
	s.saw("2")
	eventually(t, "the picture is asked for without a list", func() bool { return outside.connections.Load() > 0 })
}
