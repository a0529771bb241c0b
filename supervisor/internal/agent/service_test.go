package agent

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/secret"
)

func TestAResumeGoesToAnotherServiceOnlyIfAFlagNamesOne(t *testing.T) {
	const usual, gateway = "openai-compatible", "https://g.test/v1"
	other := &secret.Credential{Env: "OTHER"}
	for _, test := range []struct {
		query, flags string
		now          config.Provider
		want         string
	}{
		{"", "", config.Provider{}, "anthropic m https://g.test/v1 KEY 0"},
		{"", "", config.Provider{Kind: "ollama", Model: "from a file"}, "anthropic m https://g.test/v1 KEY 0"},
		{"", "model", config.Provider{Kind: usual, Model: "n"}, "anthropic n https://g.test/v1 KEY 0"},
		{"", "max-output-tokens", config.Provider{Kind: usual, MaxOutputTokens: 9}, "anthropic m https://g.test/v1 KEY 9"},
		{"", "api-key-env", config.Provider{Kind: usual, APIKey: other}, "anthropic m https://g.test/v1 OTHER 0"},
		{"", "endpoint", config.Provider{Kind: usual, Endpoint: "https://h.test"}, "anthropic m https://h.test none 0"},
		{"", "provider model", config.Provider{Kind: "ollama", Model: "n"}, "ollama n  none 0"},
		{"", "config", config.Provider{Kind: "ollama", Model: "n"}, "ollama n  none 0"},
		{"", "model api-key-env", config.Provider{Kind: usual, Model: "n", APIKey: other}, "Name it with --provider"},
		{"?api-version=1", "", config.Provider{}, "anthropic m https://g.test/v1?api-version=1 KEY 0"},
		{"#token", "", config.Provider{}, "anthropic m https://g.test/v1 KEY 0"},
		{"?api-version=1&key=token", "", config.Provider{}, "Pass --endpoint again"},
		{"?token", "endpoint", config.Provider{Kind: usual, Endpoint: gateway + "?token"}, "anthropic m https://g.test/v1?token KEY 0"},
		{"?key=token", "", config.Provider{Kind: "anthropic", Model: "m", Endpoint: gateway + "?key=new"}, "anthropic m https://g.test/v1?key=new KEY 0"},
	} {
		kept := serviceOf(config.Provider{Kind: "anthropic", Model: "m", Endpoint: gateway + test.query, APIKey: &secret.Credential{Env: "KEY"}})
		if stored, _ := json.Marshal(kept); strings.Contains(string(stored), "token") {
			t.Errorf("stored %s", stored)
		}
		p, err := kept.resumed(test.now, among(test.flags))
		got := fmt.Sprint(err)
		if err == nil {
			key := choose(p.APIKey != nil, p.APIKey, &secret.Credential{Env: "none"})
			got = fmt.Sprintln(p.Kind, p.Model, p.Endpoint, key.Env, p.MaxOutputTokens)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%q with %q: got %s, want %s", test.query, test.flags, got, test.want)
		}
	}
}
