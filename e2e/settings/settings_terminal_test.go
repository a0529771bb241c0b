package settings_test

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// settingsTerminal is a command on a real pseudo-terminal.
type settingsTerminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	screen LockedBuffer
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
	Eventually(term.t, text, func() bool {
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
	h.write(h.projectFile(), Obj{"script": "off"})
	term := h.inTerminal("xterm-256color", "config", "trust")
	term.on("[y/N]", "\r")
	term.exits(1)
	script("without-credentials")

	term = h.inTerminal("xterm-256color", "config", "trust")
	term.on(`"off"`, "")
	h.write(h.projectFile(), Obj{"script": "always"})
	term.on("[y/N]", "y\r")
	term.exits(0)
	script("without-credentials")
	h.write(h.projectFile(), Obj{"script": "off"})
	script("off")
}
