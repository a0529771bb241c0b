package egress

import (
	"encoding/base64"
	"strings"
	"testing"
)

func guarded(p *Proxy) { p.admits = p.hasPassword }

// signed adds the proxy's credentials to a request that has no body.
func signed(p *Proxy, request string) string {
	name, password := p.Credentials()
	basic := base64.StdEncoding.EncodeToString([]byte(name + ":" + password))
	return strings.TrimSuffix(request, "\r\n") + "Proxy-Authorization: Basic " + basic + "\r\n\r\n"
}

func TestOnlyTheOwnPasswordIsServedOrReported(t *testing.T) {
	r, other := newRig(t, "http://a.test https://a.test", "", guarded), newRig(t, "http://a.test", "", guarded)
	s := r.site(publicIP + ":80")
	tooLong := "GET http://a.test/" + strings.Repeat("a", 2*maxRequestHeadBytes) + " HTTP/1.1\r\nHost: a.test\r\n\r\n"
	for _, sign := range []func(string) string{strings.Clone, func(request string) string { return signed(other.Proxy, request) }} {
		for _, request := range []string{ask("GET", "a.test"), ask("GET", "unlisted.test"), "CONNECT a.test:443 HTTP/1.1\r\n\r\n"} {
			r.browser().send(sign(request)).want(challenge).wantEnd()
		}
		r.browser().send(sign("GET / HTTP/1.1\r\nHost: a.test\r\n\r\n")).wantNetworkError()
		r.browser().send(sign(tooLong)).wantNetworkError()
	}
	r.want()

	r.browser().send(signed(r.Proxy, tooLong)).wantNetworkError()
	r.want("blocked http://a.test")
	browser := r.browser().send(signed(r.Proxy, ask("GET", "a.test")))
	s.next().want(asked("GET", "a.test")).send(okResponse)
	browser.want(okResponse).send(ask("GET", "a.test")).want(challenge)
}
