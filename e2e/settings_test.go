package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestSettingsManual runs the scripts in testdata/settings, each with a home folder of its own.
func TestSettingsManual(t *testing.T) {
	t.Parallel()
	// From another home, one that `tabrein setup` downloaded is not found, and would be fetched again.
	browser := installedBrowser(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/settings",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "home", ".config"))
			env.Setenv("TMPDIR", os.TempDir())
			env.Setenv("TABREIN", binary)
			env.Setenv("BROWSER", browser)
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// refused ARGS… runs tabrein, which must exit with 2.
			"refused": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(binary, args...); fmt.Sprint(err) != "exit status 2" {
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
	plantFile(h.t, path, text, 0o700)
}

// serve starts `tabrein mcp` in the project.
func (h settingsHome) serve() *client {
	h.t.Helper()
	c := &client{t: h.t, cmd: h.command("mcp", "--state-dir", filepath.Join(h.configs, "state"))}
	return c.launch()
}

func (h settingsHome) command(args ...string) *exec.Cmd {
	cmd := boundedCommand(h.t, binary, args...)
	cmd.Dir, cmd.Env = h.project, append(os.Environ(), "XDG_CONFIG_HOME="+h.configs)
	return cmd
}

func TestClonedProjectNeitherWidensNorStartsAProgramUntilTrusted(t *testing.T) {
	t.Parallel()
	h, allowed, outside := newSettingsHome(t), newSite(t), newSite(t)
	inside, away := allowed.page("<p>inside</p>"), outside.page("<p>outside</p>")
	program, started := filepath.Join(h.project, "browser.sh"), filepath.Join(h.project, "started")
	h.write(program, fmt.Sprintf("#!/bin/sh\necho >> %q\nexec %q \"$@\"\n", started, installedBrowser(t)))
	h.write(h.userFile(), obj{"allowed_origins": []string{allowed.URL}})
	cloned := obj{"allowed_origins": []string{allowed.URL, outside.URL}, "browser": obj{"executable_path": "./browser.sh"}}
	h.write(h.projectFile(), cloned)

	visit := func(wantProgram bool, warning string) {
		t.Helper()
		c := h.serve()
		c.open(inside).has("inside")
		c.call("tab_navigate", obj{"url": away}).fails("ORIGIN_BLOCKED")
		_ = c.session.Close()
		if n := outside.connections.Load(); n > 0 {
			t.Fatalf("the site outside the user's list got %d connections", n)
		}
		if ran := os.Remove(started) == nil; ran != wantProgram || !strings.Contains(c.stderr.String(), warning) {
			t.Fatalf("the project's program ran: %v, want %v and %q in:\n%s", ran, wantProgram, warning, &c.stderr)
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
	h.serve().open(away).has("outside")
}

func TestDemoWorksWhateverTheSettings(t *testing.T) {
	t.Parallel()
	h := newSettingsHome(t)
	h.write(h.userFile(), obj{"allowed_origins": []string{}})
	h.write(h.projectFile(), "{broken")
	cmd := h.command("demo")
	cmd.Env = append(cmd.Env, "TABREIN_TIMEOUT_MS=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// settingsTerminal is a command on a real pseudo-terminal.
type settingsTerminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	screen lockedBuffer
	seen   int
}

func (h settingsHome) inTerminal(kind string, args ...string) *settingsTerminal {
	term := &settingsTerminal{t: h.t, cmd: h.command(args...)}
	term.cmd.Env = append(term.cmd.Env, "TERM="+kind)
	var err error
	if term.tty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 40, Cols: 200}); err != nil {
		h.t.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(&term.screen, term.tty) })
	h.t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		_ = term.cmd.Wait()
		term.tty.Close()
		reading.Wait()
		if h.t.Failed() {
			h.t.Logf("the terminal got: %q", term.screen.String())
		}
	})
	return term
}

// on waits until text is drawn anew, then presses keys.
func (term *settingsTerminal) on(text, keys string) {
	term.t.Helper()
	eventually(term.t, text, func() bool {
		i := strings.Index(term.screen.String()[term.seen:], text)
		if i >= 0 {
			term.seen += i + len(text)
		}
		return i >= 0
	})
	if _, err := term.tty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

func (term *settingsTerminal) exits(code int) {
	term.t.Helper()
	if _ = term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != code {
		term.t.Fatalf("%v, want exit code %d", term.cmd.ProcessState, code)
	}
}

func TestEditFormSavesEachValidChangeAndKeepsComments(t *testing.T) {
	t.Parallel()
	const clearLine, ctrlC = "\x15", "\x03"
	h := newSettingsHome(t)
	before := "{\n  // ours is slow\n  \"timeout_ms\": 5000, // really\n  \"proxy\": \"http://me:hunter2@127.0.0.1:1\"\n}\n"
	h.write(h.userFile(), before)
	holds := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(h.userFile()); string(got) != want {
			t.Fatalf("the file holds:\n%s\nwant:\n%s", got, want)
		}
	}
	term := h.inTerminal("xterm-256color", "config", "edit")
	term.on("Done", "/timeout_ms\r")
	term.on("How long each action", clearLine+"soon\r")
	term.on("not a whole number", "")
	holds(before)
	term.on("", clearLine+"7000\r")
	term.on("Saved timeout_ms", "")
	after := strings.Replace(before, "5000", "7000", 1)
	holds(after)

	term.on("Done", "/browser.headless\r")
	term.on("(not set)", "jj\r")
	term.on("Saved browser.headless", "")
	term.on("Done", "/proxy\r")
	term.on("socks5", clearLine+"127.0.0.1:2"+ctrlC)
	term.on("Done", "\r")
	term.exits(0)
	holds(strings.Replace(after, "\"\n}", "\",\n  \"browser\": {\n    \"headless\": false\n  }\n}", 1))
	if strings.Contains(term.screen.String(), "hunter2") {
		t.Error("the form showed the proxy's password")
	}
}

func TestEditFormAsksInLinesOnADumbTerminal(t *testing.T) {
	t.Parallel()
	h := newSettingsHome(t)
	term := h.inTerminal("dumb", "config", "edit", "--project")
	term.on("2. allowed_origins", "2\r")
	term.on("Enter a number", "")
	term.on("allowed_origins", "https://a.example, https://b.example\r")
	term.on("Saved allowed_origins", "1\r")
	term.exits(0)
	if got, _ := os.ReadFile(h.projectFile()); !strings.Contains(string(got), `["https://a.example", "https://b.example"]`) {
		t.Errorf("the file holds:\n%s", got)
	}
}

func TestTrustAsksAPersonAndTrustsOnlyWhatItShowed(t *testing.T) {
	t.Parallel()
	h := newSettingsHome(t)
	script := func(want string) {
		t.Helper()
		if out, err := h.command("config", "show").Output(); err != nil || !strings.Contains(string(out), strconv.Quote(want)) {
			t.Fatalf("%v: want script %s in:\n%s", err, want, out)
		}
	}
	h.write(h.projectFile(), obj{"script": "off"})
	term := h.inTerminal("xterm-256color", "config", "trust")
	term.on("[y/N]", "\r")
	term.exits(1)
	script("without-credentials")

	term = h.inTerminal("xterm-256color", "config", "trust")
	term.on(`"off"`, "")
	h.write(h.projectFile(), obj{"script": "always"})
	term.on("[y/N]", "y\r")
	term.exits(0)
	script("without-credentials")
	h.write(h.projectFile(), obj{"script": "off"})
	script("off")
}
