package egress

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/policy"
)

func TestForbiddenOriginIsNeitherLookedUpNorDialled(t *testing.T) {
	r := newRig(t, "https://a.test:80 http://a.test:81", "")
	s := r.site(publicIP + ":80")
	r.browser().send(ask("GET", "a.test")).wantNetworkError()
	r.want("blocked http://a.test")

	r.allow("http://a.test", "")
	browser := r.browser()
	server := get(browser, s, "a.test")
	r.want("resolve a.test", "dial "+publicIP+":80")

	r.allow("", "")
	browser.send(ask("GET", "a.test")).wantNetworkError()
	server.wantEnd()
	r.want("blocked http://a.test")
}

func TestTunnelIsJudgedByItsFirstByte(t *testing.T) {
	for _, allowed := range []string{"http://a.test:8", "https://a.test:8"} {
		r := newRig(t, allowed, "")
		s := r.site(publicIP + ":8")
		for first, origin := range map[string]string{"\x16\x03": "https://a.test:8", "GET /": "http://a.test:8"} {
			browser := r.connectTo("a.test:8")
			r.want()
			browser.send(first)
			if origin != allowed {
				browser.wantEnd()
				r.want("blocked " + origin)
				continue
			}
			server := s.next().want(first).send("hello")
			browser.want("hello").send("bye").Close()
			server.want("bye").wantEnd()
			r.want("resolve a.test", "dial "+publicIP+":8")
		}
		r.connectTo("a.test:8").send("\x00\x03").wantEnd()
		r.want("blocked https://a.test:8")
	}
}

func TestWildcardNeverReachesAPrivateAddress(t *testing.T) {
	r := newRig(t, "", "*")
	inside, outside := r.site(privateIP+":80"), r.site(publicIP+":80")
	for _, addrs := range [][]string{{privateIP}, {publicIP, privateIP}, {"::ffff:" + privateIP}, {"127.0.0.1"}, {"0.0.0.0"}} {
		r.name("a.test", addrs...)
		r.browser().send(ask("GET", "a.test")).wantNetworkError()
		r.connectTo("a.test:443").send("\x16").wantEnd()
		r.want("resolve a.test", "blocked http://a.test", "resolve a.test", "blocked https://a.test")
	}
	for _, host := range []string{privateIP, "app.localhost", "[::1]"} {
		r.browser().send(ask("GET", host)).wantNetworkError()
		r.want("blocked http://" + host)
	}
	get(r.browser(), outside, "b.test")
	r.want("resolve b.test", "dial "+publicIP+":80")

	// An exact entry gets through, and its connection does not outlive it.
	r.name("a.test", privateIP)
	r.allow("", "* http://a.test")
	browser := r.browser()
	get(browser, inside, "a.test")
	r.allow("", "*")
	browser.send(ask("GET", "a.test")).wantNetworkError()
	r.wantLast("blocked http://a.test")
}

func TestLocalhostIsLoopbackWithoutDNS(t *testing.T) {
	r := newRig(t, "http://app.localhost:3000", "")
	get(r.browser(), r.site("127.0.0.1:3000"), "app.localhost:3000")
	r.want("dial [::1]:3000", "dial 127.0.0.1:3000")
}

func TestProxyNeverDialsItself(t *testing.T) {
	r := newRig(t, "*", "")
	r.name("a.test", "127.0.0.1")
	for _, host := range []string{"127.0.0.1", "localhost", "0.0.0.0", "[::ffff:7f00:1]", "a.test"} {
		host = fmt.Sprintf("%s:%d", host, r.self.Port())
		r.browser().send(ask("GET", host)).wantNetworkError()
		r.wantLast("blocked http://" + host)
	}
}

