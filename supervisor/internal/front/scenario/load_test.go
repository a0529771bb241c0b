package scenario

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema")

func defaults() Options {
	return Options{Settings: config.Settings{
		Policy: policy.Policy{Allowed: policy.Any()}, Grants: credential.Grants{Allowed: policy.Any()},
		Browser: config.Browser{Headless: true}, Browsers: map[string]config.Browser{"work": {Profile: "work"}},
	}}
}

// folder holds files, given as name and content in turn.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// file has its keys on line 2, and a step on each line from 4.
func file(keys string, steps ...string) string {
	if len(steps) == 0 {
		steps = []string{`{"type": "reload"}`}
	}
	return "{\"version\": 1, \"url\": \"http://localhost:1/app/\",\n" + keys + "\n\"steps\": [\n" + strings.Join(steps, ",\n") + "]}"
}

func load(t *testing.T, o Options, paths ...string) *Suite {
	t.Helper()
	suite, err := Load(paths, o)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func names(runs []run) (all []string) {
	for _, r := range runs {
		all = append(all, r.name)
	}
	return all
}

func TestAProblemHasItsFileLineAndStep(t *testing.T) {
	const popup, list = `{"type": "tabs", "action": "wait_popup", "as": "popup"}`, `{"type": "tabs", "as": "all"}`
	for want, content := range map[string]string{
		`:2: viewpor is not a known key. Did you mean "viewport"?`: file(`"viewpor": 1,`),
		`:2: viewport.width is too small`:                          file(`"matrix": {"viewport": [{"width": 1, "height": 500}]},`),
		`:1: The scenario has version 2`:                           `{"version": 2, "new": true}`,
		`:1: A scenario must be an object`:                         `[]`,
		`:1: url is relative`:                                      `{"version": 1, "url": "/login", "steps": [{"type": "back"}]}`,
		`:1: url: http://localhost:1 is`:                           file(`"allowed_origins": ["https://a.example"],`),
		`:2: allowed_origins: `:                                    file(`"allowed_origins": ["https://*.example"],`),
		`:2: device is not known`:                                  file(`"device": "toaster",`),
		`:2: browser "workk" is neither`:                           file(`"browser": "workk",`),
		`:2: credentials.pw`:                                       file(`"credentials": {"pw": {"evn": "X"}},`),
		`Did you mean "NOT_FOUND"?`:                                file(`"expect_failure": "NOTFOUND",`),
		`:2: The program of the cleanup hook, "rm", is missing`:    file(`"hooks": {"cleanup": {"argv": ["rm -r x"]}},`),
		`:2: server.ready_url is not`:                              file(`"server": {"ready_url": "/health"},`),
		`:2: Nothing uses matrix.viewports`:                        file(`"matrix": {"viewports": [1]},`),
		`:2: matrix.a must be a list`:                              file(`"matrix": {"a": []},`),
		`:4: step 1: ${usr} is not in the matrix. Did you mean`:    file(`"matrix": {"user": [1]},`, `{"type": "wait", "text": "${usr}"}`),
		`:4: step 1: ${HOME} is not in the matrix. Write $${`:      file(``, `{"type": "wait", "text": "${HOME}"}`),
		`:4: step 1: ${a} is not text`:                             file(`"matrix": {"a": [{}]},`, `{"type": "wait", "text": "x${a}"}`),
		`:5: step 2: type is missing or unknown. Did you mean "ve`: file(``, list, `{"type": "verfy"}`),
		`:5: step 1: checks[0].knd is not a known key`:             file(``, "{\"type\": \"verify\", \"checks\": [\n{\"knd\": \"url\"}]}"),
		`:4: step 1: fill needs exactly one of`:                    file(``, `{"type": "fill", "target": "A"}`),
		`:4: step 1: ref has a meaning only`:                       file(``, `{"type": "back", "expect": {"kind": "visible", "ref": 3}}`),
		`:4: step 1: tab_id has a meaning only`:                    file(``, `{"type": "tabs", "action": "switch", "tab_id": "t2"}`),
		`:4: step 1: No credential has that name`:                  file(``, `{"type": "fill", "target": "A", "credential": "hunter2"}`),
		`:4: step 1: compose needs a model`:                        file(``, `{"type": "fill", "target": "A", "compose": "a poem"}`),
		`:4: step 1: There is no key of that name. Give one`:       file(``, `{"type": "press", "key": "Entr"}`),
		`:4: step 1: "Strg" is no modifier`:                        file(`"matrix": {"k": ["Strg"]},`, `{"type": "press", "key": "${k}+a"}`),
		`absent.pdf" does not exist`:                               file(``, `{"type": "upload", "target": "A", "files": ["absent.pdf"]}`),
		`:4: step 1: No earlier step names a tab "popup"`:          file(``, `{"type": "tabs", "action": "switch", "tab": "popup"}`, popup),
		`:6: step 3: An earlier step closes the tab`: file(``, popup,
			`{"type": "tabs", "action": "close", "tab": "popup"}`, `{"type": "back", "tab": "popup"}`),
		`:5: step 2: "all" names a listing`:                  file(``, list, `{"type": "back", "tab": "all"}`),
		`:4: step 1: index needs a tab that names a listing`: file(``, `{"type": "back", "tab": "first", "index": 0}`),
		`:5: step 2: "popup" already names an open tab`:      file(``, popup, popup),
		`:4: step 1: url: cannot open "file:`:                file(``, `{"type": "navigate", "url": "file:///x"}`),
	} {
		path := filepath.Join(folder(t, "a.json", content), "a.json")
		_, err := Load([]string{path}, defaults())
		if err == nil || !strings.HasPrefix(err.Error(), path+":") || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %s\ngot  %v", want, err)
		}
	}
}

