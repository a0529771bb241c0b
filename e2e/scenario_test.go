package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/internal/testport"
)

// scenarioDir is a folder of scenarios, in which `tabrein test` runs.
type scenarioDir struct {
	t          *testing.T
	dir, state string
	env        []string
}

func newScenarioDir(t *testing.T, env ...string) *scenarioDir {
	return &scenarioDir{t, t.TempDir(), filepath.Join(t.TempDir(), "state"), env}
}

func (d *scenarioDir) write(name, content string) {
	d.t.Helper()
	plantFile(d.t, filepath.Join(d.dir, name), content, 0o600)
}

func (d *scenarioDir) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(d.dir, name))
	return string(content)
}

func (d *scenarioDir) add(name string, keys obj, steps ...obj) {
	keys["version"], keys["steps"] = 1, steps
	raw, _ := json.MarshalIndent(keys, "", " ")
	d.write(name+".json", string(raw))
}

func (d *scenarioDir) command(args ...string) *exec.Cmd {
	if args[0] == "test" {
		args = append(args, "--state-dir", d.state)
	}
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), d.env...)
	return cmd
}

// exits runs a command that must exit so. The reply's text is all its output, and its data the JSON on stdout.
func (d *scenarioDir) exits(want int, args ...string) reply {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := d.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
		d.t.Fatalf("%v: %v, want exit code %d:\n%s%s", args, err, want, &stderr, &stdout)
	}
	r := reply{t: d.t, text: stderr.String() + stdout.String()}
	_ = json.Unmarshal(stdout.Bytes(), &r.data)
	return r
}

// scenarioIn returns one scenario of a JSON report.
func scenarioIn(t *testing.T, report reply, name string) reply {
	t.Helper()
	for _, s := range report.at("scenarios").([]any) {
		if s.(obj)["name"] == name {
			text, _ := json.Marshal(s)
			return reply{t: t, text: string(text), data: s.(obj)}
		}
	}
	t.Fatalf("no scenario is named %q:\n%s", name, report.text)
	return reply{}
}

// scenarioOutcomes reduces a JSON report to a line for each scenario: its name, status, error and steps.
func scenarioOutcomes(report reply) (lines []string) {
	for _, s := range report.at("scenarios").([]any) {
		line := fmt.Sprint(s.(obj)["name"], ": ", s.(obj)["status"], " ")
		if failure, failed := s.(obj)["error"].(obj); failed {
			line += failure["code"].(string) + " "
		}
		for _, step := range s.(obj)["steps"].([]any) {
			line += step.(obj)["status"].(string)[:1]
		}
		lines = append(lines, line)
	}
	return lines
}

func shellHook(script string, env ...string) obj {
	return obj{"argv": []string{"sh", "-c", script}, "env": env}
}

func TestScenarioExamplesPassOnATerminal(t *testing.T) {
	t.Parallel()
	d, port := newScenarioDir(t, "TERM=xterm", "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH")), testport.Reserve(t)
	examples, _ := filepath.Glob("../examples/scenarios/*")
	for _, path := range examples {
		content, _ := os.ReadFile(path)
		d.write(filepath.Base(path), strings.ReplaceAll(string(content), "8765", port))
	}
	cmd := d.command("test", ".", "--jobs", "2")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // It ends with an error when the command does.
	reply{t: t, text: string(shown), failed: cmd.Wait() != nil}.ok().
		has("of 7 done", "ok    sign in", "ok    file a High ticket [viewport=390x844]", "failed as expected", "7 passed, 0 failed")
}

