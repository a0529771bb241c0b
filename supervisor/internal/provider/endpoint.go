package provider

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

// minTokenBytes keeps hideTokens from eating ordinary words and numbers.
const minTokenBytes = 8

// endpoint is where requests go, and with which key.
type endpoint struct {
	url     url.URL
	origin  string // for errors: a path or query may hold a token
	setting string // what changes it

	key         *credential.Credential // nil when no key may be sent
	keyOptional bool
}

// locate completes an address, which may be a bare origin, a base or the whole address.
func locate(kind, setting, address string, key *credential.Credential) (endpoint, error) {
	var base, prefix, path string
	switch kind {
	case OpenAICompatible:
		base, prefix, path = "https://api.openai.com", "/v1", chatPath
	case Anthropic:
		base, prefix, path = "https://api.anthropic.com", "/v1", "/messages"
	case Ollama:
		base, prefix, path = "http://127.0.0.1:11434", "/api", "/chat"
	case Jev:
		base, prefix, path = "https://api.typesafe.ai", "/v1", "/systemone"
	}
	u, err := url.Parse(cmp.Or(strings.TrimSpace(address), base))
	if err == nil && u.User != nil {
		return endpoint{}, invalid("holds a user name or password.").About(setting).WithHint("Leave it out, and give the key by reference.")
	}
	var origin policy.Origin
	ok := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if ok {
		origin, ok = policy.OriginOf(u.Scheme + "://" + u.Host)
	}
	if !ok {
		return endpoint{}, invalid("is not an HTTP or HTTPS address.").About(setting).WithHint("Write it like %s.", base+prefix)
	}
	u.Path, u.RawPath, u.Fragment = strings.TrimRight(u.Path, "/"), "", ""
	switch {
	case strings.HasSuffix(u.Path, path), kind == OpenAICompatible && strings.HasSuffix(u.Path, responsesPath):
	case kind == Ollama && strings.HasSuffix(u.Path, "/v1"):
		return endpoint{}, invalid("is Ollama's OpenAI-compatible address.").About(setting).WithHint("Leave out /v1.")
	case strings.HasSuffix(u.Path, prefix), kind == OpenAICompatible && u.Path != "":
		u.Path += path
	default:
		u.Path += prefix + path
	}
	e := endpoint{url: *u, origin: u.Scheme + "://" + u.Host, setting: setting, key: key}
	exposed := u.Scheme == "http" && !origin.IsLoopback()
	switch {
	case exposed && key != nil:
		return endpoint{}, invalid("would send the key to %s without encryption.", e.origin).About(setting).
			WithHint("Use an https address, or one on loopback.")
	case !exposed && key == nil:
		e.key, e.keyOptional = &credential.Credential{Env: config.DefaultKeyVariable}, kind == Ollama || origin.IsLoopback()
	}
	return e, nil
}

// WithoutTokens returns an endpoint without what in it may be a key, and reports whether requests need that part.
func WithoutTokens(address string) (rest string, cut bool) {
	address, _, _ = strings.Cut(address, "#")
	rest = address
	if base, query, _ := strings.Cut(address, "?"); len(tokensIn(query)) > 0 {
		rest = base
	}
	rest = redact.HidePathTokens(rest)
	return rest, rest != address
}

// tokensIn lists a query's values as they are written, except that of Azure's api-version.
func tokensIn(query string) (tokens []string) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" && name != "api-version" {
			tokens = append(tokens, cmp.Or(strings.TrimRight(value, "="), name))
		}
	}
	return tokens
}

// hideTokens takes the address's tokens out of a service's words, which may repeat it.
func (e endpoint) hideTokens(text string) string {
	for _, token := range append(tokensIn(e.url.RawQuery), redact.PathTokens(e.url.String())...) {
		if len(token) < minTokenBytes {
			continue
		}
		text = strings.ReplaceAll(text, token, "«endpoint»")
		if decoded, err := url.QueryUnescape(token); err == nil {
			text = strings.ReplaceAll(text, decoded, "«endpoint»")
		}
	}
	return text
}
