package e2e

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// run runs a tabrein command to its end.
func run(t *testing.T, args ...string) (out reply, exitCode int) {
	t.Helper()
	text, err := boundedCommand(t, binary, args...).CombinedOutput()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		exitCode = failed.ExitCode()
	} else if err != nil {
		t.Fatal(err)
	}
	return reply{t: t, text: string(text), failed: exitCode != 0}, exitCode
}

func TestDemoSignsInWithoutShowingThePassword(t *testing.T) {
	t.Parallel()
	out, _ := run(t, "demo")
	out.ok().has("> tab_open", "3 of 3 done", "Signed in as demo-user", "ORIGIN_BLOCKED").lacks("demo-password")
}

func TestSetupKeepsTheBrowserThatIsThere(t *testing.T) {
	t.Parallel()
	// First, because without one the command would fetch it.
	browser := installedBrowser(t)
	out, _ := run(t, "setup")
	out.ok().has(browser).lacks("apt-get", "Download")
}

func TestBadUsageAndAMissingBrowserExitWith2(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"--allow-site":      {"mcp", "--allow-site", "https://a.example"},
		"wildcard":          {"mcp", "--allow-origin", "https://*.example"},
		"absent.json":       {"mcp", "--config", "absent.json"},
		"tabrein setup":     {"demo", "--executable-path", "/absent/chromium"},
		`unknown command "`: {"dmeo"},
	} {
		if out, code := run(t, args...); code != 2 || !strings.Contains(out.text, want) {
			t.Errorf("%v: exit code %d, want 2 and %q:\n%s", args, code, want, out.text)
		}
	}
}

func TestFixturesServesASiteToSignInTo(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(binary, "fixtures", "--port", "0")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("fixtures ended with %v", err)
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	origin := regexp.MustCompile(`http://[\d.]+:\d+`).FindString(line)

	c := start(t, "--allow-origin", origin, "--credential", "password=env:APP_PASSWORD@"+origin, "env:APP_PASSWORD=demo-password")
	c.open(origin + "/login")
	c.act(fill("Username", "demo-user"), obj{"type": "fill", "target": "Password", "credential": "password"}, click("Sign in")).ok().has("Signed in as demo-user")
	if strings.Contains(c.transcript.String()+c.stderr.String(), "demo-password") {
		t.Error("the password is in a reply or the log")
	}
}