func TestScenariosReplayAndReport(t *testing.T) {
	t.Parallel()
	const password, unfilled, title = "correct horse battery", "never filled anywhere", `</title><script>saw("ran")</script><img src=/x>]]>`
	s, outside, d := newSite(t), newSite(t), newScenarioDir(t, "APP_PASSWORD="+password, "APP_OTHER="+unfilled)
	s.at("/forms", `<form onsubmit="saw('wrong form'); return false"><button>Save</button></form>
		<form onsubmit="saw([this.pw.value, this.f.files[0].name, innerWidth]); document.title = this.pw.value; return false">
		<label>File <input type=file name=f></label> <label>Password <input type=password name=pw></label> <button>Save</button></form>`)
	s.at("/tabs", `<title>Main</title><a href=/help target=_blank>Help</a> <button onclick="this.append(' ', prompt()); saw(this.textContent)">Ask</button>`)
	s.at("/help", `<title>Help</title><button onclick="saw('in the popup')">Thanks</button>`)
	s.at("/title", `<h1>Hello</h1><script>document.title = `+strings.ReplaceAll(fmt.Sprintf("%q", title), "</", `<\/`)+`</script>`)
	titled := func(text string) obj {
		return obj{"type": "verify", "checks": []obj{{"kind": "title", "contains": text}}, "timeout_ms": 0}
	}
	reload, credentials := obj{"type": "reload"}, obj{"pw": obj{"env": "APP_PASSWORD"}, "other": obj{"env": "APP_OTHER"}}

	d.write("notes.txt", "notes")
	d.add("a-form", obj{"url": "forms", "allowed_origins": []string{s.URL}, "credentials": credentials, "matrix": obj{"viewport": []obj{{"width": 500, "height": 400}}},
		"hooks": obj{"setup": shellHook(`echo setup >> log; echo "it is $APP_OTHER"`, "APP_OTHER"), "reset": shellHook("echo reset >> log"), "cleanup": shellHook("echo cleanup >> log; echo locked; exit 4")}},
		obj{"type": "upload", "target": "File", "files": []string{"notes.txt"}}, obj{"type": "fill", "target": "Password", "credential": "pw"}, click("Save"), obj{"type": "capture"})
	d.add("b-tabs", obj{"url": "/tabs"},
		obj{"type": "dialog", "action": "accept", "prompt_text": "before"}, click("Ask"),
		with(click("Ask before"), "expect", obj{"kind": "text", "contains": "before after"}), obj{"type": "dialog", "action": "accept", "prompt_text": "after"},
		click("Help"), obj{"type": "tabs", "action": "wait_popup", "as": "help"}, obj{"type": "tabs", "action": "list", "query": "help", "as": "found"},
		obj{"type": "click", "target": "Thanks", "tab": "found", "index": 0}, obj{"type": "tabs", "action": "switch", "tab": "first"},
		obj{"type": "tabs", "action": "close", "tab": "help"}, obj{"type": "extract", "kind": "links"}, obj{"type": "evidence"})
	d.add("c-title", obj{"url": "/title"}, obj{"type": "read"}, titled("Welcome"), reload)
	d.add("d-blocked", obj{"url": "/help", "allowed_origins": []string{s.URL}, "expect_failure": "ORIGIN_BLOCKED"}, reload, obj{"type": "navigate", "url": outside.URL}, reload)
	d.add("e-mended", obj{"url": "/help", "expect_failure": "NOT_FOUND", "evidence": "off"}, titled("Help"))
	d.add("f-slow", obj{"url": "/help", "timeout_ms": 200}, obj{"type": "wait", "ms": 60000}, click("Thanks"))
	d.add("g-hook", obj{"url": "/help", "hooks": obj{"setup": with(shellHook("sleep 600"), "timeout_ms", 1), "cleanup": shellHook("echo cleanup > after-hook")}}, click("Thanks"))

	d.exits(0, "test", ".", "--base-url", s.URL, "--check").has("7 scenarios")
	if s.connections.Load() > 0 || d.read("log") != "" {
		t.Fatal("--check started something")
	}
	report := d.exits(1, "test", ".", "--base-url", s.URL, "--format", "json", "--report", "out/report.json", "--html", "out/report.html")
	want := []string{
		"a-form [viewport=500x400]: passed pppp", "b-tabs: passed pppppppppppp", "c-title: failed CHECK_FAILED pfs", "d-blocked: passed pfs",
		"e-mended: failed CHECK_FAILED p", "f-slow: failed BATCH_TIMEOUT fs", "g-hook: failed ACTION_FAILED s",
	}
	if got := scenarioOutcomes(report); !slices.Equal(got, want) {
		t.Fatalf("got %q\n%s", got, report.text)
	}
	s.saw(password+",notes.txt,500", "Ask before", "Ask before after", "in the popup")
	if outside.connections.Load() > 0 || d.read("log") != "setup\nreset\ncleanup\n" || d.read("after-hook") == "" {
		t.Errorf("%d connections outside; the hooks wrote %q and %q", outside.connections.Load(), d.read("log"), d.read("after-hook"))
	}
	form := scenarioIn(t, report, "a-form [viewport=500x400]").has("it is «other»", `"title":"«pw»"`, "CLEANUP_INCOMPLETE", "locked")
	scenarioIn(t, report, "e-mended").has(`"evidence":{}`)
	tabs := scenarioIn(t, report, "b-tabs").has(s.URL+"/help", `"evidence":{}`)
	for _, path := range []any{
		scenarioIn(t, report, "c-title").at("evidence", "screenshot"), form.at("steps", 3, "evidence", "screenshot"), tabs.at("steps", 11, "evidence", "diagnostics"),
		filepath.Join(d.dir, "out/report.json"), filepath.Join(d.dir, "out/report.html"),
	} {
		if info, err := os.Stat(path.(string)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}

	junit := d.exits(1, "report", "merge", "out/report.json", "--format", "junit")
	var suite struct {
		Failures []string `xml:"testsuite>testcase>failure"`
		Errors   []string `xml:"testsuite>testcase>error"`
	}
	if err := xml.Unmarshal([]byte(junit.text), &suite); err != nil || len(suite.Failures) != 4 || len(suite.Errors) != 1 || !strings.Contains(suite.Failures[0], title) {
		t.Errorf("%v:\n%s", err, junit.text)
	}
	reply{t: t, text: report.text + junit.text + d.read("out/report.html")}.lacks(password, unfilled)

	s.mux.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, d.read("out/report.html")) })
	c := startJSON(t)
	c.open(s.URL + "/report")
	got := c.must("tab_evaluate", obj{"expression": `[document.scripts.length, document.querySelector('.outcome bdi').textContent,
		document.querySelector('.scenario').querySelectorAll('img').length, getComputedStyle(document.querySelector('li')).display].join(' ')`}).at("value")
	if got != "0 "+title+" 3 flex" {
		t.Errorf("the HTML report's scripts, title, pictures and style: %q", got)
	}
}

