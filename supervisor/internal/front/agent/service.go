package agent

import (
	"cmp"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// service is config.Provider under the names that a checkpoint keeps for good.
type service struct {
	Kind     string `json:"kind"`
	Model    string `json:"model"`
	Endpoint string `json:"endpoint,omitempty"`
	// EndpointCut says that Endpoint lacks a part which may hold a key. If that is in its path,
	// EndpointDigest still tells it from another account's on the same host.
	EndpointCut     bool    `json:"endpoint_cut,omitempty"`
	EndpointDigest  string  `json:"endpoint_digest,omitempty"`
	APIKey          *source `json:"api_key,omitempty"`
	MaxOutputTokens int     `json:"max_output_tokens,omitempty"`
	CodexCommand    string  `json:"codex_command,omitempty"`
	ReasoningEffort string  `json:"reasoning_effort,omitempty"`
	TextModel       string  `json:"text_model,omitempty"`
	TextReasoning   string  `json:"text_reasoning,omitempty"`
}

func serviceOf(p config.Provider) service {
	endpoint, cut := provider.WithoutTokens(p.Endpoint)
	whole := ""
	if bare(endpoint) != bare(p.Endpoint) {
		whole = digest(bare(p.Endpoint))
	}
	return service{p.Kind, p.Model, endpoint, cut, whole, (*source)(p.APIKey), p.MaxOutputTokens,
		p.CodexCommand, p.ReasoningEffort, p.TextModel, p.TextReasoning}
}

// resumed returns the provider of a resume whose settings give now. The conversation and the key go to
// another service only if a flag names one; any other flag changes its one setting.
func (s service) resumed(now config.Provider, given func(flag string) bool) (*config.Provider, error) {
	sameEndpoint := digest(bare(now.Endpoint)) == cmp.Or(s.EndpointDigest, digest(bare(s.Endpoint)))
	same := sameEndpoint && now.Kind == s.Kind
	named := given("provider") || given("endpoint") && !sameEndpoint || given("config") && !given("model")
	switch {
	case named && now.Model != "", given("provider") && now.Kind != s.Kind:
		return &now, nil
	case given("model") && given("api-key-env") && !given("endpoint") && !same:
		return nil, fault.Errorf(fault.InvalidArgument, "--model and --api-key-env may be meant for another service than the checkpoint's.").
			WithHint("Name it with --provider, and --endpoint if it has one.")
	case given("endpoint") && !sameEndpoint:
		s.Endpoint, s.APIKey = now.Endpoint, nil
	case given("endpoint"), same && s.EndpointCut:
		s.Endpoint = now.Endpoint
	case s.EndpointCut:
		return nil, fault.Errorf(fault.InvalidArgument, "The checkpoint does not keep the part of its endpoint that may hold a key.").
			WithHint("Pass --endpoint again.")
	}
	return &config.Provider{
		Kind: s.Kind, Endpoint: s.Endpoint,
		Model:           choose(given("model"), now.Model, s.Model),
		APIKey:          choose(given("api-key-env"), now.APIKey, (*credential.Credential)(s.APIKey)),
		MaxOutputTokens: choose(given("max-output-tokens"), now.MaxOutputTokens, s.MaxOutputTokens),
		CodexCommand:    choose(given("codex-command"), now.CodexCommand, s.CodexCommand),
		ReasoningEffort: choose(given("reasoning-effort"), now.ReasoningEffort, s.ReasoningEffort),
		TextModel:       choose(given("text-model"), now.TextModel, s.TextModel),
		TextReasoning:   choose(given("text-reasoning"), now.TextReasoning, s.TextReasoning),
	}, nil
}

func bare(endpoint string) string { return strings.TrimRight(withoutQuery(endpoint), "/") }

func choose[T any](given bool, now, kept T) T {
	if given {
		return now
	}
	return kept
}
