package scenarios_test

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

	. "github.com/tabrein/tabrein/e2e/internal/harness"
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
	PlantFile(d.t, filepath.Join(d.dir, name), content, 0o600)
}

func (d *scenarioDir) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(d.dir, name))
	return string(content)
}

func (d *scenarioDir) add(name string, keys Obj, steps ...Obj) {
	keys["version"], keys["steps"] = 1, steps
	raw, _ := json.MarshalIndent(keys, "", " ")
	d.write(name+".json", string(raw))
}

func (d *scenarioDir) command(args ...string) *exec.Cmd {
	if args[0] == "test" {
		args = append(args, "--state-dir", d.state)
	}
	cmd := exec.Command(Binary, args...)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), d.env...)
	return cmd
}

// exits runs a command that must exit so. The reply's text is all its output, and its data the JSON on stdout.
func (d *scenarioDir) exits(want int, args ...string) Reply {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := d.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
		d.t.Fatalf("%v: %v, want exit code %d:\n%s%s", args, err, want, &stderr, &stdout)
	}
	r := Reply{T: d.t, Text: stderr.String() + stdout.String()}
	_ = json.Unmarshal(stdout.Bytes(), &r.Data)
	return r
}

// scenarioIn returns one scenario of a JSON report.
func scenarioIn(t *testing.T, report Reply, name string) Reply {
	t.Helper()
	for _, s := range report.At("scenarios").([]any) {
		if s.(Obj)["name"] == name {
			text, _ := json.Marshal(s)
			return Reply{T: t, Text: string(text), Data: s.(Obj)}
		}
	}
	t.Fatalf("no scenario is named %q:\n%s", name, report.Text)
	return Reply{}
}

// scenarioOutcomes reduces a JSON report to a line for each scenario: its name, status, error and steps.
func scenarioOutcomes(report Reply) (lines []string) {
	for _, s := range report.At("scenarios").([]any) {
		line := fmt.Sprint(s.(Obj)["name"], ": ", s.(Obj)["status"], " ")
		if failure, failed := s.(Obj)["error"].(Obj); failed {
			line += failure["code"].(string) + " "
		}
		for _, step := range s.(Obj)["steps"].([]any) {
			line += step.(Obj)["status"].(string)[:1]
		}
		lines = append(lines, line)
	}
	return lines
}

func shellHook(script string, env ...string) Obj {
	return Obj{"argv": []string{"sh", "-c", script}, "env": env}
}

func TestScenarioExamplesPassOnATerminal(t *testing.T) {
	t.Parallel()
	d, port := newScenarioDir(t, "TERM=xterm", "PATH="+filepath.Dir(Binary)+":"+os.Getenv("PATH")), testport.Reserve(t)
	examples, _ := filepath.Glob("../../examples/scenarios/*")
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
	Reply{T: t, Text: string(shown), Failed: cmd.Wait() != nil}.OK().
		Has("of 7 done", "ok    sign in", "ok    file a High ticket [viewport=390x844]", "failed as expected", "7 passed, 0 failed")
}