func TestScenarioComposesButNeverAsksTheChooser(t *testing.T) {
	t.Parallel()
	model := standin.Start(t, "openai-compatible", func(r standin.Request) standin.Reply {
		if len(r.Candidates) > 0 {
			return standin.Reply{Choice: &standin.Choice{Index: 0, Confidence: 1}}
		}
		return standin.Reply{Text: "Sorry."}
	})
	s, d := newSite(t), newScenarioDir(t, model.Env()...)
	d.write("settings.json", `{"version": 1, "chooser": {"kind": "provider"}}`)
	d.add("a", obj{"url": s.page(`<button onclick="saw('guessed')">Log off</button> <label>Reply <input oninput="saw(value)"></label>`)},
		obj{"type": "fill", "target": "Reply", "compose": "Apologise"}, briefly(click("Sign out")))
	report := d.exits(1, append([]string{"test", "a.json", "--config", "settings.json", "--format", "json"}, model.Flags()...)...)
	scenarioIn(t, report, "a").has(`"output":"Sorry."`, "NOT_FOUND")
	s.saw("Sorry.")
	if asked := len(model.Bodies()); asked != 1 {
		t.Errorf("the model was asked %d times", asked)
	}
}

func TestScenarioShardsMergeAndBadSetUpExitsWith2(t *testing.T) {
	t.Parallel()
	d := newScenarioDir(t, "JOB_COMPLETION_INDEX=1")
	// The hook fails, so that no browser is needed.
	d.add("a", obj{"matrix": obj{"n": []int{1, 2}}, "hooks": obj{"setup": shellHook("echo ${n} >> log; exit 1")}}, obj{"type": "reload"})
	if err := os.Symlink("log", filepath.Join(d.dir, "link")); err != nil {
		t.Fatal(err)
	}
	d.write("bad.txt", "{\"version\": 1, \"steps\": [\n{\"type\": \"clik\"}]}")
	d.exits(2, "test", "a.json", "bad.txt").has("bad.txt:2: step 1: ", "nothing was run")
	d.exits(2, "test", "a.json", "--report", "link").has("symlink")
	d.exits(2, "test", "a.json", "--html", "a.json").has("would replace")
	d.exits(2, "test", "a.json", "--shard", "0/2").has("count from 1")
	d.exits(2, "test", t.TempDir()).has("holds no scenario")
	if d.read("log") != "" {
		t.Fatal("a hook ran")
	}
	d.add("b", obj{}, obj{"type": "reload"})
	d.exits(2, "test", "b.json", "--executable-path", "/absent/chromium").has("BROWSER_UNAVAILABLE")

	whole := d.exits(1, "test", "a.json", "--repeat", "2", "--format", "json")
	d.exits(1, "test", "a.json", "--repeat", "2", "--shard", "1/2", "--report", "1.json")
	d.exits(1, "test", "a.json", "--repeat", "2", "--shard", "auto/2", "--report", "2.json")
	d.exits(2, "report", "merge", "1.json").has("shard 2/2 is missing")
	if merged := scenarioOutcomes(d.exits(1, "report", "merge", "2.json", "1.json", "--format", "json")); len(merged) != 4 || !slices.Equal(merged, scenarioOutcomes(whole)) {
		t.Errorf("merged %q", merged)
	}
}
