package egress

import (
	"crypto/subtle"
	"encoding/base64"
)

// Any program on the machine can connect to a loopback port, so each request must bring the password.
// The owner of a connection would say less: the sessions of a browser share its network process.

const (
	user      = "tabrein"
	challenge = "HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"Tabrein\"\r\n" +
		"Content-Length: 0\r\nConnection: close\r\n\r\n"
	noContent = "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"
)

// Credentials are for the session's browser context alone. They must never be on a command line.
func (p *Proxy) Credentials() (name, password string) { return user, p.password }

// SignInURL is an address that the proxy answers itself. A browser that is challenged there keeps the
// credentials for all its later requests.
func (p *Proxy) SignInURL() string {
	if p.opts.OnlyHTTPS {
		return "https://" + p.self.String() + p.signInPath
	}
	return p.URL() + p.signInPath
}

// SignedIn reports whether any request has brought the password.
func (p *Proxy) SignedIn() bool { return p.signedIn.Load() }

func (p *Proxy) hasPassword(req request) bool {
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+p.password))
	given := req.headers.values("Proxy-Authorization")
	if len(given) != 1 || subtle.ConstantTimeCompare([]byte(given[0]), []byte(want)) != 1 {
		return false
	}
	p.signedIn.Store(true)
	return true
}
