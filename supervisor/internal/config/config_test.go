package config

import (
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const app = "https://app.example.com"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func do(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func origins(list ...string) *policy.Origins { return new(must(policy.ParseOrigins(list))) }

// enter gives the test a home folder, and a working folder inside it.
func enter(t *testing.T) (home, work string) {
	home = t.TempDir()
	work = filepath.Join(home, "project")
	do(t, os.Mkdir(work, 0o700))
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "config"))
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TABREIN_") {
			t.Setenv(name, "")
			do(t, os.Unsetenv(name))
		}
	}
	t.Chdir(work)
	return home, work
}

// load reads the flags, and the content as a settings file unless it is "".
func load(t *testing.T, content string, args ...string) (Settings, error) {
	t.Helper()
	if content != "" {
		do(t, os.WriteFile("c.json", []byte(content), 0o600))
		args = append(args, "--config", "c.json")
	}
	var f Flags
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	f.Register(set)
	if err := set.Parse(args); err != nil {
		return Settings{}, err
	}
	return Load(f)
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t *testing.T, err error, code fault.Code, text string) {
	t.Helper()
	if !fault.HasCode(err, code) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func TestDefaults(t *testing.T) {
	home, work := enter(t)
	want := Settings{
		Policy: policy.Policy{Allowed: policy.Any()},
		Grants: credential.Grants{
			Credentials: map[string]credential.Credential{}, Env: []string{"TABREIN_SECRET_*"},
			Dirs: []string{work + "/.tabrein/secrets"}, WorkDir: work, Allowed: policy.Any(),
		},
		Browser: Browser{Headless: true}, Script: "without-credentials", UploadDirs: []string{work}, Timeout: 10 * time.Second,
		PopupPolicy: "report", StateDir: home + "/.local/state/tabrein", Viewport: struct{ Width, Height int }{1280, 720},
		IdleTimeout: 30 * time.Minute, MaxSessions: 64, MaxDownloadBytes: 512 << 20, WorkDir: work,
	}
	if runtime.GOOS == "darwin" {
		want.StateDir = home + "/Library/Caches/tabrein"
	}
	wantEqual(t, must(Load(Flags{})), want)

	t.Setenv("XDG_STATE_HOME", "/var/state")
	wantEqual(t, must(Load(Flags{})).StateDir, "/var/state/tabrein")
	t.Setenv("XDG_STATE_HOME", "relative")
	t.Setenv("HOME", "")
	_, err := Load(Flags{})
	wantError(t, err, fault.InvalidArgument, "--state-dir")
	wantEqual(t, must(Load(Flags{StateDir: "s"})).StateDir, work+"/s")
}

func sample(home, dir, work string) Settings {
	allowed := *origins(app, "http://localhost:3000")
	return Settings{
		Policy: policy.Policy{Allowed: allowed, Resources: must(policy.ParseResources([]string{"https://*.cdn.example"}))},
		Grants: credential.Grants{
			Credentials: map[string]credential.Credential{
				"user":     {Env: "APP_USER", Origins: origins(app)},
				"password": {File: dir + "/secrets.json", Key: "password", Secret: true, Origins: origins(app)},
				"code":     {Env: "APP_TOTP_SEED", Secret: true, TOTP: true, Origins: origins(app)},
				"token":    {File: home + "/token.txt", Secret: true, AnyField: true},
			},
			Env: []string{"APP_TEST_*"}, Dirs: []string{dir + "/secrets"}, WorkDir: work, Allowed: allowed,
		},
		Browser: Browser{ExecutablePath: dir + "/bin/chrome", Product: "chrome", NoSandbox: true, IgnoreHTTPSErrors: true},
		Script:  "off", UploadDirs: []string{dir, "/srv/uploads"}, Timeout: 5 * time.Second, PopupPolicy: "follow-single",
		StateDir: home + "/state", Proxy: &url.URL{Scheme: "http", Host: "127.0.0.1:3128"}, Viewport: struct{ Width, Height int }{1440, 900},
		CaptureNetwork: true, RequireConfinement: true, IdleTimeout: time.Minute, MaxSessions: 8, MaxDownloadBytes: 1 << 20, WorkDir: work,
		UploadDirsGiven: true, ScriptGiven: true, CredentialEnvGiven: true, CredentialDirsGiven: true,
	}
}

func TestVersion1FileLoadsWhole(t *testing.T) {
	dir := must(filepath.Abs("testdata"))
	home, work := enter(t)
	wantEqual(t, must(Load(Flags{ConfigFile: dir + "/v1.json"})), sample(home, dir, work))

	clean := string(must(os.ReadFile(dir + "/v1.json")))
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"/* mine */" + strings.Replace(clean, "true\n", "true, // why\n", 1) + "// end",
		strings.NewReplacer(`"version": 1,`, "", "5000", `"5e3"`, `"off"`, `"Off"`, `["secrets"]`, `"secrets"`).Replace(clean),
	} {
		wantEqual(t, must(load(t, saved)), sample(home, work, work))
	}
}

