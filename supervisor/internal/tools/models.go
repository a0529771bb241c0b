package tools

import (
	"context"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/batch"
)

// models serve a session's batches. Each client is made at its first use and then kept: it remembers
// what Codex has to turn off, and which form of an API the service takes.
type models struct {
	composer func() (batch.Compose, error)
	choose   batch.Choose // nil without a chooser
}

func newModels(pool *session.Pool) (m models) {
	settings, vault := pool.Settings(), pool.Vault()
	writer := sync.OnceValues(func() (*provider.Client, error) { return provider.New(*settings.Provider, vault) })
	m.composer = func() (batch.Compose, error) {
		if settings.Provider == nil {
			return nil, fault.Errorf(fault.InvalidArgument, "compose needs a model, and no provider is configured.").
				WithHint("Give a value; the operator can pass --provider and --model.")
		}
		client, err := writer()
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, instruction string, f protocol.ComposeField) (string, error) {
			value, _, err := client.Compose(ctx, provider.ComposeRequest{
				Instruction: instruction, Field: f.Field, PageText: f.PageText, MaxLength: f.MaxLength, Multiline: f.Multiline,
			})
			return value, err
		}, client.Ready()
	}
	if settings.Chooser == nil {
		return m
	}
	chooser := sync.OnceValues(func() (provider.Chooser, error) {
		return provider.NewChooser(*settings.Chooser, settings.Provider, vault)
	})
	m.choose = func(ctx context.Context, q batch.Question) (int, float64, error) {
		client, err := chooser()
		if err != nil {
			return 0, 0, err
		}
		picked, err := client.Choose(ctx, provider.ChooseRequest(q))
		return picked.Index, picked.Confidence, err
	}
	return m
}
