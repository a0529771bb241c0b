// Package mcpclient registers Tabrein in the settings of an MCP client. It must never change anything
// else in them, nor drop the arguments or variables that the user gave Tabrein there: they may be its guards.
package mcpclient

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

const (
	serverName = "tabrein"
	// maxFileBytes allows for Claude Code, which keeps its history in the same file.
	maxFileBytes = 64 << 20
)

// Client is a program that starts MCP servers, with its settings for all of the user's projects.
type Client struct {
	Title, Path string
	// SkillPath is where it looks for Tabrein's skill.
	SkillPath string

	edit func(path string, old []byte, s Server) (fresh []byte, found *entry, err error)
}

// Server is how to start Tabrein.
type Server struct {
	Command string
	Args    []string
	// Environ is the user's environment. A client that withholds variables is told to pass on those that Tabrein needs.
	Environ []string
}

// entry is what a client's settings say of a server.
type entry struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
	// Passed are names, or tables with a name.
	Passed []any `json:"-" toml:"env_vars"`
}

// Outcome says what Register did.
type Outcome int

// The outcomes. Only Added uses the server's arguments.
const (
	Added   Outcome = iota
	Updated         // the entry named another copy of the program, or lacked variables
	Unchanged
)

// Names lists the clients.
func Names() []string {
	return []string{"claude", "codex", "gemini", "cursor", "vscode", "opencode", "pi"}
}

// Find returns the client of that name, whether or not it is installed.
func Find(name string) (Client, error) {
	known := strings.ToLower(strings.TrimSpace(name))
	if !slices.Contains(Names(), known) {
		return Client{}, invalid("The client %.40q is not known.", name).WithHint("%s", schema.Suggest(name, Names()))
	}
	home, errHome := os.UserHomeDir()
	configs, errConfigs := os.UserConfigDir()
	if errHome != nil || errConfigs != nil {
		return Client{}, invalid("There is no home folder to find the client's settings in.").WithHint("Set HOME.")
	}
	folder := func(variable, usual string) string { return cmp.Or(os.Getenv(variable), usual) }
	skillIn := func(dir ...string) string { return filepath.Join(append(dir, "skills", serverName, "SKILL.md")...) }
	gemini := filepath.Join(folder("GEMINI_CLI_HOME", home), ".gemini")
	openCode := filepath.Join(folder("XDG_CONFIG_HOME", filepath.Join(home, ".config")), "opencode")
	pi := folder("PI_CODING_AGENT_DIR", filepath.Join(home, ".pi", "agent"))
	return map[string]Client{
		"claude": {"Claude Code", filepath.Join(folder("CLAUDE_CONFIG_DIR", home), ".claude.json"),
			skillIn(folder("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))), jsonFormat{holder: "mcpServers", kind: "stdio"}.edit},
		"codex": {"Codex", filepath.Join(folder("CODEX_HOME", filepath.Join(home, ".codex")), "config.toml"),
			skillIn(home, ".agents"), inTOML},
		"gemini": {"Gemini CLI", filepath.Join(gemini, "settings.json"),
			skillIn(gemini), jsonFormat{holder: "mcpServers", pass: forGemini}.edit},
		"cursor": {"Cursor", filepath.Join(home, ".cursor", "mcp.json"),
			skillIn(home, ".cursor"), jsonFormat{holder: "mcpServers", kind: "stdio", pass: forCursor}.edit},
		"vscode": {"VS Code", filepath.Join(configs, "Code", "User", "mcp.json"),
			skillIn(home, ".copilot"), jsonFormat{holder: "servers", kind: "stdio"}.edit},
		"opencode": {"OpenCode", openCodeFile(openCode), skillIn(openCode), jsonFormat{holder: "mcp", kind: "local", oneList: true}.edit},
		"pi":       {"Pi", filepath.Join(pi, "mcp.json"), skillIn(pi), jsonFormat{holder: "mcpServers"}.edit},
	}[known], nil
}

// openCodeFile prefers the file with comments, which OpenCode lays over the other.
func openCodeFile(dir string) string {
	commented := filepath.Join(dir, "opencode.jsonc")
	if _, err := os.Stat(commented); err == nil {
		return commented
	}
	return filepath.Join(dir, "opencode.json")
}

// Register adds the server, or points the entry that is there at its command and adds the variables that it lacks.
func (c Client) Register(s Server) (Outcome, error) {
	var found *entry
	changed, err := userfile.Edit(c.Path, maxFileBytes, func(old []byte) (fresh []byte, err error) {
		fresh, found, err = c.edit(c.Path, old, s)
		return fresh, err
	})
	switch {
	case !changed:
		return Unchanged, err
	case found != nil:
		return Updated, nil
	}
	return Added, nil
}

// checkOurs refuses an entry that starts something else, such as a container around Tabrein.
func (e entry) checkOurs(path string) error {
	if e.Command == "" || len(e.Args) == 0 || e.Args[0] != "mcp" {
		return invalid("%s has a server named %q that does not run `tabrein mcp` directly, and it was left as it is.",
			path, serverName).
			WithHint("Remove or rename that server, then run this again.")
	}
	return nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}