func TestAmbiguousRequestsAreRefused(t *testing.T) {
	r := newRig(t, "*", "")
	const line, host = "POST http://a.test/ HTTP/1.1\r\n", "Host: a.test\r\n"
	for _, head := range []string{
		line,
		line + "Host: b.test\r\n",
		line + "Host: a.test:81\r\n",
		line + "Host: b.test@a.test\r\n",
		line + host + "Host: b.test\r\n",
		line + host + " Host: b.test\r\n",
		line + host + "X: y\rHost: b.test\r\n",
		line + host + "Content-Length: 1\r\nContent-Length: 2\r\n",
		line + host + "Content-Length: -1\r\n",
		line + host + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n",
		line + host + "Transfer-Encoding: gzip\r\n",
		line + host + strings.Repeat("X: y\r\n", maxRequestHeadBytes/6),
		"GET http://a.test/" + strings.Repeat("x", maxRequestHeadBytes) + " HTTP/1.1\r\n" + host,
		"GET http://a.test/\rx HTTP/1.1\r\n" + host,
		"GET http://a.test/ HTTP/2.0\r\n" + host,
	} {
		r.browser().send(head + "\r\n").wantNetworkError()
		r.want("blocked http://a.test")
	}
	for _, start := range []string{
		"GET /", "GET https://a.test/", "GET http://u@a.test/", `GET http://a.test\b/`, "CONNECT a.test:443/x", "CONNECT :443",
	} {
		r.browser().send(start + " HTTP/1.1\r\n" + host + "\r\n").wantNetworkError()
		r.want()
	}
}

func TestSilentClientsAreDropped(t *testing.T) {
	r := newRig(t, "*", "", func(p *Proxy) { p.headTimeout = time.Millisecond })
	r.connectTo("a.test:443").wantEnd()
	r.browser().send("GET http://a.test/ HTTP/1.1\r\n").wantEnd()
	r.want()
}

func TestConnectionsOverTheLimitWaitTheirTurn(t *testing.T) {
	r := newRig(t, "http://a.test", "", func(p *Proxy) { p.maxConnections = 1 })
	first, second := r.browser(), r.browser()
	second.send(ask("GET", "b.test"))
	get(first, r.site(publicIP+":80"), "a.test")
	r.want("resolve a.test", "dial "+publicIP+":80")
	first.Close()
	second.wantNetworkError()
}

func TestCloseEndsTunnelsStreamsAndDials(t *testing.T) {
	dialling := make(chan struct{})
	r := newRig(t, "*", "", func(p *Proxy) {
		dial := p.dial
		p.dial = func(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
			if addr.Port() == 81 {
				close(dialling)
				<-ctx.Done()
			}
			return dial(ctx, addr)
		}
	})
	s := r.site(publicIP + ":80")
	wires := []*wire{
		r.connectTo("a.test:80").send("G"), s.next().want("G"),
		r.browser().send(ask("GET", "a.test")), s.next().want(asked("GET", "a.test")),
		r.browser().send(ask("GET", "a.test:81")),
	}
	<-dialling
	check(t, r.Close())
	for _, w := range wires {
		if _, err := w.in.Discard(1 << 10); classify(err) == errTimedOut {
			t.Error("a connection outlived Close")
		}
	}
	r.wantLast("dial " + publicIP + ":81")
}

func TestSlowAddressDoesNotHoldUpTheNext(t *testing.T) {
	r := newRig(t, "*", "", func(p *Proxy) {
		dial := p.dial
		p.dial = func(ctx context.Context, addr netip.AddrPort) (net.Conn, error) {
			if addr.Addr().Is6() {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return dial(ctx, addr)
		}
	})
	r.name("a.test", "2001:db8::1", "2001:db8::2", publicIP)
	get(r.browser(), r.site(publicIP+":80"), "a.test")
}

func TestStartNeedsOnlyAPolicy(t *testing.T) {
	if _, err := Start(Options{}); err == nil {
		t.Fatal("a proxy started without a policy")
	}
	r := newRig(t, "", "")
	s := r.site("")
	host := s.Addr().String()
	only := parsePolicy(t, "http://"+host, "")
	var err error
	r = &rig{t: t}
	r.Proxy, err = Start(Options{Policy: func() policy.Policy { return only }})
	check(t, err)
	defer r.Close()
	browser := r.browser().send(signed(r.Proxy, ask("GET", host)))
	s.next().want(asked("GET", host)).send(okResponse)
	browser.want(okResponse)
	r.browser().send(ask("GET", host)).want(challenge)
}
