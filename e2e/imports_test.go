package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tabrein/tabrein/"

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

func supervisorPackages(names ...string) (packages []string) {
	for _, name := range names {
		packages = append(packages, "supervisor/internal/"+name)
	}
	return packages
}

// brokenRule returns the rule of docs/architecture.md that an import breaks, or "".
func brokenRule(pkg, imported string) string {
	ours, isOurs := strings.CutPrefix(imported, module)
	isFrontEnd := under(pkg, supervisorPackages("mcp", "scenario", "agent", "task", "verb", "background")...)
	switch {
	case isOurs && under(pkg, "internal/cdp", "internal/policy", "internal/ipc", "internal/artifacts"):
		return "cdp, policy, ipc and artifacts import nothing else of ours"
	case isOurs && (under(pkg, "worker") && under(ours, "supervisor") || under(pkg, "supervisor") && under(ours, "worker")):
		return "worker and supervisor never import each other"
	case isOurs && (under(ours, "worker") && !under(pkg, "worker") || under(ours, "supervisor") && !under(pkg, "supervisor")) && !under(pkg, "cmd", "examples"):
		return "only a program's main sees worker and supervisor"
	case isFrontEnd && under(ours, supervisorPackages("gate", "egress", "browser", "storage", "session")...),
		isFrontEnd && ours == "internal/cdp":
		return "a front end reaches a browser only through the catalog"
	case under(imported, "github.com/modelcontextprotocol") && pkg != "supervisor/internal/mcp":
		return "only mcp imports the MCP SDK"
	case under(imported, "github.com/hashicorp/go-plugin") && pkg != "internal/ipc":
		return "only ipc imports go-plugin"
	case under(imported, "github.com/dop251/goja") && pkg != "worker/internal/script":
		return "only the confined script process imports goja"
	case isOurs && pkg == "supervisor/internal/provider" && under(ours, append(supervisorPackages("tool", "session", "agent", "gate"), "internal/cdp")...):
		return "a provider drives no browser"
	case under(imported, "github.com/chromedp/chromedp", "github.com/go-rod", "github.com/playwright-community"):
		return "the CDP client is our own"
	case pkg == "internal/policy" && under(imported, "os", "io/fs", "log", "net/http", "syscall", "golang.org/x/sys"):
		return "policy does no I/O"
	}
	return ""
}

func TestPackagesKeepToTheImportRules(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "darwin"} {
		// With -e, a module that only the other system needs may be absent.
		list := exec.Command("go", "list", "-e", "-f", `{{if .GoFiles}}{{.ImportPath}} {{.Name}} {{join .Imports " "}}{{end}}`, "../...")
		list.Env = append(os.Environ(), "GOOS="+system)
		listing, err := list.Output()
		if err != nil || !strings.Contains(string(listing), module+"worker worker ") {
			t.Fatalf("go list: %v\n%s", err, listing)
		}
		for line := range strings.Lines(string(listing)) {
			fields := strings.Fields(line)
			pkg := strings.TrimPrefix(fields[0], module)
			if fields[1] != "main" && !strings.Contains(fields[0], "/internal/") && !slices.Contains([]string{"supervisor", "supervisor/cli", "worker"}, pkg) {
				t.Errorf("other modules can import %s, so its names would have to be kept for good", pkg)
			}
			for _, imported := range fields[2:] {
				if rule := brokenRule(pkg, imported); rule != "" {
					t.Errorf("on %s, %s imports %s, but %s", system, pkg, imported, rule)
				}
			}
		}
	}
}

func TestEachImportRuleCanBeBroken(t *testing.T) {
	t.Parallel()
	for pkg, imported := range map[string]string{
		"internal/cdp":                 module + "internal/ipc",
		"worker/internal/page":         module + "supervisor",
		"supervisor/cli":               module + "worker",
		"supervisor/internal/mcp":      module + "supervisor/internal/gate",
		"supervisor/internal/tool":     "github.com/modelcontextprotocol/go-sdk/mcp",
		"worker":                       "github.com/hashicorp/go-plugin",
		"supervisor/internal/agent":    "github.com/dop251/goja",
		"supervisor/internal/provider": module + "supervisor/internal/session",
		"internal/heaptrim":            module + "supervisor",
		"packaging":                    module + "worker",
		"supervisor/internal/scenario": module + "supervisor/internal/session",
		"supervisor/internal/task":     module + "internal/cdp",
		"supervisor/internal/gate":     "github.com/chromedp/chromedp",
		"internal/policy":              "os",
	} {
		if brokenRule(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}

func TestTheStandInsAreNotInTheBinary(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-deps", module+"cmd/tabrein").Output()
	if linked := string(listing); err != nil || !strings.Contains(linked, module+"supervisor/internal/provider\n") || strings.Contains(linked, module+"internal/standin") {
		t.Errorf("go list: %v\n%s", err, linked)
	}
}
