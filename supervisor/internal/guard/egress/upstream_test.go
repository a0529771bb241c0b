package egress

import (
	"crypto/tls"
	"crypto/x509"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/policy"
)

const authLine = "Proxy-Authorization: Basic dTpwQA==\r\n" // u:p@

func through(t *testing.T, address string) func(*Proxy) {
	return func(p *Proxy) {
		u, err := url.Parse(address)
		check(t, err)
		p.upstream, err = parseUpstream(u)
		check(t, err)
	}
}

func connectHead(hostPort string) string {
	return "CONNECT " + hostPort + " HTTP/1.1\r\nHost: " + hostPort + "\r\n" + authLine + "\r\n"
}

func TestHTTPUpstream(t *testing.T) {
	const at, established = privateIP + ":3128", "HTTP/1.1 200 OK\r\n\r\n"
	r := newRig(t, "http://a.test https://a.test http://127.0.0.1:8", "http://*.cdn.test", through(t, "http://u:p%40@"+at))
	up := r.site(at)
	delegated := strings.TrimSuffix(ask("GET", "a.test"), "\r\n") + authLine + "\r\n"

	browser := r.browser().send(ask("GET", "a.test"))
	up.next().want(delegated).send(okResponse)
	browser.want(okResponse)
	browser = r.connectTo("a.test:443").send("\x16")
	up.next().want(connectHead("a.test:443")).send(established).want("\x16").send("hello")
	browser.want("hello")
	r.want("dial "+at, "dial "+at)

	// Under a wildcard it is given the checked address, never the name.
	browser = r.browser().send(ask("GET", "x.cdn.test"))
	up.next().want(connectHead(publicIP + ":80")).send(established).want(asked("GET", "x.cdn.test")).send(okResponse)
	browser.want(okResponse)
	r.want("resolve x.cdn.test", "dial "+at)
	r.name("x.cdn.test", privateIP)
	r.browser().send(ask("GET", "x.cdn.test")).wantNetworkError()
	r.browser().send(ask("GET", "b.test")).wantNetworkError()
	r.want("resolve x.cdn.test", "blocked http://x.cdn.test", "blocked http://b.test")

	get(r.browser(), r.site("127.0.0.1:8"), "127.0.0.1:8")
	r.want("dial 127.0.0.1:8")

	for status, name := range map[string]string{"407": "PROXY_AUTH_REQUESTED", "403": "TUNNEL_CONNECTION_FAILED"} {
		browser = r.connectTo("a.test:443").send("\x16")
		up.next().want(connectHead("a.test:443")).send("HTTP/1.1 " + status + " No\r\n\r\n")
		browser.wantEnd()
		r.wantLast("failed https://a.test net::ERR_" + name + " sent=false")
	}
	browser = r.browser().send(ask("GET", "a.test"))
	up.next().want(delegated).send("HTTP/1.1 407 No\r\n\r\n")
	browser.wantNetworkError()
	r.wantLast("failed http://a.test net::ERR_PROXY_AUTH_REQUESTED sent=true")
}

func TestSOCKSUpstream(t *testing.T) {
	r := newRig(t, "http://a.test", "*", through(t, "socks5://u:p@"+privateIP))
	up := r.site(privateIP + ":1080")
	greet := func() *wire { return up.next().want("\x05\x02\x00\x02").send("\x05\x02").want("\x01\x01u\x01p") }
	for host, address := range map[string]string{"a.test": "\x03\x06a.test", "b.test": "\x01\xcb\x00\x71\x01"} {
		browser := r.browser().send(ask("GET", host))
		greet().send("\x01\x00").want("\x05\x01\x00" + address + "\x00\x50").send("\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00").
			want(asked("GET", host)).send(okResponse)
		browser.want(okResponse)
	}
	browser := r.browser().send(ask("GET", "a.test"))
	greet().send("\x01\x01")
	browser.wantNetworkError()
	r.wantLast("failed http://a.test net::ERR_SOCKS_CONNECTION_FAILED sent=false")
}

func TestHTTPSUpstreamMustBeTrusted(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	for _, trusted := range []bool{true, false} {
		r := newRig(t, "*", "", through(t, "https://u:p%40@127.0.0.1"), func(p *Proxy) {
			if p.roots = x509.NewCertPool(); trusted {
				p.roots.AddCert(donor.Certificate())
			}
		})
		up := r.site("127.0.0.1:443")
		browser := r.connectTo("a.test:443").send("\x16")
		conn := tls.Server(up.next().Conn, donor.TLS)
		if err := conn.Handshake(); (err == nil) != trusted {
			t.Fatalf("trusted %v: %v", trusted, err)
		}
		if trusted {
			newWire(t, conn).want(connectHead("a.test:443")).send("HTTP/1.1 200 OK\r\n\r\n").want("\x16").send("hello")
			browser.want("hello")
			continue
		}
		browser.wantEnd()
		r.wantLast("failed https://a.test net::ERR_PROXY_CERTIFICATE_INVALID sent=false")
	}
}

func TestDeadUpstreamIsNotBypassed(t *testing.T) {
	r := newRig(t, "*", "", through(t, "http://"+privateIP))
	r.browser().send(ask("GET", "a.test")).wantNetworkError()
	r.want("dial "+privateIP+":80", "failed http://a.test net::ERR_PROXY_CONNECTION_FAILED sent=false")
}

func TestBadUpstreamIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"ftp://u:hush@a.test", "hush:hush@a.test", "socks5://u:hush@", "http://u:hush@a.test:0"} {
		u, err := url.Parse(address)
		check(t, err)
		_, err = Start(Options{Policy: func() policy.Policy { return policy.Policy{} }, Upstream: u})
		if err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
