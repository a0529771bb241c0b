// Package provider talks to model services: it continues a conversation, composes a field's value
// and chooses among controls. It must never send what the vault has not redacted, put a key into
// an error, or let a model do anything but answer.
package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// maxQuoteCharacters bounds a service's own words in an error.
const maxQuoteCharacters = 400

// Client is one provider. It is safe for concurrent use.
type Client struct {
	settings config.Provider
	vault    *credential.Vault
	backend  backend
}

// backend is one kind of provider.
type backend interface {
	// ready finds what a request needs, and gives the vault its key to redact.
	ready() error
	complete(context.Context, turn) (Response, error)
}

// turn is a request that prepare has made valid and redacted, with the model that is to answer.
type turn struct {
	Request
	model, effort string
	maxTokens     int
	quirks
}

// New checks the settings and reserves the key's source. It starts nothing and reads no key.
func New(p config.Provider, vault *credential.Vault) (*Client, error) {
	if err := Check(p); err != nil {
		return nil, err
	}
	p.Kind = cmp.Or(p.Kind, OpenAICompatible)
	c := &Client{settings: p, vault: vault}
	if p.Kind == Codex {
		c.backend = &codex{command: cmp.Or(p.CodexCommand, "codex"), vault: vault, sleep: sleep}
		return c, nil
	}
	at, err := locate(p.Kind, "--endpoint", p.Endpoint, p.APIKey)
	if err != nil {
		return nil, err
	}
	s := newService(at, "provider key", "--api-key-env", vault)
	write := openAI{s}.write
	switch p.Kind {
	case Anthropic:
		write = newAnthropic(s).write
	case Ollama:
		write = (&ollama{service: s, sizes: map[string]int{}}).write
	}
	c.backend = &remote{service: s, write: write, learned: map[string]quirks{}}
	return c, nil
}

// Ready reports why a request could not be made: a missing key, or no Codex. It uses no network.
func (c *Client) Ready() error { return c.backend.ready() }

// Complete returns the assistant's next turn. The error is PROVIDER_FAILED or CANCELLED, and
// beside it the response still has its Usage. Its reason is ContextFull if the conversation is too long.
func (c *Client) Complete(ctx context.Context, r Request) (Response, error) {
	return c.complete(ctx, r, c.settings.Model, c.settings.ReasoningEffort)
}

func (c *Client) complete(ctx context.Context, r Request, model, effort string) (Response, error) {
	if err := c.backend.ready(); err != nil {
		return Response{}, failure(ctx, err)
	}
	t := turn{Request: prepare(r, c.settings.Kind, c.vault), model: model, effort: effort, maxTokens: c.settings.MaxOutputTokens}
	response, err := c.backend.complete(ctx, t)
	count(ctx, response.Usage)
	if err != nil {
		return Response{Usage: response.Usage}, failure(ctx, err)
	}
	response.Message.Role = RoleAssistant
	if response.Stop != StopDone {
		response.Message.Calls, response.Message.Opaque = nil, nil
	}
	identify(response.Message.Calls, r.Messages)
	return response, nil
}

// failure gives err one of the two codes that callers expect.
func failure(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fault.Errorf(fault.Cancelled, "Time ran out before the model answered.").WithHint("Allow more time, or use a faster model.")
	case ctx.Err() != nil:
		return fault.Errorf(fault.Cancelled, "The request to the model was cancelled.").WithHint("Ask again if it is still needed.")
	}
	cause := fault.AsError(err, fault.ProviderFailed)
	return &fault.Error{Code: fault.ProviderFailed, Message: cause.Message, Hint: cause.Hint, Detail: fault.Detail{Reason: cause.Reason}}
}

func failed(format string, args ...any) *fault.Error {
	return fault.Errorf(fault.ProviderFailed, format, args...)
}

// contextFull marks a failure that a shorter conversation would cure.
func contextFull(err *fault.Error) *fault.Error {
	return err.Because(fault.ContextFull).WithHint("Give the model a larger context, or use another.")
}

func errFilledContext() error {
	return contextFull(failed("The model's context was full before its reply had ended."))
}

// quote makes a service's words fit for an error: redacted, on one line, and short.
func quote(vault *credential.Vault, text string) string {
	words := strings.FieldsFunc(vault.Redact(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	// Taking characters out may have joined the parts of a secret.
	return clip.Chars(vault.Redact(strings.TrimSuffix(strings.Join(words, " "), ".")), maxQuoteCharacters)
}