func TestScenariosReplayAndReport(t *testing.T) {
	t.Parallel()
	const password, unfilled, title = "correct horse battery", "never filled anywhere", `</title><script>saw("ran")</script><img src=/x>]]>`
	s, outside, d := NewSite(t), NewSite(t), newScenarioDir(t, "APP_PASSWORD="+password, "APP_OTHER="+unfilled)
	s.At("/forms", `<form onsubmit="saw('wrong form'); return false"><button>Save</button></form>
		<form onsubmit="saw([this.pw.value, this.f.files[0].name, innerWidth]); document.title = this.pw.value; return false">
		<label>File <input type=file name=f></label> <label>Password <input type=password name=pw></label> <button>Save</button></form>`)
	s.At("/tabs", `<title>Main</title><a href=/help target=_blank>Help</a> `+
		`<button onclick="this.append(' ', prompt()); saw(this.textContent)">Ask</button>`)
	s.At("/help", `<title>Help</title><button onclick="saw('in the popup')">Thanks</button>`)
	s.At("/title", `<h1>Hello</h1><script>document.title = `+strings.ReplaceAll(fmt.Sprintf("%q", title), "</", `<\/`)+`</script>`)
	titled := func(text string) Obj {
		return Obj{"type": "verify", "checks": []Obj{{"kind": "title", "contains": text}}, "timeout_ms": 0}
	}
	reload, credentials := Obj{"type": "reload"}, Obj{"pw": Obj{"env": "APP_PASSWORD"}, "other": Obj{"env": "APP_OTHER"}}

	d.write("notes.txt", "notes")
	d.add("a-form", Obj{"url": "forms", "allowed_origins": []string{s.URL},
		"credentials": credentials, "matrix": Obj{"viewport": []Obj{{"width": 500, "height": 400}}},
		"hooks": Obj{
			"setup": shellHook(`echo setup >> log; echo "it is $APP_OTHER"`, "APP_OTHER"),
			"reset": shellHook("echo reset >> log"), "cleanup": shellHook("echo cleanup >> log; echo locked; exit 4"),
		}},
		Obj{"type": "upload", "target": "File", "files": []string{"notes.txt"}},
		Obj{"type": "fill", "target": "Password", "credential": "pw"}, Click("Save"), Obj{"type": "capture"})
	d.add("b-tabs", Obj{"url": "/tabs"},
		Obj{"type": "dialog", "action": "accept", "prompt_text": "before"}, Click("Ask"),
		With(Click("Ask before"), "expect", Obj{"kind": "text", "contains": "before after"}),
		Obj{"type": "dialog", "action": "accept", "prompt_text": "after"},
		Click("Help"), Obj{"type": "tabs", "action": "wait_popup", "as": "help"},
		Obj{"type": "tabs", "action": "list", "query": "help", "as": "found"},
		Obj{"type": "click", "target": "Thanks", "tab": "found", "index": 0}, Obj{"type": "tabs", "action": "switch", "tab": "first"},
		Obj{"type": "tabs", "action": "close", "tab": "help"}, Obj{"type": "extract", "kind": "links"}, Obj{"type": "evidence"})
	d.add("c-title", Obj{"url": "/title"}, Obj{"type": "read"}, titled("Welcome"), reload)
	d.add("d-blocked", Obj{"url": "/help", "allowed_origins": []string{s.URL}, "expect_failure": "ORIGIN_BLOCKED"},
		reload, Obj{"type": "navigate", "url": outside.URL}, reload)
	d.add("e-mended", Obj{"url": "/help", "expect_failure": "NOT_FOUND", "evidence": "off"}, titled("Help"))
	d.add("f-slow", Obj{"url": "/help", "timeout_ms": 200}, Obj{"type": "wait", "ms": 60000}, Click("Thanks"))
	d.add("g-hook", Obj{
		"url": "/help", "hooks": Obj{"setup": With(shellHook("sleep 600"), "timeout_ms", 1), "cleanup": shellHook("echo cleanup > after-hook")},
	}, Click("Thanks"))

	d.exits(0, "test", ".", "--base-url", s.URL, "--check").Has("7 scenarios")
	if s.Connections.Load() > 0 || d.read("log") != "" {
		t.Fatal("--check started something")
	}
	report := d.exits(1, "test", ".", "--base-url", s.URL, "--format", "json", "--report", "out/report.json", "--html", "out/report.html")
	want := []string{
		"a-form [viewport=500x400]: passed pppp", "b-tabs: passed pppppppppppp", "c-title: failed CHECK_FAILED pfs", "d-blocked: passed pfs",
		"e-mended: failed CHECK_FAILED p", "f-slow: failed BATCH_TIMEOUT fs", "g-hook: failed ACTION_FAILED s",
	}
	if got := scenarioOutcomes(report); !slices.Equal(got, want) {
		t.Fatalf("got %q\n%s", got, report.Text)
	}
	s.Saw(password+",notes.txt,500", "Ask before", "Ask before after", "in the popup")
	if outside.Connections.Load() > 0 || d.read("log") != "setup\nreset\ncleanup\n" || d.read("after-hook") == "" {
		t.Errorf("%d connections outside; the hooks wrote %q and %q", outside.Connections.Load(), d.read("log"), d.read("after-hook"))
	}
	form := scenarioIn(t, report, "a-form [viewport=500x400]").Has("it is «other»", `"title":"«pw»"`, "CLEANUP_INCOMPLETE", "locked")
	scenarioIn(t, report, "e-mended").Has(`"evidence":{}`)
	tabs := scenarioIn(t, report, "b-tabs").Has(s.URL+"/help", `"evidence":{}`)
	for _, path := range []any{
		scenarioIn(t, report, "c-title").At("evidence", "screenshot"),
		form.At("steps", 3, "evidence", "screenshot"), tabs.At("steps", 11, "evidence", "diagnostics"),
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
	err := xml.Unmarshal([]byte(junit.Text), &suite)
	if err != nil || len(suite.Failures) != 4 || len(suite.Errors) != 1 || !strings.Contains(suite.Failures[0], title) {
		t.Errorf("%v:\n%s", err, junit.Text)
	}
	Reply{T: t, Text: report.Text + junit.Text + d.read("out/report.html")}.Lacks(password, unfilled)

	s.Mux.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, d.read("out/report.html")) })
	c := StartJSON(t)
	c.Open(s.URL + "/report")
	got := c.Must("tab_evaluate", Obj{"expression": `[document.scripts.length, document.querySelector('.outcome bdi').textContent,
		document.querySelector('.scenario').querySelectorAll('img').length, getComputedStyle(document.querySelector('li')).display].join(' ')`}).
		At("value")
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
	s, d := NewSite(t), newScenarioDir(t, model.Env()...)
	d.write("settings.json", `{"version": 1, "chooser": {"kind": "provider"}}`)
	d.add("a", Obj{"url": s.Page(`<button onclick="saw('guessed')">Log off</button> <label>Reply <input oninput="saw(value)"></label>`)},
		Obj{"type": "fill", "target": "Reply", "compose": "Apologise"}, Briefly(Click("Sign out")))
	report := d.exits(1, append([]string{"test", "a.json", "--config", "settings.json", "--format", "json"}, model.Flags()...)...)
	scenarioIn(t, report, "a").Has(`"output":"Sorry."`, "NOT_FOUND")
	s.Saw("Sorry.")
	if asked := len(model.Bodies()); asked != 1 {
		t.Errorf("the model was asked %d times", asked)
	}
}

