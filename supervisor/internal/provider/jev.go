package provider

import (
	"cmp"
	"context"
	"strconv"

	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	defaultJevModel = "jev-latest"
	jevNone         = "none"
	jevInstructions = "A person is doing `action` on the web page `page`, and calls the control `target`. Which control do they mean?"
)

// jev speaks TypeSafe's System One API, which picks among options and writes no text.
type jev struct {
	*service
	model string
}

func newJev(c config.Chooser, p *config.Provider, vault *credential.Vault) (Chooser, error) {
	at, err := locate(Jev, "chooser.endpoint", c.Endpoint, c.APIKey)
	if err != nil {
		return nil, err
	}
	// One vendor's key must not go to another just because neither source was named.
	if c.APIKey == nil && p != nil && p.Kind != Codex && (p.APIKey == nil || p.APIKey.Env == config.DefaultKeyVariable) {
		if at.key != nil && !at.keyOptional {
			return nil, invalid("The chooser needs a key of its own: %s is the provider's.", config.DefaultKeyVariable).
				WithHint(`Set chooser.api_key, for example to {"env": "TYPESAFE_API_KEY"}.`)
		}
		at.key = nil
	}
	return jev{newService(at, "chooser key", "chooser.api_key", vault), cmp.Or(c.Model, defaultJevModel)}, nil
}

func (j jev) Ready() error { return j.ready() }

func (j jev) Choose(ctx context.Context, r ChooseRequest) (Choice, error) {
	none := Choice{Index: -1}
	if err := r.check(); err != nil || len(r.Candidates) == 0 {
		return none, err
	}
	if err := j.ready(); err != nil {
		return none, failure(ctx, err)
	}
	redact := j.vault.Redact
	criteria, indexes := object{jevNone: "None of the other controls is the one meant."}, map[string]int{jevNone: -1}
	for i, candidate := range r.Candidates {
		label := "control_" + strconv.Itoa(i)
		criteria[label], indexes[label] = redact(candidate), i
	}
	request := object{
		"model":     j.model,
		"state":     object{"action": redact(r.Action), "target": redact(r.Target), "page": pageText(j.vault, r.Page)},
		"questions": object{"control": object{"type": "choice", "instructions": jevInstructions, "criteria": criteria}},
	}
	var out struct {
		Answers struct {
			Control struct {
				Choice     string
				Confidence *float64
			}
		}
		Usage tokenCounts
	}
	if err := j.post(ctx, request, &out); err != nil {
		return none, failure(ctx, err)
	}
	count(ctx, Usage{InputTokens: out.Usage.Input, OutputTokens: out.Usage.Output})
	index, known := indexes[out.Answers.Control.Choice]
	if !known {
		return none, noChoice()
	}
	return r.choice(index, out.Answers.Control.Confidence)
}
