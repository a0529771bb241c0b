package provider

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

func TestSettingsThatDoNotFitAreRefusedByName(t *testing.T) {
	key := &credential.Credential{Env: "KEY"}
	for want, p := range map[string]config.Provider{
		`"anthropic"`:                     {Kind: "antropic", Model: "m"},
		"--model NAME":                    {Kind: Ollama},
		"--model is not":                  {Kind: Codex, Model: "--oss"},
		"--codex-command does not":        {Model: "m", CodexCommand: "codex"},
		"--endpoint does not":             {Kind: Codex, Model: "m", Endpoint: "http://127.0.0.1:1"},
		"--api-key-env":                   {Kind: Codex, Model: "m", APIKey: key},
		"--max-output-tokens does not":    {Kind: Codex, Model: "m", MaxOutputTokens: 1},
		"--max-output-tokens is negative": {Model: "m", MaxOutputTokens: -1},
		"--reasoning-effort":              {Kind: Anthropic, Model: "m", ReasoningEffort: "minimal"},
		"--text-reasoning":                {Kind: Ollama, Model: "m", TextReasoning: "xhigh"},
		"without encryption":              {Model: "m", Endpoint: "http://models.example", APIKey: key},
		"user name":                       {Model: "m", Endpoint: "https://me:hunter2@models.example"},
		"not an HTTP":                     {Model: "m", Endpoint: "localhost:8000"},
		"Leave out /v1":                   {Kind: Ollama, Model: "m", Endpoint: "http://localhost:11434/v1/"},
	} {
		err := Check(p)
		if wantError(t, err, fault.InvalidArgument, want); strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestAnEndpointIsAnOriginABaseOrTheWholeAddress(t *testing.T) {
	for _, c := range []struct{ kind, given, want, key string }{
		{OpenAICompatible, "", "https://api.openai.com/v1/chat/completions", "needed"},
		{OpenAICompatible, "http://localhost:8000/", "http://localhost:8000/v1/chat/completions", "optional"},
		{OpenAICompatible, "https://m.example/v1beta/openai/?v=1", "https://m.example/v1beta/openai/chat/completions?v=1", "needed"},
		{OpenAICompatible, "https://m.example/v1/responses", "https://m.example/v1/responses", "needed"},
		{OpenAICompatible, "http://m.example/chat/completions", "http://m.example/chat/completions", "never"},
		{Anthropic, "", "https://api.anthropic.com/v1/messages", "needed"},
		{Anthropic, "HTTP://[::1]:9/anthropic", "http://[::1]:9/anthropic/v1/messages", "optional"},
		{Anthropic, "https://m.example/v1", "https://m.example/v1/messages", "needed"},
		{Ollama, "", "http://127.0.0.1:11434/api/chat", "optional"},
		{Ollama, "http://m.example:11434/api", "http://m.example:11434/api/chat", "never"},
		{Jev, "", "https://api.typesafe.ai/v1/systemone", "needed"},
	} {
		e, key := must(locate(c.kind, "--endpoint", c.given, nil)), "needed"
		if e.key == nil {
			key = "never"
		} else if e.keyOptional {
			key = "optional"
		}
		if e.url.String() != c.want || key != c.key {
			t.Errorf("%+v: got %s, %s", c, &e.url, key)
		}
	}
}

func TestAKeyIsReadWhenItIsUsedAndNoCallCanBindIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	r := start(t, Anthropic, standin.Reply{Text: "ok"}).with(func(p *config.Provider) { p.APIKey = &credential.Credential{File: file} })
	wantError(t, r.Ready(), fault.CredentialUnavailable, file)
	_, err := r.try()
	wantError(t, err, fault.ProviderFailed, file)
	if err := os.WriteFile(file, []byte("\ufeff"+r.server.Key+" \r\n\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.say(user("Go"))

	r.with(func(p *config.Provider) { p.APIKey = &credential.Credential{Env: "MY_KEY"} })
	wantError(t, r.Ready(), fault.CredentialUnavailable, "MY_KEY", "--api-key-env")
	var bindings map[string]credential.Binding
	if err := json.Unmarshal([]byte(`{"k":{"env":"MY_KEY"}}`), &bindings); err != nil {
		t.Fatal(err)
	}
	_, err = r.vault.Bind("k", bindings)
	wantError(t, err, fault.PolicyDenied)
}
