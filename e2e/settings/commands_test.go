package settings_test

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func TestDemoSignsInWithoutShowingThePassword(t *testing.T) {
	t.Parallel()
	out, _ := RunCommand(t, "demo")
	out.OK().Has("> tab_open", "3 of 3 done", "Signed in as demo-user", "ORIGIN_BLOCKED").Lacks("demo-password")
}

func TestSetupKeepsTheBrowserThatIsThere(t *testing.T) {
	t.Parallel()
	// First, because without one the command would fetch it.
	browser := InstalledBrowser(t)
	out, _ := RunCommand(t, "setup")
	out.OK().Has(browser).Lacks("apt-get", "Download")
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
		if out, code := RunCommand(t, args...); code != 2 || !strings.Contains(out.Text, want) {
			t.Errorf("%v: exit code %d, want 2 and %q:\n%s", args, code, want, out.Text)
		}
	}
}

func TestFixturesServesASiteToSignInTo(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(Binary, "fixtures", "--port", "0")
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

	c := Start(t, "--allow-origin", origin, "--credential", "password=env:APP_PASSWORD@"+origin, "env:APP_PASSWORD=demo-password")
	c.Open(origin + "/login")
	c.Act(Fill("Username", "demo-user"), Obj{"type": "fill", "target": "Password", "credential": "password"}, Click("Sign in")).OK().
		Has("Signed in as demo-user")
	if strings.Contains(c.Transcript.String()+c.Stderr.String(), "demo-password") {
		t.Error("the password is in a reply or the log")
	}
}