func TestFlagsSetEverything(t *testing.T) {
	home, work := enter(t)
	want := sample(home, work, work)
	want.Grants.Credentials = map[string]credential.Credential{}
	wantEqual(t, must(load(t, "", strings.Fields(`--allow-origin HTTPS://App.Example.com:443/ --allow-origin http://localhost:3000
		--resource-origin https://*.cdn.example --credential-env APP_TEST_* --credential-dir secrets --upload-dir . --upload-dir /srv/uploads
		--script off --timeout-ms 5000 --popup-policy follow-single --state-dir ~/state --proxy 127.0.0.1:3128 --viewport 1440x900
		--capture-network --require-confinement --idle-timeout-ms 60000 --max-sessions 8 --max-download-bytes 1048576
		--channel chrome --executable-path bin/chrome --headed --no-browser-sandbox --ignore-https-errors`)...)), want)
}

func TestFlagChangesOneKeyOfTheFile(t *testing.T) {
	_, work := enter(t)
	got := must(load(t, `{"timeout_ms":1,"max_sessions":2,"upload_dirs":["a"],"credentials":{"a":{"env":"A"},"b":{"env":"B"}},
		"browser":{"product":"chrome","executable_path":"chrome","headless":false}}`,
		"--timeout-ms=3", "--headed=false", "--upload-dir=b", "--credential=b=env:C"))
	wantEqual(t, got.Browser, Browser{Product: "chrome", ExecutablePath: "chrome", Headless: true})
	wantEqual(t, []any{got.Timeout, got.MaxSessions, got.UploadDirs}, []any{3 * time.Millisecond, 2, []string{work + "/b"}})
	wantEqual(t, got.Grants.Credentials, map[string]credential.Credential{"a": {Env: "A", Secret: true}, "b": {Env: "C", Secret: true}})
}

func TestPolicyOnlyNarrows(t *testing.T) {
	enter(t)
	const file = `{"allowed_origins":["https://a.example","https://b.example"],"resource_origins":["https://*.cdn.example"]}`
	got := must(load(t, file, "--allow-origin=https://b.example", "--resource-origin=https://x.cdn.example,https://*.y.cdn.example"))
	wantEqual(t, got.Policy.Allowed.Strings(), []string{"https://b.example"})
	wantEqual(t, got.Grants.Allowed, got.Policy.Allowed)
	wantEqual(t, got.Policy.Resources.Strings(), []string{"https://x.cdn.example", "https://*.y.cdn.example"})

	for _, wider := range []string{
		"--allow-origin=https://c.example", "--allow-origin=*",
		"--resource-origin=*", "--resource-origin=https://*.notcdn.example", "--resource-origin=https://c.example",
	} {
		_, err := load(t, file, wider)
		wantError(t, err, fault.PolicyDenied, "Policy only narrows")
		if _, err := load(t, "{}", wider); err != nil {
			t.Errorf("%s fails without a list too: %v", wider, err)
		}
	}
}