func TestAStoredSelectMayGiveValue(t *testing.T) {
	load(t, defaults(), folder(t, "a.json", file("", `{"type": "select", "target": "Size", "value": "Large"}`)))
}

func TestABadKeyMayBeTheExpectedFailure(t *testing.T) {
	load(t, defaults(), folder(t, "a.json", file(`"expect_failure": "INVALID_ARGUMENT",`, `{"type": "press", "key": "Entr"}`)))
}

func TestFoldersAreSearchedAndEveryProblemIsTold(t *testing.T) {
	dir := folder(t, "b.json", file(``), "sub/A.JSON", "\ufeff// saved on Windows\r\n"+file(``), "secrets.json", `{"password": "x"}`,
		"report.json", `{"version": 1, "scenarios": []}`, ".git/c.json", "{", "node_modules/d.json", "{")
	suite := load(t, defaults(), dir, filepath.Join(dir, "b.json"))
	if got := names(suite.runs); !slices.Equal(got, []string{"b", "A"}) || len(suite.Ignored) != 2 {
		t.Errorf("found %q, ignored %q", got, suite.Ignored)
	}

	empty := folder(t, "data.json", `[]`)
	faulty := folder(t, "a.json", file(`"name": "x",`), "b.json", file(`"name": " x",`), "c.json", `{"step": []}`, "d.json", `{`)
	_, err := Load([]string{faulty, empty, "absent"}, defaults())
	for _, want := range []string{
		`b.json:2: The name "x" is taken`, "c.json:1: step is not", "d.json:", empty + " holds no scenario", "absent cannot be read",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in:\n%v", want, err)
		}
	}
}

func TestMatrixValuesStayText(t *testing.T) {
	const awkward = `", "type": "click\ ${n} $${n}`
	suite := load(t, defaults(), folder(t, "m.json", file(
		fmt.Sprintf(`"name": "as ${who.name}", "matrix": {"who": [{"name": "Ann", "says": %q}], "n": [1.50], `+
			`"browser": ["work", "edge", {"product": "chrome"}], "viewport": [{"width": 390, "height": 844}]},`, awkward),
		`{"type": "fill", "target": "A", "value": "<${who.says}> ${n} $${n} $$${n} $5"}`, `{"type": "fill", "target": "A", "value": "${n}"}`)))
	want := []string{
		"as Ann [n=1.50, browser=work, viewport=390x844]",
		"as Ann [n=1.50, browser=edge, viewport=390x844]",
		"as Ann [n=1.50, browser=chrome, viewport=390x844]",
	}
	if got := names(suite.runs); !slices.Equal(got, want) {
		t.Fatalf("names %q", got)
	}
	first := suite.runs[0]
	if a, b := *first.steps[0].action.Value, *first.steps[1].action.Value; a != "<"+awkward+"> 1.50 ${n} $${n} $5" || b != "1.50" {
		t.Errorf("values %q and %q", a, b)
	}
	if first.open.Viewport.Width != 390 || first.settings.Browser.Profile != "work" ||
		suite.runs[1].settings.Browser.Product != "edge" || suite.runs[2].settings.Browser.Product != "chrome" {
		t.Errorf("the matrix did not reach the viewport and the browser: %+v", first.scenario)
	}
}

func TestAScenarioOnlyNarrowsTheOperatorsOrigins(t *testing.T) {
	o := defaults()
	o.Settings.Policy.Allowed, _ = policy.ParseOrigins([]string{"http://localhost:1", "http://localhost:2"})
	suite := load(t, o, folder(t, "a.json", file(`"allowed_origins": ["http://localhost:1"],`), "b.json", file(`"allowed_origins": "*",`)))
	a, b := suite.runs[0].settings, suite.runs[1].settings
	if len(a.Policy.Allowed.Strings()) != 1 || !a.Grants.Allowed.Equal(a.Policy.Allowed) ||
		!b.Policy.Allowed.Equal(o.Settings.Policy.Allowed) {
		t.Errorf("origins %v and %v", a.Policy.Allowed, b.Policy.Allowed)
	}
	wider := folder(t, "a.json", file(`"allowed_origins": ["http://localhost:1", "http://localhost:3"],`))
	if _, err := Load([]string{wider}, o); err == nil || !strings.Contains(err.Error(), "only narrow") {
		t.Errorf("a wider list: %v", err)
	}
}

