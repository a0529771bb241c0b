// These tests hold the packages to the import rules of docs/architecture.md.
package imports_test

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

// layers are the parts of supervisor/internal, from the top. A part imports only itself and those below it.
var layers = []string{
	"front", "setup", "catalog", "live", "tools", "axe", "structured", "provider",
	"recorder", "playwright", "history", "report", "session", "config", "browser", "guard", "schema",
}

var topLevel = []string{
	strings.TrimSuffix(module, "/"), "supervisor", "supervisor/cli", "worker", "cdp", "policy", "ipc", "artifacts", "fixtures",
}

func inSupervisor(pkg string, parts ...string) bool {
	rest, ok := strings.CutPrefix(pkg, "supervisor/internal/")
	return ok && under(rest, parts...)
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return inSupervisor(pkg, layer) })
}

// brokenRule returns the rule of docs/architecture.md that an import breaks, or "".
func brokenRule(pkg, imported string) string {
	ours, isOurs := strings.CutPrefix(imported, module)
	switch {
	case isOurs && (under(pkg, "cdp", "policy") || pkg == "artifacts" && ours != "internal/userfile"):
		return "cdp and policy import nothing else of ours, and artifacts only userfile"
	case isOurs && (under(pkg, "worker") && under(ours, "supervisor") || under(pkg, "supervisor") && under(ours, "worker")):
		return "worker and supervisor never import each other"
	case isOurs && under(ours, "worker", "supervisor") && !under(pkg, "worker", "supervisor", "cmd", "examples"):
		return "only a program's main sees worker and supervisor"
	case under(pkg, "supervisor/internal") && layerOf(pkg) < 0:
		return "each part of the supervisor has its layer"
	case isOurs && layerOf(ours) >= 0 && layerOf(ours) < layerOf(pkg):
		return "the supervisor's imports point down its layers"
	case inSupervisor(pkg, "front") && (inSupervisor(ours, "guard/gate", "guard/egress", "browser", "session") || ours == "cdp"):
		return "a front end reaches a browser only through the catalog"
	case under(imported, "github.com/modelcontextprotocol") && !inSupervisor(pkg, "front/mcp") && !under(pkg, "e2e"):
		return "only mcp imports the MCP SDK"
	case under(imported, "github.com/hashicorp/go-plugin") && pkg != "ipc":
		return "only ipc imports go-plugin"
	case under(imported, "github.com/evanw/esbuild") && pkg != "worker/internal/inject/generate":
		return "only the generator imports esbuild, which stays out of the binary"
	case under(imported, "github.com/dop251/goja") && pkg != "worker/internal/script":
		return "only the confined script process imports goja"
	case inSupervisor(pkg, "provider") && (inSupervisor(ours, "session", "guard/gate") || ours == "cdp"):
		return "a provider drives no browser"
	case under(imported, "github.com/chromedp/chromedp", "github.com/go-rod", "github.com/playwright-community"):
		return "the CDP client is our own"
	case pkg == "policy" && under(imported, "os", "io/fs", "log", "net/http", "syscall", "golang.org/x/sys"):
		return "policy does no I/O"
	}
	return ""
}

func TestPackagesKeepToTheImportRules(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "darwin"} {
		// With -e, a module that only the other system needs may be absent.
		list := exec.Command("go", "list", "-e", "-f", `{{if .GoFiles}}{{.ImportPath}} {{.Name}} {{join .Imports " "}}{{end}}`, "../../...")
		list.Env = append(os.Environ(), "GOOS="+system)
		listing, err := list.Output()
		if err != nil || !strings.Contains(string(listing), module+"worker worker ") {
			t.Fatalf("go list: %v\n%s", err, listing)
		}
		for line := range strings.Lines(string(listing)) {
			fields := strings.Fields(line)
			pkg := strings.TrimPrefix(fields[0], module)
			if fields[1] != "main" && !strings.Contains(fields[0], "/internal/") && !slices.Contains(topLevel, pkg) {
				t.Errorf("other modules can import %s, which the layout does not have", pkg)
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
		"cdp":                              module + "ipc",
		"worker/internal/inject":           "github.com/evanw/esbuild/pkg/api",
		"worker/internal/page":             module + "supervisor",
		"supervisor/cli":                   module + "worker",
		"supervisor/internal/front/mcp":    module + "supervisor/internal/guard/gate",
		"supervisor/internal/tools":        "github.com/modelcontextprotocol/go-sdk/mcp",
		"worker":                           "github.com/hashicorp/go-plugin",
		"supervisor/internal/front/agent":  "github.com/dop251/goja",
		"supervisor/internal/provider":     module + "supervisor/internal/session",
		"packaging":                        module + "worker",
		"supervisor/internal/catalog":      module + "supervisor/internal/front/agent",
		"supervisor/internal/session":      module + "supervisor/internal/recorder",
		"supervisor/internal/guard/redact": module + "supervisor/internal/config",
		"supervisor/internal/util":         "strings",
		"supervisor/internal/front/task":   module + "cdp",
		"supervisor/internal/guard/gate":   "github.com/chromedp/chromedp",
		"policy":                           "os",
	} {
		if brokenRule(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}

func TestTheStandInsAreNotInTheBinary(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-deps", module+"cmd/tabrein").Output()
	linked := string(listing)
	if err != nil || !strings.Contains(linked, module+"supervisor/internal/provider\n") ||
		strings.Contains(linked, module+"internal/standin") {
		t.Errorf("go list: %v\n%s", err, linked)
	}
}
