package provider

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

// The kinds of provider.
const (
	OpenAICompatible = "openai-compatible"
	Anthropic        = "anthropic"
	Ollama           = "ollama"
	Codex            = "codex"
)

const maxModelBytes = 256

// Check refuses settings that do not fit together. It starts nothing and reads no key.
// An empty kind is openai-compatible.
func Check(p config.Provider) error {
	p.Kind = cmp.Or(p.Kind, OpenAICompatible)
	if kinds := []string{OpenAICompatible, Anthropic, Ollama, Codex}; !slices.Contains(kinds, p.Kind) {
		return invalid("%q is not a provider.", p.Kind).At("--provider").WithHint("%s", schema.Suggest(p.Kind, kinds))
	}
	if strings.TrimSpace(p.Model) == "" {
		return invalid("No model is named.").WithHint("Pass --model NAME, or set provider.model; Tabrein never picks one.")
	}
	if p.MaxOutputTokens < 0 {
		return invalid("is negative.").About("--max-output-tokens").WithHint("Give a positive number, or leave it out.")
	}
	return cmp.Or(
		checkModel("--model", p.Model),
		checkModel("--text-model", p.TextModel),
		checkEffort("--reasoning-effort", p.Kind, p.ReasoningEffort),
		checkEffort("--text-reasoning", p.Kind, p.TextReasoning),
		checkFit(p),
	)
}

func checkFit(p config.Provider) error {
	misfit := func(flag, why string) error {
		return invalid("does not fit the provider %s.", p.Kind).About(flag).WithHint("Leave it out: %s.", why)
	}
	switch {
	case p.Kind != Codex && p.CodexCommand != "":
		return misfit("--codex-command", "it is for --provider codex")
	case p.Kind != Codex:
		_, err := locate(p.Kind, "--endpoint", p.Endpoint, p.APIKey)
		return err
	case p.Endpoint != "":
		return misfit("--endpoint", "Codex knows its own service")
	case p.APIKey != nil:
		return misfit("--api-key-env (provider.api_key)", "Codex uses the account of `codex login`")
	case p.MaxOutputTokens != 0:
		return misfit("--max-output-tokens", "Codex has no such limit")
	}
	return nil
}

func checkModel(setting, model string) error {
	if len(model) > maxModelBytes || strings.HasPrefix(model, "-") || strings.ContainsFunc(model, unicode.IsControl) {
		return invalid("is not a model's name.").About(setting).WithHint("Give the name as the service lists it.")
	}
	return nil
}

func checkEffort(setting, kind, effort string) error {
	efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"}
	switch kind {
	case Anthropic:
		efforts = []string{"low", "medium", "high", "xhigh", "max"}
	case Ollama:
		efforts = []string{"none", "low", "medium", "high", "max"}
	}
	if effort == "" || slices.Contains(efforts, effort) {
		return nil
	}
	return invalid("%q does not fit the provider %s.", effort, kind).At(setting).WithHint("Use one of %s.", strings.Join(efforts, ", "))
}

func invalid(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.InvalidArgument, format, args...)
}
