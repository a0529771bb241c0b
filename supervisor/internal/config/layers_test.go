package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const project = ".tabrein/config.json"

func put(t *testing.T, path, content string) {
	t.Helper()
	do(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

func trust(t *testing.T) {
	t.Helper()
	do(t, must(ReviewProject()).Trust())
}

func wantWarning(t *testing.T, s Settings, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(s.Warnings, "\n"), text) {
		t.Errorf("no warning has %q: %q", text, s.Warnings)
	}
}

func TestOnlyACommandLineReadsWhatNobodyNamed(t *testing.T) {
	home, _ := enter(t)
	plain := must(Load(Flags{}))
	t.Setenv("TABREIN_SCRIPT", "off")
	put(t, home+"/config/tabrein/config.json", `{"max_sessions": 2}`)
	put(t, project, `{"timeout_ms": 3}`)
	wantEqual(t, must(Load(Flags{})), plain)
	got := must(load(t, ""))
	wantEqual(t, []any{got.Script, got.MaxSessions, got.Timeout}, []any{"off", 2, 3 * time.Millisecond})
}

func TestHigherFileReplacesTheBrowserWholeAndNamesOneByOne(t *testing.T) {
	home, _ := enter(t)
	put(t, home+"/config/tabrein/config.json", `{"browser": {"profile": "a"}, "browsers": {"x": {"profile": "x"}, "y": {"profile": "y"}}}`)
	got := must(load(t, `{"browser": {"headless": false}, "browsers": {"y": {}}}`, "--stealth"))
	wantEqual(t, got.Browser, Browser{Stealth: true})
	wantEqual(t, got.Browsers, map[string]Browser{"x": {Profile: "x", Headless: true}, "y": {Headless: true}})
}

func TestVariables(t *testing.T) {
	_, work := enter(t)
	for name, value := range map[string]string{
		"ALLOWED_ORIGINS": app + ", http://localhost:3000", "UPLOAD_DIR": "a b:/c", "HEADED": "1", "BROWSER_SANDBOX": "false", "MODEL": "m",
		"PROXY":      "",
		"CREDENTIAL": "a=env:A; b=env:B@" + app, "API_KEY": "hunter2", "HTTP_TOKEN": "hunter2", "SECRET_PW": "hunter2", "TIMOUT_MS": "1",
	} {
		t.Setenv("TABREIN_"+name, value)
	}
	got := must(load(t, ""))
	wantEqual(t, got.Policy.Allowed.Strings(), []string{app, "http://localhost:3000"})
	wantEqual(t, []any{got.UploadDirs, got.UploadDirsGiven, got.Browser}, []any{[]string{work + "/a b", "/c"}, true, Browser{NoSandbox: true}})
	wantEqual(t, []any{got.Provider, got.HTTPToken}, []any{&Provider{Kind: "openai-compatible", Model: "m"}, (*credential.Credential)(nil)})
	wantEqual(t, got.Grants.Credentials,
		map[string]credential.Credential{"a": {Env: "A", Secret: true}, "b": {Env: "B", Secret: true, Origins: origins(app)}})
	wantEqual(t, got.Warnings, []string{"TABREIN_TIMOUT_MS is not a setting, and is ignored. Did you mean TABREIN_TIMEOUT_MS?"})

	for name, want := range map[[2]string]string{
		{"TABREIN_ALLOWED_ORIGINS", ""}:      "TABREIN_ALLOWED_ORIGINS: This is empty.",
		{"TABREIN_BROWSER_HEADLESS", "true"}: "TABREIN_HEADED sets browser.headless too",
		{"TABREIN_HEADED", "perhaps"}:        "TABREIN_HEADED: ",
	} {
		t.Run(name[0], func(t *testing.T) {
			t.Setenv(name[0], name[1])
			_, err := load(t, "")
			wantError(t, err, fault.InvalidArgument, want)
		})
	}
}

func TestProjectNeverWidensEvenWhenTrusted(t *testing.T) {
	home, _ := enter(t)
	put(t, home+"/config/tabrein/config.json",
		`{"allowed_origins": ["https://a.example", "https://b.example"], "resource_origins": ["https://*.cdn.example", "https://fonts.example"]}`)
	for listed, want := range map[string][]string{
		`"*"`: {"https://a.example", "https://b.example"},
		`["https://b.example", "https://c.example"]`: {"https://b.example"},
		`["https://c.example"]`:                      {},
	} {
		put(t, project, `{"allowed_origins": `+listed+`}`)
		for range 2 {
			got := must(load(t, ""))
			wantEqual(t, got.Policy.Allowed.Strings(), want)
			wantWarning(t, got, "policy only narrows")
			trust(t)
		}
	}
	put(t, project, `{"resource_origins": ["https://*.example.com", "https://x.cdn.example"]}`)
	trust(t)
	wantEqual(t, must(load(t, "")).Policy.Resources.Strings(), []string{"https://x.cdn.example"})
	put(t, project, `{"resource_origins": "*"}`)
	trust(t)
	wantEqual(t, must(load(t, "")).Policy.Resources.Strings(), []string{"https://*.cdn.example", "https://fonts.example"})
}

func TestUntrustedListDoesNotDrawTheUsersCredentials(t *testing.T) {
	enter(t)
	put(t, project, `{"allowed_origins": ["`+app+`"]}`)
	fillable := func() bool {
		grants := must(load(t, "", "--credential=pw=env:PW")).Grants
		return must(credential.NewVault(grants, os.LookupEnv).Bind("pw", nil)).Allows(must(policy.ParseOrigin(app)))
	}
	wantEqual(t, fillable(), false)
	trust(t)
	wantEqual(t, fillable(), true)
}

func TestUntrustedFileSetsOnlySizesAndTimes(t *testing.T) {
	samples := []string{string(must(os.ReadFile("testdata/v1.json"))), string(must(os.ReadFile("testdata/v1-browsers.json")))}
	enter(t)
	want := must(Load(Flags{}))
	for _, file := range []string{samples[1], `{"script": 7, "browser": {"headles": []}}`, samples[0]} {
		if file == samples[0] {
			want.Policy.Allowed, want.Viewport = *origins(app, "http://localhost:3000"), size{1440, 900}
			want.Timeout, want.IdleTimeout = 5*time.Second, time.Minute
		}
		put(t, project, file)
		got := must(load(t, ""))
		wantWarning(t, got, "is not trusted")
		got.Warnings = nil
		wantEqual(t, got, want)
	}
	// Either may be a list of origins that was meant to hold.
	for file, want := range map[string]string{
		`{"allowed_origin": []}`: `Did you mean "allowed_origins"?`, `{"allowed_origins": [}`: "not valid JSON",
	} {
		put(t, project, file)
		_, err := load(t, "")
		wantError(t, err, fault.InvalidArgument, want)
	}
}

func TestLinksBorrowNoTrustAndAreNotWrittenThrough(t *testing.T) {
	home, work := enter(t)
	put(t, project, `{"script": "always"}`)
	trust(t)
	do(t, os.Symlink(work, home+"/alias"), os.Mkdir(home+"/a", 0o700), os.Symlink(work+"/.tabrein", home+"/a/.tabrein"),
		os.MkdirAll(home+"/b/.tabrein", 0o700), os.Symlink(work+"/"+project, home+"/b/"+project))
	t.Chdir(home + "/alias")
	wantEqual(t, must(load(t, "")).Script, "always")
	for _, dir := range []string{"/a", "/b"} {
		t.Chdir(home + dir)
		wantWarning(t, must(load(t, "")), "is not trusted")
		_, err := FindTarget(true, "")
		wantError(t, err, fault.InvalidArgument, "This is a link")
	}
	do(t, os.Remove(work+"/"+project), syscall.Mkfifo(work+"/"+project, 0o600))
	_, err := load(t, "")
	wantError(t, err, fault.InvalidArgument, "not a regular file")
}

func TestUsersFolderIsNeverInTheProject(t *testing.T) {
	home, _ := enter(t)
	t.Setenv("XDG_CONFIG_HOME", "config")
	wantEqual(t, must(userDir()), filepath.Join(home, configFolder(), "tabrein"))
	t.Setenv("HOME", ".")
	_, err := userDir()
	wantError(t, err, fault.InvalidArgument, "no home folder")
}

func TestBrokenLinkToTheUsersFileIsNotNoFile(t *testing.T) {
	home, _ := enter(t)
	do(t, os.MkdirAll(home+"/config/tabrein", 0o700), os.Symlink("moved.json", home+"/config/tabrein/config.json"))
	_, err := load(t, "")
	wantError(t, err, fault.InvalidArgument, "cannot be read")
}

func TestProjectFolderThatCannotBeLookedIntoIsNotNoFile(t *testing.T) {
	enter(t)
	// Unlike a mode, a link to itself is closed to root too.
	do(t, os.Symlink(projectFolder, projectFolder))
	_, err := load(t, "")
	wantError(t, err, fault.InvalidArgument, "config.json cannot be read")
}

func TestProjectIsTheNearestWithinTheRepository(t *testing.T) {
	home, work := enter(t)
	for _, dir := range []string{home, work, work + "/open"} {
		put(t, dir+"/"+project, "{}")
	}
	do(t, os.MkdirAll(work+"/a/b", 0o700), os.MkdirAll(work+"/vendor/.git", 0o700), os.Mkdir(home+"/other", 0o700),
		os.Mkdir(work+"/open/mine", 0o700), os.Chmod(work+"/open", 0o777))
	for dir, want := range map[string]bool{work + "/a/b": true, work + "/vendor": false, home + "/other": false, work + "/open/mine": false} {
		if root, found := findProject(dir); found != want || found && !userfile.Same(root, work) {
			t.Errorf("from %s: %s, %v", dir, root, found)
		}
	}
}

func TestVersion1RecordOfTrust(t *testing.T) {
	sample := string(must(os.ReadFile("testdata/trust-v1.json")))
	enter(t)
	file := must(jsonfile.Parse("/home/ada/shop/.tabrein/config.json", []byte(`{"script": "always"}`)))
	for record, want := range map[string]trustState{sample: trusted, sample[:40]: neverTrusted} {
		put(t, must(recordPath(file.Path)), record)
		wantEqual(t, must(trustIn(file)), want)
	}
	put(t, must(recordPath(file.Path)), strings.Replace(sample, `"version": 1`, `"version": 2`, 1))
	_, err := trustIn(file)
	wantError(t, err, fault.InvalidArgument, "Update Tabrein")
}

func TestFingerprintChangesWithEverySetting(t *testing.T) {
	enter(t)
	values := map[string]string{
		"allow-origin": app, "resource-origin": app, "credential": "a=env:A", "script": "off", "popup-policy": "follow-single",
		"viewport": "200x200", "writes": "deny", "allow-write": "POST /login",
		"product": "edge", "cdp-url": "9222", "provider": "ollama", "endpoint": app, "attach": "true",
	}
	seen := map[string]string{}
	add := func(args ...string) {
		fingerprint := must(load(t, "", args...)).Fingerprint()
		if other, twice := seen[fingerprint]; twice || fingerprint != must(load(t, "", args...)).Fingerprint() {
			t.Errorf("%v gives the fingerprint of %q, or no steady one", args, other)
		}
		seen[fingerprint] = strings.Join(args, " ")
	}
	add()
	add("--proxy=me:a@127.0.0.1:1")
	add("--proxy=me:b@127.0.0.1:1")
	for _, k := range keys() {
		value := cmp.Or(values[k.flag], map[kind]string{boolKind: "true", numberKind: "7"}[k.kind], "x")
		needs := map[string][]string{"isolated": {"--attach"}, "profile-directory": {"--user-data-dir=x"}}[k.flag]
		if k.flag != "" {
			add(append(needs, "--"+k.flag+"="+value)...)
		}
	}
}

func TestCommandOffersOnlyItsPartsAndCanPassThemOn(t *testing.T) {
	enter(t)
	var f Flags
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	own := set.String("profile", "", "")
	f.Register(set, BrowserFlags)
	for name, want := range map[string]bool{
		"config": true, "state-dir": true, "channel": true, "model": false, "allow-origin": false, "http-token-env": false,
	} {
		wantEqual(t, set.Lookup(name) != nil, want)
	}
	do(t, set.Parse([]string{"--profile=own", "--headed", "--channel=brave", "--state-dir=s"}))
	wantEqual(t, *own, "own")
	wantEqual(t, must(load(t, "", f.Args()...)), must(Load(f)))
}
