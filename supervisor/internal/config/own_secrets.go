package config

import (
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// minTokenLength keeps a token from being guessed.
const minTokenLength = 16

// HTTPTokenSource is where the bearer token of the HTTP server is kept.
func (s Settings) HTTPTokenSource() credential.Credential {
	if s.HTTPToken == nil {
		return credential.Credential{Env: "TABREIN_HTTP_TOKEN"}
	}
	return *s.HTTPToken
}

// ReadHTTPToken returns the bearer token, if it is fit to be one.
func (s Settings) ReadHTTPToken(vault *credential.Vault) (string, error) {
	token, err := vault.Key("http_token", s.HTTPTokenSource())
	if err == nil && len(token) < minTokenLength {
		return "", invalid("It has fewer than %d characters.", minTokenLength).WithHint("Make one with `openssl rand -hex 32`.")
	}
	return token, err
}

// DefaultKeyVariable holds a service's key when the settings name no source.
const DefaultKeyVariable = "TABREIN_API_KEY"

// Key is the source of a secret that is Tabrein's own, and never a page's or a program's.
type Key struct {
	Name   string
	Source credential.Credential
}

// Keys lists every such source, whether or not it is set.
func (s Settings) Keys() []Key {
	keys := []Key{{"http_token", s.HTTPTokenSource()}}
	if s.Provider != nil && s.Provider.APIKey != nil {
		keys = append(keys, Key{"api_key", *s.Provider.APIKey})
	}
	if s.Chooser != nil && s.Chooser.APIKey != nil {
		keys = append(keys, Key{"api_key", *s.Chooser.APIKey})
	}
	return append(keys, Key{"api_key", credential.Credential{Env: DefaultKeyVariable}})
}
