package mcp

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/policy"
)

// admit lets through only requests with the token, that no web page made.
func (o HTTPOptions) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !o.knowsHost(r):
			http.Error(w, "This server does not answer to that Host. The operator can add it with --http-host.", http.StatusForbidden)
		case !sameOrigin(r):
			http.Error(w, "This server takes no request from a page of another origin.", http.StatusForbidden)
		case !o.hasToken(r):
			w.Header().Set("WWW-Authenticate", `Bearer realm="tabrein"`)
			http.Error(w, `Send the server's token as "Authorization: Bearer TOKEN".`, http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func hostName(hostPort string) string {
	return strings.ToLower((&url.URL{Host: hostPort}).Hostname())
}

func isLoopback(hostPort string) bool { return policy.IsPlainLoopback(hostName(hostPort)) }

// knowsHost refuses a name that a page has pointed at this machine.
func (o HTTPOptions) knowsHost(r *http.Request) bool {
	name := hostName(r.Host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return isLoopback(r.Host) || local != nil && name == hostName(local.String()) ||
		slices.ContainsFunc(o.Hosts, func(known string) bool { return hostName(known) == name })
}

func sameOrigin(r *http.Request) bool {
	if len(r.Header.Values("Origin")) == 0 {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err == nil && strings.EqualFold(origin.Host, r.Host)
}

func (o HTTPOptions) hasToken(r *http.Request) bool {
	want, err := o.Token()
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Hashed, so that the comparison does not tell the token's length.
	a, b := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(want))
	return err == nil && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// isLocal reports whether the client is on this machine, so that its roots name our folders.
func isLocal(r *http.Request) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return false
		}
	}
	return isLoopback(r.Host) && isLoopback(r.RemoteAddr)
}