func TestTheHomeFolderIsNoUploadFolder(t *testing.T) {
	dir := folder(t, "a.json", file(``))
	for home, want := range map[string]int{dir: 0, filepath.Join(dir, "me"): 0, filepath.Dir(dir): 1} {
		t.Setenv("HOME", home)
		if got := load(t, defaults(), dir).runs[0].settings.UploadDirs; len(got) != want {
			t.Errorf("with the home folder %s: %q", home, got)
		}
	}
}

func TestAddressesResolve(t *testing.T) {
	base, _ := baseAddress("--base-url", "localhost:3000/app")
	for _, c := range [][3]string{
		{base, "login", "http://localhost:3000/app/login"},
		{base, "/login?next=a:b", "http://localhost:3000/login?next=a:b"},
		{base, "index.html", "http://localhost:3000/app/index.html"},
		{base, "#/users", "http://localhost:3000/app/#/users"},
		{base, "localhost:4000/x", "http://localhost:4000/x"},
		{base, "about:blank", "about:blank"},
		{"", "app.example.com/x", "https://app.example.com/x"},
		{"", "../x", ""},
	} {
		if got, err := resolve(c[0], c[1]); got != c[2] {
			t.Errorf("%q against %q: %q, %v", c[1], c[0], got, err)
		}
	}
}

func TestShardsAreTheSameWhereverTheFilesAre(t *testing.T) {
	a, b := file(`"name": "a${n}", "matrix": {"n": [1, 2, 3, 4, 5, 6]},`), file(`"name": "b",`)
	here := load(t, defaults(), folder(t, "1.json", a, "2.json", b))
	there := load(t, defaults(), folder(t, "x/z.json", strings.ReplaceAll(a, "\n", "\r\n  "), "x/y.json", b))
	changed := load(t, defaults(), folder(t, "1.json", a, "2.json", strings.Replace(b, "reload", "back", 1)))
	if here.identity() != there.identity() || here.identity() == changed.identity() {
		t.Errorf("identities %v, %v and %v", here.identity(), there.identity(), changed.identity())
	}
	for i, want := range [][]string{{"a1", "a4", "b"}, {"a2", "a5"}, {"a3", "a6"}} {
		shard, _ := ParseShard("auto/3", func(string) string { return fmt.Sprint(i) })
		for _, suite := range []*Suite{here, there} {
			if got := slices.Sorted(slices.Values(names(suite.pick(shard)))); !slices.Equal(got, want) {
				t.Errorf("shard %v has %q", shard, got)
			}
		}
	}
	if shard, _ := ParseShard("3/3", nil); *shard != (report.Shard{Index: 3, Total: 3}) {
		t.Errorf("3/3 is %v", shard)
	}
	for _, bad := range []string{"0/3", "4/3", "1/0", "2", "", "auto/3"} {
		if _, err := ParseShard(bad, func(string) string { return "3" }); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func TestEveryErrorCodeCanBeExpected(t *testing.T) {
	source, _ := os.ReadFile("../../../../internal/fault/error.go")
	var codes []string
	for _, match := range regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1) {
		codes = append(codes, string(match[1]))
	}
	want := append(expectable(), "CANCELLED", "HUMAN_IN_CONTROL") // These two are a person's doing.
	if !slices.Equal(slices.Sorted(slices.Values(codes)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the codes are %q, but expectable has %q", codes, want)
	}
}

func TestTheSchemaIsCurrentAndAgreesWithLoad(t *testing.T) {
	const path = "../../../../docs/schemas/scenario.schema.json"
	generated, err := editorSchema()
	if err == nil && *update {
		err = os.WriteFile(path, generated, 0o644)
	}
	if kept, _ := os.ReadFile(path); err != nil || !bytes.Equal(kept, generated) {
		t.Fatalf("%s is out of date (%v); run: go test ./supervisor/internal/front/scenario -update", path, err)
	}
	compiled, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(value)
	}
	examples, _ := filepath.Glob("../../../../examples/scenarios/*.json")
	for _, path := range append(examples, "testdata/v1.json") {
		text, _ := os.ReadFile(path)
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if got := names(load(t, defaults(), "testdata/v1.json").runs); !slices.Equal(got, []string{"every key, für Zoë [size=800x600]"}) {
		t.Errorf("the sample has %q", got)
	}
	for _, bad := range []string{
		file(`"viewpor": 1,`), file(`"timeout_ms": 0,`), file(`"hooks": {"setup": {}},`), file(`"credentials": {"a": {"evn": "A"}},`),
		file(``, `{"type": "clik"}`), file(``, `{"type": "click", "ref": "3"}`), file(``, `{"type": "verify"}`),
		file(``, `{"type": "dialog", "action": "ok"}`),
	} {
		if _, err := Load([]string{folder(t, "a.json", bad)}, defaults()); err == nil || validate([]byte(bad)) == nil {
			t.Errorf("Load (%v) or the schema accepts %s", err, bad)
		}
	}
}
