package config

import (
	"cmp"
	"net/url"
	"strings"
)

const (
	defaultProviderKind = "openai-compatible"
	defaultChooserKind  = "provider"
	maxMaxOutputTokens  = 10_000_000
)

func (d *draft) modelKeys() []key {
	p, c := &d.provider, &d.chooser
	return []key{
		groupKey(d, "provider", "The model service for runs, composed values and choices.", p, Provider{}),
		choiceKey("provider.kind", "The kind of service.", &p.Kind, defaultProviderKind, "anthropic", "ollama", "codex").setBy(d.setProviderKind).
			withFlag("provider", "the model service's `KIND`: openai-compatible (default), anthropic, ollama or codex"),
		wordKey("provider.model", "The model's name.", &p.Model).withFlag("model", "use the model `NAME`"),
		newKey(textKind, "provider.endpoint", "The service's address.", d.providerEndpoint, &p.Endpoint).
			withFlag("endpoint", "reach the model service at `URL`"),
		sourceKey("provider.api_key", "Where the service's key is kept; without it, TABREIN_API_KEY.", &p.APIKey).
			withFlag("api-key-env", "read the service's key from the variable `VAR` (default TABREIN_API_KEY)"),
		numberKey("provider.max_output_tokens", "The length of the longest answer.", entry.count, &p.MaxOutputTokens, maxMaxOutputTokens).
			withFlag("max-output-tokens", "limit each answer of the model to `N` tokens"),
		pathKey("provider.codex_command", "The Codex program: a path, or a name to look up in PATH.", entry.executable, &p.CodexCommand).
			withFlag("codex-command", "run Codex from `PATH`"),
		wordKey("provider.reasoning_effort", "How hard the model thinks, in the service's own words.", &p.ReasoningEffort).
			withFlag("reasoning-effort", "how hard the model thinks: a `LEVEL` such as low or high"),
		wordKey("provider.text_model", "The model that writes composed values, in place of model.", &p.TextModel).
			withFlag("text-model", "write composed values with the model `NAME`"),
		wordKey("provider.text_reasoning", "How hard the model thinks for composed values.", &p.TextReasoning).
			withFlag("text-reasoning", "the reasoning `LEVEL` for composed values"),

		groupKey(d, "chooser", "What settles a target that plain matching cannot.", c, Chooser{}),
		choiceKey("chooser.kind", "The provider's model, or TypeSafe's Jev.", &c.Kind, defaultChooserKind, "jev"),
		wordKey("chooser.model", "The chooser's model.", &c.Model),
		newKey(textKind, "chooser.endpoint", "The chooser's address.", entry.endpoint, &c.Endpoint),
		sourceKey("chooser.api_key", "Where the chooser's key is kept.", &c.APIKey),
	}
}

// setProviderKind starts afresh for another service: what lower layers gave was meant for theirs.
// A model is kept only if they named no service.
func (d *draft) setProviderKind(e entry) error {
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

func (d *draft) providerEndpoint(e entry) (string, error) {
	endpoint, err := e.endpoint()
	if err == nil && strings.TrimRight(endpoint, "/") != strings.TrimRight(d.provider.Endpoint, "/") {
		d.dropAPIKey(e)
	}
	return endpoint, err
}

// dropAPIKey keeps a lower layer's key from following to the service that e names. The key of e's
// own layer comes later in the table.
func (d *draft) dropAPIKey(e entry) {
	const name = "provider.api_key"
	if d.provider.APIKey != nil && !d.layer.gives(name) {
		d.warn("%s: Ignored %s, which is not sent to the service that %s names. Pass --api-key-env to give that one a key.",
			d.sources[name].place, name, e.place)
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
		return "", invalid("This is not a service's address.").
			WithHint("Give one that starts with https://, or with http:// for a local service.")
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
