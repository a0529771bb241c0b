package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestBrowsersAndModelsLoadWhole(t *testing.T) {
	dir := must(filepath.Abs("testdata"))
	enter(t)
	got := must(Load(Flags{ConfigFile: dir + "/v1-browsers.json"}))
	wantEqual(t, got.Browser, Browser{Product: "edge", Headless: true, Stealth: true, StartURL: app + "/login", Profile: "work"})
	wantEqual(t, got.Browsers, map[string]Browser{
		"mine":  {Mode: "attach", Product: "chrome", Headless: true, Isolated: true},
		"port":  {Mode: "attach", Headless: true, CDPURL: "http://127.0.0.1:9222"},
		"own":   {Headless: true, UserDataDir: dir + "/data", ProfileDirectory: "Profile 1"},
		"notes": {Mode: "app", Headless: true, ExecutablePath: "notes", Args: []string{"--safe", "a b"}, CDPURL: "http://127.0.0.1:9333"},
	})
	provider := &Provider{
		Kind: "anthropic", Model: "large", Endpoint: "https://models.example",
		APIKey:          &credential.Credential{File: dir + "/.env", Key: "MODEL_KEY", Secret: true},
		MaxOutputTokens: 2048, CodexCommand: dir + "/bin/codex", ReasoningEffort: "high", TextModel: "small", TextReasoning: "low",
	}
	wantEqual(t, got.Provider, provider)
	wantEqual(t, got.Chooser, &Chooser{"jev", "picker", "https://choices.example", &credential.Credential{Env: "CHOOSER_KEY", Secret: true}})
	wantEqual(t, got.HTTPToken, &credential.Credential{File: dir + "/token.txt", Secret: true})

	flags := must(load(t, "", append(
		strings.Fields(`--channel MSEdge --stealth --start-url app.example.com/login --profile work --http-token-env T
		--provider anthropic --model large --endpoint https://models.example --api-key-env K --max-output-tokens 2048
		--reasoning-effort high --text-model small --text-reasoning low --codex-command`), provider.CodexCommand)...))
	provider.APIKey = &credential.Credential{Env: "K", Secret: true}
	wantEqual(t, []any{flags.Browser, flags.Provider, flags.HTTPToken.Env}, []any{got.Browser, provider, "T"})
}

func TestEndpointImpliesAttaching(t *testing.T) {
	enter(t)
	for file, mode := range map[string]string{
		"": "attach", `{"browser": {"mode": "launch"}}`: "attach", `{"browser": {"mode": "app", "executable_path": "notes"}}`: "app",
	} {
		wantEqual(t, must(load(t, file, "--cdp-url=9222")).Browser.Mode, mode)
	}
	wantEqual(t, must(load(t, `{"browser": {"mode": "attach"}}`, "--attach=false")).Browser.Mode, "")
}

func TestBrowserAndModelMistakesAreRefused(t *testing.T) {
	enter(t)
	for _, c := range [][3]string{
		{"", "--profile=a --user-data-dir=b",
			"--profile: profile and user_data_dir both name the data folder (user_data_dir is set by --user-data-dir)"},
		{`{"browser": {"profile": "a"}}`, "--cdp-url=9222",
			"c.json:1: A named profile is for a browser that Tabrein launches (mode is set by --cdp-url)"},
		{"", "--attach --stealth", "--stealth: "},
		{"", "--isolated", "--attach"},
		{"", "--profile-directory=a", "--user-data-dir"},
		{"", "--attach --user-data-dir=a --profile-directory=b", "--profile-directory: "},
		{"", "--user-data-dir=a --profile-directory=../b", "not a path"},
		{"", "--user-data-dir=a --cdp-url=9222", "both say which browser"},
		{"", "--profile=../a", "cannot name a profile"},
		{"", "--cdp-url=http://browser.example:9222", "--cdp-url: "},
		{"", "--start-url=file:///etc/hosts", "--start-url: "},
		{"", "--product=Safari", "Safari is not supported"},
		{"", "--endpoint=https://me:hunter2@models.example", "user name or password"},
		{"", "--endpoint=models.example", "https://"},
		{"", "--api-key-env=sk-hunter2", "not the value"},
		{`{"provider": {"api_key": "hunter2"}}`, "", "never the value"},
		{`{"browser": {"mode": "app"}}`, "", "needs executable_path"},
		{`{"browser": {"args": ["--no-proxy-server"]}}`, "", "only for an app"},
		{`{"browser": {"mode": "launch", "cdp_url": "9222"}}`, "", "the mode is launch"},
		{"{\"browsers\": {\"a\": {\n\"isolated\": true}}}", "", "c.json:2: isolated"},
		{`{"browsers": {"a": {"headles": true}}}`, "", `browsers.a.headles: This key is not known. Did you mean "headless"?`},
		{`{"browsers": {"a\u001b": {}}}`, "", `browsers.a\x1b: The browser's name is not valid.`},
	} {
		_, err := load(t, c[0], strings.Fields(c[1])...)
		wantError(t, err, fault.InvalidArgument, c[2])
	}
}

func TestKeyNeverFollowsToAnotherService(t *testing.T) {
	home, _ := enter(t)
	put(t, home+"/config/tabrein/config.json",
		`{"provider": {"api_key": {"env": "K"}, "endpoint": "https://a.example/", "model": "m", "kind": "anthropic"}}`)
	key := func(name string) *credential.Credential { return &credential.Credential{Env: name, Secret: true} }
	for _, c := range []struct {
		file, flags string
		want        *Provider
		warnings    int
	}{
		{"", "--model=n --provider=anthropic --endpoint=https://a.example",
			&Provider{Kind: "anthropic", Model: "n", Endpoint: "https://a.example", APIKey: key("K")}, 0},
		{"", "--endpoint=https://b.example", &Provider{Kind: "anthropic", Model: "m", Endpoint: "https://b.example"}, 1},
		{"", "--endpoint=https://b.example --api-key-env=B",
			&Provider{Kind: "anthropic", Model: "m", Endpoint: "https://b.example", APIKey: key("B")}, 0},
		{"", "--provider=ollama", &Provider{Kind: "ollama"}, 1},
		{`{"provider": {"endpoint": "https://b.example"}}`, "", &Provider{Kind: "openai-compatible", Endpoint: "https://b.example"}, 0},
		{`{"provider": {"model": "n", "api_key": {"env": "B"}}}`, "--provider=anthropic", &Provider{Kind: "anthropic", Model: "n"}, 1},
		{`{"provider": {}}`, "", nil, 0},
	} {
		got := must(load(t, c.file, strings.Fields(c.flags)...))
		wantEqual(t, []any{c.flags, got.Provider, len(got.Warnings)}, []any{c.flags, c.want, c.warnings})
	}
}

func TestPartsOfAnotherFile(t *testing.T) {
	wantEqual(t, must(ParseBrowser([]byte(`{"executable_path": "bin/b"}`), "/s")), Browser{ExecutablePath: "/s/bin/b", Headless: true})
	wantEqual(t, must(ParseCredentials([]byte(`{"a": {"file": "f"}}`), "/s")),
		map[string]credential.Credential{"a": {File: "/s/f", Secret: true}})
	_, err := ParseBrowser([]byte(`{"isolated": true}`), "/s")
	wantError(t, err, fault.InvalidArgument, ": browser.isolated: ")
	_, err = ParseCredentials([]byte(`{"a": "hunter2"}`), "/s")
	wantError(t, err, fault.InvalidArgument, ": credentials.a: ")
}