func TestEmptyListNeverMeansEverything(t *testing.T) {
	enter(t)
	fromFile := must(load(t, `{"allowed_origins":[],"credentials":{"a":{"env":"A","origins":[]}}}`))
	for _, allowed := range []policy.Origins{
		fromFile.Policy.Allowed, *fromFile.Grants.Credentials["a"].Origins, must(Load(Flags{AllowOrigins: []string{}})).Policy.Allowed,
	} {
		if allowed.IsAny() || allowed.Has(must(policy.ParseOrigin(app))) {
			t.Errorf("allows %v", allowed.Strings())
		}
	}
	for _, args := range [][]string{{"--allow-origin="}, {"--allow-origin=,"}, {"--config="}, {"--config=a", "--config=b"}} {
		if _, err := load(t, "", args...); err == nil {
			t.Errorf("%v was accepted", args)
		}
	}
}

func TestCredentialFlag(t *testing.T) {
	_, work := enter(t)
	for flag, want := range map[string]credential.Credential{
		"pw=env:PW":                        {Env: "PW"},
		"pw=env:PW@" + app:                 {Env: "PW", Origins: origins(app)},
		"pw=env:PW@*":                      {Env: "PW", Origins: new(policy.Any())},
		"pw=file:/me@corp/pw":              {File: "/me@corp/pw"},
		"pw=file:a@b/.env#PW@" + app:       {File: work + "/a@b/.env", Key: "PW", Origins: origins(app)},
		"pw=file:pw@http://[::1]:1," + app: {File: work + "/pw", Origins: origins("http://[::1]:1", app)},
	} {
		want.Secret = true
		wantEqual(t, must(Load(Flags{Credentials: []string{flag}})).Grants.Credentials["pw"], want)
	}
}

func TestFlagErrorsNameTheFlag(t *testing.T) {
	enter(t)
	for args, want := range map[string]string{
		"--credential=pw=hunter2":                     "--credential: The credential has no source.",
		"--credential=hunter2":                        "no source",
		"--credential=pw=env:hunter2!":                "variable name",
		"--credential==env:A":                         "name is not valid",
		"--credential=pw=env:A@":                      "An origin looks like",
		"--credential=pw=file:a@example.com":          "An origin looks like",
		"--credential=a=env:A --credential=a=env:B":   "twice",
		"--allow-origin=https://me:hunter2@a.example": "--allow-origin: ",
		"--proxy=ftp://me:hunter2@127.0.0.1":          "--proxy: ",
		"--proxy=me:hunter2%@127.0.0.1":               "--proxy: ",
		"--product=firefox":                           "Firefox is not supported",
		"--timeout-ms=10s":                            "without a unit",
		"--max-sessions=0":                            "--max-sessions: ",
		"--viewport=1280":                             "1280x720",
		"--credential-env=[":                          "not a pattern",
		"--config=missing.json":                       "missing.json cannot be read: no such file",
		"--config=.":                                  "is a directory",
	} {
		_, err := load(t, "", strings.Fields(args)...)
		wantError(t, err, fault.InvalidArgument, want)
	}
}

