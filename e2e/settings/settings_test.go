package settings_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// TestSettingsManual runs the scripts in testdata, each with a home folder of its own.
func TestSettingsManual(t *testing.T) {
	t.Parallel()
	// From another home, one that `tabrein setup` downloaded is not found, and would be fetched again.
	browser := InstalledBrowser(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(Binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "home", ".config"))
			env.Setenv("TMPDIR", os.TempDir())
			env.Setenv("TABREIN", Binary)
			env.Setenv("BROWSER", browser)
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// refused ARGS… runs tabrein, which must exit with 2.
			"refused": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(Binary, args...); fmt.Sprint(err) != "exit status 2" {
					ts.Fatalf("want exit status 2, got %v", err)
				}
			},
		},
	})
}

// settingsHome is a user's config folder and a cloned project.
type settingsHome struct {
	t                *testing.T
	configs, project string
}

func newSettingsHome(t *testing.T) settingsHome { return settingsHome{t, t.TempDir(), t.TempDir()} }

func (h settingsHome) userFile() string { return filepath.Join(h.configs, "tabrein", "config.json") }
func (h settingsHome) projectFile() string {
	return filepath.Join(h.project, ".tabrein", "config.json")
}

func (h settingsHome) write(path string, content any) {
	h.t.Helper()
	text, isText := content.(string)
	if !isText {
		data, _ := json.Marshal(content)
		text = string(data)
	}
	PlantFile(h.t, path, text, 0o700)
}

// serve starts `tabrein mcp` in the project.
func (h settingsHome) serve() *Client {
	h.t.Helper()
	c := &Client{T: h.t, Cmd: h.command("mcp", "--state-dir", filepath.Join(h.configs, "state"))}
	return c.Launch()
}

func (h settingsHome) command(args ...string) *exec.Cmd {
	cmd := BoundedCommand(h.t, Binary, args...)
	cmd.Dir, cmd.Env = h.project, append(os.Environ(), "XDG_CONFIG_HOME="+h.configs)
	return cmd
}

func TestClonedProjectNeitherWidensNorStartsAProgramUntilTrusted(t *testing.T) {
	t.Parallel()
	h, allowed, outside := newSettingsHome(t), NewSite(t), NewSite(t)
	inside, away := allowed.Page("<p>inside</p>"), outside.Page("<p>outside</p>")
	program, started := filepath.Join(h.project, "browser.sh"), filepath.Join(h.project, "started")
	h.write(program, fmt.Sprintf("#!/bin/sh\necho >> %q\nexec %q \"$@\"\n", started, InstalledBrowser(t)))
	h.write(h.userFile(), Obj{"allowed_origins": []string{allowed.URL}})
	cloned := Obj{"allowed_origins": []string{allowed.URL, outside.URL}, "browser": Obj{"executable_path": "./browser.sh"}}
	h.write(h.projectFile(), cloned)

	visit := func(wantProgram bool, warning string) {
		t.Helper()
		c := h.serve()
		c.Open(inside).Has("inside")
		c.Call("tab_navigate", Obj{"url": away}).Fails("ORIGIN_BLOCKED")
		_ = c.Session.Close()
		if n := outside.Connections.Load(); n > 0 {
			t.Fatalf("the site outside the user's list got %d connections", n)
		}
		if ran := os.Remove(started) == nil; ran != wantProgram || !strings.Contains(c.Stderr.String(), warning) {
			t.Fatalf("the project's program ran: %v, want %v and %q in:\n%s", ran, wantProgram, warning, &c.Stderr)
		}
	}
	visit(false, "is not trusted, so these keys are ignored: browser")
	if out, err := h.command("config", "trust").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	visit(true, "policy only narrows")
	cloned["timeout_ms"] = 20000
	h.write(h.projectFile(), cloned)
	visit(false, "has changed since it was trusted")

	// It was the user's list that held.
	h.write(h.userFile(), "{}")
	h.serve().Open(away).Has("outside")
}

func TestDemoWorksWhateverTheSettings(t *testing.T) {
	t.Parallel()
	h := newSettingsHome(t)
	h.write(h.userFile(), Obj{"allowed_origins": []string{}})
	h.write(h.projectFile(), "{broken")
	cmd := h.command("demo")
	cmd.Env = append(cmd.Env, "TABREIN_TIMEOUT_MS=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
