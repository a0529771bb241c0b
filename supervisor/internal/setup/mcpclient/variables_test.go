package mcpclient

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func shell() []string {
	return []string{"XDG_CONFIG_HOME=/my/config", "TABREIN_SECRET_PW=hunter2", "TABREIN_SCRIPT=", "AWS_SECRET=other", "TABREIN_A}=x"}
}

func TestCodexIsToldToPassWhatFindsTheSettings(t *testing.T) {
	const ours = "[mcp_servers.tabrein]\ncommand = '/my \"bin\"/tabrein' # mine\nargs = ['mcp']\n"
	for content, kept := range map[string][]any{
		"":   nil,
		ours: nil,
		strings.ReplaceAll(ours, "\n", "\r\n") + "[mcp_servers.tabrein.env]\r\nA = 'b'\r\n": nil,
		ours + "env_vars = []": nil,
		ours + "\"env_vars\" = [ # mine\n'MINE', 'DISPLAY',\n]\n":             {"MINE"},
		ours + "env_vars = [{name = 'DISPLAY', source = 'local'}, 'MINE']\n":  {"MINE"},
		"[mcp_servers]\ntabrein.args = ['mcp']\n  tabrein . command = '/old'": nil,
	} {
		got, outcome, err := register(t, "codex", content, shell()...)
		var file struct {
			Servers map[string]struct {
				Names []any `toml:"env_vars"`
			} `toml:"mcp_servers"`
		}
		if err != nil || outcome == Unchanged || toml.Unmarshal([]byte(got), &file) != nil {
			t.Fatalf("%q became %q: %v, %v", content, got, outcome, err)
		}
		for _, name := range append(kept, "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TABREIN_ALLOWED_ORIGINS", "TABREIN_SECRET_PW") {
			if !slices.Contains(file.Servers["tabrein"].Names, name) {
				t.Errorf("%q lacks %s", got, name)
			}
		}
		if strings.Contains(got, "hunter2") || strings.Contains(got, "AWS") ||
			strings.Count(got, "# mine") != strings.Count(content, "# mine") ||
			strings.Count(got, "DISPLAY") != len([]string{"DISPLAY", "WAYLAND_DISPLAY"}) {
			t.Errorf("%q became %q", content, got)
		}
		if again, outcome, err := register(t, "codex", got, shell()...); again != got || outcome != Unchanged || err != nil {
			t.Errorf("a second time, %q became %q: %v", got, again, err)
		}
	}
}

func TestOtherClientsGetVariablesOnlyIfTheyWithholdThem(t *testing.T) {
	const there = `{"mcpServers": {"tabrein": {"command": "/my \"bin\"/tabrein", "args": ["mcp"], "env": {"XDG_CONFIG_HOME": "/chosen"}}}}`
	for _, c := range []struct {
		client, content string
		want            map[string]string
	}{
		{"gemini", "", map[string]string{"XDG_CONFIG_HOME": "${XDG_CONFIG_HOME}", "TABREIN_SECRET_PW": "${TABREIN_SECRET_PW}"}},
		{"cursor", "", map[string]string{"XDG_CONFIG_HOME": "/my/config", "TABREIN_SECRET_PW": "${env:TABREIN_SECRET_PW}"}},
		{"cursor", there, map[string]string{"XDG_CONFIG_HOME": "/chosen", "TABREIN_SECRET_PW": "${env:TABREIN_SECRET_PW}"}},
		{"claude", "", nil},
	} {
		got, _, err := register(t, c.client, c.content, shell()...)
		var file struct {
			Servers map[string]struct{ Env map[string]string } `json:"mcpServers"`
		}
		if err != nil || json.Unmarshal([]byte(got), &file) != nil || !maps.Equal(file.Servers["tabrein"].Env, c.want) {
			t.Errorf("%s: %s, %v", c.client, got, err)
		}
	}
}
