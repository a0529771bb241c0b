package shell_test

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

var upgradeFrom = flag.String("upgrade-from", "", "the binary of an earlier release, for the tests of an upgrade to start with")

// installOld returns a program, and a function that replaces its file as an upgrade does.
func installOld(t *testing.T) (program string, upgrade func(with string)) {
	program = filepath.Join(t.TempDir(), "tabrein")
	upgrade = func(with string) {
		t.Helper()
		// A file that this process wrote could still be open in a child of another test, and would not run.
		if out, err := BoundedCommand(t, "install", with, program+".new").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if err := os.Rename(program+".new", program); err != nil {
			t.Fatal(err)
		}
	}
	upgrade(cmp.Or(*upgradeFrom, Binary))
	return program, upgrade
}

func TestShellSessionIsFinishedAndSavedAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	p, s := newShellProject(t), NewSite(t)
	var upgrade func(string)
	p.program, upgrade = installOld(t)
	form := s.Page(`<input id=note aria-label=Note><button onclick="document.cookie = 'kept=yes'; saw(note.value)">Send</button>`)
	p.run("open", form, "--allow-origin", s.URL).OK().Lacks("another build")
	p.run("fill", "Note", "half done").OK()
	old := p.supervisor()

	upgrade(Binary)

	p.run("click", "Send").OK().Has("another build", "until its sessions are closed: main")
	s.Saw("half done")
	p.run("tabs", "new", "--url", s.Page("<p>Second tab")).OK().Has("Second tab")
	p.run("script", "return 6 * 7").OK().Has("42")
	p.run("open", "--session", "more", form, "--allow-origin", s.URL).OK()
	p.run("open", "--session", "more", NewSite(t).URL).Fails("ORIGIN_BLOCKED")
	p.run("close", "--session", "more").OK()

	p.run("snapshot", "--script", "off").FailsSaying("settings have changed")
	PlantFile(t, filepath.Join(p.dir, ".tabrein", "config.json"), `{"viewport": "800x600"}`, 0o600)
	p.run("snapshot").FailsSaying("settings have changed")
	for verb, want := range map[string]string{"state": "kept", "export": "half done"} {
		saved := p.run(verb).OK().Has("settings have changed").Match(`(?m)^(/\S+)$`)
		if !strings.Contains(string(ReadSample(t, saved)), want) {
			t.Errorf("the file of %s lacks %q", verb, want)
		}
	}
	if err := os.RemoveAll(filepath.Join(p.dir, ".tabrein")); err != nil || p.supervisor() != old {
		t.Fatalf("the supervisor was replaced, or %v", err)
	}

	p.run("close").OK()
	p.run("list").OK().Has("another build", "restarted", "allowed origins: "+s.URL)
	p.run("list").OK().Lacks("another build")
}

func TestMCPServerOutlivesItsFile(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	program, upgrade := installOld(t)
	c := &Client{T: t, Cmd: exec.Command(program, "mcp", "--state-dir", t.TempDir())}
	c.Cmd.Dir = t.TempDir()
	c.Launch()

	upgrade("/bin/false")

	c.Open(s.Page(`<button onclick="saw('sent')">Send</button>`))
	c.Act(Click("Send")).OK()
	s.Saw("sent")
	c.Must("tab_script", Obj{"code": "return 6 * 7"}).Has("42")
	c.Must("tab_state", Obj{})
	c.Must("tab_close", Obj{})
}
