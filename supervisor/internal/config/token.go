package config

import "github.com/tabrein/tabrein/supervisor/internal/secret"

// HTTPTokenSource is where the bearer token of the HTTP server is kept.
func (s Settings) HTTPTokenSource() secret.Credential {
	if s.HTTPToken == nil {
		return secret.Credential{Env: "TABREIN_HTTP_TOKEN"}
	}
	return *s.HTTPToken
}