func TestFileErrorsNameTheLine(t *testing.T) {
	enter(t)
	for _, c := range [][2]string{
		{"{\n\"allowedOrigins\": []}", `c.json:2: allowedOrigins: This key is not known. Did you mean "allowed_origins"?`},
		{"{\"browser\": {\r\n\r\n\"headles\": true}}", `c.json:3: browser.headles: This key is not known. Did you mean "headless"?`},
		{`{"headless": true}`, `Did you mean "headless" inside "browser"?`},
		{`{"browser.headless": true}`, "not known"},
		{"{\"script\": \"off\",\n\"script\": \"always\"}", "c.json:2: script: This key is given twice."},
		{`{"credentials": {"a": {"env": "A"}, "a": {"env": "B"}}}`, "credentials.a: This key is given twice."},
		{`{"credentials": {"a": {"env": "A", "origin": []}}}`, `Did you mean "origins"?`},
		{`{"credentials": {"a": {"env": "A", "origins": null}}}`, "credentials.a.origins: This must be a list"},
		{`{"credentials": {"a": {"env": "A", "secret": "hunter2"}}}`, "true or false"},
		{`{"credentials": {"a": {"env": "A", "file": "b"}}}`, "exactly one source"},
		{`{"credentials": {"a": {"file": "b", "key": ""}}}`, "not empty"},
		{`{"credentials": {"a": {"env": "A", "command": ["pass"]}}}`, "exactly one source"},
		{`{"credentials": {"a": {"command": "echo hunter2"}}}`, "a list of the program and its arguments"},
		{`{"credentials": {"a": {"command": []}}}`, "a list of the program and its arguments"},
		{`{"credentials": {"a": {"env": "A", "header": "X-Key"}}}`, `needs exact "origins"`},
		{`{"credentials": {"a": {"env": "A", "http_user": "ada", "origins": "*"}}}`, `needs exact "origins"`},
		{`{"credentials": {"a": {"env": "A", "http_user": "ada:hunter2"}}}`, "has a colon"},
		{`{"credentials": {"a": {"env": "A", "header": "X-Key: hunter2"}}}`, "not a header's name"},
		{`{"credentials": {"a": {"env": "A", "header": "HOST"}}}`, "keeps the header HOST for itself"},
		{`{"credentials": {"a": {"env": "A", "header": "X-Key", "http_user": "ada"}}}`, "neither the other"},
		{`{"provider": {"api_key": {"command": ["pass"]}}}`, "command"},
		{`{"credentials": {"a": "hunter2"}}`, "never the value"},
		{`{"new_key": 1, "version": 2}`, "Update Tabrein."},
		{`{"version": 0}`, "version: This must be 1."},
		{`{"allowed_origins": null}`, "must be a list of strings"},
		{`{"allowed_origins": ["https://a.example/path"]}`, "c.json:1: allowed_origins: "},
		{`{"browser": {"mode": "atach"}}`, `Did you mean "attach"?`},
		{`{"timeout_ms": 1.5}`, "not a whole number"},
		{`{"viewport": {"width": 800}}`, "not a page size"},
		{`{"upload_dirs": [""]}`, "The path is empty."},
		{"{\"state_dir\": \"caf\xe9\"}", "Save the file as UTF-8."},
		{"{\n\n\"proxy\": hunter2}", "c.json:3: This is not valid JSON"},
		{`[]`, "must be an object"},
		{" \n", "it is empty"},
		{strings.Repeat("[", maxFileBytes), "levels deep"},
		{strings.Repeat(" ", maxFileBytes+1), "larger than 256 KiB"},
	} {
		_, err := load(t, c[0])
		wantError(t, err, fault.InvalidArgument, c[1])
	}
	do(t, syscall.Mkfifo("pipe", 0o600))
	_, err := Load(Flags{ConfigFile: "pipe"})
	wantError(t, err, fault.InvalidArgument, "it is empty")
}

func TestHomeIsNeverTheDefaultUploadFolder(t *testing.T) {
	home, work := enter(t)
	do(t, os.Symlink(home, work+"/link"))
	for _, dir := range []string{home, filepath.Dir(home), "/", work + "/link"} {
		t.Chdir(dir)
		if got := must(Load(Flags{})).UploadDirs; len(got) != 0 {
			t.Errorf("in %s: %v", dir, got)
		}
	}
}

func TestClonedLinkIsNotACredentialFolder(t *testing.T) {
	home, work := enter(t)
	do(t, os.Mkdir(".tabrein", 0o700), os.Symlink(home, ".tabrein/secrets"))
	if got := must(Load(Flags{})).Grants.Dirs; len(got) != 0 {
		t.Errorf("granted %v", got)
	}
	wantEqual(t, must(load(t, "", "--credential-dir=.tabrein/secrets")).Grants.Dirs, []string{work + "/.tabrein/secrets"})
}

func TestReferenceNamesEveryKeyAndFlag(t *testing.T) {
	words := strings.FieldsFunc(string(must(os.ReadFile("../../../docs/settings.md"))), func(r rune) bool { return r == '`' || r == ' ' })
	for _, k := range keys() {
		if !slices.Contains(words, k.name) || k.flag != "" && !slices.Contains(words, "--"+k.flag) {
			t.Errorf("docs/settings.md lacks %s or its flag", k.name)
		}
	}
}
