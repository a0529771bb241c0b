package faults_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestIdlenessLosesNoInputAndNoDownload(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t, "--idle-timeout-ms", IdleMS)
	release := EndlessDownload(s)
	page := s.Page(SavingField + `<input aria-label=Draft><a href=/file>Get</a>`)
	for name, action := range map[string]Obj{"saving": Fill("Note", "saved"), "drafting": Fill("Draft", "kept"), "fetching": Click("Get")} {
		c.Must("tab_open", Obj{"session_id": name, "url": page})
		c.Must("tab_act", Obj{"session_id": name, "actions": []Obj{action}})
	}
	OutliveTheIdle(c)
	ended := func(name string) func() bool {
		return func() bool { return strings.Contains(c.Must("tab_list", nil).Text, "Session "+name+" ended") }
	}
	Eventually(t, "the session that saved its edit has expired", ended("saving"))
	s.Saw("saved")
	c.Must("tab_snapshot", Obj{"session_id": "drafting"}).Has("kept")

	close(release)
	Eventually(t, "the session expires after its download", ended("fetching"))
	if files, _ := filepath.Glob(filepath.Join(c.State, "sessions", "*", "downloads", "data.bin")); len(files) != 1 {
		t.Errorf("the downloads are %v", files)
	}
}
