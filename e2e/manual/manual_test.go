package manual_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/fixtures"
)

// manual returns each page's text by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../SKILL.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func codeBlocks(page, language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		if found[1] == language {
			blocks = append(blocks, found[2])
		}
	}
	return blocks
}

func TestManualsTranscriptIsWhatTheToolsSay(t *testing.T) {
	t.Parallel()
	site, err := fixtures.Start(0)
	if err != nil {
		t.Fatal(err)
	}
	defer site.Close()
	c := Start(t, "env:PW="+fixtures.Password, "--credential", "password=env:PW")
	transcript := strings.ReplaceAll(codeBlocks(manual(t)["../../README.md"], "")[0], "http://127.0.0.1:8765", site.URL)
	for _, exchange := range strings.Split("\n"+transcript, "\n> ")[1:] {
		tool, rest, _ := strings.Cut(exchange, " ")
		var args Obj
		decoder := json.NewDecoder(strings.NewReader(rest))
		if err := decoder.Decode(&args); err != nil {
			t.Fatal(err)
		}
		if got, want := c.Must(tool, args).Text, strings.TrimSpace(rest[decoder.InputOffset():]); got != want {
			t.Errorf("%s says\n%s\nand the README\n%s", tool, got, want)
		}
	}
	c.Must("tab_verify", Obj{"checks": []Obj{{"kind": "title", "contains": "Account"}}})
}

func TestManualsCommandsAndFlagsExist(t *testing.T) {
	t.Parallel()
	help := map[string]string{}
	for path, page := range manual(t) {
		script := strings.ReplaceAll(strings.Join(codeBlocks(page, "sh"), ""), "\\\n", " ")
		for _, found := range regexp.MustCompile(`(?m)^(?:\w+=\S+ )*tabrein ((?:config |profile |report )?[a-z][\w-]*)([^#|\n]*)`).
			FindAllStringSubmatch(script, -1) {
			command := found[1]
			if help[command] == "" {
				out, _ := exec.Command(Binary, append(strings.Fields(command), "--help")...).Output()
				help[command] = string(out)
			}
			if !strings.Contains(help[command], "Usage:") || strings.Contains(help[command], "  tabrein [command]") {
				t.Errorf("%s: there is no command %q", path, command)
			}
			for _, flag := range regexp.MustCompile(` --[a-z][\w-]*`).FindAllString(found[2], -1) {
				// A flag that the help leaves out is tried.
				if !strings.Contains(help[command], flag+" ") &&
					exec.Command(Binary, append(strings.Fields(command+flag+"=1"), "--help")...).Run() != nil {
					t.Errorf("%s: tabrein %s has no%s", path, command, flag)
				}
			}
		}
	}
	if len(help) < 10 {
		t.Errorf("only %d commands were found", len(help))
	}
}

// A block is told by its keys. A part of a scenario is put into a whole one.
func TestManualsJSONExamplesAreAccepted(t *testing.T) {
	t.Parallel()
	c, checked := Start(t), 0
	run := func(path, content string, args ...string) {
		dir := t.TempDir()
		// The programs that a scenario names must exist, and are not run.
		for _, name := range []string{"example.json", "seed.sh", "drop.sh", "npm"} {
			PlantFile(t, filepath.Join(dir, name), content, 0o700)
		}
		cmd := exec.Command(Binary, append(args, filepath.Join(dir, "example.json"))...)
		cmd.Env = append(os.Environ(), "PATH="+dir, "TABREIN_MODEL=any")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s\n%s", path, err, out, content)
		}
	}
	const head = `{"version": 1, "name": "example", "url": "/", `
	check := []string{"test", "--check", "--base-url", "http://127.0.0.1:1"}
	for path, page := range manual(t) {
		for _, block := range codeBlocks(page, "json") {
			checked++
			var args Obj
			switch whole := json.Unmarshal([]byte(block), &args) == nil; {
			case whole && args["steps"] != nil:
				run(path, block, check...)
			case whole && args["version"] != nil:
				run(path, block, "config", "show", "--config")
			case whole && args["actions"] != nil:
				c.Call("tab_act", args).Fails("SESSION_NOT_FOUND")
			case whole && args["fields"] != nil:
				c.Call("tab_extract_structured", args).Fails("SESSION_NOT_FOUND")
			case strings.HasPrefix(block, `{"type"`):
				run(path, head+`"steps": [`+block+`]}`, check...)
			case strings.HasPrefix(block, `"matrix"`):
				run(path, head+`"steps": [{"type": "wait", "text": "${user.sees}"}], `+block+`}`, check...)
			case strings.HasPrefix(block, `"`):
				run(path, head+`"steps": [{"type": "reload"}], `+block+`}`, check...)
			default:
				t.Errorf("%s: this test does not know what this is:\n%s", path, block)
			}
		}
	}
	if checked < 5 {
		t.Errorf("only %d examples were found", checked)
	}
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	anchors := func(page string) (names []string) {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
			names = append(names, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
		}
		return names
	}
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(pages[target]), link[2]) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}

func TestManualExplainsExactlyTheErrorCodesThatExist(t *testing.T) {
	t.Parallel()
	all := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		return found
	}
	codes := all(`Code = "(\w+)"`, string(ReadSample(t, "../../internal/fault/error.go")))
	firstColumn := all(`(?m)^\|([^|]*)`, manual(t)["../../docs/errors.md"])
	explained := all("`(\\w+)`", strings.Join(firstColumn, ""))
	slices.Sort(codes)
	slices.Sort(explained)
	if len(codes) == 0 || !slices.Equal(codes, explained) {
		t.Errorf("the codes are\n%s\nand the manual explains\n%s", codes, explained)
	}
}
