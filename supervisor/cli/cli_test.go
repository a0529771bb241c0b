package cli

import (
	"strings"
	"testing"
)

func TestExitCodes(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for _, test := range []struct {
		args  string
		code  int
		words string
	}{
		{"--version", 0, "tabrein version"},
		{"", 0, "demo"},
		{"mcp", 0, ""},
		{"help click", 0, "tabrein click Sign in"},
		{"tab_snapshot --help", 0, "--max-elements"},
		{"completion zsh", 0, "#compdef tabrein"},
		{"clik Save", exitUsage, "click"},
		{"snapshot --mod diff", exitUsage, "did you mean --mode?"},
		{"fill Amount -5", exitUsage, "put -- before"},
		{"click", exitUsage, "tabrein click TARGET"},
		{"call", exitUsage, "tabrein call --help"},
		{"mpc", exitUsage, "mcp"},
		{"mcp extra", exitUsage, "tabrein mcp --help"},
		{"mcp --output yaml", exitUsage, "text or json"},
		{"mcp --allow-origin https://a.test/path", exitUsage, "--allow-origin"},
		{"mcp --config /no/such/file", exitUsage, "/no/such/file"},
		{"fixtures --port 70000", exitUsage, "--port"},
		{"demo --executable-path /no/such/browser", exitUsage, "/no/such/browser"},
	} {
		var out, errOut strings.Builder
		code := run(t.Context(), strings.Fields(test.args), strings.NewReader(""), &out, &errOut)
		said, silent := &out, &errOut
		if test.code != 0 {
			said, silent = silent, said
		}
		if code != test.code || !strings.Contains(said.String(), test.words) || silent.Len() > 0 {
			t.Errorf("tabrein %s: exit %d\nstdout: %s\nstderr: %s", test.args, code, &out, &errOut)
		}
	}
}