func TestScenarioShardsMergeAndBadSetUpExitsWith2(t *testing.T) {
	t.Parallel()
	d := newScenarioDir(t, "JOB_COMPLETION_INDEX=1")
	// The hook fails, so that no browser is needed.
	d.add("a", Obj{"matrix": Obj{"n": []int{1, 2}}, "hooks": Obj{"setup": shellHook("echo ${n} >> log; exit 1")}}, Obj{"type": "reload"})
	if err := os.Symlink("log", filepath.Join(d.dir, "link")); err != nil {
		t.Fatal(err)
	}
	d.write("bad.txt", "{\"version\": 1, \"steps\": [\n{\"type\": \"clik\"}]}")
	d.exits(2, "test", "a.json", "bad.txt").Has("bad.txt:2: step 1: ", "nothing was run")
	d.exits(2, "test", "a.json", "--report", "link").Has("symlink")
	d.exits(2, "test", "a.json", "--html", "a.json").Has("would replace")
	d.exits(2, "test", "a.json", "--shard", "0/2").Has("count from 1")
	d.exits(2, "test", t.TempDir()).Has("holds no scenario")
	if d.read("log") != "" {
		t.Fatal("a hook ran")
	}
	d.add("b", Obj{}, Obj{"type": "reload"})
	d.exits(2, "test", "b.json", "--executable-path", "/absent/chromium").Has("BROWSER_UNAVAILABLE")

	whole := d.exits(1, "test", "a.json", "--repeat", "2", "--format", "json")
	d.exits(1, "test", "a.json", "--repeat", "2", "--shard", "1/2", "--report", "1.json")
	d.exits(1, "test", "a.json", "--repeat", "2", "--shard", "auto/2", "--report", "2.json")
	d.exits(2, "report", "merge", "1.json").Has("shard 2/2 is missing")
	merged := scenarioOutcomes(d.exits(1, "report", "merge", "2.json", "1.json", "--format", "json"))
	if len(merged) != 4 || !slices.Equal(merged, scenarioOutcomes(whole)) {
		t.Errorf("merged %q", merged)
	}
}

func TestScenarioCommitsItsLastEdit(t *testing.T) {
	t.Parallel()
	s := NewSite(t)
	d := newScenarioDir(t)
	d.add("a", Obj{"url": s.Page(SavingField)}, Fill("Note", "played"))
	d.exits(0, "test", ".")
	s.Saw("played")
}
