package profiles_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestSignInSurvivesARestartInAProfile(t *testing.T) {
	t.Parallel()
	s, first := newAccountSite(t), Start(t)
	openUntil(first, "stored", Obj{"profile": "Work", "url": s.CrossSite + "/in"})
	openUntil(first, "stored", Obj{"session_id": "main", "url": s.URL + "/in"})
	_ = first.Session.Close()

	c := Start(t, "--state-dir", first.State)
	recalls(c, s, allRecalled, Obj{"profile": "work"})
	recalls(c, s, nothingRecalled, Obj{"profile": "other"})
	dir := filepath.Join(first.State, "profiles", "work")
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the profile's folder: %v, %v", info, err)
	}

	// Of a profile's jar, only the sites that the session opened are saved.
	c.Must("tab_open", Obj{"profile": "work", "url": s.Page("")})
	saved := c.Call("tab_state", Obj{}).Has("cookies: 3, origins: 1", "3 cookies of sites that this session did not open").StatePath()
	c.Must("tab_close", Obj{})
	recalls(c, s, allRecalled, Obj{"profile": "work", "storage_state": saved})

	out, _ := RunCommand(t, "profile", "remove", "work", "--state-dir", first.State)
	out.OK()
	out, _ = RunCommand(t, "profile", "list", "--json", "--state-dir", first.State)
	out.OK().Has(`"name":"other"`, `"in_use":false`).Lacks("work")
	out, _ = RunCommand(t, "profile", "remove", "work", "--state-dir", first.State)
	out.FailsSaying("There is no profile")
}

func TestProfileHasOneHolderAndOutlivesIt(t *testing.T) {
	t.Parallel()
	s, outside, holder := NewSite(t), NewSite(t), Start(t)
	other := Start(t, "--state-dir", holder.State)
	page := s.Page(`<script>saw(localStorage.visits = Number(localStorage.visits ?? 0) + 1)</script>
		<img src="` + outside.URL + `/picture"><a href="` + outside.URL + `/page">Leave</a>`)
	blank := s.Page("")
	holder.Must("tab_open", Obj{"session_id": "plain", "url": blank})
	other.Must("tab_open", Obj{"session_id": "plain", "url": blank})
	holder.Must("tab_open", Obj{"session_id": "main", "profile": "work", "url": page, "allowed_origins": []string{s.URL}})
	s.Saw("1")
	holder.Call("tab_act", Obj{"session_id": "main", "actions": []Obj{Click("Leave")}}).Fails("ORIGIN_BLOCKED")

	pid := fmt.Sprintf("(pid %d)", holder.Cmd.Process.Pid)
	for range 5 {
		other.Call("tab_open", Obj{"profile": "work", "url": page}).Fails("PROFILE_IN_USE").Has(pid)
	}
	out, _ := RunCommand(t, "profile", "list", "--state-dir", holder.State)
	out.OK().Has("work", pid)
	out, _ = RunCommand(t, "profile", "remove", "work", "--state-dir", holder.State)
	out.Fails("PROFILE_IN_USE").Has(pid)
	holder.Must("tab_tabs", Obj{"session_id": "main"}).Has("t1").Lacks("t2")
	s.Saw()
	if n := outside.Connections.Load(); n != 0 {
		t.Errorf("the profile made %d connections outside its list", n)
	}

	holder.Server().Signal(syscall.SIGKILL)
	_ = holder.Session.Close()
	other.Must("tab_open", Obj{"profile": "work", "url": page})
	s.Saw("2")
	Eventually(t, "the picture is asked for without a list", func() bool { return outside.Connections.Load() > 0 })
}
