//go:build components

package playwright_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// project is a folder with the pinned Playwright, which drives the browser that tabrein does.
type project struct {
	t            *testing.T
	dir, browser string
}

func newProject(t *testing.T) project {
	t.Helper()
	p := project{t, t.TempDir(), InstalledBrowser(t)}
	modules, _ := filepath.Abs("testdata/node_modules")
	if _, err := os.Stat(modules); err != nil {
		t.Fatalf("run `make test-components`: %v", err)
	}
	if err := os.Symlink(modules, filepath.Join(p.dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p project) add(name, source string) string {
	return PlantFile(p.t, filepath.Join(p.dir, name), source, 0o600)
}

func (p project) command(env []string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), env...)
	return cmd
}

type outcome struct {
	Specs []struct {
		File  string
		Tests []struct {
			Results []struct {
				Status string
				Errors []struct{ Message string }
			}
		}
	}
	Suites []outcome
}

// tally has how often a file's test passed, and why it did not.
type tally struct {
	passed   int
	failures []string
}

func (o outcome) count(into map[string]tally) {
	for _, spec := range o.Specs {
		for _, test := range spec.Tests {
			file, result := into[spec.File], test.Results[0]
			if result.Status == "passed" {
				file.passed++
			} else {
				file.failures = append(file.failures, fmt.Sprint(result.Status, result.Errors))
			}
			into[spec.File] = file
		}
	}
	for _, inner := range o.Suites {
		inner.count(into)
	}
}

// run runs the tests, at baseURL unless that is empty, and tallies them by file.
func (p project) run(baseURL string, env []string, flags ...string) map[string]tally {
	p.t.Helper()
	use := Obj{"launchOptions": Obj{"executablePath": p.browser, "chromiumSandbox": os.Geteuid() != 0, "args": PlainBrowserFlags("")[1:]}}
	if baseURL != "" {
		use["baseURL"] = baseURL
	}
	config, _ := json.Marshal(Obj{"use": use})
	p.add("playwright.config.js", "module.exports = "+string(config))
	// It exits with 1 if a test fails.
	out, _ := p.command(env, append([]string{"node_modules/.bin/playwright", "test", "--reporter=json"}, flags...)...).Output()
	var all outcome
	if err := json.Unmarshal(out, &all); err != nil || len(all.Suites) == 0 {
		p.t.Fatalf("playwright: %v\n%s", err, out)
	}
	tallies := map[string]tally{}
	all.count(tallies)
	return tallies
}

func (p project) typecheck() {
	p.t.Helper()
	p.add("tsconfig.json", `{"compilerOptions": {"strict": true, "noEmit": true, "noUnusedLocals": true, "skipLibCheck": true,
		"target": "es2022", "module": "nodenext", "types": ["node"]}, "include": ["*.spec.ts"]}`)
	if out, err := p.command(nil, "node_modules/.bin/tsc").CombinedOutput(); err != nil {
		p.t.Errorf("tsc: %v\n%s", err, out)
	}
}
