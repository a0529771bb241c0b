package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tabrein/tabrein/"

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

func frontEnds() (packages []string) {
	for _, name := range []string{"mcp", "scenario", "agent", "task", "verb", "background"} {
		packages = append(packages, "supervisor/internal/"+name)
	}
	return packages
}

// brokenRule returns the rule of docs/architecture.md that an import breaks, or "".
func brokenRule(pkg, imported string) string {
	ours, isOurs := strings.CutPrefix(imported, module)
	switch {
	case isOurs && under(pkg, "internal/cdp", "internal/policy", "internal/ipc", "internal/artifacts"):
		return "cdp, policy, ipc and artifacts import nothing else of ours"
	case isOurs && (under(pkg, "worker") && under(ours, "supervisor") || under(pkg, "supervisor") && under(ours, "worker")):
		return "worker and supervisor never import each other"
	case isOurs && under(pkg, frontEnds()...) && under(ours, "supervisor/internal/gate", "supervisor/internal/browser", "internal/cdp"):
		return "a front end reaches a browser only through the catalog"
	case under(imported, "github.com/modelcontextprotocol") && pkg != "supervisor/internal/mcp":
		return "only mcp imports the MCP SDK"
	case under(imported, "github.com/hashicorp/go-plugin") && pkg != "internal/ipc":
		return "only ipc imports go-plugin"
	case under(imported, "github.com/dop251/goja") && pkg != "worker/internal/script":
		return "only the confined script process imports goja"
	case isOurs && pkg == "supervisor/internal/provider" && under(ours, "supervisor/internal/tool", "supervisor/internal/session", "supervisor/internal/agent"):
		return "a provider knows nothing of browsers"
	case pkg == "internal/policy" && under(imported, "os", "net/http", "syscall"):
		return "policy does no I/O"
	}
	return ""
}

func TestPackagesKeepToTheImportRules(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || !strings.Contains(string(listing), module+"worker ") {
		t.Fatalf("go list: %v\n%s", err, listing)
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		for _, imported := range fields[1:] {
			if rule := brokenRule(strings.TrimPrefix(fields[0], module), imported); rule != "" {
				t.Errorf("%s imports %s, but %s", fields[0], imported, rule)
			}
		}
	}
}

func TestEachImportRuleCanBeBroken(t *testing.T) {
	for pkg, imported := range map[string]string{
		"internal/cdp":                 module + "internal/ipc",
		"worker/internal/page":         module + "supervisor",
		"supervisor/cli":               module + "worker",
		"supervisor/internal/mcp":      module + "supervisor/internal/gate",
		"supervisor/internal/tool":     "github.com/modelcontextprotocol/go-sdk/mcp",
		"worker":                       "github.com/hashicorp/go-plugin",
		"supervisor/internal/agent":    "github.com/dop251/goja",
		"supervisor/internal/provider": module + "supervisor/internal/session",
		"internal/policy":              "os",
	} {
		if brokenRule(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}
