package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// idleMS is short, and yet lets a loaded machine make a session's second call.
const idleMS = "3000"

// outliveTheIdle returns once a session that was opened after all others has expired.
func outliveTheIdle(c *client) {
	c.must("tab_open", obj{"session_id": "control"})
	eventually(c.t, "the control has expired", func() bool { return strings.Contains(c.must("tab_list", nil).text, "Session control ended") })
	c.must("tab_close", obj{"session_id": "control"})
}

func TestIdlenessLosesNoInputAndNoDownload(t *testing.T) {
	t.Parallel()
	s, c := newSite(t), start(t, "--idle-timeout-ms", idleMS)
	release := endlessDownload(s)
	page := s.page(savingField + `<input aria-label=Draft><a href=/file>Get</a>`)
	for name, action := range map[string]obj{"saving": fill("Note", "saved"), "drafting": fill("Draft", "kept"), "fetching": click("Get")} {
		c.must("tab_open", obj{"session_id": name, "url": page})
		c.must("tab_act", obj{"session_id": name, "actions": []obj{action}})
	}
	outliveTheIdle(c)
	ended := func(name string) func() bool {
		return func() bool { return strings.Contains(c.must("tab_list", nil).text, "Session "+name+" ended") }
	}
	eventually(t, "the session that saved its edit has expired", ended("saving"))
	s.saw("saved")
	c.must("tab_snapshot", obj{"session_id": "drafting"}).has("kept")

	close(release)
	eventually(t, "the session expires after its download", ended("fetching"))
	if files, _ := filepath.Glob(filepath.Join(c.state, "sessions", "*", "downloads", "data.bin")); len(files) != 1 {
		t.Errorf("the downloads are %v", files)
	}
}

func TestAnIdleHTTPClientKeepsItsUnsavedInput(t *testing.T) {
	t.Parallel()
	s, h := newSite(t), startHTTP(t, nil, "--idle-timeout-ms", idleMS)
	page := s.page(`<input aria-label=Draft>`)
	var clients []*client
	for path, protocol := range map[string]string{"": sessionsProtocol, "/ada": statelessProtocol} {
		c := h.connect(path, protocol)
		c.open(page)
		c.act(fill("Draft", "kept")).ok()
		clients = append(clients, c)
	}
	outliveTheIdle(h.connect("/control", statelessProtocol))
	for _, c := range clients {
		c.must("tab_snapshot", obj{}).has("kept")
	}
}

func TestStopCommitsAndSaysWhatItLoses(t *testing.T) {
	t.Parallel()
	s, p := newSite(t), newShellProject(t)
	endlessDownload(s)
	p.run("open", s.page(savingField+`<input aria-label=Draft><a href=/file>Get</a>`), "--idle-timeout-ms", idleMS).ok()
	p.run("fill", "Draft", "private").ok()
	outliveTheIdle(start(t, "--idle-timeout-ms", idleMS))
	p.run("click", "Get").ok()
	p.run("fill", "Note", "saved").ok()
	p.run("stop").ok().has("Stopped.\nmain: Unsaved input was lost: Draft. Downloads were cancelled: data.bin.").lacks("private")
	s.saw("saved")
}
