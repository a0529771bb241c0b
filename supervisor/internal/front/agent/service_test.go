package agent

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestAResumeGoesToAnotherServiceOnlyIfAFlagNamesOne(t *testing.T) {
	const usual, gateway = "openai-compatible", "https://g.test/v1"
	other := &credential.Credential{Env: "OTHER"}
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
		{"?key=token", "", config.Provider{Kind: "anthropic", Model: "m", Endpoint: gateway + "?key=new"},
			"anthropic m https://g.test/v1?key=new KEY 0"},
	} {
		kept := serviceOf(config.Provider{Kind: "anthropic", Model: "m", Endpoint: gateway + test.query,
			APIKey: &credential.Credential{Env: "KEY"}})
		if stored, _ := json.Marshal(kept); strings.Contains(string(stored), "token") {
			t.Errorf("stored %s", stored)
		}
		p, err := kept.resumed(test.now, among(test.flags))
		got := fmt.Sprint(err)
		if err == nil {
			key := choose(p.APIKey != nil, p.APIKey, &credential.Credential{Env: "none"})
			got = fmt.Sprintln(p.Kind, p.Model, p.Endpoint, key.Env, p.MaxOutputTokens)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%q with %q: got %s, want %s", test.query, test.flags, got, test.want)
		}
	}
}

func TestAKeyInTheEndpointsPathIsNotStored(t *testing.T) {
	const key = "k7Qm2xVb9LpT4wZc"
	const endpoint, another = "https://g.test/" + key + "/v1", "https://g.test/Zc4wTpL9bVx2mQ7k/v1"
	kept := serviceOf(config.Provider{Kind: "anthropic", Model: "m", Endpoint: endpoint, APIKey: &credential.Credential{Env: "KEY"}})
	stored, _ := json.Marshal(kept)
	if err := json.Unmarshal(stored, &kept); err != nil || strings.Contains(string(stored), key) {
		t.Fatalf("stored %s, %v", stored, err)
	}
	earlier := service{Kind: "anthropic", Model: "m", Endpoint: endpoint, APIKey: kept.APIKey}
	for _, test := range []struct {
		kept             service
		flags, now, want string
	}{
		{kept, "", "", "Pass --endpoint again"},
		{kept, "", another, "Pass --endpoint again"},
		{kept, "", endpoint, endpoint + " true"},
		{kept, "endpoint", endpoint + "/", endpoint + "/ true"},
		{kept, "endpoint", another, another + " false"},
		{earlier, "", "", endpoint + " true"},
	} {
		p, err := test.kept.resumed(config.Provider{Kind: "anthropic", Endpoint: test.now}, among(test.flags))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(p.Endpoint, " ", p.APIKey != nil)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%q with %q: got %s, want %s", test.now, test.flags, got, test.want)
		}
	}
}
