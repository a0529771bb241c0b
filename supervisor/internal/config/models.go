package config

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	defaultProviderKind = "openai-compatible"
	defaultChooserKind  = "provider"
	maxMaxOutputTokens  = 10_000_000
)

func modelKeys() []key {
	return []key{
		group("provider", "The model service for runs, composed values and choices.", func(d *draft) { d.provider = Provider{} }),
		{
			name: "provider.kind", about: "The kind of service.", kind: textKind, choices: []string{defaultProviderKind, "anthropic", "ollama", "codex"},
			access: access{setProviderKind, func(d *draft) any { return d.provider.Kind }},
			flag:   "provider", usage: "the model service's `KIND`: openai-compatible (default), anthropic, ollama or codex",
		},
		{
			name: "provider.model", about: "The model's name.", kind: textKind,
			access: field(entry.word, func(d *draft) *string { return &d.provider.Model }),
			flag:   "model", usage: "use the model `NAME`",
		},
		{
			name: "provider.endpoint", about: "The service's address.", kind: textKind,
			access: access{setProviderEndpoint, func(d *draft) any { return d.provider.Endpoint }},
			flag:   "endpoint", usage: "reach the model service at `URL`",
		},
		{
			name: "provider.api_key", about: "Where the service's key is kept; without it, TABREIN_API_KEY.", kind: sourceKind,
			access: field(entry.secretSource, func(d *draft) **credential.Credential { return &d.provider.APIKey }),
			flag:   "api-key-env", usage: "read the service's key from the variable `VAR` (default TABREIN_API_KEY)",
		},
		{
			name: "provider.max_output_tokens", about: "The length of the longest answer.", kind: numberKind, max: maxMaxOutputTokens,
			access: field(entry.count, func(d *draft) *int { return &d.provider.MaxOutputTokens }),
			flag:   "max-output-tokens", usage: "limit each answer of the model to `N` tokens",
		},
		{
			name: "provider.codex_command", about: "The Codex program: a path, or a name to look up in PATH.", kind: textKind, locate: entry.executable,
			access: field(entry.executable, func(d *draft) *string { return &d.provider.CodexCommand }),
			flag:   "codex-command", usage: "run Codex from `PATH`",
		},
		{
			name: "provider.reasoning_effort", about: "How hard the model thinks, in the service's own words.", kind: textKind,
			access: field(entry.word, func(d *draft) *string { return &d.provider.ReasoningEffort }),
			flag:   "reasoning-effort", usage: "how hard the model thinks: a `LEVEL` such as low or high",
		},
		{
			name: "provider.text_model", about: "The model that writes composed values, in place of model.", kind: textKind,
			access: field(entry.word, func(d *draft) *string { return &d.provider.TextModel }),
			flag:   "text-model", usage: "write composed values with the model `NAME`",
		},
		{
			name: "provider.text_reasoning", about: "How hard the model thinks for composed values.", kind: textKind,
			access: field(entry.word, func(d *draft) *string { return &d.provider.TextReasoning }),
			flag:   "text-reasoning", usage: "the reasoning `LEVEL` for composed values",
		},
		group("chooser", "What settles a target that plain matching cannot.", func(d *draft) { d.chooser = Chooser{} }),
		{
			name: "chooser.kind", about: "The provider's model, or TypeSafe's Jev.", kind: textKind, choices: []string{defaultChooserKind, "jev"},
			access: field(entry.choice, func(d *draft) *string { return &d.chooser.Kind }),
		},
		{
			name: "chooser.model", about: "The chooser's model.", kind: textKind,
			access: field(entry.word, func(d *draft) *string { return &d.chooser.Model }),
		},
		{
			name: "chooser.endpoint", about: "The chooser's address.", kind: textKind,
			access: field(entry.endpoint, func(d *draft) *string { return &d.chooser.Endpoint }),
		},
		{
			name: "chooser.api_key", about: "Where the chooser's key is kept.", kind: sourceKind,
			access: field(entry.secretSource, func(d *draft) **credential.Credential { return &d.chooser.APIKey }),
		},
	}
}

// setProviderKind starts afresh for another service: what lower layers gave was meant for theirs.
// A model is kept only if they named no service.
func setProviderKind(d *draft, e entry) error {
	kind, err := e.choice()
	if err != nil {
		return err
	}
	if kind != cmp.Or(d.provider.Kind, defaultProviderKind) {
		d.dropAPIKey(e)
		lower, model := d.provider, d.sources["provider.model"]
		d.provider = Provider{}
		d.forget("provider")
		if lower.Kind == "" && lower.Model != "" {
			d.provider.Model, d.sources["provider.model"] = lower.Model, model
		}
	}
	d.provider.Kind = kind
	return nil
}

func setProviderEndpoint(d *draft, e entry) error {
	endpoint, err := e.endpoint()
	if err == nil && strings.TrimRight(endpoint, "/") != strings.TrimRight(d.provider.Endpoint, "/") {
		d.dropAPIKey(e)
	}
	d.provider.Endpoint = endpoint
	return err
}

// dropAPIKey keeps a lower layer's key from following to the service that e names. The key of e's
// own layer comes later in the table.
func (d *draft) dropAPIKey(e entry) {
	const name = "provider.api_key"
	if d.provider.APIKey != nil && !d.layer.gives(name) {
		d.warn("%s: Ignored %s, which is not sent to the service that %s names. Pass --api-key-env to give that one a key.", d.sources[name].place, name, e.place)
	}
	d.provider.APIKey = nil
	delete(d.sources, name)
}

// endpoint never repeats the address, which may hold a key.
func (e entry) endpoint() (string, error) {
	address := strings.TrimSpace(e.text)
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", invalid("This is not a service's address.").WithHint("Give one that starts with https://, or with http:// for a local service.")
	case u.User != nil:
		return "", invalid("The address holds a user name or password.").WithHint("Remove it, and give the key by api_key or --api-key-env.")
	}
	return address, nil
}

func (d *draft) finishModels() {
	if d.provider != (Provider{}) {
		d.provider.Kind = cmp.Or(d.provider.Kind, defaultProviderKind)
		d.Provider = &d.provider
	}
	if d.chooser != (Chooser{}) {
		d.chooser.Kind = cmp.Or(d.chooser.Kind, defaultChooserKind)
		d.Chooser = &d.chooser
	}
}
