package mcpclient

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// register runs on a file with the content, in a home folder of its own, and returns the content after.
func register(t *testing.T, name, content string, environ ...string) (string, Outcome, error) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	for _, variable := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "PI_CODING_AGENT_DIR"} {
		t.Setenv(variable, "")
	}
	c, err := Find(name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(c.Path), 0o700)
	}
	if err != nil || os.WriteFile(c.Path, []byte(content), 0o600) != nil {
		t.Fatal(c.Path, err)
	}
	outcome, err := c.Register(Server{`/my "bin"/tabrein`, []string{"mcp"}, environ})
	after, _ := os.ReadFile(c.Path)
	return string(after), outcome, err
}

func TestEntryThatIsThereKeepsItsGuards(t *testing.T) {
	for _, c := range [][2]string{
		{"claude", `{"n": 12345678901234567890, "mcpServers": {"tabrein": {"command": OLD, "args": ["mcp", "--allow-origin=x"], ` +
			`"env": {"A": "b"}}}}` + "\n"},
		{"vscode", "{\r\n// mine\r\n\"servers\": {\"tabrein\": {\"args\": [\"mcp\", \"--script=off\"], \"command\": OLD,},}}\r\n"},
		{"codex", "\ufeff[mcp_servers.other]\ncommand = 'a'\n[mcp_servers.\"tabrein\"] # mine\nargs = [\n'mcp', # why\n'--script=off']\n" +
			"command = OLD # old\n[mcp_servers.tabrein.env]\nA = 'b'\n"},
		{"opencode", `{"mcp": {"tabrein": {"type": "local", "command": [OLD, "mcp", /* mine */ "--script=off"], ` +
			`"environment": {"A": "b"}}}}` + "\n"},
		{"codex", "[mcp_servers]\ntabrein.command = OLD\ntabrein.args = ['mcp']"},
	} {
		got, outcome, err := register(t, c[0], strings.Replace(c[1], "OLD", `"/old/tabrein"`, 1))
		got = regexp.MustCompile(`(?m)^.*env_vars = .*\n`).ReplaceAllString(got, "")
		if want := strings.Replace(c[1], "OLD", `"/my \"bin\"/tabrein"`, 1); got != want || outcome != Updated || err != nil {
			t.Errorf("%v, %v\ngot  %q\nwant %q", outcome, err, got, want)
		}
	}
}

func TestFileThatCannotBeChangedSafelyIsLeft(t *testing.T) {
	for _, c := range [][3]string{
		{"cursor", "{\n\"key\": hunter2}", "mcp.json:2: "},
		{"cursor", `{"mcpServers": []}`, "must be an object"},
		{"gemini", `{"mcpServers": {"tabrein": {"command": "docker", "args": ["run", "tabrein"]}}}`, "Remove or rename"},
		{"codex", "[mcp_servers.tabrein]\nurl = 'http://127.0.0.1:1'\n", "Remove or rename"},
		{"opencode", `{"mcp": {"tabrein": {"type": "remote", "url": "http://127.0.0.1:1"}}}`, "Remove or rename"},
		{"codex", "a = 1\nkey = hunter2\n", "config.toml:2: "},
		{"codex", "mcp_servers = {other = {command = 'a'}}\n", "by hand"},
	} {
		got, _, err := register(t, c[0], c[1])
		if got != c[1] || err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q became %q: %v; want %q", c[1], got, err, c[2])
		}
	}
}

func TestEveryClientTakesAnEmptyFile(t *testing.T) {
	for _, name := range Names() {
		if got, outcome, err := register(t, strings.ToUpper(name), ""); !strings.Contains(got, `"mcp"]`) || outcome != Added || err != nil {
			t.Errorf("%s: %q, %v, %v", name, got, outcome, err)
		}
	}
}
