package journal

import (
	"strings"
	"time"

	"github.com/tabrein/tabrein/internal/protocol"
)

const (
	// maxCauses bounds the origins whose failure is remembered, and those named as blocked.
	maxCauses = 1024
	// causeLife is how long a network failure at the proxy explains the browser's errors.
	causeLife = 10 * time.Second
)

type cause struct {
	protocol.ProxyFailure
	at time.Time
}

// causes has what the proxy knows and the browser does not.
type causes struct {
	byOrigin map[string]cause
	named    map[string]bool
}

func newCauses() causes { return causes{map[string]cause{}, map[string]bool{}} }

func (c causes) add(p protocol.ProxyFailure, now time.Time) {
	if len(c.byOrigin) >= maxCauses {
		for origin := range c.byOrigin {
			delete(c.byOrigin, origin)
			break
		}
	}
	c.byOrigin[p.Origin] = cause{p, now}
}

func (c causes) find(url string, now time.Time) (protocol.ProxyFailure, bool) {
	found, ok := c.byOrigin[originOf(url)]
	if !ok || !found.Blocked && now.Sub(found.at) > causeLife {
		return protocol.ProxyFailure{}, false
	}
	return found.ProxyFailure, true
}

// firstMention is true once for an origin.
func (c causes) firstMention(origin string) bool {
	if c.named[origin] || len(c.named) >= maxCauses {
		return false
	}
	c.named[origin] = true
	return true
}

// Cause returns the proxy's recent reason for a failure at the URL's origin.
func (j *Journal) Cause(url string) (protocol.ProxyFailure, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.causes.find(url, j.now())
}

// explain says what a failure means for the server, and why it happened.
func (j *Journal) explain(r *request, p progress) (outcome, reason string) {
	cors := p.CORS.Error
	proxy, atProxy := j.causes.find(r.URL, j.now())
	switch {
	case r.refused:
		return protocol.OutcomeBlocked, notAllowed
	case p.BlockedReason == "csp":
		return protocol.OutcomeNotSent, "refused by the page's Content Security Policy"
	case p.BlockedReason == "mixed-content":
		return protocol.OutcomeNotSent, "mixed content"
	case p.BlockedReason != "" && p.BlockedReason != "other":
		return sentIf(r.answered() || strings.HasPrefix(p.BlockedReason, "co")), "refused by the browser: " + p.BlockedReason
	case p.Canceled || p.ErrorText == "net::ERR_ABORTED":
		return protocol.OutcomeCancelled, ""
	case atProxy && proxy.Blocked:
		return protocol.OutcomeBlocked, notAllowed
	case strings.Contains(cors, "Preflight"):
		return protocol.OutcomeNotSent, "CORS preflight failed: " + cors
	case cors == "DisallowedByMode" || cors == "CorsDisabledScheme":
		return protocol.OutcomeNotSent, "CORS: " + cors
	case cors != "":
		return protocol.OutcomeFailed, "CORS: " + cors
	case atProxy && (proxy.Sent || !r.answered()):
		return sentIf(proxy.Sent), proxy.Reason
	case r.preflightError != "":
		return protocol.OutcomeNotSent, "CORS preflight failed: " + r.preflightError
	}
	return sentIf(r.answered() || !precedesSending(p.ErrorText)), p.ErrorText
}

const notAllowed = "its origin is not allowed"

func sentIf(sent bool) string {
	if sent {
		return protocol.OutcomeFailed
	}
	return protocol.OutcomeNotSent
}

// precedesSending reports whether a network error can only happen before a request is written.
func precedesSending(netError string) bool {
	name := strings.TrimPrefix(netError, "net::ERR_")
	switch name {
	case "CONNECTION_REFUSED", "CONNECTION_TIMED_OUT", "CONNECTION_FAILED", "INTERNET_DISCONNECTED",
		"UNSAFE_PORT", "INVALID_URL", "UNKNOWN_URL_SCHEME", "DISALLOWED_URL_SCHEME", "BLOCKED_BY_CLIENT", "BLOCKED_BY_CSP",
		"SSL_PROTOCOL_ERROR", "SSL_VERSION_OR_CIPHER_MISMATCH", "INSUFFICIENT_RESOURCES", "FILE_NOT_FOUND":
		return true
	}
	for _, family := range []string{"NAME_", "DNS_", "ADDRESS_", "CERT_", "PROXY_", "TUNNEL_", "SOCKS_"} {
		if strings.HasPrefix(name, family) {
			return true
		}
	}
	return false
}
