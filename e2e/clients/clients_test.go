//go:build clients

package clients_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// client is how to run one unattended. MODEL stands for the stand-in's address.
type client struct {
	tool      string // its name for tab_open
	args, env []string
	files     map[string]string // in the home folder, before setup
}

func clients() map[string]client {
	return map[string]client{
		"claude": {
			tool: "mcp__tabrein__tab_open",
			args: []string{"--allowedTools=mcp__tabrein", "-p"},
			env:  []string{"ANTHROPIC_BASE_URL=MODEL", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		},
		"codex": {
			tool: "tab_open",
			args: []string{"exec", "--skip-git-repo-check", "-c", `mcp_servers.tabrein.default_tools_approval_mode="approve"`},
			files: map[string]string{".codex/config.toml": "model = 'stand-in'\nmodel_provider = 'local'\n" +
				"[model_providers.local]\nname = 'local'\nbase_url = 'MODEL/v1'\n"},
		},
		"gemini": {
			tool:  "mcp_tabrein_tab_open",
			args:  []string{"--model=gemini-2.5-flash", "--yolo", "-p"},
			env:   []string{"GOOGLE_GEMINI_BASE_URL=MODEL", "GEMINI_API_KEY=none", "GEMINI_CLI_TRUST_WORKSPACE=true"},
			files: map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`},
		},
		"opencode": {
			tool: "tabrein_tab_open",
			args: []string{"run", "--model=local/stand-in"},
			env:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1"},
			files: map[string]string{"settings/opencode/opencode.jsonc": `{"provider": {"local": {"npm": "@ai-sdk/anthropic",
				"options": {"baseURL": "MODEL/v1", "apiKey": "none"}, "models": {"stand-in": {}}}}}`},
		},
		"pi": {
			tool: "codemode",
			args: []string{"--provider", "local", "--model", "stand-in", "-p"},
			files: map[string]string{".pi/agent/models.json": `{"providers": {"local":
				{"baseUrl": "MODEL", "api": "anthropic-messages", "apiKey": "none", "models": [{"id": "stand-in"}]}}}`},
		},
	}
}

// Each client must also let the server find the user's settings in a folder of their choice, and offer the skill.
func TestARealClientOpensAPageWithinTheUsersAllowlist(t *testing.T) {
	for name, c := range clients() {
		t.Run(name, func(t *testing.T) {
			site, other := NewSite(t), NewSite(t)
			args := Obj{"url": site.Page(`<h1>Seen by the model</h1><img src="` + other.URL + `/saw">`)}
			if c.tool == "codemode" { // Pi's model reaches MCP tools through a script.
				args = Obj{"code": "return await tools.mcp__tabrein__tab_open(" + encode(args) + ")"}
			}
			m := startModel(t, c.tool, args)
			home, fill := t.TempDir(), strings.NewReplacer("MODEL", m.url).Replace
			for path, content := range c.files {
				PlantFile(t, filepath.Join(home, path), fill(content), 0o600)
			}
			PlantFile(t, filepath.Join(home, "settings/tabrein/config.json"), `{"version": 1, "allowed_origins": ["`+site.URL+`"]}`, 0o600)
			env := []string{
				"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, "settings"), "PATH=" + os.Getenv("PATH"),
				"TABREIN_SOCKET_DIR=" + os.Getenv("TABREIN_SOCKET_DIR"), "HTTPS_PROXY=" + m.url, "HTTP_PROXY=" + m.url, "NO_PROXY=127.0.0.1",
			}
			for _, variable := range c.env {
				env = append(env, fill(variable))
			}
			run := func(program string, args ...string) {
				cmd := BoundedCommand(t, program, args...)
				cmd.Dir, cmd.Env = t.TempDir(), env
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", program, err, out)
				}
			}
			run(Binary, "setup", "--skill", "--client", name)
			program, _ := filepath.Abs("testdata/node_modules/.bin/" + name)
			run(program, append(c.args, "Open the page.")...)

			asked := m.asked.String()
			for _, want := range []string{"with the tabrein command|tabrein/SKILL.md", "# Seen by the model", "blocked origin: " + other.URL} {
				if !regexp.MustCompile(want).MatchString(asked) {
					t.Errorf("the model was not told %q. Its last request ends: %s", want, asked[max(0, len(asked)-300):])
				}
			}
			other.Saw()
		})
	}
}
