package config

import "github.com/tabrein/tabrein/supervisor/internal/secret"

// minTokenLength keeps a token from being guessed.
const minTokenLength = 16

// HTTPTokenSource is where the bearer token of the HTTP server is kept.
func (s Settings) HTTPTokenSource() secret.Credential {
	if s.HTTPToken == nil {
		return secret.Credential{Env: "TABREIN_HTTP_TOKEN"}
	}
	return *s.HTTPToken
}

// ReadHTTPToken returns the bearer token, if it is fit to be one.
func (s Settings) ReadHTTPToken(vault *secret.Vault) (string, error) {
	token, err := vault.Key("http_token", s.HTTPTokenSource())
	if err == nil && len(token) < minTokenLength {
		return "", invalid("It has fewer than %d characters.", minTokenLength).WithHint("Make one with `openssl rand -hex 32`.")
	}
	return token, err
}
