package e2e

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var upgradeFrom = flag.String("upgrade-from", "", "the binary of an earlier release, for the tests of an upgrade to start with")

// installOld returns a program, and a function that replaces its file as an upgrade does.
func installOld(t *testing.T) (program string, upgrade func(with string)) {
	program = filepath.Join(t.TempDir(), "tabrein")
	upgrade = func(with string) {
		t.Helper()
		// A file that this process wrote could still be open in a child of another test, and would not run.
		if out, err := boundedCommand(t, "install", with, program+".new").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if err := os.Rename(program+".new", program); err != nil {
			t.Fatal(err)
		}
	}
	upgrade(cmp.Or(*upgradeFrom, binary))
	return program, upgrade
}

func TestShellSessionIsFinishedAndSavedAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	p, s := newShellProject(t), newSite(t)
	var upgrade func(string)
	p.program, upgrade = installOld(t)
	form := s.page(`<input id=note aria-label=Note><button onclick="document.cookie = 'kept=yes'; saw(note.value)">Send</button>`)
	p.run("open", form, "--allow-origin", s.URL).ok().lacks("another build")
	p.run("fill", "Note", "half done").ok()
	old := p.supervisor()

	upgrade(binary)

	p.run("click", "Send").ok().has("another build", "until its sessions are closed: main")
	s.saw("half done")
	p.run("tabs", "new", "--url", s.page("<p>Second tab")).ok().has("Second tab")
	p.run("script", "return 6 * 7").ok().has("42")
	p.run("open", "--session", "more", form, "--allow-origin", s.URL).ok()
	p.run("open", "--session", "more", newSite(t).URL).fails("ORIGIN_BLOCKED")
	p.run("close", "--session", "more").ok()

	p.run("snapshot", "--script", "off").failsSaying("settings have changed")
	plantFile(t, filepath.Join(p.dir, ".tabrein", "config.json"), `{"viewport": "800x600"}`, 0o600)
	p.run("snapshot").failsSaying("settings have changed")
	for verb, want := range map[string]string{"state": "kept", "export": "half done"} {
		saved := p.run(verb).ok().has("settings have changed").match(`(?m)^(/\S+)$`)
		if !strings.Contains(string(readSample(t, saved)), want) {
			t.Errorf("the file of %s lacks %q", verb, want)
		}
	}
	if err := os.RemoveAll(filepath.Join(p.dir, ".tabrein")); err != nil || p.supervisor() != old {
		t.Fatalf("the supervisor was replaced, or %v", err)
	}

	p.run("close").ok()
	p.run("list").ok().has("another build", "restarted", "allowed origins: "+s.URL)
	p.run("list").ok().lacks("another build")
}

func TestMCPServerOutlivesItsFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	program, upgrade := installOld(t)
	c := &client{t: t, cmd: exec.Command(program, "mcp", "--state-dir", t.TempDir())}
	c.cmd.Dir = t.TempDir()
	c.launch()

	upgrade("/bin/false")

	c.open(s.page(`<button onclick="saw('sent')">Send</button>`))
	c.act(click("Send")).ok()
	s.saw("sent")
	c.must("tab_script", obj{"code": "return 6 * 7"}).has("42")
	c.must("tab_state", obj{})
	c.must("tab_close", obj{})
}
